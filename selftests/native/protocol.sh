#!/bin/bash
# SPDX-License-Identifier: MIT
#
# spin checks every interleaving of protocol.pml. Each protocol must hold as it is,
# and must fail without any one of its safeguards.
. selftests/lib/tap.sh

model=$PWD/selftests/native/protocol.pml
cd "$scratch" || exit

spin -a "$model" && cc -w -DSAFETY pan.c -o pan || exit

# verdict PROTOCOL LINE: "holds", "fails" by an assertion, or whatever else went wrong.
verdict() {
	local output

	output=$(PROTOCOL=$1 WITHOUT=$2 ./pan -n -w20)
	case $output in
	*'assertion violated'*) echo fails ;;
	*'too small'* | *'not completed'*) echo "$output" ;;
	*'errors: 0'*) echo holds ;;
	*) echo "$output" ;;
	esac
}

for protocol in latest ring slot; do
	tap_equal "$protocol holds" "$(verdict $protocol 0)" holds
	while read -r line && read -r name; do
		tap_equal "$protocol fails without $name" "$(verdict $protocol "$line")" fails
	done < <(sed -n "/^proctype ${protocol}_/,/^}/ { /GUARD/ { =; s/.*GUARD(//; s/,.*//p } }" "$model")
done
tap_done
