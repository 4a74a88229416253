#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The loads of a core that has no L3 neither hit nor miss it, in any scope.
# machines: meteorlake
# full-machines: arrowlake-h lunarlake pantherlake
. selftests/lib/views.sh
. selftests/lib/record.sh

# On each of these machines CPU 1 has an L3, and CPU 3 has none. The stream misses every cache.
stream=(workload stream "$size" "$passes")
both=(sh -c "taskset -c 1 ${stream[*]}; taskset -c 3 ${stream[*]} & wait")
options=(--all-user --prefetch=off)
taskset -pc 0 $$ >/dev/null

view cache "${options[@]}" -- taskset -c 1 "${stream[@]}"
near "while nothing runs on such a core, L3 misses are exact" all/l3-misses $lines 20

view cache "${options[@]}" -A -- "${both[@]}"
near "otherwise those of the other cores are partial" all/l3-misses $lines 20 partial
near "although the L2 misses of all are there" all/l2-misses $((2 * lines)) 20
near "a core with an L3 has its own" CPU1/l3-misses $lines 20
for metric in l3-{hits,misses,miss-share,mpki}; do
	unknown "one without has no $metric" "CPU3/$metric" "no L3"
done

# thread_misses: the L3 misses of each stream, in units of its lines, with their quality.
thread_misses() {
	local key

	for key in "${!value[@]}"; do
		[[ $key != workload-*/l3-misses ]] ||
			echo "$(((${value[$key]:-0} + lines / 2) / lines)):${quality[$key]}"
	done | sort | xargs
}
view cache "${options[@]}" --per-thread -- taskset -c 1 "${stream[@]}"
tap_equal "a thread on a core with an L3 has its misses" "$(thread_misses)" 1:exact
view cache "${options[@]}" --per-thread -- taskset -c 3 "${stream[@]}"
tap_equal "and one on a core without has none" "$(thread_misses)" 0:partial

view mem "${options[@]}" -- "${both[@]}"
near "mem has the loads that went to memory from both" all/load-miss-bytes $((2 * bytes)) 20

record "${options[@]}" "${both[@]}"
tap_near "a recording has the same L3 misses" "$(figure l3-misses all total)" $lines 20
tap_match "and says what they lack" "$(judged l3-misses all)" '^partial no-l3'
tap_near "and has all loads from memory" "$(figure memory-loads all total)" $((2 * lines)) 20
tap_done
