#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Intervals, wraps, names and CPUs that go offline.
. selftests/lib/stat.sh

cpus=/sys/devices/system/cpu

# Idle time is skipped, but not its timer ticks.
ms=20
[ -z "$PMUTAP_FULL" ] || ms=500
pmutap stat -x, -o "$scratch/csv" -C 0 -e instructions -I $ms --interval-count 1000 --summary
read -r rows late difference < <(awk -F, -v step=${ms}e-3 '
	$1 ~ /summary/ { print n, late, sum - $2 }
	$1 + 0 > 0 { n++; sum += $2; late += ($1 < n * step || $1 > n * step + 0.002) }' "$scratch/csv")
tap_equal "1,000 intervals of $ms ms are printed" "$rows" 1000
tap_equal "each within 2 ms after start + n x $ms ms" "$late" 0
tap_equal "and they sum to the total" "$difference" 0

count -I 10 -e instructions:u workload loop 20000000
expect_count "a command's last, short interval is printed too" 20000000 2

machinectl set wrap-controller=1000
count -a -e uncore_imc/data_writes/ workload stream --write 16M 2
get counter-value
tap_between "the controller is counted across a wrap" "${got[0]}" 32 50

# This display reads 31.9 GB/s, so the 32-bit counter wraps every 8.6 s.
machinectl set display=15360x8640
rm "$scratch/json"
pmutap stat -j -o "$scratch/json" -I 1000 --interval-count 2 -e uncore_imc/io_requests/ &
wait_for "$scratch/json"
kill -STOP $!
sleep 30.25
kill -CONT $!
wait
machinectl set display=1x0
load "$scratch/json"
get interval
expect_count "no wrap is lost under SIGSTOP" $((15360 * 8640 * 4 * 60 * (${got[1]/./} / 1000000) / 1000 >> 20)) 3

rm "$scratch/json"
pmutap stat -j -o "$scratch/json" -I 10 -e instructions --name shown &
wait_for "$scratch/json"
tap_match "--name opens the pages, under a name that nobody else gets" \
	"$(pmutap stat --name shown true 2>&1; echo $?)" 'name is in use.*2$'
kill $!
wait

echo 0 >$cpus/cpu1/online
count -a -A -e instructions:u sh -c "taskset -c 2 workload loop 20000000; echo 0 >$cpus/cpu2/online; sleep 0.1"
expect "rows have the real CPU numbers" cpu "0 2 3"
total '"cpu" : "2"'
tap_between "a CPU that goes offline keeps its counts" "$sum" 20000000 21000000
expect "and is marked" quality "exact partial exact"
count -a --per-core -e instructions:u sh -c "echo 1 >$cpus/cpu1/online; echo 1 >$cpus/cpu2/online; taskset -c 1 workload loop 20000000"
expect "CPUs that come online join their cores" aggregate-number "2 2"
expect_count "and are counted" 20000000 50 C0
count -C 3 -I 200 -e instructions sh -c "sleep 0.05; echo 0 >$cpus/cpu3/online; sleep 0.5"
get counter-value
tap_equal "an offline CPU has no count, not zero" "${got[-1]}" "<not counted>"
tap_done
