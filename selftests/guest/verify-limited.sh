#!/bin/bash
# SPDX-License-Identifier: MIT
#
# What verify cannot test, it calls neither ok nor wrong.
#
# machines: partial-pmu no-pmu
# full-machines: amd
# full-kernels:
# shellcheck disable=SC2154
. selftests/lib/verify.sh

verify 0-3
if [ "$PMUTAP_MACHINE" = partial-pmu ]; then
	tap_equal 'nothing is wrong' "$status $wrong" '0 '
	tap_match 'the counters are ok' "$ok" 'counter=3 cpu/instructions:u '
	tap_match 'offcore events and the controller are untested' "$untested" \
		'cpu/pmutap.dram_reads .*uncore_imc/data_reads/'
	tap_match 'with no number' "$json" 'data_reads/", "expected": null, "counted": null'
else
	tap_equal 'it is refused' "$status $json" '3 '
	tap_match 'with the cause' "$(<"$scratch/error")" 'PMU|Intel'
fi
tap_done
