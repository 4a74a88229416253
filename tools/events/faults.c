// SPDX-License-Identifier: MIT
/* Applies the errata of a design to one encoding. */
#include "data/errata.h"
#include "events/parser.h"

const char *pmutap_fault_text(unsigned int mask)
{
	if (mask & PMUTAP_FAULT_UPPER_COUNTER)
		return "Broadwell's counters 4 to 7 read zero when they count user mode only";
	if (mask & PMUTAP_FAULT_LLC_MISS)
		return "on Xeon D every L3 access looks like a miss; use the memory controller";
	if (mask & PMUTAP_FAULT_UNDERCOUNT)
		return "Sandy Bridge-EP undercounts loads served by L3 or DRAM; use offcore events";
	if (mask & PMUTAP_FAULT_SMT_LEAK)
		return "with SMT on, this event leaks counts between the two threads of a core";
	return NULL;
}

unsigned int pmutap_fault_mask(uint64_t reasons)
{
	return (reasons & REASON(SMT_LEAK) ? PMUTAP_FAULT_SMT_LEAK : 0) |
	       (reasons & REASON(LLC_MISS) ? PMUTAP_FAULT_LLC_MISS : 0) |
	       (reasons & REASON(UPPER_COUNTER) ? PMUTAP_FAULT_UPPER_COUNTER : 0) |
	       (reasons & REASON(UNDERCOUNT) ? PMUTAP_FAULT_UNDERCOUNT : 0);
}

/* The counters on which an erratum makes @encoding go wrong. */
static __u32 bad_counters(const struct pmutap_erratum *erratum,
			  const struct pmutap_encoding *encoding)
{
	return encoding->config & PMUTAP_CONFIG_KERNEL ? 0 : erratum->user_counters;
}

uint64_t pmutap_faults_apply(const struct pmutap_design *design, struct pmutap_encoding *encoding)
{
	const struct pmutap_erratum *erratum;
	uint64_t reasons = 0;

	for_each_erratum(erratum, design->errata) {
		__u32 good = encoding->counters & ~bad_counters(erratum, encoding);

		if (good)
			encoding->counters = good;
		if (!good || pmutap_erratum_covers(erratum, encoding->config))
			reasons |= erratum->reason;
	}
	return reasons;
}
