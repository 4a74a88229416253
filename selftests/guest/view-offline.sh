#!/bin/bash
# SPDX-License-Identifier: MIT
#
# CPUs that are or go offline, and a node without any. CPUs 4 to 7 are node 1.
# machines: icelake-sp
# options: --cpus 8
. selftests/lib/views.sh

cpus=/sys/devices/system/cpu

for cpu in 1 4 5 7; do
	echo 0 >$cpus/cpu$cpu/online
done
view numa -a --all-user -- sh -c \
	"taskset -c 3 workload stream --node 0 $size $passes; echo 0 >$cpus/cpu3/online; sleep 0.1"
tap_equal "rows are under the real numbers" \
	"$(awk -F '|' '/^CPU.*local/ { print $1 }' "$scratch/rows" | xargs)" "CPU0 CPU2 CPU3 CPU6"
near "a CPU that went offline keeps its counts" CPU3/local-reads $lines 20 partial

echo 0 >$cpus/cpu6/online
prepare 2 stream --node 1 $size $passes
view numa --per-node -a -- "${resume[@]}"
near "reads from a node without CPUs are remote" N0/remote-reads $lines 50
near "and show at its controller" S1/dram-read-bytes $bytes 50
tap_equal "it has no row of core counts" "$(grep -c '^N1' "$scratch/rows")" 0

prepare 2 stream --node 1 $size $passes
view mem -a -- "${resume[@]}"
near "mem has its traffic too" S1/dram-read-bytes $bytes 50
below "and explains it" all/other-read-bytes $((bytes / 50))
tap_done
