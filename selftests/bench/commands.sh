#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The subcommands that the other benchmarks leave out, in guest instructions on all CPUs,
# beside the perf command that comes nearest. The watchdog is off.
set -euo pipefail
shopt -s inherit_errexit
[ -n "${PMUTAP_MACHINE:-}" ] || exec selftests/vm -- "$0"

# cost COMMAND...: its second run, when its files are in memory.
cost() {
	"$@" >/dev/null 2>&1
	machinectl cost "$@" 2>&1 >/dev/null | sed -nE 's/^instructions=([0-9]+).*/\1/p'
}

# row PATH PMUTAP_ARGUMENTS [PERF_ARGUMENTS]
row() {
	local ours theirs peer=- target=- words

	read -ra words <<<"$2"
	ours=$(cost pmutap "${words[@]}")
	if [ $# -gt 2 ]; then
		read -ra words <<<"$3"
		theirs=$(cost perf "${words[@]}") peer=perf target=2
	fi
	printf '%s\tinstructions\t%s\t%s\t%s\t%s\n' "$1" $peer "${theirs:--}" "$ours" $target
}

echo 0 >/proc/sys/kernel/nmi_watchdog
event=mem_load_uops_retired.l3_miss
controller=uncore_imc/data_reads/,uncore_imc/data_writes/
row "list" list "list --no-desc pmu"
row "explain NAME" "explain $event" "list --details --long-desc $event"
row "record: 0.2 s at 1 ms" "record -a -e $event -o /tmp/ours --timeout 200" \
	"stat -a -A -e $event,$controller -I 1 --interval-count 200 -o /tmp/theirs"
row "export: 20 intervals" "export --textfile /tmp/ours.prom -I 100 --interval-count 20" \
	"stat -a -e $controller -I 100 --interval-count 20 -o /tmp/theirs"
row "status" status
row "verify" verify
