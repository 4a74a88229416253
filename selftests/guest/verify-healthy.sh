#!/bin/bash
# SPDX-License-Identifier: MIT
#
# verify passes on a healthy machine, and has really tested it.
#
# machines: haswell-4k haswell-ep alderlake lunarlake
# full-machines: haswell sandybridge-ep skylake-sp icelake-sp sapphirerapids graniterapids meteorlake arrowlake-h pantherlake
# shellcheck disable=SC2154
. selftests/lib/verify.sh

verify 0-3
tap_equal 'nothing is wrong' "$status $wrong" '0 '

case $PMUTAP_MACHINE in
alderlake) counters=(cpu_core:7 cpu_atom:5) ;;
meteorlake) counters=(cpu_core:7 cpu_atom:7 'cpu_atom without L3:7') ;;
arrowlake-h) counters=(cpu_core:9 cpu_atom:7 cpu_lowpower:7) ;;
lunarlake | pantherlake) counters=(cpu_core:9 cpu_atom:7) ;;
haswell* | skylake-sp) counters=(cpu:3) ;;
*) counters=(cpu:7) ;;
esac
for type in "${counters[@]}"; do
	expected=
	for ((counter = 0; counter <= ${type#*:}; counter++)); do
		expected+="${type%:*}/instructions:u:counter=$counter "
	done
	tap_match "every counter of ${type%:*} is ok" "$ok" "$expected${type%:*}/instructions:u ${type%:*}/cycles:u"
	for name in cache-{references,misses} L1-dcache-{loads,stores} LLC-{load,store}{s,-misses}; do
		tap_match "and so is its $name" "$json" \
			"\"ok\", \"unit\": \"${type%:*}\", [^}]*\"generic\": \"$name\""
	done
done
tap_match 'the controller is ok' "$ok" 'N0/uncore_imc/[a-z_]*read.*N0/uncore_imc/[a-z_]*write'
# These machines have one node a socket, and haswell-ep has one core a socket too.
lacking=cluster-reads
[ "$PMUTAP_MACHINE" != haswell-ep ] || lacking=l3-snooped-hits
tap_equal "every event of the views is ok" \
	"$(grep -v -e '"verdict": "ok"' -e '"metric": null' -e "\"metric\": \"$lacking" <<<"$json")" ''
if [ -d /sys/devices/system/node/node1 ]; then
	tap_match 'remote reads were tested' "$json" '"verdict": "ok", [^}]*"metric": "remote-reads"'
	tap_match "and the other socket's controller" "$ok" 'N1/uncore_imc'
fi
tap_match 'the prefetchers and counters are given back' "$(pmutap stat -j -e cycles:u true 2>&1)" '"quality" : "exact"'
tap_done
