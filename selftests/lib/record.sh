# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# For tests of pmutap record in the guest. Source it after tap.sh.

file=${scratch:?}/test.rec

# summarise [OPTION]...
# shellcheck disable=SC2120
summarise() {
	pmutap report -j "$@" "$file" >"$scratch/summary" 2>"$scratch/warnings"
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

# series METRIC SCOPE: its line of the summary.
series() {
	grep -F "{\"scope\":\"$2\",\"metric\":\"$1\"," "$scratch/summary"
}

# figure METRIC SCOPE KEY
figure() {
	series "$1" "$2" | value_of "$3"
}

# judged METRIC SCOPE: the quality and the codes of the reasons.
judged() {
	series "$1" "$2" | sed -E 's/.*"quality":"([a-z]*)"(.*"reasons":\[(.*)\])?.*/\1 \3/; s/,/ /g' | xargs
}

# That of the file's format.
version() {
	grep -aoE '"version":[0-9]+' "$file" | cut -d : -f 2
}
