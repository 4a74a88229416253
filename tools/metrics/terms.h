/* SPDX-License-Identifier: MIT */
/* Which terms of the consistency rules an event counts. */
#ifndef PMUTAP_METRICS_TERMS_H
#define PMUTAP_METRICS_TERMS_H

#include "data/terms.h"
#include "events/design.h"
#include "events/offcore.h"
#include "events/parse.h"
#include "events/util.h"

/**
 * struct meaning - what one event counts
 * @terms: a bit for each enum term that it is; 0 if no rule knows it
 * @offcore: its offcore mask. A retired load has the request bit of a demand read,
 *	and any other event has every request bit.
 * @modes: PMUTAP_CONFIG_USER and PMUTAP_CONFIG_KERNEL; 0 for the controller
 * @types: a bit for each core type that counts it; 0 for the controller
 */
struct meaning {
	uint64_t terms;
	uint64_t offcore;
	unsigned int modes;
	unsigned int types;
};

struct meaning term_meaning(const struct pmutap_machine *machine, const struct pmutap_spec *spec);

/* Whether offcore event @outer counts everything that @inner counts. */
bool term_offcore_covers(const struct meaning *outer, const struct meaning *inner);

/* Intel's name for @term on @design, or NULL. A particular model may still lack the event. */
const char *term_name(enum term term, const struct pmutap_design *design);

#endif
