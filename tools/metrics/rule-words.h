/* SPDX-License-Identifier: MIT */
/* A rule's verdict, in words. */
#ifndef PMUTAP_METRICS_RULE_WORDS_H
#define PMUTAP_METRICS_RULE_WORDS_H

#include <stdio.h>

#include "metrics/rule.h"

struct rule_case {
	const struct rules *rules;
	const struct bound_rule *bound;
	const struct rule_sample *sample;
	struct rule_outcome outcome;
};

const char *rule_verdict_name(enum rule_verdict verdict);

/* 100 x (left - right) / left, or NAN where that means nothing. */
double rule_gap_percent(const struct rule_case *judged);

/* The names of the terms that an equation lacks. Returns how many. */
unsigned int rule_missing(const struct rule_case *judged, const char *names[RULE_MAX_TERMS]);

/* The figures, what follows from them and why, as sentences on one line. */
void rule_describe(FILE *out, const struct rule_case *judged);

/* The command that would settle it, or nothing. No text of the user's goes into it. */
void rule_next_step(FILE *out, const struct rule_case *judged);

#endif
