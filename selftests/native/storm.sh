#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The long form of selftests/guest/module-storm.c, on the debug and the PREEMPT_RT
# kernel at once, for STORM_MINUTES of this machine's time. It runs only in
# "make check-full".
. selftests/lib/tap.sh

if [ -z "${PMUTAP_FULL:-}" ]; then
	echo "ok 1 - the long storm # SKIP only in make check-full"
	echo 1..1
	exit
fi

# kmemleak reports an object only if it is unreferenced and unchanged in two scans.
# shellcheck disable=SC2016
script='module-storm "$1" || exit
	leaks=/sys/kernel/debug/kmemleak
	[ "$PMUTAP_KERNEL" = debug ] || exit 0
	for scan in 1 2; do sleep 6; echo scan >$leaks || exit; done
	! grep . $leaks'

declare -A pids
for kernel in debug 6.12-rt; do
	selftests/vm --no-build --no-caches --kernel $kernel --append kmemleak=on --timeout 6000 \
		--output "$scratch" -- bash -c "$script" storm "$scratch/stop" \
		>"$scratch/$kernel.log" 2>&1 &
	pids[$kernel]=$!
done
sleep "${STORM_MINUTES:-30}m"
touch "$scratch/stop"
for kernel in "${!pids[@]}"; do
	wait "${pids[$kernel]}"
	status=$?
	sed 's/^/# /' "$scratch/$kernel.log"
	tap_equal "the storm on the $kernel kernel" $status 0
done
tap_done
