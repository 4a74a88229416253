/* SPDX-License-Identifier: MIT */
/* From the slices in which a rotating event was counted to its total and error. */
#ifndef PMUTAP_RUN_ESTIMATE_H
#define PMUTAP_RUN_ESTIMATE_H

#include <stdint.h>

struct slice {
	uint64_t count;
	uint64_t time_ns;	/* 0 if no counted task ran */
};

/* Sums over slices, so two of them can be added. */
struct slices {
	uint64_t count;
	uint64_t time_ns;
	uint64_t nr;
	double count_count, count_time, time_time;	/* of steps from slice to slice */
};

/* @last is zero at first, and becomes @next. */
void slices_add(struct slices *slices, struct slice *last, struct slice next);
void slices_merge(struct slices *into, const struct slices *from);

/* Both need 0 < @slices->time_ns <= @enabled_ns. The error is half the 95% interval. */
uint64_t slices_estimate(const struct slices *slices, uint64_t enabled_ns);
double slices_error(const struct slices *slices, uint64_t enabled_ns);

#endif
