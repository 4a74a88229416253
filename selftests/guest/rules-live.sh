#!/bin/bash
# SPDX-License-Identifier: MIT
#
# An event that the model gets wrong: stat marks the counts, and check finds the same
# in every form that stat and perf print.
#
# machines: skylake-sp
# full-kernels:
. selftests/lib/check.sh

load=mem_load_retired
events=$load.l2_miss:u,$load.l3_hit:u,$load.l3_miss:u
work=(workload chase 1M 16)

# One pass of the sixteen comes from DRAM, so half of the L3 hits are 44 to 47% of the sum.
for tool in pmutap perf; do
	machinectl set scale=0x04d1:100
	$tool stat -o "$scratch/counts" -e $events -- "${work[@]}"
	tap_match "$tool's healthy counts are consistent" "$(verdicts "$scratch/counts")" '^l2-misses:consistent:-?0\.. 0$'

	machinectl set scale=0x04d1:50
	forms=('' '-a -A -x;' '-a --per-core -I 100 -j')
	[ $tool = perf ] && [ ! "$PMUTAP_FULL" ] || forms+=('-x,' '-j' '-r 2')
	for options in "${forms[@]}"; do
		# shellcheck disable=SC2086
		$tool stat -o "$scratch/counts" $options -e $events -- "${work[@]}"
		tap_match "$tool stat $options: violated" "$(verdicts "$scratch/counts")" '^l2-misses:violated:4[0-9]\.. 1$'
	done
done

pmutap stat -j -o "$scratch/counts" -e "instructions:u,$events" -- "${work[@]}"
tap_equal 'stat marks the terms of the rule, and nothing else' \
	"$(grep -o '"quality" : "[a-z]*"' "$scratch/counts" | cut -d '"' -f 4 | xargs)" 'exact suspect suspect suspect'
tap_match 'with the reason' "$(<"$scratch/counts")" 'load hits and misses do not add up'

# The five events need two passes, and the second has four times the buffer.
machinectl set scale=0x04d1:100
# shellcheck disable=SC2016
echo 'echo >>"$1"; exec workload chase $(($(wc -c <"$1") ** 2))M 4' >"$scratch/growing"
for form in '' '-x,' '-j'; do
	rm -f "$scratch/turn"
	pmutap stat --passes $form -o "$scratch/counts" -e "$load.l1_miss:u,$load.l2_hit:u,$events" \
		-- bash "$scratch/growing" "$scratch/turn" 2>/dev/null
	tap_match "stat --passes $form: passes that differ blame no event" "$(verdicts "$scratch/counts")" \
		'^l[12]-misses:inconclusive:.* 0$'
done
tap_done
