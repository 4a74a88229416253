/* SPDX-License-Identifier: MIT */
/*
 * The masks of the offcore response MSRs. A request counts if one request bit
 * matches, and either the "any response" bit or both a supplier and a snoop bit.
 */
#ifndef PMUTAP_EVENTS_OFFCORE_H
#define PMUTAP_EVENTS_OFFCORE_H

#include "events/catalogue.h"

#define PMUTAP_OFFCORE_REQUESTS		0x000000ffffULL
#define PMUTAP_OFFCORE_ANY		0x0000010000ULL
#define PMUTAP_OFFCORE_SUPPLIERS	0x007ffe0000ULL

/* Single request bits. */
#define PMUTAP_OFFCORE_DEMAND_READ	0x0000000001ULL
#define PMUTAP_OFFCORE_WRITEBACK	0x0000000008ULL
#define PMUTAP_OFFCORE_L2_PREFETCH	0x0000000010ULL

enum pmutap_response {
	PMUTAP_RESPONSE_L3_HIT,
	PMUTAP_RESPONSE_L3_MISS,
	PMUTAP_RESPONSE_LOCAL_DRAM,
	PMUTAP_RESPONSE_REMOTE_DRAM,
	PMUTAP_NR_RESPONSES
};

/**
 * struct pmutap_layout - the mask on one kind of core
 * @family: selects the meanings of its bits
 * @all_reads: the request bits for "all reads"; 0 where Intel gives none
 * @responses: Intel's own supplier and snoop bits for each; 0 where it has none
 */
struct pmutap_layout {
	__u16 family;
	__u16 all_reads;
	__u64 responses[PMUTAP_NR_RESPONSES];
};

/* NULL for a core that is not in the table. */
const struct pmutap_layout *pmutap_offcore_layout(const struct pmutap_machine *machine,
						  unsigned int type);

/* The snoop bits; none on Lion Cove and Skymont, which do not follow the rule above. */
__u64 pmutap_offcore_snoops(const struct pmutap_layout *layout);

/* The meaning of the first field that @mask touches, and all its @bits; NULL if none is known. */
const char *pmutap_offcore_field(const struct pmutap_layout *layout, __u64 mask, __u64 *bits);

/* What follows OCR or OFFCORE_RESPONSE at the start of @name; NULL if it is not there. */
const char *pmutap_offcore_skip_prefix(const char *name);

/* The mask for "REQUEST[.REQUEST]...[.RESPONSE]", or 0 if a part is unknown on this core. */
__u64 pmutap_offcore_compose(const struct pmutap_layout *layout, const struct pmutap_table *table,
			     const char *name);

/* Why @mask can never match, or NULL if it can. */
const char *pmutap_offcore_defect(const struct pmutap_layout *layout, __u64 mask);

#endif
