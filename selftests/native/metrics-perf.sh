#!/bin/bash
# SPDX-License-Identifier: MIT
#
# perf 6.12 and pmutap compute Intel's metrics from the same chosen counts, and from the same
# lists. The long form builds that perf, once, and takes one CPU of each list that has metrics.
# shellcheck source=selftests/lib/tap.sh
. selftests/lib/tap.sh
# shellcheck source=selftests/oracle/perf.sh
. selftests/oracle/perf.sh

if [ -z "${PMUTAP_FULL:-}" ]; then
	echo $'ok 1 # SKIP only in make check-full\n1..1'
	exit
fi
perf=$(cached_perf) || exit
export PMUTAP_CATALOGUE=$scratch/pmutap.events
build/generate-catalogue "$perf/lists" "$PMUTAP_CATALOGUE" || exit
python3 -B selftests/oracle/compare.py "$perf/perf" \
	6-{2A,2D,3A,3E,3C,3F,3D,4F,56,4E,7E,8C,A7,6A,8F,CF,97,BE,AA,AF,B6,96}-0 6-55-{4,7}
