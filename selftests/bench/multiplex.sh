#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The error of 16 events that rotate on 4 counters, in short runs of real programs. Each estimate
# is compared with the emulated machine's own count for the same run, if that is above 2,000.
. selftests/lib/bench.sh
[ -n "${PMUTAP_MACHINE:-}" ] || exec selftests/vm --machine skylake-sp --new-perf --timeout 1800 -- "$0"

runs=10
selectors=(81d0 82d0 01d1 02d1 08d1 10d1 00c4 4f2e 412e 0151 07f1 4124 2124 4224 01b0 08b0)
printf -v events 'r%s:u,' "${selectors[@]}"
events=${events%,}

echo off >/sys/devices/system/cpu/smt/control
cp "$(command -v bench-multiplex)" /tmp/truth
cd /tmp
export PYTHONHASHSEED=0 LC_ALL=C
seq 1 12000 | awk '{ print $1 * 7919 % 100003, $1 * $1 }' >in
cat >query <<-'END'
	create table t(a, b);
	with recursive c(x) as (select 1 union all select x + 1 from c where x < 3000)
		insert into t select x * 7919 % 1003, hex(x * x) from c;
	select count(distinct b) from t group by a order by 1 limit 1;
END

# estimates TOOL RUNS PROGRAM [ARG]...: prints lines of the truth and the tool's CSV row.
estimates() {
	for ((run = 0; run < $2; run++)); do
		"$1" stat -x, -e "$events" -o out ./truth "${selectors[@]}" -- "/usr/bin/$3" "${@:4}" \
			3>counts >/dev/null 2>&1 </dev/null
		od -A n -t u8 -v -w8 counts | paste -d , - <(grep ,r out)
	done
}

# estimate_all PROGRAM [ARG]...: the first run is left out, because it reads the program over 9p.
estimate_all() {
	"/usr/bin/$1" "${@:2}" >/dev/null 2>&1 </dev/null
	estimates pmutap $runs "$@" >>ours
	estimates perf $((runs / 2)) "$@" >>theirs
}

# An event that was not counted is wrong by all of its count.
mean_error() {
	awk -F , '$1 > 2000 { off = $2 - $1; sum += (off < 0 ? -off : off) / $1; nr++ }
		END { printf "%.2f", 100 * sum / nr }' "$1"
}

# compare PROGRAMS TARGET
compare() {
	printf 'Multiplexing, mean error: %s\t%%\tperf 6.12\t%s\t%s\t%s\n' "$1" "$(mean_error theirs)" \
		"$(mean_error ours)" "$2"
	cat ours >>all
	rm ours theirs
}

estimate_all sqlite3 -init query :memory: .quit
estimate_all gzip -c in
estimate_all sort --parallel=1 in
estimate_all python3 -c pass
compare 'sqlite3, gzip, sort, python3' 8

estimate_all xz -1 -c in
estimate_all sed 's/\([0-9]*\) \(.\)/\2 \1/' query query in
# shellcheck disable=SC2016
estimate_all perl -ne '$seen{$_}++' in
estimate_all tar -cf /tmp/archive /usr/include/linux/netfilter
compare 'xz, sed, perl, tar' 2

awk -F , 'match($0, /\+-[0-9.]+/) && $1 > 2000 {
	nr++
	missed += ($2 - $1) ^ 2 > ($2 * substr($0, RSTART + 2, RLENGTH - 2) / 100) ^ 2
} END {
	printf "Multiplexing: of %d intervals, those that miss the truth\t%%\tthe limit\t7\t%.2f\t1\n",
		nr, 100 * missed / nr
}' all

# run_time EVENTS: the mean for a loop of about 0.2 s, which is too short for the slices to grow.
run_time() {
	# All CPUs advance one clock, so nothing else may run meanwhile.
	pmutap stat -r 8 -x, -o out -e "task-clock,$1" ./workload loop 50000000 2>/dev/null
	grep task-clock out | cut -d , -f 1
}

cp "$(command -v workload)" .
awk -v rotating="$(run_time "$events")" -v plain="$(run_time r00c4:u)" 'BEGIN {
	printf "Multiplexing: share of a CPU\t%%\tthe limit\t2.5\t%.2f\t1\n", 100 - 100 * plain / rotating
}'
