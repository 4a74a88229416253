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
tap_match "--plan shows five sets" "$plan" '5 sets'
tap_ok "and runs nothing" test ! -e "$scratch/ran"

# A program that starts from the host's file system has a long start, unlike the rest of its run.
cp "$(command -v shapes)" "$(command -v workload)" "$scratch"
# Tries, and the workload. Its rounds take 48 us, so 20 last as long as a round of the sets.
# A set's four events miss together, so at worst 6 tries fail if 4 of them have a miss. In
# 80 steady and 400 phased tries, under 4% had one, which gives 15 x 0.04^4 = 4e-5. Of 400
# periodic tries, 34, 15, 13 and 5 had 1, 2, 3 and 4 misses; 16 such tries fail with 3e-9.
for trial in "6 steady 12000" "6 phased 600" "16 periodic 600 20"; do
	read -r tries shape <<<"$trial"
	[ -z "$PMUTAP_FULL" ] || tries=20
	# The other kernels are noisier.
	[[ $PMUTAP_KERNEL = 6.12 || $shape != steady* ]] || tries=20
	read -ra work <<<"$scratch/shapes $shape"
	count "${twenty[@]}" --passes "${work[@]}" 2>"$scratch/progress"
	get quality '"exact"'
	tap_equal "$shape: passes are exact" ${#got[@]} 20
	get counter-value
	truth=("${got[@]}")
	covered=0 estimated=0 widest=0
	for ((try = 0; try < tries; try++)); do
		PMUTAP_SEED=$((try + 1)) count "${twenty[@]}" "${work[@]}"
		get error-pct '"estimated"'
		errors=("${got[@]/./}")
		estimated=$((estimated + ${#errors[@]}))
		get counter-value
		for i in "${!errors[@]}"; do
			error=$((10#${errors[i]})) gap=$((got[i] - truth[i]))
			covered=$((covered + (${gap#-} * 10000 <= error * got[i])))
			widest=$((error > widest ? error : widest))
		done
	done
	echo "# $shape: $covered of $estimated covered, the widest is $widest/100 %"
	tap_equal "rotating values are estimated" $estimated $((20 * tries))
	tap_between "90% of their intervals hold the exact count" $covered $((18 * tries)) $((20 * tries))
	[[ $shape != steady* ]] || tap_between "and are within 5%" $widest 1 500
done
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
expect_count "--no-scale shows what the counter saw" 3000000 200 '"branches"'
expect "as partial" quality partial '"branches"'
# shellcheck disable=SC2016
count "${twenty[@]}" sh -c 'workload loop 20000000; kill -STOP $PPID; workload stream 1M 600; kill -CONT $PPID'
get error-pct
wide=0
for error in "${got[@]}"; do
	wide=$((wide + (${error%.*} >= 50)))
done
tap_between "while pmutap is stopped, the sets that wait grow uncertain" $wide 16 20
count "${twenty[@]}" -a -I 1 --interval-count 2
get counter-value '"unavailable"'
tap_match "a set that had no turn has no count" "${got[0]}" 'not counted'

rm "$scratch/json"
pmutap stat -j -o "$scratch/json" -a -I 50 --summary --name rotating "${twenty[@]}" &
wait_for "$scratch/json"
tap_match "beside a rotation, a fixed counter still counts" \
	"$(pmutap stat -x, --prefetch=off -e instructions:u workload loop 10000000 2>&1)" '^100[0-9]{5},'
tap_match "a general one is refused, naming the holder" \
	"$(pmutap stat -e branches:u true 2>&1; echo $?)" "'rotating' \(pmutap, pid $!\).*3$"
kill -INT $!
wait $!
tap_equal "the rotation goes on to its end" $? 0
tail -n 20 "$scratch/json" >"$scratch/total"
load "$scratch/total"
get quality '"estimated"'
tap_equal "with every estimate" ${#got[@]} 20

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
