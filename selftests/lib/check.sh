# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Helpers for the tests of "pmutap check".
. selftests/lib/tap.sh

# verdicts [OPTION]... [FILE]: one word "rule:verdict:gap" for each rule, the gap cut to one
# decimal, then the exit status. It starts only one process: that is slow in the guest.
verdicts() {
	local json status line words=()
	local form='"rule": "([^"]*)", "verdict": "([^"]*)", "gap-pct": (null|-?[0-9]+\.[0-9])'

	json=$(pmutap check -j "$@" 2>"$scratch/error")
	status=$?
	while read -r line; do
		[[ $line =~ $form ]] && words+=("${BASH_REMATCH[1]}:${BASH_REMATCH[2]}:${BASH_REMATCH[3]}")
	done <<<"$json"
	echo "${words[*]} $status"
}

# expect NAME VERDICTS [OPTION]... [FILE]
expect() {
	tap_equal "$1" "$(verdicts "${@:3}")" "$2"
}

# refused NAME REGEX [OPTION]... [FILE]: no verdict, status 2 and that message
refused() {
	tap_match "$1" "$(verdicts "${@:3}") $(<"$scratch/error")" "^ 2 .*$2"
}

# says NAME REGEX [OPTION]... [FILE]: the text, with its lines joined
says() {
	tap_match "$1" "$(pmutap check "${@:3}" | tr -s ' \n' '  ')" "$2"
}
