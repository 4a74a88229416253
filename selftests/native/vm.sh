#!/bin/bash
# SPDX-License-Identifier: MIT
#
# selftests/vm passes a command's arguments, streams and status, and fails on kernel trouble.
. selftests/lib/tap.sh

vm() {
	selftests/vm --no-build "$@" >"$scratch/out" 2>"$scratch/err"
}

mkdir "$scratch/shared"
cat >"$scratch/probe" <<'END'
#!/bin/sh
printf '[%s]' "$@"
echo complaint >&2
echo kept >"$1/file"
exit 42
END
chmod +x "$scratch/probe"

vm --put "$scratch/probe" --output "$scratch/shared" -- probe "$scratch/shared" '' "a 'b'" $'\n*'
tap_equal "the status is the command's" $? 42
tap_equal "arguments and output are untouched" "$(<"$scratch/out")" \
	"[$scratch/shared][][a 'b']["$'\n*]'
tap_match "the error stream is separate" "$(<"$scratch/err")" 'complaint$'
tap_equal "the guest can write to --output" "$(<"$scratch/shared/file")" kept

vm -- seq 100000
tap_equal "long output arrives whole" "$(cksum <"$scratch/out")" "$(seq 100000 | cksum)"

vm -- no-such-command
tap_equal "a missing command is 127" $? 127
vm -- sh -c 'echo "<4>WARNING: CPU: 0" >/dev/kmsg'
tap_equal "a kernel warning fails the run" $? 125
vm -- sh -c 'echo c >/proc/sysrq-trigger'
tap_equal "so does a panic" $? 125
vm --timeout 1 -- sh -c 'while :; do :; done'
tap_equal "the time limit ends it" $? 124
vm --machine no-such-machine -- true
tap_equal "an unknown machine is bad usage" $? 2
tap_done
