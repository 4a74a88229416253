#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The default recording has the right metrics, with the right totals, on each kind of machine.
# machines: haswell-ep icelake-sp lunarlake
# full-machines: haswell sandybridge-ep broadwell-de skylake-sp sapphirerapids alderlake partial-pmu no-pmu amd meteorlake arrowlake-h pantherlake graniterapids
. selftests/lib/tap.sh
. selftests/lib/record.sh

lines=$(((16 << 20) / 64))
case $PMUTAP_MACHINE in
no-pmu | amd)
	tap_match "there is a clear refusal" "$(pmutap record -o "$file" true 2>&1; echo "status $?")" \
		'nothing to record.*status 3$'
	tap_ok "and no file" test ! -e "$file"
	;;
partial-pmu)
	record workload loop 1000000
	tap_near "what can be counted is" "$(figure instructions all total)" 1500000 330
	tap_equal "the rest is unknown" \
		"$(figure dram-read-bytes all total) $(figure core-reads all quality)" "null unavailable"
	;;
*-ep | *-sp | *rapids)
	record --all-user --period 100us taskset -c 0 workload stream --node 1 16M 1
	tap_near "remote reads" "$(figure remote-reads CPU0 total)" $lines 10
	tap_between "their share" "$(figure remote-share S0 mean | cut -d . -f 1)" 97 100
	tap_between "the other socket's controller served them" \
		"$(figure dram-read-bytes S1 total)" $((2 * 64 * lines)) $((3 * 64 * lines))
	period=$(figure dram-read-bytes S1 period-ns)
	[[ $PMUTAP_MACHINE != *-ep ]] ||
		tap_between "a controller in PCI space has a longer period" "$period" 200000 10000000
	tap_near "which the samples keep" \
		"$(pmutap report --csv "$file" 2>/dev/null | grep -m 3 ,S1, | tail -n 1 | cut -d , -f 3)" \
		"$period" 300
	;;
*)
	metric=core-reads
	[ "$PMUTAP_MACHINE" != broadwell-de ] || metric=local-reads
	record --all-user taskset -c 3 workload stream 16M 1
	tap_near "reads from DRAM" "$(figure $metric CPU3 total)" $lines 10
	tap_between "the controller saw them, and the set-up" "$(figure dram-read-bytes all total)" \
		$((2 * 64 * lines)) $((3 * 64 * lines))
	;;
esac
[ ! -e "$file" ] || tap_equal "any reader opens it" "$(version)" 1

case $PMUTAP_MACHINE in
icelake-sp | *rapids)
	tap_equal "what the reads leave out by definition is a note" "$(judged local-reads all)" \
		"exact no-l3-prefetches"
	# Both count the same work at once. A third of the lines are remote.
	pmutap record -o "$file" --all-user taskset -c 0 pmutap numa -j -o "$scratch/numa" --all-user \
		sh -c 'workload stream --node 0 8M 1; workload stream --node 1 4M 1' 2>/dev/null
	summarise
	recorded="$(judged local-reads all), $(judged remote-share all)"
	tap_between "the remote share is of all reads" "$(figure remote-share all mean | cut -d . -f 1)" 30 34
	tr -d ' ' <"$scratch/numa" >"$scratch/summary"
	tap_between "as in numa" "$(figure remote-share all value | cut -d . -f 1)" 30 34
	tap_equal "which also agrees on quality and notes" \
		"$(judged local-reads all), $(judged remote-share all)" "$recorded"
	;;
lunarlake)
	record --all-user taskset -c 3 workload chase 64M 1
	tap_near "an E-core's loads from memory are a difference" "$(figure memory-loads CPU3 total)" \
		$((4 * lines)) 50
	record -a -e cpu_core/instructions/,topdown.slots true
	tap_equal "other core types are missing from a sum, unless the event's name leaves them out" \
		"$(judged topdown.slots all), $(judged cpu_core/instructions/ all)" "partial core-type, exact"
	;;
esac
tap_done
