#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Six memory channels are visible, and two of them return garbage.
# machines: haswell-ep
# options: --model phantom-channels=2
. selftests/lib/tap.sh
. selftests/lib/record.sh

record -a workload stream 16M 3
tap_between "the total is that of the four, with the stream's set-up" \
	"$(figure dram-read-bytes all total)" $((64 << 20)) $((72 << 20))
tap_equal "a note says so" "$(judged dram-read-bytes all)" "exact bad-channels"
tap_done
