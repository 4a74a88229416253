#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The Xeon D's two faults show through perf, and resctrl restricts its L3.
# machines: broadwell-de
. selftests/lib/tap.sh
. selftests/machine/guest/perf.sh

lines=$(((2 << 20) / 64))
echo 0 >/proc/sys/kernel/nmi_watchdog
prefetchers off

count 0 event=0x2e,umask=0x4f event=0x2e,umask=0x41 event=0xd1,umask=0x20 -- workload stream 2M 10
tap_near "a buffer that fits misses once" "${counts[2]}" $lines 30
tap_near "yet LLC misses equal references" "${counts[1]}" "${counts[0]}" 0

count 0 event=0xc4{,,,,,} -- workload loop 100000
tap_equal "two of six counters miss user-only counts" \
	"$(printf '%s\n' "${counts[@]}" | grep -cx 0)" 2

mount -t resctrl resctrl /sys/fs/resctrl
group=/sys/fs/resctrl/small
mkdir $group
echo L3:0=3 >$group/schemata
echo $$ >$group/tasks
count 0 event=0xd1,umask=0x20 -- workload stream 2M 10
tap_near "in two ways of 512 KiB, it misses every time" "${counts[0]}" $((10 * lines)) 30
tap_near "and the group fills those ways" "$(<$group/mon_data/mon_L3_00/llc_occupancy)" \
	$((1 << 20)) 50
tap_done
