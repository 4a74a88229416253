#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The test helpers and the benchmark runner fail when what they run fails.
. selftests/lib/tap.sh

# A stand-in for pmutap stat -j -o FILE STATUS, which writes a row only if it succeeds.
mkdir "$scratch/bin"
cat >"$scratch/bin/pmutap" <<'END'
#!/bin/sh
[ "$5" != 0 ] || echo '{"counter-value" : "7.000000"}' >"$4"
exit "$5"
END
chmod +x "$scratch/bin/pmutap"
# shellcheck disable=SC2016
output=$(PATH=$scratch/bin:$PATH bash -c '. selftests/lib/stat.sh
	for status in 0 3; do count $status; total; echo "sum $sum"; done; tap_done')
tap_equal "count() fails the test when stat fails" $? 1
tap_match "and keeps no earlier row" "$output" '^sum 7.*not ok 1 .*sum none'

# bench OUR_COST...: runs one benchmark with a row for each, where the peer costs 10 and 2x is the aim.
bench() {
	mkdir -p "$scratch/selftests/bench"
	cp selftests/run-bench "$scratch/selftests"
	{
		echo '#!/bin/sh'
		for cost; do
			printf 'echo "costs %d\tinstructions\tperf\t10\t%d\t2"\n' "$cost" "$cost"
		done
	} >"$scratch/selftests/bench/one.sh"
	chmod +x "$scratch/selftests/bench/one.sh"
	output=$("$scratch/selftests/run-bench" 2>/dev/null)
}

bench 1 5
tap_equal "run-bench succeeds when every target is met" $? 0
bench 6 5 20
tap_equal "it fails when one is missed" $? 1
tap_equal "and its last line names them" "${output##*$'\n'}" "Targets missed (2): costs 6; costs 20"
tap_done
