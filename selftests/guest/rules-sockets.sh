#!/bin/bash
# SPDX-License-Identifier: MIT
#
# On two sockets, the cores' reads from any DRAM are held against all controllers together.
#
# machines: haswell-ep
# full-kernels:
. selftests/lib/tap.sh

# qualities [OPTION]...: of the cores' reads and the controllers', with memory on the other socket
qualities() {
	pmutap stat -j -o "$scratch/counts" "$@" -e pmutap.dram_reads,uncore_imc/cas_count_read/ \
		-- taskset -c 0 workload stream --node 1 16M 1 &&
		grep -o '"quality" : "[a-z]*"' "$scratch/counts" | cut -d '"' -f 4 | sort -u | xargs
}

tap_equal 'healthy counts are exact' "$(qualities -a)" exact
tap_equal "also where one socket's controller serves nothing" "$(qualities -C 0)" exact
machinectl set scale=0x01b7:200
tap_equal 'twice too many reads make both counts suspect' "$(qualities -a)" suspect
tap_equal 'mem says the same' \
	"$(pmutap mem -j -a -- workload stream 16M 1 2>&1 |
		jq -r 'select(.scope == "all" and (.metric | test("^(core|dram)-read-bytes"))) | .quality' | xargs)" \
	'suspect suspect'
tap_done
