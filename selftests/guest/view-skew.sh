#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The cores and the controller are not read at one instant. That makes no value suspect, and does
# not hide cores that count too much.
# machines: haswell haswell-ep
. selftests/lib/views.sh

pmutap mem -a -j -I 5 -o "$scratch/json" -- workload stream $size 8
read -r rows suspect unexplained unequal < <(jq -rs '
	group_by([.interval, .scope]) | map(INDEX(.metric) | select(."other-read-bytes") |
		."other-read-bytes" + { rest: (."dram-read-bytes".value -
			(."served-read-bytes" // ."core-read-bytes").value) }) |
	[length, (map(select(.quality == "suspect")) | length),
	 (map(select(.value < 0 and .value + (.error // 0) < 0)) | length),
	 (map(select(.value != .rest)) | length)] | @tsv' "$scratch/json")
tap_between "there are many intervals" "$rows" 20 1000
tap_equal "in none is the remainder suspect" "$suspect" 0
tap_equal "if it is below zero, its interval reaches zero" "$unexplained" 0
tap_equal "and it is not clamped" "$unequal" 0

# 3% is too little to break a consistency rule, and on 128 MiB it is far more than skew.
machinectl set scale=0x01b7:103
prepare 0 stream $size 8
view mem -a -- "${resume[@]}"
tap_match "cores that count 3% too much leave an impossible remainder" \
	"${value[all/other-read-bytes]} ${quality[all/other-read-bytes]} ${reason[all/other-read-bytes]}" \
	'^-[0-9]{7} suspect .*impossible'
tap_done
