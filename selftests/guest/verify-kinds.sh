#!/bin/bash
# SPDX-License-Identifier: MIT
#
# verify tests the E-cores that have an L3 and those that have none, although their ids are equal.
#
# machines: meteorlake
# full-kernels:
# shellcheck disable=SC2154
. selftests/lib/verify.sh

machinectl set scale=0x1cd1:30:0xff:0x2
verify 0-3
tap_equal 'L3 hits that are low on the E-core that has an L3' "$status $wrong" \
	'1 cpu_atom/MEM_LOAD_UOPS_RETIRED.L3_HIT '

machinectl set scale=0x4f2e:50:0xff:0xc
verify 1-3
tap_equal 'references to the last level that are low on those that have none' "$status $wrong" \
	'1 cpu_atom without L3/LONGEST_LAT_CACHE.REFERENCE '

verify 1
tap_equal 'a kind that is out of reach is not blamed' "$status $wrong" '0 '
tap_match 'but untested' "$untested" 'cpu_atom without L3/instructions '
tap_done
