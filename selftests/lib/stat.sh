# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Helpers for the tests of "pmutap stat". They start no process: that is slow in the guest.
. selftests/lib/tap.sh

# count OPTION...: runs pmutap stat -j, and loads its rows. If stat fails, that is a failed test,
# and there are no rows.
count() {
	local status

	rows=()
	: >"$scratch/json"
	pmutap stat -j -o "$scratch/json" "$@"
	status=$?
	if [ $status -ne 0 ]; then
		tap_result $status "pmutap stat succeeds" "status $status from: pmutap stat $*"
		return $status
	fi
	load "$scratch/json"
}

load() {
	mapfile -t rows <"$1"
}

# get KEY [TEXT]...: sets the array $got to KEY of each row that has every TEXT.
# The fraction of a count is dropped.
get() {
	local key=$1 row text
	shift
	got=()
	for row in "${rows[@]}"; do
		for text; do
			[[ $row == *"$text"* ]] || continue 2
		done
		[[ $row =~ \"$key\"\ :\ (\"([^\"]*)\"|([^,\}]*)) ]] || continue
		got+=("${BASH_REMATCH[2]}${BASH_REMATCH[3]}")
	done
	[ "$key" != counter-value ] || got=("${got[@]%.*}")
}

# total [TEXT]...: sets $sum to the sum of those rows' counts, or to "none".
total() {
	local value
	get counter-value "$@"
	sum=none
	for value in "${got[@]}"; do
		[[ $value == '<'* ]] || sum=$((${sum#none} + value))
	done
}

# expect_count NAME EXPECTED PER_MILLE [TEXT]...
expect_count() {
	total "${@:4}"
	tap_near "$1" "$sum" "$2" "$3"
}

# expect NAME KEY EXPECTED [TEXT]...: EXPECTED has the rows' values, with spaces between.
expect() {
	get "$2" "${@:4}"
	tap_equal "$1" "${got[*]}" "$3"
}

# wait_stopped PID
wait_stopped() {
	while [[ -e /proc/$1 && $(<"/proc/$1/status") != *stopped* ]]; do
		sleep 0.05
	done
}

# wait_for FILE: until it is there and not empty
wait_for() {
	until [ -s "$1" ]; do
		sleep 0.01
	done
}
