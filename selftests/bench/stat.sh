#!/bin/bash
# SPDX-License-Identifier: MIT
#
# What "pmutap stat" costs to start and for each interval, in guest instructions on all CPUs.
. selftests/lib/bench.sh
[ -n "${PMUTAP_MACHINE:-}" ] || { on_4_and_64_cpus -- "$0"; exit; }

# Programs, libraries and the catalogue are copied to memory, so that 9p is not measured.
root=/tmp/root
programs=("$(command -v pmutap)" "$(command -v perf)" /usr/bin/true "$(command -v machinectl)")
mkdir -p $root/{dev,proc,sys,tmp,etc}
{
	printf '%s\n' "${programs[@]}" /etc/ld.so.cache build/pmutap.events
	ldd "${programs[@]}" 2>/dev/null | grep -o '/[^ :]* (' | cut -d ' ' -f 1 || true
} | sort -u | xargs realpath -s | xargs cp -L --parents -t $root
for directory in dev proc sys; do
	mount --rbind /$directory $root/$directory
done

machinectl() {
	LC_ALL=C chroot $root "${programs[3]}" "$@"
}

# once TOOL OPTION...
once() {
	instructions "$1" stat -o /tmp/out "${@:2}"
	tail -n +3 $root/tmp/out | grep -E '[1-9][0-9]{3}' >/dev/null ||
		{ echo "$1 ${*:2} gave no counts" >&2; exit 1; }
	rm $root/tmp/out
}

start_up() {
	cheapest once "$@" true
}

# interval TOOL MS MORE OPTION...: the difference between 10 intervals and MORE more.
interval() {
	local options=("$1" '-x,' -I "$2" "${@:4}" --interval-count) few many

	few=$(cheapest once "${options[@]}" 10)
	many=$(cheapest once "${options[@]}" $((10 + $3)))
	echo $(((many - few) / $3))
}

# compare PATH TARGET FUNCTION ARGUMENT...
compare() {
	local theirs ours

	theirs=$("$3" perf "${@:4}")
	ours=$("$3" pmutap "${@:4}")
	row "stat $1" 'perf stat' "$theirs" "$ours" "$2"
}

# attach THREADS
attach() {
	compare "start-up: -p, $1 threads" "$start_target" start_up -p "$sleeper" -e $event,duration_time
}

event=mem_load_uops_retired.l3_miss
four=branches,cache-references,cache-misses,L1-dcache-loads
many=$(many_events)

# The higher aims are for 4 CPUs. On 64, perf cannot keep up with the shorter intervals.
if [ "$(nproc)" -eq 4 ]; then
	start_target=10
	compare "interval: -I 10 -a -A -x, with 4 events" 20 interval 10 50 -a -A -e $four
else
	start_target=2
	compare "interval: -I 100 -a -A -x, with 4 events" 2 interval 100 20 -a -A -e $four
fi
compare "interval: -I 100 -a -x, with 1 event" 2 interval 100 20 -a -e branches
compare "start-up: -a -e NAME true" $start_target start_up -a -e $event
compare "start-up: -e NAME true" $start_target start_up -e $event
if perf_can_rotate; then
	compare "start-up: -a, 200 events" $start_target start_up -a -e "$many"
else
	row "stat start-up: -a, 200 events" - - "$(start_up pmutap -a -e "$many")" -
fi
with_threads 1 attach 1
with_threads 10000 attach 10000
echo 1 >/proc/sys/kernel/nmi_watchdog
compare "start-up: -a -e NAME true, watchdog on" $start_target start_up -a -e $event
compare "start-up: -e NAME true, watchdog on" $start_target start_up -e $event
