#!/bin/bash
# SPDX-License-Identifier: MIT
#
# perf counts on the same controller boxes: the counts are right, or a reason is given.
# machines: haswell-ep
# full-machines: skylake-sp sapphirerapids
. selftests/lib/views.sh

reads=uncore_imc/cas_count_read/ writes=uncore_imc/cas_count_write/

hold_with_perf -a -e $reads
prepare 0 stream --node 0 $size $passes
view mem --controller -- "${resume[@]}"
release_perf
near "beside perf, mem takes the free counters" S0/dram-read-bytes $bytes 50
# perf also saw the workload's set-up.
tap_between "and perf's count holds too" \
	"$(awk -F '|' 'NF > 1 { print int($1) }' "$scratch/perf")" $((size * 3 >> 20)) 64

hold_with_perf -a -e "$reads,$writes,$reads"
view mem --controller -- true 2>"$scratch/error"
tap_match "with one counter left, --controller is refused" "$status $(<"$scratch/error")" \
	'^3 .*no two free counters'
view mem --all-user -- workload stream $size $passes
unknown "and mem says why it has no traffic" all/dram-read-bytes "no two free counters"
near "but has the cores' reads" all/core-read-bytes $bytes 10
release_perf

prepare 0 stream --node 0 $size $passes
view mem --controller -- \
	perf stat -a -o /dev/null -e "$reads,$writes,$writes,$writes" -- "${resume[@]}"
tap_match "perf taking the counters over is noticed" \
	"${quality[S0/dram-read-bytes]}: ${reason[S0/dram-read-bytes]}" '^suspect: .*overwrote'
tap_done
