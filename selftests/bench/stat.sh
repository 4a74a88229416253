#!/bin/bash
# SPDX-License-Identifier: MIT
#
# What "pmutap stat" costs to start and for each interval, in guest instructions on all CPUs.
# On the host this boots the machines; in the guest it measures.
set -euo pipefail
shopt -s inherit_errexit

if [ -z "${PMUTAP_MACHINE:-}" ]; then
	selftests/vm -- "$0" costs
	small=$(selftests/vm --no-build --cpus 4 -- "$0" per-cpu)
	large=$(selftests/vm --no-build --cpus 64 -- "$0" per-cpu)
	paste <(echo "$small") <(echo "$large") | awk -F '\t' '
		{ printf "%s, 64 CPUs\tinstructions a CPU\tpmutap on 4 CPUs\t%d\t%d\t1\n", $1, $2, $4 }'
	exit
fi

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

# cost TOOL OPTION...: the least of three runs
cost() {
	local least='' output
	for _ in 1 2 3; do
		output=$(LC_ALL=C chroot $root "${programs[3]}" cost "$1" stat -o /tmp/out "${@:2}" 2>&1)
		[[ $(tail -n +3 $root/tmp/out) =~ [1-9][0-9]{3} && $output =~ (^|$'\n')instructions=([0-9]+) ]] ||
			{ echo "$1 ${*:2} gave no counts: $output" >&2; exit 1; }
		rm $root/tmp/out
		[[ -n $least && $least -le ${BASH_REMATCH[2]} ]] || least=${BASH_REMATCH[2]}
	done
	echo "$least"
}

# interval TOOL EVENTS [MS]: the difference between 60 and 10 intervals
interval() {
	local options=(-a -A '-x,' -I "${3:-10}" -e "$2" --interval-count) few many
	few=$(cost "$1" "${options[@]}" 10)
	many=$(cost "$1" "${options[@]}" 60)
	echo $(((many - few) / 50))
}

# row PATH TARGET FUNCTION ARGUMENT...
row() {
	local theirs ours
	theirs=$("$3" perf "${@:4}")
	ours=$("$3" pmutap "${@:4}")
	printf '%s\tinstructions\tperf stat\t%s\t%s\t%s\n' "$1" "$theirs" "$ours" "$2"
}

event=mem_load_uops_retired.l3_miss
four=branches,cache-references,cache-misses,L1-dcache-loads
sysctl -q kernel.nmi_watchdog=0
if [ "$1" = per-cpu ]; then
	start=$(cost pmutap -a -e $event true)
	each=$(interval pmutap $four 100)
	printf 'stat start-up\t%d\nstat interval\t%d\n' $((start / $(nproc))) $((each / $(nproc)))
	exit
fi

row "stat interval: -I 10 -a -A -x, with 4 events" 20 interval $four
row "stat start-up: -a -e NAME true" 10 cost -a -e $event true
row "stat start-up: -e NAME true" 10 cost -e $event true
many=$(perf list --raw-dump pmu | tr ' ' '\n' | grep -E '^[a-z0-9_]+\.[a-z0-9_.]+$' |
	grep -vE '^(unc_|mem_trans|inst_retired.prec|tx_|rtm_|hle_)|_any$' | awk 'NR <= 200' | paste -sd ,)
row "stat start-up: -a, 200 events" 10 cost -a -e "$many" true
for threads in 1 10000; do
	shapes threads $threads 2 &
	until grep -q stopped /proc/$!/status; do
		sleep 1
	done
	ulimit -n 30000
	row "stat start-up: -p, $threads threads" 10 cost -p $! -e $event,duration_time true
	kill -KILL $!
	wait 2>/dev/null
done
sysctl -q kernel.nmi_watchdog=1
row "stat start-up: -a -e NAME true, watchdog on" 10 cost -a -e $event true
row "stat start-up: -e NAME true, watchdog on" 10 cost -e $event true
