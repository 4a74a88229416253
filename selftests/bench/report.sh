#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The CPU time that report takes for a sample, natively. 5 million a second is 200 ns.
# The usual size is a minute of 4 CPUs at 10 kHz, with four counters each.
set -euo pipefail

make -s tools build/selftests/bin/bench-report-input >&2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
TIMEFORMAT='%U %S'

# measure TITLE CPUS PERIODS
measure() {
	local samples form

	samples=$(build/selftests/bin/bench-report-input "$2" "$3" 2>&1 >"$scratch/input")
	for form in json csv html; do
		for _ in 1 2 3; do
			{ time build/pmutap report "--$form" "$scratch/input" >/dev/null; } 2>&1
		done | awk -v path="report --$form, $1" -v samples="$samples" '
			NR == 1 || $1 + $2 < best { best = $1 + $2 }
			END { printf "%s\tns a sample\t5 million/s\t200\t%.1f\t1\n",
				path, best * 1e9 / samples }'
	done
}

measure '4 CPUs, 1 minute' 4 600000
measure '4 CPUs, 10 minutes' 4 6000000
measure '256 CPUs, 10 seconds' 256 100000
