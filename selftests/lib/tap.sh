# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# TAP output for shell tests. End a test with tap_done. $scratch is a directory
# that is removed at exit.

tap_count=0
tap_failures=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# tap_result STATUS NAME [DIAGNOSTIC]
tap_result() {
	tap_count=$((tap_count + 1))
	if [ "$1" -eq 0 ]; then
		echo "ok $tap_count - $2"
		return
	fi
	tap_failures=$((tap_failures + 1))
	echo "# ${3//$'\n'/$'\n'# }"
	echo "not ok $tap_count - $2"
}

# tap_ok NAME COMMAND...
tap_ok() {
	local name=$1
	shift
	"$@"
	tap_result $? "$name" "failed: $*"
}

# tap_equal NAME GOT EXPECTED
tap_equal() {
	[ "$2" = "$3" ]
	tap_result $? "$1" "got '$2', expected '$3'"
}

# tap_match NAME TEXT REGEX
tap_match() {
	[[ $2 =~ $3 ]]
	tap_result $? "$1" "no match for '$3' in: $2"
}

# tap_between NAME GOT LOW HIGH, for whole numbers
tap_between() {
	[[ $2 =~ ^-?[0-9]+$ ]] && (($3 <= $2 && $2 <= $4))
	tap_result $? "$1" "got '$2', expected $3 to $4"
}

# tap_near NAME GOT EXPECTED PER_MILLE, for whole numbers
tap_near() {
	tap_between "$1" "$2" $(($3 - $3 * $4 / 1000)) $(($3 + $3 * $4 / 1000))
}

tap_done() {
	echo "1..$tap_count"
	exit $((tap_failures != 0))
}
