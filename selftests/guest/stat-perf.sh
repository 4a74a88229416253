#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The same command lines through perf and pmutap give the same fields and user-mode counts.
# machines: haswell-ep
. selftests/lib/stat.sh

events=instructions:u,branches:u,cycles:u,task-clock
work=(taskset -c 2 workload loop 4000000)
sysctl -q kernel.nmi_watchdog=0
taskset -pc 0 $$ >/dev/null

# both FORMAT OPTION...: leaves each tool's output in a file for the comparison.
nr=0
both() {
	local format=$1 tool pid command
	shift
	nr=$((nr + 1))
	echo "${format:-text} $*" >"$scratch/$nr.name"
	for tool in perf pmutap; do
		command=("${work[@]}")
		if [[ ${*: -1} == -[pt] ]]; then
			taskset -c 2 shapes threads 2 4000000 &
			pid=$!
			wait_stopped $pid
			command=("$pid" sh -c "kill -CONT $pid; sleep 0.1")
		fi
		$tool stat ${format:+"$format"} -o "$scratch/$nr.$tool" -e $events "$@" "${command[@]}"
		wait
	done
}

# Each start of perf takes a second, so the quick test has each line in one format.
formats=('' '-x,' -j)
lines=('-i' '-a --per-core' '-a -A' '-a --per-node' '-C 2 -A -I 1000 --summary' '--per-thread -p')
[ -z "$PMUTAP_FULL" ] || lines+=(-a '-a --per-die' '-a --per-socket' -t '-C 2,3 -r 2' '--all-user -I 1000')
for line in "${!lines[@]}"; do
	read -ra words <<<"${lines[line]}"
	for format in "${!formats[@]}"; do
		[[ -z $PMUTAP_FULL && $format != $((line % 3)) ]] || both "${formats[format]}" "${words[@]}"
	done
done
for ((i = 1; i <= nr; i++)); do
	echo "$scratch/$i"
done | python3 -S -E selftests/lib/perf-compare.py >"$scratch/verdicts"
mapfile -t verdicts <"$scratch/verdicts"
for ((i = 1; i <= nr; i++)); do
	tap_equal "$(<"$scratch/$i.name")" "${verdicts[i - 1]}" same
done

pmutap stat -j -o "$scratch/json" true
load "$scratch/json"
expect "the default events are perf's" event \
	"task-clock context-switches cpu-migrations page-faults cycles instructions branches branch-misses"
expect "and do not rotate" quality "" estimated
ours=$(pmutap stat -x, -e page-faults workload stream 1M 1 2>&1)
theirs=$(perf stat -x, -e page-faults workload stream 1M 1 2>&1)
tap_near "page faults agree" "${ours%%,*}" "${theirs%%,*}" 150
count -e msr/aperf/,msr/mperf/,msr/tsc/ "${work[@]}"
mapfile -t lines < <(perf stat -x, -e msr/aperf/,msr/mperf/,msr/tsc/ "${work[@]}" 2>&1)
for line in "${lines[@]}"; do
	IFS=, read -r theirs _ event _ <<<"$line"
	expect_count "$event of a command agrees" "$theirs" 100 "$event"
done
count -d true
expect "-d adds the caches" event "L1-dcache-loads L1-dcache-load-misses LLC-loads LLC-load-misses" -load
pmutap stat -x '\t' -o "$scratch/csv" -e cycles true
pmutap stat -x '\t' -o "$scratch/csv" --append -e branches true
tap_match "-o starts with perf's two lines, and --append adds" "$(<"$scratch/csv")" \
	$'^# started on [^\n]*\n\n[0-9]+\t\tcycles.*\n# started on .*\tbranches\t'
ln -s "$(command -v workload)" "$scratch/"$'=a"\\,\xff'
count --per-thread -e cycles "$scratch/"$'=a"\\,\xff' loop 2
tap_match "a thread's name stays a JSON string" "${rows[0]}" '^\{"thread" : "=a\\"\\\\,\\ufffd-[0-9]+", '
tap_done
