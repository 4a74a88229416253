#!/bin/bash
# SPDX-License-Identifier: MIT
#
# pmutap record when it is killed, stalled, out of space or misused, and when a CPU goes away.
. selftests/lib/tap.sh
. selftests/lib/record.sh

# refused NAME STATUS REGEX ARG...
refused() {
	echo before >"$file"
	tap_match "$1" "$(pmutap record -o "$file" "${@:4}" 2>&1; echo "status $? $(head -c 6 "$file")")" \
		"$3.*status $2 before$"
}

# start ARG...: in the background; returns once samples have reached the file.
start() {
	rm -f "$file"
	pmutap record -o "$file" "$@" 2>"$scratch/messages" &
	recorder=$!
	while [ ! -s "$file" ] && kill -0 $recorder; do sleep 0.02; done
	sleep 0.25
}

record -e instructions:u,branches:u -- workload loop 3000000
tap_near "a command's own events, by the user's names" "$(figure branches:u all total)" 1500000 10
pmutap record -o "$file" -- sh -c 'exit 7' $'\xff"\n' 2>/dev/null
tap_equal "the command's status is passed on" $? 7
summarise
tap_ok "its arguments are saved as valid JSON" grep -qF $'\'\xef\xbf\xbd\\"\\u000a\'' "$scratch/summary"
record --timeout 300 --period 10ms
tap_near "a duration without a command" "$(fact duration-ns)" 300000000 20
tap_equal "on Haswell with SMT, one CPU's misses are suspect and their sum is not" \
	"$(figure l3-misses CPU0 quality) $(figure l3-misses all quality)" "suspect exact"

start
tap_match "a second recorder leaves the file alone" "$(pmutap record -o "$file" true 2>&1)" already
before=${EPOCHREALTIME/./}
summarise
known=$(fact duration-ns)
tap_between "the file can be read as it grows" "$known" 200000000 2000000000
sleep 0.5
kill -KILL $recorder
more=$(((${EPOCHREALTIME/./} - before) * 1000))
wait $recorder 2>/dev/null
summarise
tap_equal "after kill -9 it is read, as one that ends early" "$? $(fact complete)" "0 false"
tap_between "with all but the last tenth of a second" "$(fact duration-ns)" \
	$((known + more - 200000000)) $((known + more + 200000000))

start --period 10ms
kill -STOP $recorder
sleep 3
kill -CONT $recorder
sleep 0.2
kill -TERM $recorder
wait $recorder
summarise
tap_equal "a signal ends a recording cleanly" "$(fact complete)" true
tap_between "a stall of 300 periods overflows five rings of 128" "$(fact lost)" $((5 * 170)) $((5 * 200))
tap_match "the recorder counts the same" "$(<"$scratch/messages")" \
	" $(fact samples) samples, $(fact missed) missed ticks, $(fact lost) lost"

start --period 100us -e instructions
for _ in 1 2; do
	echo 0 >/sys/devices/system/cpu/cpu3/online
	sleep 0.15
	echo 1 >/sys/devices/system/cpu/cpu3/online
	sleep 0.05
done
kill -TERM $recorder
wait $recorder
summarise
tap_equal "a CPU that was offline is partial, the others are not" \
	"$(figure instructions CPU3 quality) $(figure instructions CPU0 quality)" "partial exact"
tap_between "some ticks were missed while the kernel held all CPUs" "$(fact missed)" 1 1000
tap_match "the module counts the same" "$(<"$scratch/messages")" " $(fact missed) missed ticks"

echo 0 >/sys/devices/system/cpu/cpu3/online
record --timeout 50 -e instructions
echo 1 >/sys/devices/system/cpu/cpu3/online
tap_equal "one that is offline throughout is unknown, and takes nothing from the sum" \
	"$(figure instructions CPU3 total) $(figure instructions all quality) $(fact missed)" "null exact 0"
tap_match "which still has a peak" "$(figure instructions all peak)" '^[1-9]'

mkdir "$scratch/small"
mount -t tmpfs -o size=16k tmpfs "$scratch/small"
file=$scratch/small/test.rec
tap_match "a full disk is reported, and the command goes on" \
	"$(pmutap record -a -o "$file" -- sh -c 'sleep 0.5; echo finished' 2>&1; echo "status $?")" \
	'No space left.*finished.status 2$'
summarise
tap_between "what was written can be read" "$(fact samples)" 500 2000
tap_match "without a command the run ends there" "$(pmutap record -o "$file" 2>&1; echo "status $?")" \
	'No space left.*status 2$'
umount "$scratch/small"
file=$scratch/test.rec

refused "a period below 100 us" 2 '100us to' --period 99us true
refused "a period without a unit" 2 'unit' --period 100 true
refused "more events than a recording holds" 2 'at most [0-9]+ events' -e "$(printf 'r%xc4,' {1..62})cycles" true
refused "a command that does not exist" 127 'cannot run' nonsense
pmutap record -o "$scratch/new" nonsense 2>/dev/null
tap_ok "and it leaves no new file" test ! -e "$scratch/new"
refused "an unknown metric" 2 'not a metric' -M nonsense true
refused "a metric of both cores and controller" 2 'cannot hold other-read-bytes' -M other-read-bytes true
refused "a metric from resctrl" 2 'cannot hold.*resctrl' -M l3-occupancy-bytes true
refused "an unknown event" 2 'nonsense' -e nonsense true
refused "a directory that does not exist" 2 'cannot open' -o /missing/file true
tap_done
