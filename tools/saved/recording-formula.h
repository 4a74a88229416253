/* SPDX-License-Identifier: MIT */
/* The two forms in which a recording stores a formula: as sums of counters, or as text. */
#ifndef PMUTAP_SAVED_RECORDING_FORMULA_H
#define PMUTAP_SAVED_RECORDING_FORMULA_H

#include "saved/recording.h"

/* Bit n of @used says that counter n has a term, with the factor @factor[n]. */
struct recording_sum {
	uint64_t used;
	uint32_t factor[RECORDING_MAX_COUNTERS];
};

/*
 * Both take the counter of each event in @counters, or -1 if it is not counted.
 *
 * Returns whether @formula is a sum of counters with whole factors, or a ratio of two such
 * sums. @sum and @per are zeroed, and @per stays so unless it is a ratio.
 */
bool recording_formula_sums(const struct formula *formula, const int *counters,
			    struct recording_sum *sum, struct recording_sum *per);
void recording_formula_print(FILE *out, const struct formula *formula, const int *counters);

#endif
