#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The CPU time of list and explain, natively, on the model with the most events. It is the
# mean of 200 runs, and takes in the shell's fork and the loading of the program.
set -euo pipefail
make -s tools >&2
TIMEFORMAT='%U %S'

# measure TITLE ARGUMENT...
measure() {
	local title=$1

	shift
	{
		time for _ in {1..200}; do
			build/pmutap "$@" --cpu cascadelakex >/dev/null 2>&1 || [ $? -eq 2 ]
		done
	} 2>&1 | awk -v path="$title" '
		{ printf "%s\tms, native\t5 ms\t5\t%.2f\t1\n", path, ($1 + $2) * 1000 / 200 }'
}

measure 'list, all events of Cascade Lake' list
measure 'list, searching the descriptions' list 'store forward'
measure 'explain, a listed event' explain OCR.ALL_READS.L3_MISS_LOCAL_DRAM.ANY_SNOOP
measure 'explain, a composed event' explain OCR.DEMAND_RFO.DEMAND_DATA_RD.REMOTE_DRAM
measure 'explain, a misspelt name' explain OCR.ALL_READS.L3_MISS_LOCL_DRAM.ANY_SNOOP
