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

/* Request bits. */
#define PMUTAP_OFFCORE_DEMAND_READ	0x0000000001ULL
#define PMUTAP_OFFCORE_WRITEBACK	0x0000000008ULL
#define PMUTAP_OFFCORE_L2_PREFETCH	0x0000000010ULL
#define PMUTAP_OFFCORE_PREFETCHES	0x00000003f0ULL
#define PMUTAP_OFFCORE_L3_PREFETCHES	0x0000000380ULL

/* NULL for a core that is not in the table. */
const struct pmutap_layout *pmutap_offcore_layout(const struct pmutap_machine *machine,
						  unsigned int type);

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
