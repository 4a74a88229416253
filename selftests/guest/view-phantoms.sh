#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Six channels are visible and four exist.
# machines: haswell-ep
# options: --model phantom-channels=2
. selftests/lib/views.sh

prepare 0 stream --node 0 $size $passes
view mem -a -- "${resume[@]}"
near "the total is that of the real channels" S0/dram-read-bytes $bytes 50
tap_equal "four have values" "$(grep -c '^S0-CH.*read.*|exact|' "$scratch/rows")" 4
tap_equal "two are named and left out" \
	"$(grep -c '^S0-CH.*read-bytes||.*|unavailable|.*left out' "$scratch/rows")" 2
tap_done
