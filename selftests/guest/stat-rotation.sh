#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Twenty events on four counters: estimates against passes, and living beside others.
# machines: skylake-sp
. selftests/lib/stat.sh

# The seed fixes the order and the lengths of the slices, but the emulated timing still varies.
# Each statistical test therefore has enough samples to fail by chance less than once in 10,000.
export PMUTAP_SEED=1

events=(
	mem_inst_retired.all_{loads,stores} mem_load_retired.l{1,2,3}_{hit,miss}
	l2_rqsts.{all_demand_data_rd,demand_data_rd_miss,references,miss}
	longest_lat_cache.{reference,miss} l1d.replacement l2_lines_in.all branches
	offcore_requests.demand_data_rd offcore_response.demand_data_rd.{any_response,l3_miss.any_snoop}
)
printf -v list '%s,' "${events[@]}"
twenty=(--all-user --prefetch=off -e "${list%,}")

plan=$(pmutap stat --plan "${twenty[@]}" touch "$scratch/ran")
tap_match "--plan shows that the LLC references guide seven sets of three" "$plan" \
	'^7 sets.*scaled by:.*instructions.*longest_lat_cache.reference$'
tap_match "other events rotate on all four counters" \
	"$(pmutap stat --plan -e "$(echo r{01..12}c4 | tr ' ' ,)" true 2>/dev/null)" \
	'^3 sets.*scaled by:.*instructions.*cycles'
tap_match "an event that misses some of the work is no guide" \
	"$(pmutap stat --plan -e "instructions:k,cycles,$(echo r0{1..5}c4 | tr ' ' ,)" true 2>/dev/null)" \
	$'scaled by:\n  run time\n  cycles$'
tap_match "passes need no guide" "$(pmutap stat --plan --passes "${twenty[@]}" true)" '^5 sets'
tap_ok "--plan runs nothing" test ! -e "$scratch/ran"

# A program that starts from the host's file system has a long start, unlike the rest of its run.
cp "$(command -v shapes)" "$(command -v workload)" "$scratch"
cat >"$scratch/stopped" <<-'END'
	#!/bin/sh
	kill -STOP $PPID
	"$@"
	kill -CONT $PPID
END
chmod +x "$scratch/stopped"
all_covered=0 all=0

