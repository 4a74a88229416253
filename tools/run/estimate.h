/* SPDX-License-Identifier: MIT */
/* From the slices in which a rotating event was counted to its total and error. */
#ifndef PMUTAP_RUN_ESTIMATE_H
#define PMUTAP_RUN_ESTIMATE_H

#include <stdint.h>

/* Sums over slices, so two of them can be added. */
struct slices {
	uint64_t count;
	uint64_t time_ns;
	uint64_t nr;
	double count_count, count_time, time_time;
};

void slices_add(struct slices *slices, uint64_t count, uint64_t time_ns);
void slices_merge(struct slices *into, const struct slices *from);

/* Both need 0 < @slices->time_ns <= @enabled_ns. The error is half the 95% interval. */
uint64_t slices_estimate(const struct slices *slices, uint64_t enabled_ns);
double slices_error(const struct slices *slices, uint64_t enabled_ns);

#endif
