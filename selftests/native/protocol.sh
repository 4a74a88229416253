#!/bin/bash
# SPDX-License-Identifier: MIT
#
# spin checks every interleaving of protocol.pml. Each protocol must hold as it is,
# and must fail without any one of its safeguards.
. selftests/lib/tap.sh

model=$PWD/selftests/native/protocol.pml
cd "$scratch" || exit

# verdict DEFINE...: "holds", "fails" by an assertion, or whatever else went wrong.
verdict() {
	local output

	output=$(spin -a "${@/#/-D}" "$model" 2>&1 && cc -w -DSAFETY pan.c -o pan 2>&1 && ./pan -w20)
	case $output in
	*'assertion violated'*) echo fails ;;
	*'too small'* | *'not completed'*) echo "$output" ;;
	*'errors: 0'*) echo holds ;;
	*) echo "$output" ;;
	esac
}

for protocol in LATEST RING SLOT; do
	tap_equal "$protocol holds" "$(verdict $protocol)" holds
	while read -r cut; do
		tap_equal "$protocol fails ${cut//_/ }" "$(verdict $protocol "$cut")" fails
	done < <(awk -v name=$protocol '/^#ifdef [A-Z]+$/ { inside = $2 == name }
		inside && $2 ~ /^WITHOUT_/ { print $2 }' "$model")
done
tap_done
