// SPDX-License-Identifier: MIT
/* Derived values keep the worst quality of their operands, and an interval that covers. */
#include <math.h>
#include <string.h>

#include "metrics/metrics-value.h"
#include "lib/tap.h"

static struct metric_value exact(double value)
{
	return (struct metric_value){ .value = value };
}

static struct metric_value estimate(double value, double error)
{
	return (struct metric_value){ value, error, PMUTAP_ESTIMATED, NULL, NULL };
}

static bool is(struct metric_value got, enum pmutap_quality quality, const char *reason)
{
	return got.quality == quality && !strcmp(got.reason ?: "", reason);
}

/* To first order, which for errors of 1% is within a tenth of the interval. */
static bool covers(struct metric_value got, double truth)
{
	return fabs(got.value - truth) <= 1.1 * got.error;
}

static void test_intervals(void)
{
	unsigned int uncovered = 0;

	srand48(1);
	for (int i = 0; i < 10000; i++) {
		double a = 1e6 * (1 + 99 * drand48()), b = a * drand48() + 1;
		struct metric_value x = estimate(a * (0.99 + 0.02 * drand48()), a / 100);
		struct metric_value y = estimate(b * (0.99 + 0.02 * drand48()), b / 100);

		uncovered += !covers(metric_add(x, y), a + b) +
			     !covers(metric_subtract(x, y, ""), a - b) +
			     !covers(metric_divide(x, y, ""), a / b) +
			     !covers(metric_share(y, x, ""), 100 * b / (a + b));
	}
	tap_equal(uncovered, 0, "the intervals of results cover the truth");
}

int main(void)
{
	struct metric_value suspect = metric_lower(exact(5), PMUTAP_SUSPECT, "leak");
	struct metric_value unknown = metric_unavailable("hidden"), result;

	tap_ok(is(metric_add(estimate(1, 1), suspect), PMUTAP_SUSPECT, "leak"),
	       "a sum has the worst quality, and its reason");
	tap_ok(is(metric_divide(exact(1), unknown, "empty"), PMUTAP_UNAVAILABLE, "hidden"),
	       "a ratio to an unknown value is unknown for the same reason");
	tap_ok(is(metric_share(exact(0), exact(0), "empty"), PMUTAP_UNAVAILABLE, "empty"),
	       "a share of nothing is unknown");
	result = metric_join(unknown, exact(7));
	tap_ok(is(result, PMUTAP_PARTIAL, "hidden") && result.value == 7,
	       "a machine with an unknown part is partial");

	result = metric_subtract(exact(1e6), exact(1e6 + 100), "more");
	tap_ok(is(result, PMUTAP_EXACT, "") && !result.value, "skew gives no negative count");
	tap_ok(is(metric_subtract(exact(1e6), exact(2e6), "more"), PMUTAP_UNAVAILABLE, "more"),
	       "a part twice its whole is a contradiction");
	tap_ok(metric_known(metric_subtract(exact(1e6), estimate(2e6, 1e6), "more")),
	       "unless its error explains that");
	tap_ok(isinf(metric_divide(exact(0), estimate(1, INFINITY), "").error),
	       "an unknown error stays unknown");
	test_intervals();
	return tap_done();
}