# trial TRIES NAME COMMAND...: compares the estimates of so many runs with the counts of passes.
# A set's events miss together, and at most one try in 25 has a miss. So 6 tries fail only if 4
# of them have one, which has a chance of 15 x 0.04^4 = 4e-5.
trial() {
	local tries=$1 covered=0 estimated=0 truth=() i row gap

	# The other kernels are noisier.
	[[ -z $PMUTAP_FULL && $PMUTAP_KERNEL = 6.12 ]] || tries=20
	widest=0
	count "${twenty[@]}" --passes "${@:3}" 2>"$scratch/progress"
	get quality '"exact"'
	tap_equal "$2: passes are exact" ${#got[@]} 20
	get counter-value
	truth=("${got[@]}")
	for ((try = 0; try < tries; try++)); do
		PMUTAP_SEED=$((try + 1)) count "${twenty[@]}" "${@:3}"
		get counter-value
		for i in "${!got[@]}"; do
			row=${rows[i]} gap=$((got[i] - truth[i]))
			[[ $row =~ \"estimated\".*\"error\"\ :\ ([0-9]+) ]] || continue
			estimated=$((estimated + 1))
			covered=$((covered + (${gap#-} <= BASH_REMATCH[1])))
			widest=$((BASH_REMATCH[1] * 10000 > widest * truth[i] ?
				  BASH_REMATCH[1] * 10000 / truth[i] : widest))
		done
	done
	echo "# $2: $covered of $estimated covered, the widest is $widest/100 %"
	tap_equal "rotating values are estimated" $estimated $((19 * tries))
	tap_between "90% of their intervals hold the exact count" $covered $((estimated * 9 / 10)) $estimated
	all_covered=$((all_covered + covered)) all=$((all + estimated))
}

trial 6 steady "$scratch/shapes" steady 12000
tap_between "and are within 5%" "$widest" 1 500
trial 6 phased "$scratch/shapes" phased 600
# The workload's rounds take 48 us, so 41 last as long as a round of the sets.
trial 16 periodic "$scratch/shapes" periodic 1230 41
trial 6 "pmutap is stopped" "$scratch/stopped" "$scratch/shapes" phased 600
taskset -p 1 $$ >/dev/null
trial 6 "a SCHED_FIFO command has pmutap's CPU" chrt -f 1 "$scratch/shapes" phased 600
taskset -p f $$ >/dev/null
tap_between "93% of all $all intervals hold the exact count" $all_covered $((all * 93 / 100)) $all
tap_match "passes show their progress, and nothing else" "$(<"$scratch/progress")" \
	$'^(pmutap: pass [1-5] of 5\n?){5}$'

count "${twenty[@]}" --passes sh -c "echo >>$scratch/runs; exec workload loop \$(wc -l <$scratch/runs)000000" 2>/dev/null
get reason
tap_match "passes that did different work say so" "${got[0]}" 'differed by 7[0-9]'

# The sleep would triple an estimate that was scaled by wall time. The standard deviation is
# 0.6% here and 2% with --no-scale, so each bar is at least 10 of them.
count "${twenty[@]}" --per-thread sh -c "sleep 1; exec $scratch/workload loop 120000000"
expect_count "a thread's estimate is scaled by its run time" 60000000 100 '"branches"'
count "${twenty[@]}" --no-scale workload loop 30000000
expect_count "--no-scale shows what the counter saw" $((15000000 / 7)) 200 '"branches"'
expect "as partial" quality partial '"branches"'
count -e r01c4,r02c4,r04c4,r08c4,r10c4 "$scratch/workload" loop 3000000 2>/dev/null
tap_match "an event that no slice saw has an upper bound" "${rows[0]}" \
	'"counter-value" : "0[.0]*".*"estimated", "error-pct" : null, "error" : [1-9]'
tap_match "in text too" "$(pmutap stat -e r01c4,r02c4,r04c4,r08c4,r10c4 workload loop 3000000 2>&1)" \
	' 0 +r01c4 .*\[estimated at most [1-9]'
count -e "$(echo r{01..60}c4 | tr " " ,)" -C 0 -I 1 --interval-count 1 2>/dev/null
get counter-value '"unavailable"'
tap_match "a set that had no turn has no count" "${got[0]}" 'not counted'
get reason '"unavailable"'
tap_match "and the reason also fits a set whose turns saw no work" "${got[0]}" 'no turn while there was work'

rm "$scratch/json"
pmutap stat -j -o "$scratch/json" -a -I 50 --summary --name rotating "${twenty[@]}" &
wait_for "$scratch/json"
tap_match "beside a rotation, a fixed counter still counts" \
	"$(pmutap stat -x, --prefetch=off -e instructions:u workload loop 10000000 2>&1)" '^100[0-9]{5},'
tap_match "a general one is refused, naming the holder" \
	"$(pmutap stat -e branches:u true 2>&1; echo $?)" "'rotating' \(pmutap, pid $!\).*3$"
tap_match "so are the same events, and the advice allows for that" \
	"$(pmutap stat "${twenty[@]}" true 2>&1; echo $?)" 'unless it rotates them.*3$'
kill -INT $!
wait $!
tap_equal "the rotation goes on to its end" $? 0
tail -n 20 "$scratch/json" >"$scratch/total"
load "$scratch/total"
get quality '"estimated"'
tap_equal "with every estimate" ${#got[@]} 19

# The kernel logs each time that the watchdog gets its counter back.
dmesg -C
count -r 3 --passes "${twenty[@]}" true 2>/dev/null
tap_equal "fifteen runs take the hardware once" "$(dmesg | grep -c 'NMI watchdog: Enabled')" 1

# Each plans for counters that the other may take first; two each are enough to rotate.
failed=0
for _ in 1 2 3; do
	pmutap stat -o /dev/null -e r01c4,r02c4 sleep 0.1 &
	pmutap stat -o /dev/null -e r04c4,r08c4 sleep 0.1 || failed=1
	wait $! || failed=1
done
tap_equal "measurements that start together both get counters" $failed 0
# The standard deviation is 0.5%, and the bar 5%.
count -e r01c4,r02c4 pmutap stat -o "$scratch/inner" -x, --all-user -e "${list%,}" \
	"$scratch/workload" loop 200000000
tap_match "one that finds two counters taken rotates on the others" "$(<"$scratch/inner")" \
	'(9[5-9]|10[0-4])[0-9]{6},,branches,[0-9]+,(9|10|11)\.[0-9]+,,\[estimated \+-'
tap_done
