#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The tests that make sense on silicon: they use nothing of the emulator, change no
# setting, and allow for a real machine's noise. selftests/hardware-report runs them
# there; here they run on the model, so that they are known to work.
# machines: haswell
# full-machines: skylake-sp alderlake
. selftests/lib/tap.sh

loop=20000000
watchdog=$(cat /proc/sys/kernel/nmi_watchdog)

# counted ARG...: the sum of the rows of "pmutap stat", one for each core type.
counted() {
	pmutap stat -x, "$@" 2>&1 | awk -F, '$1 ~ /^[0-9]/ { sum += $1 } END { printf "%d", sum }'
}

tap_near "a loop's instructions" "$(counted -e instructions:u workload loop $loop)" $loop 10
tap_near "its branches" "$(counted -e branches:u workload loop $loop)" $((loop / 2)) 10
tap_between "CPU scope sees at least as many" \
	"$(counted -a -e instructions:u workload loop $loop)" $loop $((1 << 62))

for i in 1 2 3; do
	counted -e instructions:u,branches:u workload loop $loop >"$scratch/$i" &
done
wait
for i in 1 2 3; do
	tap_near "measurement $i of three at once" "$(cat "$scratch/$i")" $((loop * 3 / 2)) 10
done

tap_match "a thread reads its own counters" "$(count-self 2>&1)" '[1-9][0-9]* +instructions'

pmutap stat -a -I 100 -e instructions --name selftest -o /dev/null &
for _ in $(seq 100); do
	! pmutap status | grep -q selftest || break
	sleep 0.1
done
tap_match "status lists a named measurement" "$(pmutap status)" selftest
kill -KILL $!
wait $! 2>/dev/null
tap_equal "kill -9 ends it" "$(pmutap status | grep -c selftest)" 0
tap_equal "and the NMI watchdog is as it was" "$(cat /proc/sys/kernel/nmi_watchdog)" "$watchdog"

if perf stat -e instructions:u true >/dev/null 2>&1; then
	tap_near "perf then counts the same" "$(perf stat -x, --no-scale -e instructions:u \
		workload loop $loop 2>&1 | awk -F, '{ sum += $1 } END { printf "%d", sum }')" $loop 10
else
	tap_result 0 "perf then counts the same # SKIP perf is missing or cannot count"
fi

# Four times the last-level cache, so that at least three quarters of each pass miss it.
size=$(($(sed 's/K$//' /sys/devices/system/cpu/cpu0/cache/index*/size | sort -n | tail -n 1) * 4096))
bytes=$(pmutap mem -j -- workload stream $size 2 2>&1 |
	sed -nE '/"scope" ?: ?"all".*"dram-read-bytes"/s/.*"value" ?: ?([0-9]+).*/\1/p')
if [ -n "$bytes" ]; then
	tap_between "the memory controller sees a stream" "$bytes" $((size * 3 / 2)) $((size * 20))
else
	tap_result 0 "the memory controller sees a stream # SKIP it cannot be read here"
fi
tap_done
