/* SPDX-License-Identifier: MIT */
/* Arithmetic that carries the quality and the error of counts into what is made of them. */
#ifndef PMUTAP_METRICS_METRICS_VALUE_H
#define PMUTAP_METRICS_METRICS_VALUE_H

#include <stdbool.h>

#include "lib/pmutap.h"

/**
 * struct metric_value - a number that is never negative; all zero is an exact 0
 * @value: meaningless if the quality is PMUTAP_UNAVAILABLE
 * @error: half the width of the 95% interval; INFINITY if that is unknown
 * @quality: the worst of its operands
 * @reason: for partial, suspect and unavailable
 * @note: NULL, or something to know that does not lower the quality
 */
struct metric_value {
	double value;
	double error;
	enum pmutap_quality quality;
	const char *reason;
	const char *note;
};

static inline struct metric_value metric_unavailable(const char *reason)
{
	return (struct metric_value){ .quality = PMUTAP_UNAVAILABLE, .reason = reason };
}

static inline bool metric_known(struct metric_value value)
{
	return value.quality != PMUTAP_UNAVAILABLE;
}

/* Makes @value no better than @quality. */
struct metric_value metric_lower(struct metric_value value, enum pmutap_quality quality,
				 const char *reason);

struct metric_value metric_scale(struct metric_value value, double factor);

/* Errors add up, since counts of one run are not independent. */
struct metric_value metric_add(struct metric_value a, struct metric_value b);

/* The sum over two parts of a machine. It is partial if only one of them is known. */
struct metric_value metric_join(struct metric_value a, struct metric_value b);

/*
 * Whether @part, a count of lines or loads, exceeds @whole by more than their errors and
 * the time between two counters' readings can explain.
 */
bool metric_exceeds(struct metric_value part, struct metric_value whole);

/* At least zero. Unavailable, with @contradiction as the reason, if @part exceeds @whole. */
struct metric_value metric_subtract(struct metric_value whole, struct metric_value part,
				    const char *contradiction);

/* Unavailable, with @empty as the reason, if @b is zero. */
struct metric_value metric_divide(struct metric_value a, struct metric_value b, const char *empty);

/* 100 x @part / (@part + @rest); likewise. */
struct metric_value metric_share(struct metric_value part, struct metric_value rest,
				 const char *empty);

#endif
