#!/bin/bash
# SPDX-License-Identifier: MIT
#
# A machine that cannot count says why, and prints no zeros.
# machines: no-pmu amd partial-pmu
. selftests/lib/stat.sh

# refused CAUSE OPTION...
refused() {
	local output
	output=$(pmutap stat "${@:2}" touch "$scratch/ran" 2>&1; echo "status $?")
	tap_match "stat ${*:2} names the cause" "$output" $'^pmutap: [^\n]*'"$1"$'[^\n]*\nstatus 3$'
	tap_ok "and runs nothing" test ! -e "$scratch/ran"
}

if [ "$PMUTAP_MACHINE" != partial-pmu ]; then
	cause='no PMU'
	[ "$PMUTAP_MACHINE" = no-pmu ] || cause='not an Intel CPU'
	refused "$cause"
	refused "$cause" -a -e cycles
	refused "$cause" -j -e task-clock,r412e
	refused "$cause" -e mem_load_uops_retired.l3_miss
	tap_done
fi

offcore=offcore_response.all_data_rd.l3_miss.any_response
refused MSR -e $offcore
refused controller -a -e uncore_imc/data_reads/
refused prefetch --prefetch=off -e cycles
count -e instructions:u,cycles:u,$offcore,uncore_imc/data_reads/ workload loop 10000000
expect "what works is counted" quality "exact exact unavailable unavailable"
expect_count "instructions on the one fixed counter" 10000000 5 '"instructions:u'
expect_count "cycles on a general one" 50000000 5 '"cycles:u'
expect "the rest is no zero" counter-value "<not supported> <not supported>" unavailable
get reason
tap_match "and has reasons" "${got[*]}" 'MSR.*controller'
count true
expect "the default events do not rotate" quality "" estimated
tap_done
