#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Runs the KUnit suites, and passes on each case's result.
# kernels: debug
# options: --no-caches
# full-kernels:
. selftests/lib/tap.sh

dmesg --clear
tap_ok "the suites load" insmod "${PMUTAP_KO%/*}/kmod/tests/pmutap-test.ko"
dmesg --notime >"$scratch/log"
while read -r result name; do
	[ "$result" = ok ]
	tap_result $? "$name" "$(grep -A 4 "# $name:" "$scratch/log")"
done < <(sed -nE 's/^ +(ok|not)( ok)? [0-9]+ /\1 /p' "$scratch/log")
tap_equal "every case ran" $((tap_count - 1)) "$(cat kmod/tests/*.c | grep -c KUNIT_CASE)"
tap_done
