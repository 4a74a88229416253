#!/bin/bash
# SPDX-License-Identifier: MIT
#
# A CPU that faults on some of its model's prefetcher switches: Alder Lake's cores under the
# model number of Meteor Lake. The other switches must still work.
# machines: alderlake
# options: --model model=0xaa
# full-kernels:
. selftests/lib/tap.sh

# shellcheck disable=SC2016
settings=$(pmutap stat -o /dev/null -e task-clock --prefetch=off bash -c \
	'. selftests/machine/guest/perf.sh; printf "%x %x" $(read_msr 0 0x1a4; read_msr 3 0x1a4)')
tap_equal "--prefetch=off sets the switches that each core accepts" "$settings" '2f 3d'
tap_match "and status lists no others" "$(pmutap status | grep ^prefetchers)" 'l2-adaptive$'
tap_done
