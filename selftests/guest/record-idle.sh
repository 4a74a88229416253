#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The module takes no samples where no counted task runs. A recording has exact zeros there.
# machines: haswell partial-pmu
. selftests/lib/tap.sh
. selftests/lib/record.sh

# rows SCOPE: its number of samples, of gaps, and of samples that are not an exact 0.
rows() {
	local all=0 gaps=0 busy=0 scope missed lost quality rest

	while IFS=, read -r _ scope _ _ missed lost quality rest; do
		[ "$scope" = "$1" ] || continue
		all=$((all + 1)) gaps=$((gaps + (missed || lost)))
		[[ $quality = exact && $rest = *,0 ]] || busy=$((busy + 1))
	done < <(pmutap report --csv "$file" 2>/dev/null)
	echo $all $gaps $busy
}

taskset -pc 1 $$ >/dev/null
record --period 10ms -e instructions:u sh -c 'sleep 0.3; workload loop 10000000; sleep 0.3'
periods=$(($(fact duration-ns) / 10000000))
tap_equal "a CPU that no task visits has an exact 0 for each period, and at the stop" "$(rows CPU3)" \
	"$((periods + 1)) 0 0"
tap_match "one that is busy at times has as many samples, and no gap" "$(rows CPU1)" "^$((periods + 1)) 0 [1-9]"
tap_equal "most of the machine's time is at 0" "$(figure instructions:u all p50) $(fact missed)" "0 0"
tap_between "and its total is whole" "$(figure instructions:u all total)" 10000000 12000000

sleep 100 &
sleeper=$!
rm "$file"
pmutap record -o "$file" --period 10ms -e instructions:u -p $sleeper &
recorder=$!
until [ -s "$file" ]; do sleep 0.02; done
sleep 1
summarise --to 0.7
tap_equal "while every CPU is quiet, the file grows" \
	"$(figure instructions:u all total) $(judged instructions:u all) $(figure instructions:u all peak)" "0 exact 0"
kill -STOP $recorder
sleep 2
kill -CONT $recorder
sleep 0.5
kill -KILL $recorder $sleeper
wait 2>/dev/null
read -r all gaps busy < <(rows CPU3)
tap_between "after a stall and kill -9, it has all but the last tenth of a second" "$all" 335 1000
tap_equal "and neither a gap nor a count" "$gaps $busy" "0 0"

# Only CPU 1 has work, and then all are quiet.
pmutap stat -o "$scratch/stat" --name quiet -e instructions:u \
	sh -c "workload loop 10000000; touch $scratch/done; exec sleep 100" &
until [ -e "$scratch/done" ]; do sleep 0.02; done
sleep 0.2
tap_match "a poller finds a quiet CPU fresh" "$(poller quiet 10 | grep -m 1 ^CPU1)" \
	' fresh instructions:u=1[0-9]{7}$'
tap_match "that of release 0.1.0 has the total too, but doubts it" \
	"$(released-poller quiet 10 | grep -m 1 ^CPU1)" ' stale instructions:u=1[0-9]{7} inexact$'
kill $!
wait

tap_match "-o - writes to a pipe, and keeps the command's output out of it" \
	"$(cd "$scratch" && { pmutap record -o - -e instructions:u echo hello | pmutap report -j - | head -n 1; } 2>&1)" \
	'^hello.standard output: .*"complete":true'
tap_ok "and makes no file" test ! -e "$scratch/-"
tap_done
