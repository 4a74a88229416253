#!/bin/bash
# SPDX-License-Identifier: MIT
#
# mem beside a memory-side cache, and cache on a core whose L1 has two levels.
# machines: lunarlake
# full-machines: pantherlake
. selftests/lib/views.sh

machinectl set memory-cache=1 second-l1=1

# 2 MiB overflow an E-core's L2 and fit the memory-side cache, so at most one pass reads DRAM.
prepare 3 stream 2M 16
view mem --prefetch=off -a -- "${resume[@]}"
near "loads wait for every line" all/load-miss-bytes $((32 << 20)) 50
below "but the controller does not see them" all/dram-read-bytes $((3 << 20))
below "and they are not called DRAM reads" all/core-read-bytes $((3 << 20))
tap_equal "nothing is suspect" "$(grep -c suspect "$scratch/rows")" 0

# 64 KiB overflow the first level, and fit the second.
prepare 0 stream 64K 1024
view cache --all-user --prefetch=off -p $pid -- "${resume[@]}"
near "hits in the second level are L1 hits" all/l1-hits $((1024 * 1024)) 50
below "and not L2 hits" all/l2-hits $((1024 * 1024 / 20))
tap_done
