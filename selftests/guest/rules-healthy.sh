#!/bin/bash
# SPDX-License-Identifier: MIT
#
# No false alarm: on seeded workloads, with and without multiplexing, stat marks nothing as
# suspect by a rule, and check finds nothing violated in what stat printed. The full run
# has 200 workloads, 50 on each machine.
#
# machines: skylake-sp
# full-machines: haswell sapphirerapids alderlake
# full-kernels:
. selftests/lib/check.sh

load=mem_load_retired
all_loads=mem_inst_retired.all_loads
fitting=(
	"$all_loads,$load.l1_hit,$load.l1_miss,$load.fb_hit"
	"$load.l1_miss,$load.l2_hit,$load.l2_miss"
	"$load.l2_miss,$load.l3_hit,$load.l3_miss"
	"cache-references,cache-misses,LLC-loads,LLC-load-misses"
	"l2_rqsts.all_demand_data_rd,l2_rqsts.demand_data_rd_hit,l2_rqsts.demand_data_rd_miss,branches"
)
case $PMUTAP_MACHINE in
skylake-sp)
	first=0
	ocr=offcore_response.all_data_rd.l3_miss
	fitting+=("$load.l3_miss,$ocr.any_snoop,${ocr}_local_dram.snoop_miss_or_no_fwd,uncore_imc/cas_count_read/")
	;;
haswell)
	first=50
	fitting=("${fitting[@]//$load/mem_load_uops_retired}")
	fitting[0]=${fitting[0]/$all_loads/mem_uops_retired.all_loads}
	fitting[0]=${fitting[0]/fb_hit/hit_lfb}
	fitting+=("mem_load_uops_retired.l3_miss,offcore_response.all_data_rd.l3_miss.any_response,uncore_imc/data_reads/")
	more=,$(printf 'mem_load_uops_l3_hit_retired.xsnp_%s,' hit hitm)mem_load_uops_l3_hit_retired.xsnp_miss
	;;
sapphirerapids)
	first=100
	fitting+=("$load.l3_miss,ocr.reads_to_core.l3_miss,ocr.reads_to_core.local_dram,uncore_imc/cas_count_read/")
	more=,ocr.reads_to_core.remote_dram
	;;
alderlake)
	first=150
	fitting+=("$load.l3_miss,ocr.demand_data_rd.l3_miss,uncore_imc/data_reads/")
	;;
esac
printf -v rotating '%s,' "${fitting[@]}"
rotating=${rotating%,}$more
scopes=('' '--all-user' '-a' '-a -A' '-I 10' '-a -I 10' '-a --per-socket')
formats=('' '-x,' '-j')

# try SEED EVENTS: adds to $alarms, $judged and $estimates
try() {
	local output found options="${scopes[$1 % ${#scopes[@]}]} ${formats[$1 % ${#formats[@]}]}"

	# shellcheck disable=SC2086
	pmutap stat -o "$scratch/counts" $options -e "cycles,instructions,$2" -- seeded "$1" 2>"$scratch/error" ||
		alarms+=" seed $1 failed: $(<"$scratch/error")"
	output=$(<"$scratch/counts")
	# Two estimates can put a share of nearly 100% just above it. That is flagged, but by no rule.
	[[ $output != *estimated* ]] ||
		output=${output//"measure for longer and run 'pmutap verify' if it stays far off"}
	found=$(verdicts --cpu "$cpu" "$scratch/counts")
	[[ $output != *'pmutap verify'* && $found == *' 0' ]] || alarms+=" seed $1 ($options): $found"
	[[ $found != *:consistent:[-0-9]* ]] || judged=$((judged + 1))
	[[ $output != *estimated* ]] || estimates=$((estimates + 1))
}

cpu=$(printf '6-%X' "$(sed -n '/^model\t/{s/.*: //p;q}' /proc/cpuinfo)")
count=$((${PMUTAP_FULL:+43} + 7))
for mode in fitting rotating; do
	alarms='' judged=0 estimates=0
	for ((seed = first; seed < first + count; seed++)); do
		if [ $mode = fitting ]; then
			try $seed "${fitting[seed / 2 % ${#fitting[@]}]}"
		else
			try $seed "$rotating"
		fi
	done
	tap_equal "no alarm in $count workloads with $mode events" "$alarms" ''
	tap_between 'in most, a rule had counts to compare' $judged $((count / 2)) $count
	tap_equal 'the events rotated only if they had to' $estimates "$([ $mode = fitting ] && echo 0 || echo $count)"
done
tap_done
