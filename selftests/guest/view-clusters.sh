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
	view numa --per-node --all-user --passes -- taskset -c 1 workload stream --node $node 8M 1
	near "to the second node's CPU, node $node is $kind" "N1/$kind-reads" 131072 10
	tap_between "and nothing else" $(($(sum_of '^N1/.*-reads') - ${value[N1/$kind-reads]})) 0 1310
done

# Twice the 95% interval, so that chance does not fail the test.
prepare 1 stream --node 0 $size 8
view numa --per-node -a -- "${resume[@]}"
percent=${error[N1/${kinds[0]}-reads]%.*}
near "three masks on two registers give estimates" "N1/${kinds[0]}-reads" $((size / 8)) \
	$((20 * (percent + 1))) $grade

prepare 1 stream --node 1 $size $passes
pmutap mem --per-node -a -j -o "$scratch/json" -- "${resume[@]}"
tap_equal "no node is shown with zero traffic" "$(grep -c '"N.*"dram-' "$scratch/json")" 0
tap_match "it is the socket's, with a note" "$(grep '"S0".*dram-read' "$scratch/json")" \
	'"value": 3[345][0-9]{6},.*sub-NUMA'
tap_match "and the second node has its cores' reads" "$(grep '"N1".*core-read' "$scratch/json")" \
	'"value": 3[345][0-9]{6},'
tap_done
