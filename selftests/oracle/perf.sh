# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck source=selftests/machine/cache.sh
. selftests/machine/cache.sh

# Prints the directory that holds perf 6.12 and its lists.
cached_perf() {
	cached "perf-6.12-$(digest '' selftests/oracle/build-perf)" \
		'building perf (once, about 2 minutes)' "$PWD/selftests/oracle/build-perf"
}
