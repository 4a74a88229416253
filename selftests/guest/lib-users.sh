#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The examples, run by a member of the admitted group and in a container.
# machines: haswell
. selftests/lib/tap.sh

group=4242
member=(setpriv --reuid 65534 --regid 65534 --groups "$group" env HOME="$scratch")
# The checkout may be closed to other users.
cp build/selftests/bin/{regions,count-ioctl,count-self} "$scratch"
chmod 777 "$scratch"
cd "$scratch" || exit

# loop_counted NAME OUTPUT
loop_counted() {
	tap_between "$1" "${2%% *}" 1000000 1002000
}

# rows FILE...: "rank thread region calls value quality" for each line, in one order.
rows() {
	sed -E 's/.*"rank":([^,]*),.*"thread":([0-9]+),.*"region":"([a-z]+)","calls":([0-9]+),.*"value":([^,]*),"quality":"([a-z]+)".*/\1 \2 \3 \4 \5 \6/' "$@"
}

# right_rows FILE...: how many ranks x threads x regions have the example's known work.
right_rows() {
	local rank thread region calls value quality
	local -A work=([solve]=400000 [step]=500000) right=()

	while read -r rank thread region calls value quality; do
		[ "$calls $quality" != "10 exact" ] ||
			((value < work[$region] || value > work[$region] * 102 / 100)) ||
			right["$rank $thread $region"]=1
	done < <(rows "$@")
	echo ${#right[@]}
}

tap_equal "the watchdog is on" "$(</proc/sys/kernel/nmi_watchdog)" 1
tap_match "a user is refused at first" "$("${member[@]}" ./count-self 2>&1)" 'not admitted'
echo $group >/sys/module/pmutap/parameters/gid
loop_counted "a member of the group counts by raw ioctl" "$("${member[@]}" ./count-ioctl)"
tap_equal "and gets no flag" "$("${member[@]}" ./count-ioctl 2>&1 >/dev/null)" ""
loop_counted "and with the library" "$("${member[@]}" ./count-self)"

export PMUTAP_EVENTS=instructions:u OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive
PMUTAP_OUTPUT=rank%r.jsonl "${member[@]}" \
	mpirun --oversubscribe --bind-to none --mca plm isolated -n 4 ./regions
tap_equal "each rank under mpirun has its file" "$(echo rank*)" \
	"rank0.jsonl rank1.jsonl rank2.jsonl rank3.jsonl"
tap_equal "with the known work of both regions in 4 x 4 threads" "$(right_rows rank*)" 32
tap_equal "the watchdog is back" "$(</proc/sys/kernel/nmi_watchdog)" 1

echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/job
echo 2-3 >/sys/fs/cgroup/job/cpuset.cpus

# In new PID, network and mount namespaces, without /sys, /proc or any other device.
contained() (
	echo $BASHPID >/sys/fs/cgroup/job/cgroup.procs
	# shellcheck disable=SC2016
	exec unshare -pnmf sh -ec '
		for place in /sys /proc; do mount -n -t tmpfs none $place; done
		cp -a /dev/pmutap node
		mount -n -t tmpfs none /dev
		mv node /dev/pmutap
		exec "$@"' sh "$@"
)

loop_counted "a container with only the device counts" "$(contained ./count-self)"
PMUTAP_OUTPUT=pid%p.jsonl contained ./regions
tap_equal "and has regions, under its own pid" "$(right_rows pid1.jsonl)" 8
tap_done
