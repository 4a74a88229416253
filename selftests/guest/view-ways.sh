#!/bin/bash
# SPDX-License-Identifier: MIT
#
# cache on Xeon D: the controller's reads in place of L3 misses, occupancy, and the miss curve.
# machines: broadwell-de
. selftests/lib/views.sh

root=/sys/fs/resctrl

groups() {
	find $root -type d -name 'pmutap-*' | wc -l
}

# wait_until COMMAND...
wait_until() {
	for _ in {1..100}; do
		! "$@" || return 0
		sleep 0.02
	done
	return 1
}

# shellcheck disable=SC2317
no_groups() {
	[ "$(groups)" = 0 ]
}

# Leaves cache with these options in the middle of a run.
start_cache() {
	rm -f "$scratch/running"
	setsid pmutap cache -o /dev/null "$@" -- sh -c ": >$scratch/running; exec sleep 5" &
	victim=$!
	wait_until test -e "$scratch/running"
}

kill_cache() {
	{ kill -KILL -- -$victim && wait $victim; } 2>/dev/null
}

machinectl set display=1920x1080
view cache --prefetch=off -- workload stream $size 4
# The kernel's stores read the buffer once more.
near "the controller's reads, less idle traffic, have their own name" all/extra-dram-reads \
	$((5 * size / 64)) 50 estimated
tap_between "and an error" "${error[all/extra-dram-reads]%.*}" 0 5
for metric in l3-misses l3-miss-share l3-mpki; do
	unknown "they do not stand in for $metric" all/$metric "Xeon D"
done
view cache --prefetch=off -- workload stream 2M 32
below "a set that fits the L3 is read once" all/extra-dram-reads $((3 * (2 << 20) / 64))
view cache -A -a -- true
unknown "a CPU has no L3 misses either" CPU0/l3-misses "Xeon D"
machinectl set display=1x0

# A way is 512 KiB. With LRU, a cycle through 4 MiB misses every time until it fits.
sysctl -q vm.nr_overcommit_hugepages=2
pmutap cache --ways --prefetch=off -x '|' -o "$scratch/curve" -- workload stream 4M 8
sysctl -q vm.nr_overcommit_hugepages=0
mapfile -t curve < <(awk -F '|' '$3 == "extra-dram-reads" { print $4 }' "$scratch/curve")
tap_equal "--ways runs each size" "${#curve[@]}" 16
tap_match "and gives it in bytes" "$(<"$scratch/curve")" $'\n3\\|all\\|l3-allocated-bytes\\|1572864\\|'
for ways in 1 7; do
	tap_between "with $ways, every pass misses" "${curve[ways - 1]}" $((8 * 65536)) \
		$((10 * 65536))
done
for ways in 9 16; do
	tap_between "with $ways, only the first does" "${curve[ways - 1]}" 65536 $((3 * 65536))
done

start_cache --ways
kill_cache
tap_ok "kill -9 ends its private mount" wait_until mount -t resctrl resctrl $root
tap_ok "and the group with it" no_groups

view cache -- workload stream 3M 2
near "occupancy is the working set" all/l3-occupancy-bytes $((3 << 20)) 150
view cache -a -- workload stream $size 1
tap_between "or the whole cache" "${value[all/l3-occupancy-bytes]}" $((7 << 20)) $((8 << 20))
pmutap cache --ways -o /dev/null -- sh -c "cat $root/pmutap-*/schemata; exit 4" >"$scratch/out"
tap_match "a command that fails ends the curve" "$? $(xargs <"$scratch/out")" '^4 L3:0=0*1$'
tap_ok "runs leave no group" no_groups

for options in --ways --all-user; do
	start_cache $options
	tap_equal "cache $options has a group" "$(groups)" 1
	kill_cache
	tap_ok "which goes after kill -9" wait_until no_groups
done

start_cache --ways
read -r janitor _ <"/proc/$victim/task/$victim/children"
kill -KILL "$janitor"
kill_cache
tap_equal "if its janitor is killed too, the group stays" "$(groups)" 1
mkdir $root/other
view cache -- true
tap_ok "until the next run" no_groups
tap_ok "which leaves other groups alone" test -d $root/other

pmutap cache --ways -a -- true 2>"$scratch/error"
tap_match "--ways needs a command as its scope" "$? $(<"$scratch/error")" '^2 .*without -a'
tap_done
