#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Events that rotate, in pmutap record, pmutap export and the example poller.
. selftests/lib/tap.sh
. selftests/lib/record.sh

# Three sets. Half of the loop's instructions are branches.
events=(--all-user -e 'branches,r81d0,r82d0,r412e,r4f2e,r01d1,r02d1,r08d1,r00c5,instructions')
export PMUTAP_SEED=1
cp "$(command -v workload)" "$scratch"
loop=(taskset -c 2 "$scratch/workload" loop 50000000)

whole() {
	figure "$@" | xargs printf %.0f
}

record "${events[@]}" "${loop[@]}"
tap_equal "events that do not fit are recorded in format 3" "$(version)" 3
tap_equal "as estimates, beside those that always count" \
	"$(judged branches all), $(judged instructions all)" "estimated scaled, exact"
# Branches follow a guide exactly, but for the start of the programs, which is under 1% of all.
tap_near "the total is right" "$(figure branches all total)" 25000000 20
tap_between "and has an error" "$(whole branches all error)" 1 1250000
tap_near "the median rate is half that of the instructions" "$(whole branches all p50)" \
	$(($(whole instructions all p50) / 2)) 50
tap_near "and so is the peak" "$(whole branches all peak)" $(($(whole instructions all peak) / 2)) 50
# A sample in the ring has 32 bytes, 56 for each of 12 counters and 80 for each set.
tap_between "a sample takes a tenth of its size in memory" $(($(stat -c %s "$file") / $(fact samples))) 1 94

# At this period the recorder takes much of the one emulated clock, so only a ratio is steady.
record --period 100us "${events[@]}" --define 'share=1000 * branches / instructions' "${loop[@]}"
pmutap report --csv "$file" 2>/dev/null | awk -F , '
	NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
	$2 == "CPU2" { print $column["branches"] "," $column["instructions"] }' >"$scratch/pairs"
tap_ok "a sample that is shorter than a round can have no value" grep -qE '^,[1-9]' "$scratch/pairs"
tap_equal "but the loop never has 0 branches" "$(grep -cE '^0,[0-9]{5}' "$scratch/pairs")" 0
tap_near "and the median stays right" "$(whole share CPU2 p50)" 500 50

# Each short task has a few dozen loads and then a long loop. A turn that saw only the loads must
# not be scaled by the loop. Scaled by 8 at most, no stretch reaches the loads of the whole run.
churn=("$(command -v tasks)" churn 30 100000 30)
loads=$(pmutap stat -x, -e r81d0:u "${churn[@]}" 2>&1 | cut -d , -f 1)
highest=0
for seed in 1 2 3 4; do
	PMUTAP_SEED=$seed record --all-user -e branches,r81d0,r82d0,r412e,r4f2e "${churn[@]}" 2>/dev/null
	summarise --from 0.1
	peak=$(figure r81d0 all peak)
	[ "$peak" = null ] || peak=$((${peak%.*} * $(figure r81d0 all period-ns) / 1000000000))
	highest=$((peak > highest ? peak : highest))
done
tap_between "a turn that saw hardly any work makes no false peak" $highest 0 "$loads"

record -e branches,instructions true
tap_equal "events that fit keep format 1" "$(version)" 1

prom=$scratch/pmutap.prom
series='{cpu="2",event="branches"}'

# exported FAMILY
exported() {
	sed -n "s/^$1$series //p" "$prom"
}

# The estimate of the whole run goes up and down once the loop is over. CPU 2 has no other work.
taskset -pc 0 $$ >/dev/null
pmutap export --textfile "$prom" -I 5 -A "${events[@]}" &
until [ -s "$prom" ]; do sleep 0.02; done
"${loop[@]}"
last=0 falls=0
for _ in {1..15}; do
	now=$(exported pmutap_events_total)
	falls=$((falls + (now < last)))
	last=$now
done
kill -TERM $!
wait $!
tap_equal "an exported counter never falls" "$falls $(($(exported pmutap_events_total) < last))" "0 0"
tap_near "it is the estimate" "$(exported pmutap_events_total)" 25000000 50
tap_between "with an error" "$(exported pmutap_event_error)" 1 5000000
tap_ok "and its quality" grep -qF "pmutap_event_quality_info${series%\}},quality=\"estimated\"" "$prom"

# The loop runs from before the measurement until after it.
taskset -c 2 "$scratch/workload" loop 100G &
worker=$!
pmutap stat -o "$scratch/stat" -C 2 -I 100 --name rotating "${events[@]}" &
until [ -s "$scratch/stat" ]; do sleep 0.02; done
line=$(poller rotating 100 | head -n 2 | tail -n 1)
tap_match "the released poller still runs" "$(released-poller rotating 10 | head -n 1)" '^CPU2 .* branches=[0-9]'
kill $! $worker
tap_match "the example poller gives an estimate and its error" "$line" \
	' branches=([0-9]+)\+-[0-9]+\[estimated\] .* instructions=([0-9]+) '
tap_near "for the whole time between two samples" "${BASH_REMATCH[1]}" $((BASH_REMATCH[2] / 2)) 20
wait
tap_done
