# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Helpers for the tests of "pmutap verify".
. selftests/lib/tap.sh

# verify CPUS: runs it on those CPUs. Sets $status and $json, and $ok, $wrong and $untested
# to lists of "unit/event", with a blank after each.
verify() {
	local line form='"event": "([^"]*)".*"verdict": "([a-z]*)", "unit": "([^"]*)"'

	json=$(taskset -c "$1" pmutap verify -j 2>"$scratch/error")
	# shellcheck disable=SC2034
	status=$? ok='' wrong='' untested=''
	while read -r line; do
		[[ $line =~ $form ]] || continue
		declare -n list=${BASH_REMATCH[2]}
		list+="${BASH_REMATCH[3]}/${BASH_REMATCH[1]} "
		unset -n list
	done <<<"$json"
}
