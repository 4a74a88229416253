#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Intervals on a terminal and in a pipe, streams, names and exit statuses.
# machines: skylake-sp
. selftests/lib/views.sh

home=$'\033[H'

# on_terminal ROWS COMMAND
on_terminal() {
	TERM=xterm SHELL=/bin/sh script -qec "stty rows $1 cols 80; $2" /dev/null
}

occurrences() {
	grep -oF -- "$1" <<<"$2" | wc -l
}

for name in mem numa cache; do
	live=$(on_terminal 24 "pmutap $name -I 20 --interval-count 3")
	tap_equal "$name draws each interval in place" "$(occurrences "$home" "$live")" 3
	tap_match "with bars" "$live" '\|[# ]{5,}\|'
	piped=$(on_terminal 24 "pmutap $name -I 20 --interval-count 3 | cat")
	tap_equal "piped, it sends no escape" "$(occurrences $'\033' "$piped")" 0
	tap_equal "but rows with times" \
		"$(awk '$2 == "all" { print int($1 * 50) }' <<<"$piped" | uniq | xargs)" "1 2 3"
done
live=$(on_terminal 10 "pmutap cache -A -I 20 --interval-count 1")
tap_between "a frame never scrolls a short terminal" "$(occurrences $'\033[K' "$live")" 5 9
tap_match "and says that it is cut" "$live" 'more lines do not fit'

pmutap numa -x '|' -I 5 --summary -o "$scratch/rows" -- workload stream 4M 4
tap_equal "intervals add up to the summary" "$(awk -F '|' '$2 == "all" && $3 == "local-reads" {
	if ($1 == "summary") total = $4; else { sum += $4; n++ } }
	END { print (n > 1 && sum > 65536 && sum == total) }' "$scratch/rows")" 1

tap_equal "a command keeps its standard output" "$(pmutap mem -- echo hello 2>/dev/null)" hello
view cache -- sh -c 'exit 7'
tap_equal "and its exit status" $status 7
view numa -- /no/such/program 2>/dev/null
tap_equal "one that cannot be run gives 127" $status 127
pmutap mem -o /dev/full -j -- true 2>"$scratch/error"
tap_match "a full disk is an error" "$? $(<"$scratch/error")" '^[23] .*No space'
for name in mem numa cache 'cache --ways'; do
	echo earlier >"$scratch/kept"
	# shellcheck disable=SC2086
	pmutap $name -o "$scratch/kept" --name 'not a name' -- true 2>/dev/null
	tap_match "a refused $name leaves earlier results alone" "$? $(<"$scratch/kept")" '^[23] earlier$'
done

cp "$(command -v pmutap)" "$scratch/"$'\033[2J'
tap_match "the name of whoever holds the counters cannot steer the terminal" \
	"$("$scratch/"$'\033[2J' stat -a -ddd -o /dev/null -- pmutap mem -- true 2>&1)" '\?\[2J'

cp "$(command -v workload)" "$scratch/=a\"b"
view numa --per-thread --all-user -- "$scratch/=a\"b" stream $size 1
tap_match "a thread's name stays text" "$(<"$scratch/rows")" \
	"\"'=a\"\"b-[0-9]+\"\\|local-reads\\|26[0-9]{4}\\|"

for name in mem numa cache; do
	view $name --per-thread -a -- workload loop 100000
	tap_equal "of all threads, $name lists only those that ran" \
		"$(grep -oE '^(init|pmutap)-' "$scratch/rows" | uniq)" pmutap-
	tap_match "$name --name opens its pages" \
		"$(pmutap $name --name "my-$name" -o /dev/null -- pmutap status)" "my-$name"
done
tap_done
