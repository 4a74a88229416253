#!/bin/bash
# SPDX-License-Identifier: MIT
#
# pmutap report reads the stored recordings whole, in each form, as an independent decoder does.
. selftests/lib/tap.sh

# report NAME OPTION...: of $file, into $scratch/out.
report() {
	pmutap report "${@:2}" "$file" >"$scratch/out" 2>"$scratch/warnings"
	tap_result $? "$machine: $1 is written" "$(<"$scratch/warnings")"
}

# expected FILTER: the decoder's lines, sorted.
expected() {
	jq -r "$1" "$scratch/decoded" | sort
}

# same NAME FILTER: standard input has the lines that FILTER expects, and it expects some.
same() {
	diff <(expected "$2") <(sort) >"$scratch/diff" && [ -n "$(expected "$2")" ]
	tap_result $? "$machine: $1" "$(<"$scratch/diff")"
}

# total METRIC SCOPE
total() {
	expected ".values[] | select(.metric == \"$1\" and .scope == \"$2\").total"
}

# Prints the number of rows, then the sum of each amount for each CPU or socket.
sum_csv() {
	python3 -c '
import collections, csv, sys
rows = list(csv.DictReader(open(sys.argv[1], newline="")))
sums = collections.Counter()
for row in rows:
    for metric in sys.argv[2:]:
        if row[metric]:
            sums[metric, row["scope"]] += int(row[metric])
            sums[metric, "all"] += int(row[metric])
print(len(rows))
for (metric, scope), total in sums.items():
    if not scope.startswith("S"):
        print(metric, scope, total)' "$scratch/out" "$@"
}

line='"\(.metric) \(.scope) \(.total // "-") \(.quality)"'
for machine in haswell haswell-ep; do
	file=selftests/formats/recording-1-$machine.rec
	python3 selftests/lib/decode-recording.py "$file" >"$scratch/decoded"
	mapfile -t amounts < <(expected '.values[] | select(.scope == "all" and .total).metric')

	# The workload's arithmetic checks the decoder. Other work on that CPU comes on top.
	if [ $machine = haswell ]; then
		tap_between "the loop ran on CPU 1" "$(total instructions CPU1)" 5000000 6500000
	else
		tap_near "CPU 0 read 16 MiB from the other socket" "$(total remote-reads CPU0)" \
			$(((16 << 20) / 64)) 50
	fi

	report JSON -j
	same "it has every sample, and the whole time" '"true \(.samples) \(.["duration-ns"]) 0 0"' \
		< <(jq -r 'select(.samples) |
			"\(.complete) \(.samples) \(.["duration-ns"]) \(.missed) \(.lost)"' "$scratch/out")
	same "and every total and quality" ".values[] | $line" \
		< <(jq -r "select(.metric) | $line" "$scratch/out")

	report "the summary"
	same "it has every total and quality" ".values[] | $line" < <(awk '
		$2 ~ /^(all|S[0-9]+|CPU[0-9]+)$/ && match($0, / (exact|partial|suspect|unavailable)/) {
			print $1, $2, $3 substr($0, RSTART, RLENGTH)
		}' "$scratch/out")

	report "the page" --html
	same "it has every total and quality" ".values[] | $line" \
		< <(sed -n '/id="summary">/,/<\/script>/{s/.*id="summary">//;s/<\/script>.*//;p}' \
			"$scratch/out" | jq -r "select(.metric) | $line")

	report CSV --csv
	same "it has a row for each sample, and the rows add up" '.samples, (.values[] |
		select(.total and (.scope | startswith("S") | not)) | "\(.metric) \(.scope) \(.total)")' \
		< <(sum_csv "${amounts[@]}")
	tap_equal "$machine: its rows are suspect for a CPU, where events leak, and exact for a socket" \
		"$(python3 -c '
import csv, sys
print(*sorted({row["scope"][0] + ":" + row["quality"] for row in csv.DictReader(sys.stdin)}))' \
			<"$scratch/out")" "C:suspect S:exact"
done
tap_done
