// SPDX-License-Identifier: MIT
#include "events/util.h"
#include "lib/pmutap.h"

/* Worst first. The other flags describe a state, and take nothing from a count. */
static const struct {
	uint32_t flag;
	enum pmutap_quality quality;
	const char *reason;
} flaws[] = {
	{ PMUTAP_SAMPLE_FAILED, PMUTAP_UNAVAILABLE, "the counters could not be set up or read" },
	{ PMUTAP_SAMPLE_DISTURBED, PMUTAP_SUSPECT, "another tool overwrote the counters" },
	{ PMUTAP_SAMPLE_PREFETCH, PMUTAP_SUSPECT, "another measurement switched prefetchers off" },
	{ PMUTAP_SAMPLE_LOST_TASK, PMUTAP_PARTIAL,
	  "a task could not be followed; raise the module's max_tasks" },
	{ PMUTAP_SAMPLE_SUSPENDED, PMUTAP_PARTIAL, "work around a system sleep is missing" },
};

const char *pmutap_quality_name(enum pmutap_quality quality)
{
	static const char * const names[] = {
		[PMUTAP_EXACT] = "exact",
		[PMUTAP_ESTIMATED] = "estimated",
		[PMUTAP_PARTIAL] = "partial",
		[PMUTAP_SUSPECT] = "suspect",
		[PMUTAP_UNAVAILABLE] = "unavailable",
	};

	return names[quality < ARRAY_SIZE(names) ? quality : PMUTAP_UNAVAILABLE];
}

enum pmutap_quality pmutap_flags_quality(uint32_t flags, const char **reason)
{
	for (size_t i = 0; i < ARRAY_SIZE(flaws); i++) {
		if (!(flags & flaws[i].flag))
			continue;
		if (reason)
			*reason = flaws[i].reason;
		return flaws[i].quality;
	}
	if (reason)
		*reason = NULL;
	return PMUTAP_EXACT;
}
