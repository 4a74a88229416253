#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The caches that CPUID does not report neither make verify blame an event, nor hide a fault.
#
# machines: lunarlake
# full-kernels:
# shellcheck disable=SC2154
. selftests/lib/verify.sh

machinectl set memory-cache=1 second-l1=1
verify 0-3
tap_equal 'nothing is wrong' "$status $wrong" '0 '
tap_equal 'and all but the top-down counters were tested' "${untested//cpu_????\/slots:u /}" ''

machinectl set scale=0x012a:50
verify 0
tap_match 'DRAM reads that are 50% low are found' "$json" \
	'"verdict": "wrong", [^}]*"metric": "core-reads", [^}]*"long DRAM chase"'
tap_done
