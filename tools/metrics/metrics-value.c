// SPDX-License-Identifier: MIT
#include <math.h>

#include "metrics/metrics-value.h"

/*
 * Counters are not read at one instant, and a controller is read after the cores. In
 * 10 us a socket moves about this many lines.
 */
#define SKEW_COUNTS	16384
#define SKEW_SHARE	0.02

struct metric_value metric_lower(struct metric_value value, enum pmutap_quality quality,
				 const char *reason)
{
	if (quality > value.quality) {
		value.quality = quality;
		value.reason = reason;
	}
	return value;
}

static struct metric_value combine(struct metric_value a, struct metric_value b, double value,
				   double error)
{
	a.value = value;
	a.error = isnan(error) ? INFINITY : error;
	a.note = a.note ?: b.note;
	return metric_lower(a, b.quality, b.reason);
}

struct metric_value metric_scale(struct metric_value value, double factor)
{
	return combine(value, value, value.value * factor, value.error * factor);
}

struct metric_value metric_add(struct metric_value a, struct metric_value b)
{
	return combine(a, b, a.value + b.value, a.error + b.error);
}

struct metric_value metric_join(struct metric_value a, struct metric_value b)
{
	if (metric_known(a) == metric_known(b))
		return metric_add(a, b);
	return metric_known(a) ? metric_lower(a, PMUTAP_PARTIAL, b.reason) :
				 metric_lower(b, PMUTAP_PARTIAL, a.reason);
}

bool metric_exceeds(struct metric_value part, struct metric_value whole)
{
	return metric_known(part) && metric_known(whole) &&
	       part.value - part.error >
	       (whole.value + whole.error) * (1 + SKEW_SHARE) + SKEW_COUNTS;
}

struct metric_value metric_subtract(struct metric_value whole, struct metric_value part,
				    const char *contradiction)
{
	if (metric_exceeds(part, whole))
		return metric_unavailable(contradiction);
	return combine(whole, part, fmax(whole.value - part.value, 0), whole.error + part.error);
}

struct metric_value metric_divide(struct metric_value a, struct metric_value b, const char *empty)
{
	if (!b.value)
		return metric_lower(combine(a, b, 0, 0), PMUTAP_UNAVAILABLE, empty);
	return combine(a, b, a.value / b.value, (a.error + a.value / b.value * b.error) / b.value);
}

struct metric_value metric_share(struct metric_value part, struct metric_value rest,
				 const char *empty)
{
	struct metric_value whole = metric_add(part, rest);
	struct metric_value share = metric_divide(part, whole, empty);

	/* The part's error moves the whole too, so that of a plain ratio would be too wide. */
	if (metric_known(share))
		share = combine(share, share, share.value,
				(part.error * (1 - share.value) + rest.error * share.value) /
				whole.value);
	return metric_scale(share, 100);
}
