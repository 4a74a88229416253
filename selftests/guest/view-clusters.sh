#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Sub-NUMA clustering: CPU n is node n, and nodes 0 and 1 are socket 0.
# machines: sapphirerapids
# full-machines: icelake-sp skylake-sp
# options: --model clusters=2
. selftests/lib/views.sh

# Before Ice Lake, every other node is remote.
kinds=(cluster local remote) grade=estimated
[ "$PMUTAP_MACHINE" != skylake-sp ] || kinds[0]=remote grade=exact

for node in 0 1 2; do
	kind=${kinds[node]}
	prepare 1 stream --node $node $size 4
	view numa --per-node -a -- "${resume[@]}"
	near "to the second node's CPU, node $node is $kind" "N1/$kind-reads" $((size / 16)) 100 $grade
	tap_between "and nothing else" $(($(sum_of '^N1/.*-reads') - ${value[N1/$kind-reads]})) 0 \
		$((size / 320))
done

prepare 1 stream --node 1 $size $passes
pmutap mem --per-node -a -j -o "$scratch/json" -- "${resume[@]}"
tap_equal "no node is shown with zero traffic" "$(grep -c '"N.*"dram-' "$scratch/json")" 0
tap_match "it is the socket's, with a note" "$(grep '"S0".*dram-read' "$scratch/json")" \
	'"value": 3[345][0-9]{6},.*sub-NUMA'
tap_match "and the second node has its cores' reads" "$(grep '"N1".*core-read' "$scratch/json")" \
	'"value": 3[345][0-9]{6},'
tap_done
