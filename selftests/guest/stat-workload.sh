#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The command is not disturbed: arguments, streams, signals and exit status. Tasks are followed.
# shellcheck disable=SC2016
. selftests/lib/stat.sh

quiet=(pmutap stat -o /dev/null -e instructions:u)

tap_equal "arguments pass untouched" \
	"$("${quiet[@]}" printf '[%s]' '' 'a b' '"q"' -e -- '$x' '*')" '[][a b]["q"][-e][--][$x][*]'
tap_equal "so do the three streams" \
	"$(pmutap stat --log-fd 3 sh -c 'cat; echo err >&2' <<<in 2>"$scratch/err" 3>/dev/null) $(<"$scratch/err")" \
	"in err"
tap_match "counts go to standard error" \
	"$(pmutap stat -e cycles echo out 2>&1 >/dev/null)" "^[[:space:]]*Performance counter stats for 'echo out'"
tap_equal "the command gets no descriptor of ours" \
	"$("${quiet[@]}" -I 100 ls /proc/self/fd)" "$(ls /proc/self/fd)"
signals=(grep '^Sig[BI]' /proc/self/status)
odd=(env '--ignore-signal=CHLD,HUP,INT' --block-signal=USR1)
tap_equal "blocked and ignored signals are inherited" \
	"$("${odd[@]}" "${quiet[@]}" "${signals[@]}")" "$("${odd[@]}" "${signals[@]}")"

# exits STATUS NAME OPTION...
exits() {
	"${quiet[@]}" "${@:3}" 2>"$scratch/err"
	tap_equal "$2" $? "$1"
}
exits 42 "the exit status passes" sh -c 'exit 42'
exits 42 "also under -I" -I 10 sh -c 'exit 42'
exits 42 "and with -a and -r" -a -r 2 sh -c 'exit 42'
exits 139 "a signal gives 128 more" sh -c 'kill -SEGV $$'
exits 143 "--timeout terminates the command" --timeout 20 sleep 100
exits 127 "a missing command gives 127" no-such-command
tap_match "and a message" "$(<"$scratch/err")" "cannot run 'no-such-command': No such file"
exits 127 "so does a file that is no program" /etc/passwd
exits 2 "an unknown event gives 2" -e no_such_event true
exits 2 "so does a missing process" -p 99999
echo old >"$scratch/results"
exits 2 "a CPU that is not there" -C 0,77 -o "$scratch/results" true
tap_equal "which leaves old results alone" "$(<"$scratch/results")" old
exits 2 "and a full disk" -o /dev/full true
tap_equal "which is reported once" "$(grep -c 'No space' "$scratch/err")" 1

for signal in TERM USR1; do
	rm -f "$scratch/ready"
	pmutap stat -j -o "$scratch/json" -e instructions:u \
		sh -c "trap 'exit 7' $signal; echo >$scratch/ready; while :; do sleep 0.05; done" &
	wait_for "$scratch/ready"
	kill -$signal $!
	wait $!
	tap_equal "SIG$signal reaches the command's handler" $? 7
	load "$scratch/json"
	expect "and the counts are printed" quality exact
done
rm "$scratch/ready"
echo "trap 'echo caught' INT; echo >$scratch/ready; sleep 1; sleep 0.2" >"$scratch/script"
typed=$({ wait_for "$scratch/ready"; printf '\3'; sleep 2; } |
	script -qec "exec pmutap stat -x, -e cycles sh $scratch/script" /dev/null)
tap_match "Ctrl-C reaches the command once" "$typed" $'^\\^Ccaught\r\n[0-9]+,,cycles'

rm "$scratch/json"
pmutap stat -j -o "$scratch/json" -I 10 --summary -e instructions &
wait_for "$scratch/json"
kill -INT $!
wait $!
tap_equal "without a command, SIGINT is the normal end" $? 0
tap_match "and gives the total" "$(tail -n 1 "$scratch/json")" '^\{"counter-value"'

cp "$(command -v workload)" "$scratch/setuid"
chown nobody "$scratch/setuid"
chmod 4755 "$scratch/setuid"
tree=(shapes tree 10000000 "$scratch/setuid" loop 40000000)
count -e instructions:u "${tree[@]}"
expect_count "a parent, its thread and a setuid child add up" 70000000 5
count -i -e instructions:u "${tree[@]}"
expect_count "-i leaves out the thread and the child" 10000000 25
count --per-thread -e instructions:u shapes tree 1000000 workload loop 4000000
get thread
tap_match "--per-thread gives each its row" "${got[*]}" '^shapes-[0-9]+ shapes-[0-9]+ workload-[0-9]+$'
expect_count "with its own count" 4000000 10 workload-

# attached OPTION: counts a process whose five threads exist already.
attached() {
	local pid
	shapes threads 5 2000000 &
	pid=$!
	wait_stopped $pid
	rm "$scratch/json"
	pmutap stat -j -o "$scratch/json" -I 10 -e instructions:u "$@" $pid &
	wait_for "$scratch/json"
	kill -CONT $pid
	wait
	load "$scratch/json"
}
attached -p
expect_count "-p counts the threads that exist, and ends with them" 10000000 20
attached --per-thread -p
get thread '"interval" : 0.01'
tap_match "--per-thread names each" "${got[*]}" '^(shapes-[0-9]+ ?){5}$'
expect_count "and counts each" 2000000 10 "${got[4]}"
attached -t
expect_count "-t counts one" 2000000 100

count -D 100 -e instructions:u sh -c 'workload loop 2000000; sleep 0.2; exec workload loop 6000000'
expect_count "-D leaves out the start" 6000000 10
count -D 1000 -e instructions:u true
expect "a command that ends before it has no count" counter-value "<not counted>"
count -r 3 -e instructions:u sh -c "echo >>$scratch/runs; exec workload loop \$((\$(wc -l <$scratch/runs) * 10000000))"
expect_count "-r gives the mean" 20000000 30
get variance
tap_match "and its standard error, 10 / sqrt(3) of 20" "${got[*]}" '^28\.'

wrmsr -a 0x1a4 3
rm "$scratch/ready"
"${quiet[@]}" -a -e branches --prefetch=off sh -c "echo \$\$ >$scratch/ready; exec sleep 100" &
wait_for "$scratch/ready"
tap_equal "--prefetch=off switches them off" "$(rdmsr 0x1a4)" f
kill -KILL $!
wait 2>/dev/null
tap_equal "after kill -9 the old setting is back, while the command lives on" "$(rdmsr 0x1a4)" 3
tap_equal "and no counter is enabled" "$(rdmsr 0x186)" 0
kill "$(<"$scratch/ready")"
exits 0 "the next run needs no force" true
tap_done
