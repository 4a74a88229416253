#!/bin/bash
# SPDX-License-Identifier: MIT
#
# perf gets the known answers on each kind of core of the hybrid machines.
# machines: alderlake meteorlake lunarlake
# full-machines: meteorlake@backports arrowlake-h@backports lunarlake@backports
# full-machines: pantherlake@backports
. selftests/lib/tap.sh
. selftests/machine/guest/perf.sh

# The buffer fits the L3 and the memory-side cache, but not the L2.
size=$((2 << 20)) passes=3
lines=$((size / 64))
start_up_misses=1500
big=event=0x2a,umask=1 small=event=0xb7,umask=1

# A CPU, its general counters and cache levels, and Intel's event for its data reads from DRAM.
# Intel lists none for Arrow Lake's E-cores, so they have those of the same designs elsewhere.
case $PMUTAP_MACHINE in
alderlake) kinds=("0 8 3 $big 0x184000001" "3 6 3 $small 0x784000001") ;;
meteorlake)
	kinds=("0 8 3 $big 0x184000001" "1 8 3 $small 0x184000001" "3 8 2 $small 0x184000001")
	;;
arrowlake-h)
	kinds=("0 10 3 $big 0x1e780000001" "1 8 3 $small 0x1fbc000001" "3 8 2 $small 0x184000001")
	;;
lunarlake) kinds=("0 10 3 $big 0x1e780000001" "3 8 2 $small 0x1fbc000001") ;;
pantherlake) kinds=("0 10 3 $big 0x1e780000001" "3 8 2 $small 0x7bc000001") ;;
esac

# tap_misses NAME GOT EXPECTED
tap_misses() {
	tap_between "$1" "$2" "$3" $(($3 + start_up_misses))
}

test_counters() {
	local events

	mapfile -t events < <(yes event=0xc4 | head -n "$counters")
	count "$cpu" "${events[@]}" event=0xc0 -- workload loop 400000
	tap_between "CPU $cpu counts instructions" "${counts[-1]}" 400000 430000
	tap_between "and branches" "${counts[0]}" 200000 210000
	tap_equal "on $counters counters at once" \
		"$(printf '%s\n' "${counts[@]}" | grep -cx "${counts[0]}")" "$counters"
}

test_misses() {
	local misses=$((levels == 3 ? lines : passes * lines))
	local stream=(workload stream "$size" "$passes")

	tap_equal "it has $levels levels of cache" \
		"$(sort "/sys/devices/system/cpu/cpu$cpu"/cache/index*/level | tail -n 1)" "$levels"
	count "$cpu" event=0x2e,umask=0x41 "$offcore,offcore_rsp=$dram" \
		"$offcore,offcore_rsp=0x3f04000001" -- "${stream[@]}"
	tap_misses "its last level misses $misses times" "${counts[0]}" "$misses"
	tap_misses "and DRAM answers as often" "${counts[1]}" "$misses"
	if [ "$offcore" = $small ]; then
		tap_equal "Linux 6.12's mask for LLC-load-misses sees none of that" "${counts[2]}" 0
	fi
	if [ "$PMUTAP_KERNEL" = backports ]; then
		count "$cpu" LLC-load-misses LLC-loads -- "${stream[@]}"
		tap_misses "this kernel's LLC-load-misses sees it all" "${counts[0]}" "$misses"
		tap_misses "and LLC-loads every pass" "${counts[1]}" $((passes * lines))
	fi
}

# The shell and perf cause traffic too, so this takes more passes.
test_traffic_without_l3() {
	traffic "$cpu" stream --write "$size" 20
	tap_near "without an L3, every pass of stores reads DRAM" "${reads[0]}" $((20 * lines)) 100
	tap_near "and writes it" "${writes[0]}" $((20 * lines)) 100
}

# 64 KiB is 1,024 lines. The first of 200 passes misses, and start-up makes a few thousand loads.
test_second_l1() {
	machinectl set second-l1=1
	count 0 config=0x100000000d1 event=0xd1,umask=8 -- workload chase 64K 200
	tap_near "a chase over 64 KiB hits the second L1 level" "${counts[0]}" $((199 * 1024)) 20
	tap_misses "which is no L1 miss" "${counts[1]}" 1024
	machinectl set second-l1=0
}

# Paging the buffer in has already brought it into that cache.
test_memory_cache() {
	machinectl set memory-cache=1
	count 3 event=0xd3,umask=0x40 "$small,offcore_rsp=0x13fbfc00001" "$small,offcore_rsp=$dram" \
		-- workload stream "$size" "$passes"
	tap_misses "loads hit the memory-side cache" "${counts[0]}" $((passes * lines))
	tap_misses "they are L3 misses" "${counts[1]}" $((passes * lines))
	tap_misses "but DRAM does not answer them" "${counts[2]}" 0
	traffic 3 stream "$size" 20
	tap_between "and the controller does not see them" "${reads[0]}" 0 $((2 * lines))
}

echo 0 >/proc/sys/kernel/nmi_watchdog
prefetchers off
for kind in "${kinds[@]}"; do
	read -r cpu counters levels offcore dram <<<"$kind"
	test_counters
	test_misses
	((levels == 3)) || test_traffic_without_l3
done
case $PMUTAP_MACHINE in
arrowlake-h) test_second_l1 ;;
lunarlake | pantherlake) test_second_l1 && test_memory_cache ;;
esac
tap_done
