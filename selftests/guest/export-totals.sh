#!/bin/bash
# SPDX-License-Identifier: MIT
#
# pmutap export keeps true totals in a file that is always whole, beside perf and the watchdog.
# machines: haswell-4k
. selftests/lib/tap.sh

file=$scratch/pmutap.prom

# value SERIES [FILE]
value() {
	grep -F "$1 " "${2:-$file}" | sed -n '/^#/!s/.* //p'
}

# refused NAME REGEX ARG...
refused() {
	tap_match "$1" "$(pmutap export "${@:3}" 2>&1; echo "status $?")" "$2.*status 2$"
}

pmutap export --textfile "$file" -I 20 &
exporter=$!
sleep 0.2
tap_equal "the watchdog stays on" "$(</proc/sys/kernel/nmi_watchdog)" 1
tap_match "perf can count meanwhile" "$(perf stat -x, -e branches:u workload loop 2000000 2>&1)" \
	'^10[0-9]{5},'

whole=0 last=0 rising=0
exec 3<"$file"
first=$(value pmutap_measured_seconds_total /dev/fd/3)
for _ in {1..50}; do
	mapfile -t lines <"$file"
	[[ ${lines[-1]} != pmutap_dram_quality_info*' 1' ]] || whole=$((whole + 1))
	((${lines[8]##* } < last)) || rising=$((rising + 1))
	last=${lines[8]##* }
done
tap_equal "each of 50 reads finds a whole file, and no total falls" "$whole $rising" "50 50"
tap_equal "a file that is open does not change" \
	"$(value pmutap_measured_seconds_total /dev/fd/3)" "$first"
tap_equal "anybody may read it" "$(stat -c %a "$file")" 644

sleep 0.3
kill -TERM $exporter
wait $exporter
tap_equal "a signal ends it cleanly, and leaves only the file" \
	"$? $(value pmutap_running) $(ls "$scratch")" "0 0 pmutap.prom"
microseconds=$(value pmutap_measured_seconds_total | tr -d .)
tap_near "the display's traffic is booked under io" \
	"$(value 'pmutap_dram_request_bytes_total{socket="0",agent="io"}')" \
	$((3840 * 2160 * 4 * 60 * 10#$microseconds / 1000000)) 10

pmutap export --textfile "$file" -I 50 -A -e branches:u &
sleep 0.1
taskset -c 2 workload loop 40000000
kill -TERM $!
wait $!
tap_near "events add up over the intervals" \
	"$(value 'pmutap_events_total{cpu="2",event="branches:u"}')" 20000000 20

refused "no file" "name the file"
refused "a directory that does not exist" "No such file" --textfile /missing/pmutap.prom
mkfifo "$scratch/pipe"
refused "something that is not a plain file" "not a plain file" --textfile "$scratch/pipe"
refused "the same event twice" "two events" --textfile "$file" -e cycles,cycles
refused "a metric that no socket has" "only as a total" --textfile "$file" -M l3-occupancy-bytes \
	-I 1 --interval-count 1
refused "a socket's metric for each CPU" "whole sockets" --textfile "$file" -A -M other-read-bytes \
	-I 1 --interval-count 1
tap_done
