// SPDX-License-Identifier: MIT
/*
 * Memory channels that return garbage from the start are left out, which is a note and no flaw.
 * machines: haswell-ep
 * options: --no-caches --model phantom-channels=2
 */
#include "lib/pmutap.h"
#include "lib/tap.h"

int main(void)
{
	const struct pmutap_options options = { .flags = PMUTAP_COUNT_CPUS };
	struct pmutap_counters *counters;
	const char *reason = "";

	tap_require(!pmutap_counters_open(&counters, "uncore_imc/cas_count_read/", &options));
	tap_equal(pmutap_counters_quality(counters, 0, &reason), PMUTAP_EXACT, "the count is exact");
	tap_ok(!reason, "and so has no reason");
	pmutap_counters_close(counters);
	return tap_done();
}
