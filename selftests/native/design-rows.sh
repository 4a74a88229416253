#!/bin/bash
# SPDX-License-Identifier: MIT
#
# A row of the table of core designs compiles only if it is complete.
# shellcheck source=selftests/lib/tap.sh
. selftests/lib/tap.sh

rows=tools/data/design-rows.h
mkdir "$scratch/data"

# compiles SED_SCRIPT: with the rows edited so, and with no warning made an error.
compiles() {
	sed -E "$1" "$rows" >"$scratch/data/design-rows.h"
	cc -std=gnu11 -fsyntax-only -I"$scratch" -Itools -Iinclude/uapi tools/data/cpus.c 2>/dev/null
}

# Prints the numbers of the lines that hold the arguments of the first use of a macro.
argument_lines() {
	awk -v start="^$1[(]" 'found { print NR } found && /;$/ { exit } $0 ~ start { found = 1 }' "$rows"
}

tap_ok 'the rows compile as they are' compiles ''

for macro in DESIGN GENERIC LOADS FP FILLS OFFCORE; do
	mapfile -t lines < <(argument_lines "$macro")
	accepted=()
	for line in "${lines[@]::${#lines[@]}-1}"; do
		! compiles "${line}d" || accepted+=("$line")
	done
	last=${lines[-1]}
	! compiles "$((last - 1))s/,\$/);/; ${last}d" || accepted+=("$last")
	tap_equal "$macro() needs each of its ${#lines[@]} arguments" "${accepted[*]}" ''

	compiles "${lines[0]}h; ${lines[1]}g"
	tap_equal 'and one of them twice does not make up for another' $? 1
done

accepted=()
for macro in OFFCORE_CODES VALID_BITS CYCLES L1D L1I DTLB ITLB BRANCH L1 L2 L3 RESPONSES LLC NODE \
	READS SINGLES DOUBLES LANES OPERATIONS LINES WALKS; do
	# Drops the first argument.
	! compiles "/^\t/s/\<$macro\([^,]*, /$macro(/" || accepted+=("$macro")
done
tap_equal 'each list inside a row needs all its entries' "${accepted[*]}" ''
tap_done
