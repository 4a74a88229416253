/* SPDX-License-Identifier: MIT */
/* The terms of the consistency rules: what an event counts, whatever a core design calls it. */
#ifndef PMUTAP_DATA_TERMS_H
#define PMUTAP_DATA_TERMS_H

#include "data/cpus.h"

enum term {
	TERM_NONE,
	/* Architectural events, which have the same code on every core. */
	TERM_INSTRUCTIONS, TERM_CYCLES, TERM_BRANCHES, TERM_BRANCH_MISSES,
	TERM_LLC_REFERENCES, TERM_LLC_MISSES,
	/* Retired stores and loads, and the loads by where they found their data. */
	TERM_STORES, TERM_LOADS, TERM_L1_HIT, TERM_L1_MISS, TERM_FB_HIT,
	TERM_L2_HIT, TERM_L2_MISS, TERM_L3_HIT, TERM_L3_MISS,
	TERM_SNOOP_HIT, TERM_SNOOP_HITM, TERM_SNOOP_MISS, TERM_SNOOPED,
	TERM_LOCAL_DRAM, TERM_REMOTE_DRAM, TERM_REMOTE_HITM, TERM_REMOTE_FORWARD,
	/* Requests for lines, including speculative ones. */
	TERM_L1_FILLS, TERM_L2_FILLS, TERM_L2_REQUESTS, TERM_L2_REQUEST_MISSES,
	TERM_L2_DEMAND, TERM_L2_DEMAND_MISSES,
	TERM_L2_READS, TERM_L2_READ_HITS, TERM_L2_READ_MISSES,
	TERM_L2_RFOS, TERM_L2_RFO_HITS, TERM_L2_RFO_MISSES,
	TERM_UNCORE_READS, TERM_UNCORE_DEMAND_READS,
	/* These have no event name. metrics/terms.c finds them by an event's encoding. */
	TERM_OFFCORE, TERM_OFFCORE_MISS, TERM_OFFCORE_LOCAL, TERM_OFFCORE_REMOTE,
	TERM_LINES, TERM_FROM_DRAM, TERM_FROM_ANY_DRAM,
	TERM_DRAM_READS, TERM_DRAM_WRITES, TERM_DRAM,
	/* The times of a row, which are not events. */
	TERM_SECONDS, TERM_CPU_SECONDS,
	NR_TERMS
};

/* The set of the terms from one to another. */
#define TERMS(first, last)	((UINT64_C(2) << TERM_##last) - (UINT64_C(1) << TERM_##first))
#define TERMS_ARCHITECTURAL	TERMS(INSTRUCTIONS, LLC_MISSES)

#define TERM_MAX_NAMES	4

/**
 * struct term_row - one term
 * @word: its name in a rule's formula
 * @events: Intel's names for it, each with the NAMES_* families that use it. If a family has
 *	several, the first is the one to suggest.
 * @code: the umask and event of an architectural event, or else 0
 */
struct term_row {
	const char *word;
	struct term_event {
		unsigned int families;
		const char *name;
	} events[TERM_MAX_NAMES];
	__u16 code;
};

extern const struct term_row term_table[NR_TERMS];

#endif
