/* SPDX-License-Identifier: MIT */
/*
 * Percentiles of any number of values, in at most 64 KiB and to within 0.8%. Each
 * power of two has 64 bins, which are allocated when first used.
 */
#ifndef PMUTAP_SAVED_TIMELINE_HISTOGRAM_H
#define PMUTAP_SAVED_TIMELINE_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HISTOGRAM_OCTAVES	128	/* half of them for each sign */
#define HISTOGRAM_BATCH		256

struct histogram {
	uint64_t count;
	float least;
	uint64_t *octave[HISTOGRAM_OCTAVES];
};

/*
 * Takes up to HISTOGRAM_BATCH values. Those within 2^-16 of zero count as zero,
 * and NaN is skipped. Returns false without memory.
 */
bool histogram_add(struct histogram *histogram, const float *values, size_t nr_values);

/* The least value that @percent of all do not exceed. There must be one at least. */
double histogram_percentile(const struct histogram *histogram, double percent);
void histogram_release(struct histogram *histogram);

#endif
