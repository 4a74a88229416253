/* SPDX-License-Identifier: MIT */
/* A rule that is bound to particular events, and the verdict on their counts. */
#ifndef PMUTAP_METRICS_RULE_H
#define PMUTAP_METRICS_RULE_H

#include <stdio.h>

#include "data/errata.h"
#include "data/rules.h"
#include "metrics/formula.h"
#include "metrics/rules.h"
#include "metrics/terms.h"

#define RULE_NO_EVENT	(-1)

/*
 * A rule for particular events. Term 0 is the left side's, and those of the right side follow in
 * their order. The formulas find term N in column N of row 0.
 */
struct bound_rule {
	const struct rule *rule;
	unsigned int nr_terms;
	enum term terms[RULE_MAX_TERMS];
	int events[RULE_MAX_TERMS];	/* the first that counts each term, or RULE_NO_EVENT */
	/* RULE_NO_EVENT, or one that counts a missing term in another mode or on another type. */
	int other_scope;
	unsigned int type;		/* of the cores that count; the P-cores if several do */
	enum rule_sockets sockets;	/* what a row must cover for the rule to apply */
	struct formula left, right;
	double factor;			/* by which @left multiplies its term */
	unsigned int core_events[RULE_MAX_TERMS];	/* what its hint points to */
};

struct rules {
	const struct pmutap_list *list;
	unsigned int flags;		/* RULES_* */
	struct meaning *meanings;	/* of each event */
	int *twins;			/* the next event that counts the same, or RULE_NO_EVENT */
	struct bound_rule *bound;	/* in the order of the table */
	unsigned int nr_bound;
	unsigned int nr_testable;	/* only this many, at the start, can be violated */
	struct pmutap_hint *hints;
	unsigned int nr_hints;
};

/* The values of one rule's terms. */
struct rule_sample {
	struct value values[RULE_MAX_TERMS];	/* an exact zero for a term without a count */
	int events[RULE_MAX_TERMS];		/* RULE_NO_EVENT for such a term and for a time */
	unsigned int present;			/* a bit for each term that has a count */
};

/* From least to most in need of attention. */
enum rule_verdict {
	RULE_CONSISTENT,
	RULE_NOT_COMPARABLE,
	RULE_INCONCLUSIVE,
	RULE_INCOMPLETE,
	RULE_VIOLATED,
};

/* What decided the verdict. */
enum rule_cause {
	CAUSE_GAP,		/* the size of the gap alone */
	CAUSE_SCOPE,		/* see other_scope above */
	CAUSE_FEW,		/* the gap is a handful of events */
	CAUSE_ERROR,		/* sampling or multiplexing */
	CAUSE_PARTIAL,
	CAUSE_ERRATUM,
	CAUSE_PREFETCH,
	CAUSE_SIDE_CACHE,
	CAUSE_ALL_MISS,		/* LLC misses equal references */
	CAUSE_NO_PROGRESS,
};

/* A sample, and the verdict on it. */
struct rule_case {
	const struct rules *rules;
	const struct bound_rule *bound;
	const struct rule_sample *sample;
	enum rule_verdict verdict;
	enum rule_cause cause;
	double left;				/* the left term, without its factor */
	double right;
	double error;				/* of the difference of the sides, at 95% */
	const struct pmutap_erratum *erratum;	/* NULL, or one that bears on the lower side */
};

/* Of twins, takes the more certain one. Returns false if the row has nothing to compare. */
bool rule_gather(const struct rules *rules, const struct bound_rule *bound,
		 const struct rule_row *row, struct rule_sample *sample);

struct rule_case rule_judge(const struct rules *rules, const struct bound_rule *bound,
			    const struct rule_sample *sample);

/* A quick test of the bare numbers. If it is false, rule_judge() would find no violation. */
bool rule_may_fail(const struct rules *rules, const struct bound_rule *bound,
		   const struct rule_sample *sample);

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
