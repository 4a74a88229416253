#!/bin/bash
# SPDX-License-Identifier: MIT
#
# A metric that one core type cannot count is partial only if work ran on that type. CPUID names
# Arrow Lake here, but the P-cores lack the second umask that its event for L1 hits needs.
# machines: alderlake
# options: --model model=0xc6
# full-kernels:
. selftests/lib/tap.sh

# judged CPUS ARG...: the quality and reasons of l1-hits, if pmutap runs on those CPUs.
judged() {
	taskset -c "$1" pmutap stat -j -o "$scratch/json" -M l1-hits "${@:2}"
	jq -r 'select(.metric) | [.quality] + .reasons | join(" ")' "$scratch/json"
}

tap_equal "on the E-cores alone it is exact" "$(judged 3 true)" exact
tap_equal "with work on a P-core it is partial" "$(judged 3 taskset -c 0 true)" "partial core-type"
tap_equal "also if only one of the repeats has some" \
	"$(judged 3 -r 2 sh -c "mkdir $scratch/once 2>&- || taskset -c 0 true")" "partial core-type"
tap_done
