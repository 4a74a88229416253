#!/bin/bash
# SPDX-License-Identifier: MIT
#
# verify finds both faults of Xeon D. CPUID names Broadwell-EP here, for which no table has the
# fault of LLC misses, and verify parses events with the table of faults off.
#
# machines: broadwell-de
# options: --model model=0x4f
# full-kernels:
# shellcheck disable=SC2154
. selftests/lib/verify.sh

verify 0-3
tap_equal 'exactly the upper counters and LLC misses are wrong' "$status $wrong" \
	"1 $(printf 'cpu/instructions:u:counter=%d ' 4 5 6 7)cpu/LONGEST_LAT_CACHE.MISS "
tap_match 'the counters fail in user mode alone' "$json" 'counter=4[^}]*"counted": 0,[^}]*user mode alone[^}]*passed: 0-3'
tap_match 'L3 hits count as misses, and there are events to use instead' "$json" \
	'CACHE.MISS", "expected": 0, "counted": 3[0-9]{4},[^}]*L3 chase[^}]* instead[^}]*pmutap mem'
tap_done
