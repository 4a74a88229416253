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

# The stream is steady, so an estimate errs only at its two ends. With two sets a slice is at most
# 1.25/64 of the run, or 2%. A set can have two slices in a row, and scaling doubles what it saw or
# missed. That is at most 2 x 2 x 2 x 2%. A count that was not scaled would be 50% too low.
prepare 1 stream --node 0 $size 8
view numa --per-node -a -- "${resume[@]}"
near "three masks on two registers give estimates" "N1/${kinds[0]}-reads" $((size / 8)) 160 $grade

prepare 1 stream --node 1 $size $passes
pmutap mem --per-node -a -j -o "$scratch/json" -- "${resume[@]}"
tap_equal "no node is shown with zero traffic" "$(grep -c '"N.*"dram-' "$scratch/json")" 0
tap_match "it is the socket's, with a note" "$(grep '"S0".*dram-read' "$scratch/json")" \
	'"value": 3[345][0-9]{6},.*whole socket'
tap_match "and the second node has its cores' reads" "$(grep '"N1".*core-read' "$scratch/json")" \
	'"value": 3[345][0-9]{6},'

recorded_share() {
	pmutap record -a -o "$scratch/rec" --timeout 20 2>/dev/null
	pmutap report -j "$scratch/rec" | grep '"all","metric":"remote-share"'
}

if [ $grade = estimated ]; then
	tap_match "record cannot count the clusters too, so it gives no other remote share" \
		"$(recorded_share)" '"quality":"unavailable".*offcore MSR'
	# One node a socket, and a third that is only memory, as with CXL or HBM.
	nodes=/sys/devices/system/node
	mount -t tmpfs none $nodes
	mkdir -p $nodes/{node0/cpu{0,1},node1/cpu{2,3},node2}
	tap_match "a node without CPUs is no cluster" "$(recorded_share)" 'into the L3 only'
fi
tap_done
