#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Runs each target in selftests/fuzz for a short slice from a fixed seed. An input that
# fails is kept in build/selftests/fuzz; pass it to the target to see the failure again.
# shellcheck source=selftests/lib/tap.sh
. selftests/lib/tap.sh

limits=(-runs=20000 -max_total_time=4)
[ -z "${PMUTAP_FULL:-}" ] || limits=(-max_total_time=120)

for source in selftests/fuzz/*.c; do
	stem=${source%.c}
	corpus=$scratch/${stem##*/}
	inputs=("$corpus")
	mkdir "$corpus"
	[ ! -d "$stem.seeds" ] || inputs+=("$stem.seeds")
	[ ! -f "$stem.dict" ] || inputs+=("-dict=$stem.dict")
	"build/$stem" -seed=1 -timeout=20 "${limits[@]}" "-artifact_prefix=build/$stem-" \
		"${inputs[@]}" >"$scratch/log" 2>&1
	tap_result $? "${stem##*/} survives" "$(tail -n 40 "$scratch/log")"
	sed -n 's/^Done /# /p' "$scratch/log"
done
tap_done
