// SPDX-License-Identifier: MIT
/*
 * The estimate is the ratio estimator of survey sampling. Each round of the rotation is
 * a stratum from which one slice is drawn, so the variance comes from the differences
 * between successive slices. A change of phase then widens the interval once, and not
 * for as long as the phase lasts.
 */
#include <math.h>

#include "events/util.h"
#include "run/estimate.h"

/* At this relative error, the allowance for skew has doubled the interval. */
#define MAX_SKEW_ERROR	1.5

void slices_add(struct slices *slices, struct slice *last, struct slice next)
{
	double count = (double)next.count - last->count;
	double time = (double)next.time_ns - last->time_ns;

	slices->count += next.count;
	slices->time_ns += next.time_ns;
	slices->nr += !!next.time_ns;
	slices->count_count += count * count / 2;
	slices->count_time += count * time / 2;
	slices->time_time += time * time / 2;
	*last = next;
}

void slices_merge(struct slices *into, const struct slices *from)
{
	into->count += from->count;
	into->time_ns += from->time_ns;
	into->nr += from->nr;
	into->count_count += from->count_count;
	into->count_time += from->count_time;
	into->time_time += from->time_time;
}

uint64_t slices_estimate(const struct slices *slices, uint64_t enabled_ns)
{
	unsigned __int128 scaled = (unsigned __int128)slices->count * enabled_ns;

	return MIN((scaled + slices->time_ns / 2) / slices->time_ns, UINT64_MAX);
}

/* Student's t at 97.5%: a table, then the first terms of its series around the normal. */
static double student(uint64_t freedom)
{
	static const double few[] = { 12.706, 4.303, 3.182, 2.776, 2.571 };
	double step = 1.0 / freedom;

	return freedom <= ARRAY_SIZE(few) ? few[freedom - 1] : 1.96 + step * (2.372 + step * 3.2);
}

double slices_error(const struct slices *slices, uint64_t enabled_ns)
{
	double rate = (double)slices->count / slices->time_ns;
	double seen = (double)slices->time_ns / enabled_ns;
	double residuals = slices->count_count - 2 * rate * slices->count_time +
			   rate * rate * slices->time_time;
	/*
	 * Slices that all look alike do not prove that the unseen ones did: a program's
	 * start and end are short, and unlike the rest. So one more slice is assumed, off
	 * by half of a mean slice and by at least one count.
	 */
	double unseen = 0.5 * slices->count / slices->nr + 1;
	/*
	 * The usual factor, 1 - seen, is too small for one slice out of each round of a
	 * periodic workload: by up to sets / (sets - 1), which is at most 2.
	 */
	double finite = MIN(2 * (1 - seen), 1);
	double error = student(slices->nr) * sqrt((MAX(residuals, 0) + unseen * unseen) * finite);
	/*
	 * A sample that missed some bursts has too low a variance as well as too low a
	 * count. So take the variance of the interval's upper end, as a score interval does.
	 */
	double half = MIN(error / MAX(slices->count, 1), MAX_SKEW_ERROR) / 2;

	return error * (half + sqrt(1 + half * half)) / seen;
}

/* This is Welford's method, which does not subtract large sums from each other. */
void spread_add(struct spread *spread, double number)
{
	double step = number - spread->mean;

	spread->mean += step / ++spread->nr;
	spread->squares += step * (number - spread->mean);
}

double spread_error(const struct spread *spread)
{
	return spread->nr > 1 ? sqrt(spread->squares / (spread->nr - 1) / spread->nr) : 0;
}

double spread_interval(const struct spread *spread)
{
	return student(spread->nr - 1) * spread_error(spread);
}
