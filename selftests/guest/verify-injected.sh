#!/bin/bash
# SPDX-License-Identifier: MIT
#
# verify finds faults that are in no table, blames nothing else, and lets a few percent pass.
#
# machines: alderlake
# full-kernels:
# shellcheck disable=SC2154
. selftests/lib/verify.sh

machinectl set scale=0x02d1:70:0x3f:0xc
verify 0-3
tap_equal 'L2 hits that are 30% low on the E-cores' "$status $wrong" '1 cpu_atom/MEM_LOAD_UOPS_RETIRED.L2_HIT '

machinectl set scale=0x20d1:150:0x4:0x3
verify 0-1
tap_equal 'L3 misses that are 50% high on one counter' "$status $wrong" '1 cpu_core/MEM_LOAD_RETIRED.L3_MISS '
tap_match 'which is named' "$json" 'wrong only on counter 2;'
tap_match 'a core type that is out of reach is untested' "$untested" 'cpu_atom/instructions '

machinectl set scale=0x08d1:96
verify 0
tap_equal 'L1 misses that are 4% low pass' "$status $wrong" '0 '
tap_done
