// SPDX-License-Identifier: MIT
/* Applies the errata of a design to one encoding. */
#include "data/errata.h"
#include "events/parser.h"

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
