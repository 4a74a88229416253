# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# For tests of pmutap record in the guest. Source it after tap.sh.

file=${scratch:?}/test.rec

summarise() {
	pmutap report -j "$file" >"$scratch/summary" 2>"$scratch/warnings"
}

# record ARG...
record() {
	pmutap record -o "$file" "$@" 2>"$scratch/messages" || cat "$scratch/messages"
	summarise
}

# The first value of KEY in the input. jq takes too long to start in the guest.
value_of() {
	sed -nE "s/.*\"$1\":\"?([^,\"}]*).*/\1/p;T;q"
}

# fact KEY: about the whole recording.
fact() {
	value_of "$1" <"$scratch/summary"
}

# figure METRIC SCOPE KEY
figure() {
	grep -F "{\"scope\":\"$2\",\"metric\":\"$1\"," "$scratch/summary" | value_of "$3"
}
