#!/bin/bash
# SPDX-License-Identifier: MIT
#
# A machine that cannot measure gets the cause, and no zeros.
# machines: no-pmu amd partial-pmu
. selftests/lib/views.sh

names=(mem numa cache)
case $PMUTAP_MACHINE in
no-pmu) cause='no PMU' ;;
amd) cause='not an Intel CPU' ;;
partial-pmu) cause='offcore' names=(mem numa) ;;
esac

for name in "${names[@]}"; do
	view "$name" -- touch "$scratch/ran" 2>"$scratch/error"
	tap_match "$name is refused" "$status ${#value[@]} $(<"$scratch/error")" "^3 0 .*$cause"
done
tap_ok "before the command runs" test ! -e "$scratch/ran"

if [ "$PMUTAP_MACHINE" = partial-pmu ]; then
	view cache --all-user -- workload chase $size 1
	near "cache needs no offcore event" all/l3-misses $((size / 64)) 500
	unknown "and says what it lacks" all/dram-read-bytes hypervisor
	view cache --ways -- true 2>"$scratch/error"
	tap_match "--ways needs resctrl" "$status $(<"$scratch/error")" '^3 .*no resctrl'
fi
tap_done
