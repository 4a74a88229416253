#!/bin/bash
# SPDX-License-Identifier: MIT
#
# status, stat and --prefetch on current CPUs, each kind of core in turn.
# machines: arrowlake-h pantherlake
# full-machines: meteorlake graniterapids sapphirerapids
. selftests/lib/stat.sh

# For each CPU, its PMU and its MSR 0x1a4 at boot and with every prefetcher off.
case $PMUTAP_MACHINE in
arrowlake-h)
	title='Arrow Lake-H' pmus=(cpu_core cpu_atom cpu_lowpower cpu_lowpower)
	boot='80 0 4 4' off='1ff 1ff 1ff 1ff'
	;;
pantherlake)
	title='Panther Lake' pmus=(cpu_core cpu_core cpu_atom cpu_atom)
	boot='0 0 0 0' off='1ff 1ff 11ff 11ff'
	;;
meteorlake)
	title='Meteor Lake' pmus=(cpu_core cpu_atom cpu_atom cpu_atom)
	boot='0 0 0 0' off='1ff 1ff 1ff 1ff'
	;;
graniterapids)
	title='Granite Rapids' pmus=(cpu cpu cpu cpu)
	boot='0 0 0 0' off='1ff 1ff 1ff 1ff'
	;;
sapphirerapids)
	title='Sapphire Rapids' pmus=(cpu cpu cpu cpu)
	boot='20 20 20 20' off='2f 2f 2f 2f'
	;;
esac

# shellcheck disable=SC2016
read_settings=(bash -c '. selftests/machine/guest/perf.sh
	printf "%x %x %x %x" $(for cpu in 0 1 2 3; do read_msr $cpu 0x1a4; done)')

# settings_with OPTION: prints the MSRs as they are during a measurement.
settings_with() {
	pmutap stat -o /dev/null -e task-clock "$1" "${read_settings[@]}"
}

status=$(pmutap status)
tap_equal "status finds that events can be counted" $? 0
tap_match "it knows the CPU" "$status" "cpu +ok +$title "
for check in offcore prefetchers controller; do
	tap_match "and its $check" "$status" "$check +ok"
done

tap_equal "the module leaves the prefetchers as firmware set them" "$("${read_settings[@]}")" "$boot"
tap_equal "--prefetch=off sets every switch" "$(settings_with --prefetch=off)" "$off"
tap_equal "and puts back what firmware set" "$("${read_settings[@]}")" "$boot"
if [ "$PMUTAP_MACHINE" = arrowlake-h ]; then
	tap_equal "a list switches only the prefetchers that it names" \
		"$(settings_with --prefetch=l3-page,l1-pointers)" 'c0 c0 c4 c4'
fi

# 64 MiB is 2^20 lines, and more than any cache holds. Each is written once and then read once.
for cpu in 0 1 3; do
	pmu=${pmus[cpu]}
	count --prefetch=off -e "$pmu/LLC-load-misses/u" taskset -c $cpu workload stream 64M 1
	expect_count "CPU $cpu, $pmu: with the prefetchers off, each line misses" $((1 << 20)) 20
	count -e "$pmu/instructions/u" taskset -c $cpu workload loop 50000000
	expect_count "and a loop has its instructions" 50000000 10
	expect "exactly" quality exact
done
tap_done
