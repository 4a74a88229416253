#!/bin/bash
# SPDX-License-Identifier: MIT
#
# stat, mem, numa and cache get the answers that model-counts.sh has perf get.
# machines: haswell-ep alderlake
# full-machines: haswell sandybridge-ep broadwell-de skylake-sp icelake-sp sapphirerapids lunarlake
. selftests/lib/views.sh

stream=(workload stream --node 0 "$size" "$passes")
cpus=(0) channels=2 sockets=2 load_quality=exact no_l3=
case $PMUTAP_MACHINE in
haswell) channels=0 sockets=1 load_quality=suspect ;;
haswell-ep) channels=4 load_quality=suspect ;;
sandybridge-ep | icelake-sp) channels=4 ;;
broadwell-de) sockets=1 ;;
skylake-sp) channels=6 ;;
sapphirerapids) channels=8 ;;
alderlake) sockets=1 cpus=(0 3) ;;
lunarlake) sockets=1 cpus=(0 3) no_l3=3 ;;
esac

for cpu in "${cpus[@]}"; do
	# On Xeon D, the cores' miss events are wrong.
	if [ "$PMUTAP_MACHINE" != broadwell-de ]; then
		taskset -c "$cpu" pmutap stat --prefetch=off -x '|' -o "$scratch/stat" \
			-e cache-misses:u -- "${stream[@]}"
		tap_near "CPU $cpu: stat counts the L3 misses" \
			"$(awk -F '|' '{ sum += $1 } END { print sum }' "$scratch/stat")" $lines 5
	fi

	prepare "$cpu" "${stream[@]:1}"
	view mem --prefetch=off --all-user -p $pid -- "${resume[@]}"
	near "CPU $cpu: mem has the controller's reads" S0/dram-read-bytes $bytes 50
	near "CPU $cpu: mem has the cores' reads" all/core-read-bytes $bytes 5
	below "CPU $cpu: mem leaves little unexplained" all/other-read-bytes $((bytes / 20))
	tap_equal "CPU $cpu: sockets add up" "$(sum_of '^S./dram-read')" \
		"${value[all/dram-read-bytes]}"
	if ((channels)); then
		tap_equal "CPU $cpu: channels add up" "$(sum_of '^S0-CH.*/channel-read')" \
			"${value[S0/dram-read-bytes]}"
		near "CPU $cpu: the last channel has its share" \
			"S0-CH$((channels - 1))/channel-read-bytes" $((bytes / channels)) 50
	fi

	view numa --all-user -- taskset -c "$cpu" "${stream[@]}"
	near "CPU $cpu: numa has the local reads" all/local-reads $lines 10
	below "CPU $cpu: and no remote ones" all/remote-reads $((lines / 100))

	prepare "$cpu" "${stream[@]:1}"
	view cache --prefetch=off --all-user -p $pid -- "${resume[@]}"
	near "CPU $cpu: cache has the L2 misses" all/l2-misses $lines 5 $load_quality
	near "CPU $cpu: and one in four instructions" all/l2-mpki 250 5 $load_quality
	for level in l1 l3; do
		[[ $level$PMUTAP_MACHINE != l3broadwell-de && $level$cpu != "l3$no_l3" ]] || continue
		tap_near "CPU $cpu: and the $level misses" "${value[all/$level-misses]}" $lines 50
		tap_near "CPU $cpu: and the $level MPKI" "${value[all/$level-mpki]%.*}" 250 50
	done
	[[ $PMUTAP_MACHINE == broadwell-de || $cpu == "$no_l3" ]] ||
		near "CPU $cpu: L3 misses are not scaled" all/l3-misses $lines 5 $load_quality

	# Each fits one level, wherever its pages lie, and overflows the one before.
	for level in l1:16 l2:64 l3:2048; do
		kib=${level#*:} level=${level%:*}
		# view-no-l3.sh has what such a core shows instead.
		[[ $level$cpu != "l3$no_l3" ]] || continue
		view cache --prefetch=off --all-user --passes -- \
			taskset -c "$cpu" workload stream "${kib}K" $((16384 / kib + 1))
		near "CPU $cpu: $kib KiB hit the $level" "all/$level-hits" $((16384 * 16)) \
			"$([ "$level" = l1 ] && echo 300 || echo 50)" $load_quality
	done
done

# Up to an L3-full of the dirty lines may still be in the cache at the end.
prepare 0 stream --write --node 0 $size $passes
view mem -a -- "${resume[@]}"
tap_between "mem has the writes" "${value[S0/dram-write-bytes]}" $((bytes - (8 << 20))) \
	$((bytes + (8 << 20)))

view numa -a -- true
tap_equal "numa has no row for a socket's cores, whose CPUs have their own" \
	"${quality[S0/local-reads]-none} ${quality[S0/dram-read-bytes]}" "none exact"

if ((sockets == 1)); then
	view mem -a -A -- true
	for metric in core-read-bytes other-read-bytes; do
		tap_equal "with a row for each CPU, the only socket has the total's $metric" \
			"${value[S0/$metric]}" "${value[all/$metric]:-a number}"
	done
	tap_done
fi

# The helpers that -a also counts stay off the stream's CPU.
taskset -pc 0 $$ >/dev/null
prepare 1 stream --node 1 $size $passes
view numa -a -- "${resume[@]}"
near "a stream from the other node is remote, on its CPU" CPU1/remote-reads $lines 10
tap_between "by at least 99%" "${value[CPU1/remote-share]%.*}" 99 100
tap_between "and not on the others" "$(sum_of '^CPU[023]/remote-reads')" 0 $((lines / 20))
near "its bytes are at the other socket's controller" S1/dram-read-bytes $bytes 50
below "and not at its own" S0/dram-read-bytes $((bytes / 20))

prepare 1 stream --node 1 $size $passes
view mem -C 0,1 -- "${resume[@]}"
near "mem books it to the cores of socket 0" S0/remote-read-bytes $bytes 50
near "and shows it at socket 1, although no CPU there is counted" S1/dram-read-bytes $bytes 50
below "which leaves little unexplained" all/other-read-bytes $((bytes / 50))

prepare 1 stream --node 1 $size $passes
view mem -a -- "${resume[@]}"
below "remote reads explain the traffic of socket 1" S1/other-read-bytes $((bytes / 100))
near "which served them" S1/served-read-bytes $bytes 50
for scope in all S0 S1; do
	tap_equal "the row $scope adds up" "${value[$scope/dram-read-bytes]}" \
		$((${value[$scope/served-read-bytes]} + ${value[$scope/other-read-bytes]}))
done

view numa --all-user --rfo --passes -- taskset -c 2 workload stream --write --node 0 $size $passes
near "remote stores show as intent to write" all/remote-rfos $lines 10
view numa --all-user --rfo --passes -- taskset -c 2 "${stream[@]}"
below "remote loads do not" all/remote-rfos $((lines / 100))
tap_done
