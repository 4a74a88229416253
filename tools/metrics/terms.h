/* SPDX-License-Identifier: MIT */
/* What an event means, whichever generation's name it goes by. */
#ifndef PMUTAP_METRICS_TERMS_H
#define PMUTAP_METRICS_TERMS_H

#include "events/design.h"
#include "events/offcore.h"
#include "events/parse.h"
#include "events/util.h"

enum term {
	TERM_NONE,
	/* Architectural: the same code on every core. */
	TERM_INSTRUCTIONS,
	TERM_CYCLES,
	TERM_BRANCHES,
	TERM_BRANCH_MISSES,
	TERM_LLC_REFERENCES,
	TERM_LLC_MISSES,
	/* Retired memory operations, and loads by where they found their data. */
	TERM_STORES,
	TERM_LOADS,
	TERM_L1_HIT,
	TERM_L1_MISS,
	TERM_FB_HIT,
	TERM_L2_HIT,
	TERM_L2_MISS,
	TERM_L3_HIT,
	TERM_L3_MISS,
	TERM_SNOOP_HIT,
	TERM_SNOOP_HITM,
	TERM_SNOOP_MISS,
	TERM_SNOOPED,		/* those three on one counter */
	TERM_LOCAL_DRAM,
	TERM_REMOTE_DRAM,
	TERM_REMOTE_HITM,
	TERM_REMOTE_FORWARD,
	/* Requests for lines, speculative ones included. */
	TERM_L1_FILLS,
	TERM_L2_FILLS,
	TERM_L2_REQUESTS,
	TERM_L2_REQUEST_MISSES,
	TERM_L2_DEMAND,
	TERM_L2_DEMAND_MISSES,
	TERM_L2_READS,
	TERM_L2_READ_HITS,
	TERM_L2_READ_MISSES,
	TERM_L2_RFOS,
	TERM_L2_RFO_HITS,
	TERM_L2_RFO_MISSES,
	TERM_UNCORE_READS,
	TERM_UNCORE_DEMAND_READS,
	/* Offcore response, by the responses that the mask selects. */
	TERM_OFFCORE,		/* any mask */
	TERM_OFFCORE_MISS,	/* every L3 miss, and no hit */
	TERM_OFFCORE_LOCAL,	/* this socket's DRAM alone */
	TERM_OFFCORE_REMOTE,	/* other sockets' DRAM alone */
	/* Classes of the above. */
	TERM_LINES,		/* anything that moves a line into the L1 or beyond */
	TERM_FROM_DRAM,		/* reads that this socket's controller must have served */
	/* The memory controller. */
	TERM_DRAM_READS,
	TERM_DRAM_WRITES,
	TERM_DRAM,		/* either */
	/* No events: these come with a row. */
	TERM_SECONDS,
	TERM_CPU_SECONDS,
	NR_TERMS
};

#define TERMS_ARCHITECTURAL	(BIT(TERM_LLC_MISSES + 1) - BIT(TERM_INSTRUCTIONS))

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

/* Whether everything that offcore event @inner counts, @outer counts too. */
bool term_offcore_covers(const struct meaning *outer, const struct meaning *inner);

/* Intel's name for @term on @design, or NULL. A particular model may still lack the event. */
const char *term_name(enum term term, const struct pmutap_design *design);

#endif
