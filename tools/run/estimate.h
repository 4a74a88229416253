/* SPDX-License-Identifier: MIT */
/* Statistics: the total and error of a rotating event, and the spread of repeated readings. */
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
	double count_count, count_time, time_time;	/* products of the steps between slices */
};

/* @last is zero at first, and becomes @next. */
void slices_add(struct slices *slices, struct slice *last, struct slice next);
void slices_merge(struct slices *into, const struct slices *from);

/* Both need 0 < @slices->time_ns <= @enabled_ns. The error is half the 95% interval. */
uint64_t slices_estimate(const struct slices *slices, uint64_t enabled_ns);
double slices_error(const struct slices *slices, uint64_t enabled_ns);

/* The running mean of some numbers, and the sum of their squared distances from it. */
struct spread {
	unsigned int nr;
	double mean, squares;
};

void spread_add(struct spread *spread, double number);

/* The standard error of the mean; 0 for fewer than two numbers. */
double spread_error(const struct spread *spread);

/* Half the width of the mean's 95% interval. It needs two numbers or more. */
double spread_interval(const struct spread *spread);

#endif
