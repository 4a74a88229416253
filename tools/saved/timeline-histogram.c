// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "events/util.h"
#include "saved/timeline-histogram.h"

#define BINS		64
/* The bins from ZERO on are for positive values, and those before it mirror them. */
#define ZERO		(HISTOGRAM_OCTAVES / 2 * BINS)
#define LAST_BIN	(HISTOGRAM_OCTAVES * BINS - 1)
/* A float's exponent and first six bits of mantissa number its bin. 2^-16 is in FIRST. */
#define SHIFT		17
#define FIRST		((127 - 16) * BINS)

static uint32_t bin_of(float value)
{
	int32_t bits, distance;

	memcpy(&bits, &value, sizeof(bits));
	distance = MIN(MAX((bits & INT32_MAX) >> SHIFT, FIRST) - FIRST, ZERO - 1);
	return bits < 0 ? ZERO - distance : ZERO + distance;
}

static double bin_middle(uint32_t bin)
{
	uint32_t distance = bin < ZERO ? ZERO - bin : bin - ZERO;
	uint32_t bits = (distance + FIRST) << SHIFT | 1U << (SHIFT - 1);
	float value;

	memcpy(&value, &bits, sizeof(value));
	if (!distance)
		return 0;
	return bin < ZERO ? -value : value;
}

/* All bins are fetched before the first is changed, so that their cache misses overlap. */
bool histogram_add(struct histogram *histogram, const float *values, size_t nr_values)
{
	uint64_t *bins[HISTOGRAM_BATCH];
	float least = histogram->count ? histogram->least : INFINITY;
	size_t nr_bins = 0;

	for (size_t i = 0; i < nr_values; i++) {
		uint32_t bin = bin_of(values[i]);
		uint64_t **octave = &histogram->octave[bin / BINS];

		if (isnan(values[i]))
			continue;
		if (!*octave)
			*octave = calloc(BINS, sizeof(**octave));
		if (!*octave)
			return false;
		least = MIN(least, values[i]);
		bins[nr_bins] = *octave + bin % BINS;
		__builtin_prefetch(bins[nr_bins++]);
	}
	for (size_t i = 0; i < nr_bins; i++)
		++*bins[i];
	histogram->count += nr_bins;
	histogram->least = least;
	return true;
}

double histogram_percentile(const struct histogram *histogram, double percent)
{
	uint64_t seen = 0;

	for (uint32_t octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
		for (uint32_t bin = 0; histogram->octave[octave] && bin < BINS; bin++) {
			seen += histogram->octave[octave][bin];
			if (100.0 * seen >= percent * histogram->count)
				return MAX(bin_middle(octave * BINS + bin), histogram->least);
		}
	}
	return bin_middle(LAST_BIN);
}

void histogram_release(struct histogram *histogram)
{
	for (size_t i = 0; i < ARRAY_SIZE(histogram->octave); i++)
		free(histogram->octave[i]);
}
