#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Firmware hides the controller.
# machines: haswell-ep
# full-machines: haswell broadwell-de icelake-sp sapphirerapids alderlake
# options: --model hide-controller=1
. selftests/lib/views.sh

for name in cache numa mem; do
	view $name --all-user -- workload stream $size $passes
	unknown "$name says why it has no DRAM traffic" all/dram-read-bytes firmware
done
near "mem still has the cores' reads" all/core-read-bytes $bytes 10
unknown "but no remainder" all/other-read-bytes firmware
view mem --controller -- true 2>"$scratch/error"
tap_match "--controller is refused" "$status $(<"$scratch/error")" '^3 .*firmware'
tap_done
