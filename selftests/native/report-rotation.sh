#!/bin/bash
# SPDX-License-Identifier: MIT
#
# pmutap report on events that rotate. selftests/lib/recording.py says what the recording holds.
. selftests/lib/tap.sh

file=$scratch/recording

make_recording() {
	python3 selftests/lib/recording.py rotating=true "$@"
}

# figures METRIC SCOPE FILTER [OPTION]...
figures() {
	pmutap report -j "${@:4}" "$file" |
		jq -r "select(.metric == \"$1\" and .scope == \"$2\") | [$3] | flatten | map(tostring) | join(\" \")"
}

# judged METRIC SCOPE [OPTION]...
judged() {
	figures "$1" "$2" '.total, .quality, .reasons // []' "${@:3}"
}

# refused NAME KEY ARG...
refused() {
	tap_match "$1" "$(make_recording periods=3 "${@:3}" | pmutap report - 2>&1; echo "status $?")" \
		"bad \"$2\".*status 2$"
}

make_recording >"$file"
tap_equal "totals are scaled up, for a CPU and for a sum" \
	"$(judged hits CPU0), $(judged hits CPU1), $(judged misses all)" \
	"$((6000 * 300)) estimated scaled, $((600 * 300)) estimated scaled, $((6600 * 100)) estimated scaled"
tap_equal "an event that always counts is exact" "$(judged cycles all)" "$((6600 * 1000)) exact"
# 2,000 turns with steps of 200 have a standard error of 200 / sqrt(2) * sqrt(2,000) = 6,325.
# Scaled by 3, its 95% interval reaches 37,188. The estimator may add allowances to that.
tap_between "the error follows from the steps" "$(figures hits CPU0 '.error | floor')" 30000 56000
tap_equal "an estimate of 0 has an upper bound" "$(figures faults all '.total, .quality, .error > 0')" \
	"0 estimated true"
tap_equal "a ratio is estimated too" "$(figures miss-share all '.mean, .quality, .error > 0')" \
	"25 estimated true"
tap_equal "a window is estimated from its own turns" "$(judged hits CPU0 --from 0.3 --to 0.3006)" \
	"1800 estimated scaled"
tap_equal "one that is a single turn is exact for that set, and has no value for another" \
	"$(judged hits CPU0 --to 0.0001), $(judged misses CPU0 --to 0.0001), $(judged miss-share CPU0 --to 0.0001)" \
	"200 exact, null unavailable no-turn, null unavailable no-turn"
tap_equal "one in which nothing ran has an exact 0" "$(judged hits CPU1 --from 0.4)" "0 exact"

steady='.["period-ns"], .mean, .peak, (.p50 / .peak * 50 | round)'
tap_equal "rates come from two rounds, so a steady one stays steady" "$(figures hits CPU0 "$steady")" \
	"600000 3000000 3000000 50"
tap_equal "those of an event that always counts come from each sample" "$(figures cycles CPU0 "$steady")" \
	"100000 10000000 10000000 50"
# Of 1,000 stretches, 400 are idle and 600 have 100 misses, but only 200 of those see them.
tap_equal "idle times do not outweigh the busy ones without a turn" \
	"$(figures misses CPU1 '(.p50, .peak) * 6e-4 | round')" "100 100"
tap_equal "they still are the median where they are the most" "$(figures misses CPU1 .p50 --from 0.18)" 0
tap_equal "if no turn saw the work, there is no peak" \
	"$(make_recording periods=3606 | pmutap report -j --from 0.3594 - |
		jq -r 'select(.metric == "misses" and .scope == "CPU1") | "\(.peak) \(.p50)"')" "null null"

tap_match "the summary gives each error" "$(pmutap report "$file")" \
	'hits +CPU0 +1800000 .* estimated \+-[23]\.[0-9]+% \[1\].*faults +all +0 .* estimated at most [1-9].* 600 us each'
tap_equal "so does the page" "$(pmutap report --html "$file" | grep -c '"scope":"CPU0","metric":"hits".*"error":')" 1

pmutap report --csv --to 0.0002 "$file" >"$scratch/csv" 2>"$scratch/told"
tap_equal "CSV leaves out what had no turn, and has a column for each error" "$(cut -d , -f 2,7- "$scratch/csv")" \
	"scope,quality,hits,misses,faults,cycles,miss-share,hits error,misses error,faults error,miss-share error
CPU0,exact,200,,,1000,,0,,,
CPU1,exact,200,,,1000,,0,,,
CPU0,exact,,100,,1000,,,0,,
CPU1,exact,0,0,0,0,,0,0,0,"
tap_match "and says why" "$(<"$scratch/told")" "misses is unavailable: its set had no turn"

# On CPU 0, a sample has 500 instructions less 1,000 cycles. CPU 1 is mostly idle.
make_recording 'metrics=[{"name": "less", "source": "cpu", "kind": "amount", "signed": true,
	"formula": "(c4 - c3)"}]' >"$file"
tap_equal "negative samples have their percentiles and peak" \
	"$(figures less CPU0 '(.mean, .p50, .p99, .peak) / 1e5 | round')" "-50 -50 -50 -50"
tap_equal "the median of two lies below the peak" \
	"$(figures less all '(.p50, .peak) / 1e6 | round' --to 0.0002)" "-10 -5"
tap_equal "also if the peak is zero" "$(figures less CPU1 '(.p50, .peak) / 1e6 | round' --to 0.0002)" "-5 0"

# cpus EVENT_OF_HITS SETS
cpus() {
	echo "cpu={\"counters\": [1, 2, 3, 4, 5], \"events\": [$1, {\"set\": 1}, {\"set\": 2}], $2,
		\"units\": [{\"id\": 0, \"socket\": 0}, {\"id\": 1, \"socket\": 0, \"core-type\": 1}]}"
}

sets='"sets": 3, "round-ns": 300000'
make_recording "$(cpus '{"set": 0}' "$sets")" >"$file"
tap_equal "each core type is estimated by itself, so one without a turn makes the sum partial" \
	"$(judged misses all --to 0.0003)" "300 partial no-turn scaled"

# The module made this one. The loop has 10,000,000 branches, and its program's start under 1% more.
file=selftests/formats/recording-3-haswell.rec
tap_near "a stored recording gives the workload's count" "$(figures branches all .total)" 10000000 10
tap_near "and so does a reader that follows the format's description" "$(python3 selftests/lib/decode-recording.py $file |
	jq '.values[] | select(.metric == "branches" and .scope == "all").total')" 10000000 50

refused "sets in an older version" sets version=2
refused "too many sets" sets "$(cpus '{"set": 0}' '"sets": 65, "round-ns": 1')"
refused "a set that is not there" set "$(cpus '{"set": 3}' "$sets")"
refused "no length of a round" round-ns "$(cpus '{"set": 0}' '"sets": 3')"
tap_done
