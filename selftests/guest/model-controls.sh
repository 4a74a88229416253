#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The model's prefetcher, faults, overflow interrupt and settings, without the module's help.
# machines: haswell-4k
. selftests/lib/tap.sh
. selftests/machine/guest/perf.sh

echo 0 >/proc/sys/kernel/nmi_watchdog
lines=$(((16 << 20) / 64))

count 0 event=0xd1,umask=0x20 event=0xb7,umask=1,offcore_rsp=0x3fffc00091 -- workload stream 16M 1
tap_near "the prefetcher leaves two demand misses a page" "${counts[0]}" $((lines / 32)) 100
tap_near "demand and prefetch reads together are every line" "${counts[1]}" $lines 5
count 0 event=0xb7,umask=1,offcore_rsp=0x400001 -- workload stream 1M 1
tap_equal "a supplier without a snoop bit counts nothing" "${counts[0]}" 0

# The first of 2000 passes misses, and start-up makes a few thousand loads.
for level in 16K:1:256 64K:2:1024; do
	IFS=: read -r size umask size_lines <<<"$level"
	count 0 "event=0xd1,umask=$umask" -- workload chase "$size" 2000
	tap_near "a chase over $size hits level $umask" "${counts[0]}" $((size_lines * 1999)) 20
done

prefetchers off
tap_equal "siblings share the prefetcher MSR" "$(write_msr 0 0x1a4 03 && read_msr 1 0x1a4)" 3
tap_equal "other cores do not" "$(read_msr 2 0x1a4)" 1
tap_equal "a reserved bit faults" "$(write_msr 0 0x1a4 80 2>/dev/null || echo fault)" fault
tap_equal "a missing counter faults" "$(read_msr 0 0xc5)" fault

machinectl set msr-fault=0x1a6:2
tap_equal "the chosen access faults, once" "$(for _ in 1 2 3; do read_msr 2 0x1a6; done | xargs)" \
	"0 fault 0"

machinectl set scale=0xc4:50:0xf:0x4
count 2 event=0xc4 -- workload loop 4000000
tap_near "a scaled event counts half" "${counts[0]}" 1000000 5

machinectl set wrap-core=1000
tap_equal "a counter is set below its wrap" "$(read_msr 2 0xc4)" $(((1 << 48) - 1000))

perf stat -a -x ';' -o "$scratch/counts" -e uncore_imc/io_requests/ sleep 2
tap_near "the display reads 3840 x 2160 x 4 x 60 bytes a second" \
	"$(awk -F ';' 'NF > 1 { printf "%.0f", $1 * 1048576 / ($4 / 1e9) }' "$scratch/counts")" \
	$((3840 * 2160 * 4 * 60)) 5

# A busy CPU runs at 5/4 of the TSC's rate, and an idle one at none. Start-up adds a tenth.
perf stat -C 2 -x ';' -o "$scratch/counts" -e msr/aperf/,msr/mperf/,msr/tsc/ -- \
	taskset -c 2 sh -c 'workload loop 50000000; sleep 1'
mapfile -t counts < <(awk -F ';' 'NF > 1 { print $1 }' "$scratch/counts")
tap_between "MPERF counts 4 for each instruction" "${counts[1]}" 200000000 240000000
tap_near "APERF counts 5" "${counts[0]}" $((counts[1] * 5 / 4)) 1
tap_near "and only the TSC goes on during a sleep" $((counts[2] - counts[1])) 1050000000 50

# A cycle is a fifth of an instruction, so 100 samples are due.
taskset -c 2 perf record -q -B -N --no-bpf-event -e cycles:u -c 500000 -o "$scratch/samples" \
	workload loop 10000000
tap_between "overflows raise NMIs" "$(awk '/^ *NMI/ { print $4 }' /proc/interrupts)" 90 101

tap_match "the meter sees a loop" "$(machinectl cost workload loop 1000000 2>&1)" \
	'user_instructions=10[0-3][0-9]{4} '
echo mem >/sys/power/state
tap_equal "a suspend resets the MSRs" "$(read_msr 0 0x1a4)" 0
tap_done
