/* SPDX-License-Identifier: MIT */
/* Known faults of the core counters. The row of each design says which of them it has. */
#ifndef PMUTAP_DATA_ERRATA_H
#define PMUTAP_DATA_ERRATA_H

#include <stdint.h>

#include "data/codes.h"

/* Each is named after the first of Intel's ids for it, if it has one. */
enum pmutap_erratum_id {
	ERRATUM_BJ122,
	ERRATUM_BV98,
	ERRATUM_HSD29,
	ERRATUM_BT241,
	ERRATUM_BDE70,
	ERRATUM_UPPER_COUNTERS,
	ERRATUM_HSD25,
	ERRATUM_HSD74,
	ERRATUM_HSD76,
	ERRATUM_HSD78,
	ERRATUM_HSD61,
	ERRATUM_BDM100,
	ERRATUM_BDM35,
	ERRATUM_BDM76,
	ERRATUM_SKL057,
	ERRATUM_ADL038,
	NR_ERRATA
};

#define ERRATUM(name)		(UINT64_C(1) << ERRATUM_##name)
#define ERRATUM_MAX_CODES	4

/**
 * struct pmutap_erratum - one fault
 * @ids: as in Intel's specification updates, as a list in prose; empty if it has none
 * @effect: what it does to a count
 * @codes: the events that @reason or @loss applies to
 * @reason: the reason that makes their counts suspect, as a set; 0 if they stay exact
 * @loss: the share of the true count that a consistency rule puts down to it, or 0
 * @user_counters: the counters on which any event gets @reason if it counts user mode only
 */
struct pmutap_erratum {
	const char *ids;
	const char *effect;
	struct pmutap_codes codes[ERRATUM_MAX_CODES];
	uint64_t reason;
	double loss;
	__u32 user_counters;
};

extern const struct pmutap_erratum pmutap_errata[NR_ERRATA];

/* Visits the rows of a set of ERRATUM(), in the order of the table. */
#define for_each_erratum(erratum, set)							\
	for (uint64_t rest_ = (set);							\
	     rest_ && (erratum = &pmutap_errata[__builtin_ctzll(rest_)], true);	\
	     rest_ &= rest_ - 1)

static inline bool pmutap_erratum_covers(const struct pmutap_erratum *erratum, __u64 config)
{
	return pmutap_codes_match_any(erratum->codes, ERRATUM_MAX_CODES, config);
}

#endif
