#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The checks of metrics-intel, on the newest lists that Debian has. It downloads them, once.
# shellcheck source=selftests/lib/tap.sh
. selftests/lib/tap.sh

if [ -z "${PMUTAP_FULL:-}" ]; then
	echo $'ok 1 # SKIP only in make check-full\n1..1'
	exit
fi
export PMUTAP_CATALOGUE=$scratch/pmutap.events
lists=$(tools/events/generate/fetch-newest) &&
	build/generate-catalogue "$lists" "$PMUTAP_CATALOGUE" && build/selftests/native/metrics-intel
