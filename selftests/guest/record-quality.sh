#!/bin/bash
# SPDX-License-Identifier: MIT
#
# A recording has any metric, and the quality that stat gives when things happen during the run.
. selftests/lib/tap.sh
. selftests/lib/record.sh

smt=/sys/devices/system/cpu/smt/control

# Each of the 16,384 lines misses the L2 in all 16 passes, and the L3 only in the set-up.
record --all-user -M l2-misses,l3-hits,ipc workload chase 1M 16
tap_near "a metric that is a sum of events" "$(figure l3-hits all total)" $((16 * 16384)) 70
tap_equal "has version 1" "$(version)" 1
tap_equal "a ratio has no total, and the traffic is still there" \
	"$(figure ipc all per-second) $(figure ipc all total) $(figure dram-read-bytes all quality)" \
	"false null exact"

echo off >$smt
record -a sh -c "sleep 0.2; echo on >$smt; sleep 0.05"
tap_equal "SMT that comes on makes a CPU's misses suspect" "$(judged l3-misses CPU0)" \
	"suspect smt-leak prefetches-hit"
tap_equal "and the CPUs that came late make sums partial" "$(judged instructions all)" "partial offline"
summarise --to 0.1
tap_equal "before that, both are exact" "$(judged l3-misses CPU0), $(judged instructions all)" \
	"exact prefetches-hit, exact"

record sh -c 'sleep 1 &'
tap_equal "a task that outlives the command makes its counts partial, but not the traffic" \
	"$(judged instructions all), $(judged dram-read-bytes all)" \
	"partial still-running, exact whole-socket"

# The ring holds 1.28 s, so the samples from about 0.3 to 1.3 s are lost.
rm "$file"
pmutap record -a -o "$file" --period 10ms -e instructions 2>/dev/null &
until [ -s "$file" ]; do sleep 0.01; done
kill -STOP $!
sleep 2.6
kill -CONT $!
kill -TERM $!
wait $!
summarise --from 0.8
tap_equal "a window that begins in lost samples is partial" "$(judged instructions all)" "partial gap"
summarise
tap_equal "the whole is exact" "$(judged instructions all)" exact
tap_done
