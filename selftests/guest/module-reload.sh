#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Loading the module on a PMU that is partly broken, and before or after intel_uncore.
# machines: haswell-ep
# full-machines: sapphirerapids graniterapids
. selftests/lib/tap.sh

echo 0 >/proc/sys/kernel/nmi_watchdog

# reload [SETTING]
reload() {
	rmmod pmutap && machinectl set "${1:-msr-fault=0:0}" && insmod "$PMUTAP_KO"
}

# refused NAME EVENT REGEX
refused() {
	local output

	output=$(pmutap stat -x, -a -e "$2" true 2>&1)
	tap_equal "$1: status 3" $? 3
	tap_match "$1: the cause is named" "$output" "$3"
}

reload msr-fault=0x38f:1
refused "no global control" instructions 'fault|ignore'
reload msr-fault=0x309:1
tap_near "without fixed counter 0, instructions go to a general one" \
	"$(pmutap stat -x, -e instructions:u workload loop 10000000 2>&1 | cut -d, -f1)" 10000000 5
reload scale=0xc0:0
refused "counters that count nothing" cycles 'fault|ignore'
machinectl set scale=0xc0:100

# reads: the controller's while 16 MiB are paged in, flushed and read four times.
# Paging in may find up to 8 MiB in the L3.
reads() {
	pmutap stat -j -a -e uncore_imc/cas_count_read/ -- \
		bash -c "workload stream 16M 4; ${1:-true}" 2>&1
}

mebibytes() {
	sed -nE 's/.*"counter-value" ?: ?"([0-9]+).*/\1/p'
}

tap_between "loaded after intel_uncore" "$(reads | mebibytes)" 72 90
tap_match "a reload of intel_uncore resets the box, which is noticed" \
	"$(reads 'rmmod intel_uncore; modprobe intel_uncore')" '"quality" ?: ?"suspect"'
tap_between "loaded before intel_uncore" "$(reads | mebibytes)" 72 90
tap_done
