// SPDX-License-Identifier: MIT
/* Rotation and its estimates, on simulated workloads whose totals are known. */
#include <math.h>

#include "events/util.h"
#include "lib/tap.h"
#include "run/estimate.h"
#include "run/rotation.h"

#define NR_SETS		5
#define TRIALS		400
#define COST_NS		(10 * NSEC_PER_USEC)

/* Counts 1 a nanosecond, and @extra more in the first @busy_ns of each @period_ns. */
struct signal {
	const char *name;
	uint64_t duration_ns, period_ns, busy_ns, extra;
	double widest_pct;
};

static uint64_t count_until(const struct signal *signal, uint64_t time)
{
	uint64_t busy = time / signal->period_ns * signal->busy_ns +
			MIN(time % signal->period_ns, signal->busy_ns);

	return time + signal->extra * busy;
}

static void sample(const struct signal *signal, uint64_t seed, struct slices *slices)
{
	struct slice last[NR_SETS] = {};
	struct rotation rotation;

	rotation_init(&rotation, NR_SETS, 0, seed);
	for (uint64_t time = 0, end; time < signal->duration_ns; time = end) {
		unsigned int set = rotation_next_set(&rotation);

		end = time + rotation_next_length(&rotation, time, COST_NS);
		end = MIN(end, signal->duration_ns);
		slices_add(&slices[set], &last[set], (struct slice){
			count_until(signal, end) - count_until(signal, time), end - time
		});
	}
}

static void test_coverage(const struct signal *signal)
{
	double truth = count_until(signal, signal->duration_ns), widest = 0, bias = 0;
	unsigned int covered = 0;

	for (unsigned int trial = 1; trial <= TRIALS; trial++) {
		struct slices slices[NR_SETS] = {};

		sample(signal, trial, slices);
		for (unsigned int set = 0; set < NR_SETS; set++) {
			double estimate = slices_estimate(&slices[set], signal->duration_ns);
			double error = slices_error(&slices[set], signal->duration_ns);

			covered += fabs(estimate - truth) <= error;
			widest = MAX(widest, 100 * error / truth);
			bias += set ? 0 : 100 * (estimate - truth) / truth / TRIALS;
		}
	}
	printf("# %s: %.1f%% covered, widest %.1f%%, bias %.2f%%\n", signal->name,
	       100.0 * covered / (TRIALS * NR_SETS), widest, bias);
	tap_ok(covered >= 0.95 * TRIALS * NR_SETS, "%s: the intervals cover the truth", signal->name);
	/* The mean of 400 trials is 20 times closer than one. */
	tap_ok(widest <= signal->widest_pct && fabs(bias) < 1.5 * widest / 20,
	       "%s: they are narrow, and unbiased", signal->name);
}

static void test_rounds(void)
{
	unsigned int first[NR_SETS] = {}, whole = 0, fewest = UINT32_MAX;
	struct rotation rotation;

	rotation_init(&rotation, NR_SETS, 0, 1);
	for (int round = 0; round < 1000; round++) {
		unsigned int seen = 0;

		for (int turn = 0; turn < NR_SETS; turn++) {
			unsigned int set = rotation_next_set(&rotation);

			seen |= BIT(set);
			first[set] += !turn;
		}
		whole += seen == BIT(NR_SETS) - 1;
	}
	for (int set = 0; set < NR_SETS; set++)
		fewest = MIN(fewest, first[set]);
	tap_equal(whole, 1000, "each round has every set once");
	tap_between(fewest, 150, 200, "any set may come first");
}

static void test_arithmetic(void)
{
	struct slices one = {}, other = {}, huge = {};
	struct slice last = {};

	slices_add(&one, &last, (struct slice){ 90, 10 });
	slices_add(&other, &last, (struct slice){ 110, 10 });
	slices_merge(&one, &other);
	tap_equal(slices_estimate(&one, 80), 800, "a quarter of the time is scaled by four");
	/*
	 * t(2) x sqrt((10^2 + 20^2) / 2 + 51^2) = 229.76. The upper end u of the score
	 * interval has (u - 200)^2 = 229.76^2 x u / 200, so u = 596.9; scaled by four.
	 */
	tap_equal(slices_error(&one, 80), 1587, "merged slices give one interval");
	tap_equal(slices_error(&one, 20), 0, "no error is left when all the time was seen");
	slices_add(&huge, &last, (struct slice){ BIT(60), BIT(50) });
	tap_equal(slices_estimate(&huge, BIT(51)), BIT(61), "days of counting do not overflow");
}

int main(void)
{
	const uint64_t ms = NSEC_PER_MSEC, us = NSEC_PER_USEC;
	const struct signal signals[] = {
		{ "steady", 100 * ms, ms, 0, 0, 2 },
		{ "phased", 1000 * ms, 1000 * ms, 300 * ms, 9, 5 },
		{ "a heavy start", 100 * ms, 100 * ms, 3 * ms, 30, 60 },
		{ "a period of one short round", 60 * ms, NR_SETS * 200 * us, 200 * us, 9, 45 },
		{ "a period of one long round", 10000 * ms, NR_SETS * 4 * ms, 4 * ms, 9, 15 },
		{ "a period of two slices", 10000 * ms, 8 * ms, 4 * ms, 9, 10 },
	};

	test_rounds();
	test_arithmetic();
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		test_coverage(&signals[i]);
	return tap_done();
}
