#!/bin/bash
# SPDX-License-Identifier: MIT
#
# A metric that is a difference of events, and totals that break a consistency rule.
# machines: skylake-sp
# full-kernels:
. selftests/lib/tap.sh
. selftests/lib/record.sh

# Each of the 16,384 lines misses the L2 in all 16 passes, and the L3 in at most one.
record --all-user -M l3-hits workload chase 1M 16
tap_near "the L3 hits are the L2 misses less those of the L3" "$(figure l3-hits all total)" \
	$((16 * 16384)) 70
tap_equal "which needs version 2" "$(version)" 2

load=mem_load_retired
machinectl set scale=0x04d1:50
record -e "instructions:u,$load.l2_miss:u,$load.l3_hit:u,$load.l3_miss:u" workload chase 1M 16
tap_equal "counts that break a rule are suspect, and only those" \
	"$(judged $load.l3_hit:u all), $(judged instructions:u all)" "suspect rule, exact"
tap_match "with the rule's own words" "$(figure $load.l3_hit:u all reason)" "do not add up"
tap_done
