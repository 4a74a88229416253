#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The quality and reasons that pmutap report gives: windows, cut files, flags and formulas.
# selftests/lib/recording.py says what the recordings hold.
. selftests/lib/tap.sh

file=$scratch/recording

make_recording() {
	python3 selftests/lib/recording.py "$@" >"$file"
}

# judged METRIC SCOPE [OPTION]...: prints the total, the quality and the codes of the reasons.
judged() {
	pmutap report -j "${@:3}" "$file" 2>/dev/null |
		jq -r "select(.metric == \"$1\" and .scope == \"$2\") |
			[(.total | tostring), .quality] + .reasons | join(\" \")"
}

# csv [OPTION]...: prints the error stream, then how many of CPU6's rows have each quality.
csv() {
	pmutap report --csv -o "$scratch/csv" "$@" "$file" 2>&1
	grep ,CPU6, "$scratch/csv" | cut -d , -f 7 | uniq -c | xargs
}

# CPU6 has no samples between 7.0000 and 7.0010 s, and CPU0 none between 2.0000 and 2.0005 s.
make_recording
tap_equal "a window that ends in lost samples" "$(judged remote-reads CPU6 --from 6 --to 7.0005)" \
	"100000 partial gap"
tap_equal "one that begins there" "$(judged remote-reads CPU6 --from 7.0005 --to 8)" \
	"100000 partial gap"
tap_equal "one that ends in missed ticks" "$(judged remote-reads CPU0 --to 2.0002)" \
	"200000 partial gap"
tap_equal "one that is wholly inside" "$(judged remote-reads CPU6 --from 7.0002 --to 7.0005)" \
	"null unavailable gap"
tap_equal "its sum lacks that CPU" "$(judged remote-reads all --from 7.0002 --to 7.0005)" \
	"30 partial gap"
tap_equal "the other CPU is exact" "$(judged remote-reads S0 --from 7.0002 --to 7.0005)" "30 exact"
tap_equal "and so is a window that is just the gap" "$(judged remote-reads CPU6 --from 7 --to 7.001)" \
	"100 exact"
tap_match "CSV tells of the gap" "$(csv --from 6 --to 7.0005)" "remote-reads is partial in total: the window"

make_recording periods=3000
truncate -s -20 "$file"
tap_equal "a file that ends early is a cut run" "$(judged remote-reads CPU6)" "30000 partial cut-short"
tap_equal "but not before the cut" "$(judged remote-reads all --to 0.2)" "40000 exact"
tap_equal "which comes at its own time for each socket" \
	"$(judged dram-read-bytes S0 --to 0.25), $(judged dram-read-bytes S1 --to 0.25)" \
	"$((2500 * 50 * 64)) exact, $((2000 * 50 * 64)) partial cut-short"

cpus='"units": [{"id": 0, "socket": 0}, {"id": 6, "socket": 1, "core-type": 1}]'
events='"events": [{"source": "software"}, {"source": "core", "reasons": ["smt-leak"]}]'
metrics='metrics=[{"name": "soft", "source": "cpu", "sum": [{"counter": 0}]},
	{"name": "leaky", "source": "cpu", "sum": [{"counter": 1}]}]'
described=(periods=3000 whole-cores=true "cpu={\"counters\": [\"a\", \"b\"], $events, $cpus}")

make_recording "${described[@]}" "$metrics" flags=$((0x80))
tap_equal "SMT that comes on makes a CPU's leaking event suspect" "$(judged leaky CPU6)" \
	"30000 suspect smt-leak"
tap_equal "but not before that, in a sum over whole cores, or another event" \
	"$(judged leaky CPU6 --to 0.1), $(judged leaky all), $(judged soft CPU6)" \
	"10000 exact, 60000 exact whole-cores, 90000 exact"
tap_match "CSV has it from that row on, and says why" "$(csv)" \
	"^leaky is suspect: with SMT on.*1000 exact 2000 suspect$"

make_recording "${described[@]}" "$metrics" flags=$((0x20 | 0x08))
tap_equal "a flag bears only on its kinds of counter, and every reason is kept" \
	"$(judged leaky all), $(judged soft all)" \
	"60000 suspect prefetch-off lost-task, 180000 partial lost-task"
tap_match "the summary has a footnote for each" "$(pmutap report "$file")" \
	'leaky +all .* suspect \[2\] \[1\].*\[1\] a task could not.*\[2\] another measurement'
tap_match "and the page has both" "$(pmutap report --html "$file" | grep '"scope":"all","metric":"leaky"')" \
	'another measurement.*a task could not'

make_recording "${described[@]}" "$metrics" 'last={"cpu": {"events": [{"reasons": ["still-running"]},
	{"reasons": ["of-a-later-release"], "quality": "suspect", "reason": "new"}]}}'
tap_equal "tasks that run on are missing only at the end" \
	"$(judged soft all), $(judged soft all --to 0.2)" "180000 partial still-running, 120000 exact"
tap_equal "a reason that is not known keeps its quality" "$(judged leaky all)" \
	"60000 suspect stored-suspect"

make_recording "${described[@]}" version=2 'metrics=[
	{"name": "less", "source": "cpu", "formula": "c0 - c1"},
	{"name": "typed", "source": "cpu", "formula": "join(c0.0, c0.1 - c1.1)"},
	{"name": "rate", "source": "cpu", "kind": "ratio", "formula": "c0 / duration_time"},
	{"name": "over", "source": "cpu", "kind": "share", "formula": "100 * c0 / c1"}]'
tap_equal "a formula, and one for each core type" \
	"$(judged less all), $(judged typed all), $(judged typed CPU0), $(judged typed CPU6)" \
	"120000 exact, 150000 exact, 90000 exact, 60000 exact"
tap_equal "their means and peaks, and those of a formula with the time" \
	"$(pmutap report -j "$file" | jq -r 'select(.scope == "all") | .mean, .peak' | xargs)" \
	"400000 400000 500000 500000 600000 600000 300 300"
tap_equal "a share above 100 is suspect" "$(judged over all)" "null suspect impossible"
tap_match "in CSV too" "$(csv; tail -n 3 "$scratch/csv")" \
	"over is suspect: .* impossible.*3000 suspect.*CPU6,100000,100000,0,0,suspect,20,20,300000.000,300.000"
tap_done
