#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Linux's own drivers bind to the emulated machine, and perf gets the known answers.
# machines: haswell haswell-ep alderlake
# full-machines: sandybridge-ep broadwell-de skylake-sp icelake-sp sapphirerapids lunarlake
# full-machines: graniterapids graniterapids@backports meteorlake@backports arrowlake-h@backports
# full-machines: lunarlake@backports pantherlake@backports
. selftests/lib/tap.sh
. selftests/machine/guest/perf.sh

size=$((16 << 20)) passes=2
lines=$((size * passes / 64))

# Intel's values for data reads from local and from remote DRAM, and its load events.
offcore=event=0xb7,umask=1 remote_mask='' remote_umask=4
case $PMUTAP_MACHINE in
haswell) local_mask=0x100400001 ;;
sandybridge-ep) local_mask=0x600400001 remote_mask=0x67f800001 ;;
haswell-ep) local_mask=0x600400001 remote_mask=0x63f800001 ;;
broadwell-de) local_mask=0x3f84000001 ;;	# that of Broadwell's client parts
skylake-sp) local_mask=0x604000001 remote_mask=0x63b800001 remote_umask=2 ;;
icelake-sp) local_mask=0x104000001 remote_mask=0x730000001 remote_umask=2 ;;
sapphirerapids | graniterapids)
	local_mask=0x104000001 remote_mask=0x730000001 remote_umask=2 offcore=event=0x2a,umask=1
	;;
alderlake | meteorlake) local_mask=0x184000001 offcore=event=0x2a,umask=1 ;;
arrowlake-h | lunarlake | pantherlake) local_mask=0x1e780000001 offcore=event=0x2a,umask=1 ;;
esac

if [ "$PMUTAP_MACHINE" = sapphirerapids ]; then
	tap_equal "it boots with a prefetcher off, as a Xeon w7-2475X does" "$(read_msr 0 0x1a4)" 32
fi
tap_equal "the watchdog has a counter" "$(</proc/sys/kernel/nmi_watchdog)" 1
# With SMT on Haswell, perf uses only half of the counters, and the watchdog is one of them.
echo 0 >/proc/sys/kernel/nmi_watchdog

count 0 event=0xc0 event=0xc4 -- workload loop 4000000
tap_between "instructions" "${counts[0]}" 4000000 4030000
tap_between "branches" "${counts[1]}" 2000000 2010000

prefetchers off
count 0 event=0xd1,umask=0x20 "$offcore,offcore_rsp=$local_mask" -- \
	workload stream --node 0 $size $passes
tap_near "L3 misses by the load event" "${counts[0]}" $lines 5
tap_near "L3 misses by the offcore event" "${counts[1]}" $lines 5

traffic 0 stream --node 0 $size $passes
tap_near "reads at the controller" "${reads[0]}" $lines 50
if [ "$PMUTAP_MACHINE" = graniterapids ]; then
	tap_near "half of them in the second sub-channels" "$(socket_lines read_sch1 | head -n 1)" \
		$((lines / 2)) 50
fi

if [ -n "$remote_mask" ]; then
	count 0 "event=0xd3,umask=$remote_umask" "$offcore,offcore_rsp=$remote_mask" -- \
		workload stream --node 1 $size $passes
	tap_near "remote reads by the load event" "${counts[0]}" $lines 5
	tap_near "remote reads by the offcore event" "${counts[1]}" $lines 5
	traffic 0 stream --node 1 $size $passes
	tap_near "they appear at the other controller" "${reads[1]}" $lines 50
	tap_between "and not at this one" "${reads[0]}" 0 $((lines / 20))
fi

# Up to an L3-full of the dirty lines may still be in the cache at the end.
traffic 0 stream --write --node 0 $size $passes
tap_between "writes at the controller" "${writes[0]}" $((lines - (8 << 20) / 64)) $lines
tap_done
