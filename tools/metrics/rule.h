/* SPDX-License-Identifier: MIT */
/* A rule that is bound to particular events, and the verdict on their counts. */
#ifndef PMUTAP_METRICS_RULE_H
#define PMUTAP_METRICS_RULE_H

#include "data/errata.h"
#include "data/rules.h"
#include "metrics/formula.h"
#include "metrics/rules.h"
#include "metrics/terms.h"

#define RULE_NO_EVENT	(-1)

/**
 * struct bound_rule - a rule for particular events
 * @rule: its row
 * @nr_terms: of both sides
 * @terms: that of the left side, and then those of the right side in their order
 * @events: for each term, the first of the events that count it, or RULE_NO_EVENT
 * @other_scope: RULE_NO_EVENT, or an event that counts a missing term in another privilege
 *	level or on another core type
 * @type: the core type that counts the events; that of the P-cores, if there are several
 * @sockets: what a row must cover for the rule to apply
 * @left: its formula, in which column N of row 0 is term N
 * @right: the same for the other side
 * @factor: by which @left multiplies its term
 */
struct bound_rule {
	const struct rule *rule;
	unsigned int nr_terms;
	enum term terms[RULE_MAX_TERMS];
	int events[RULE_MAX_TERMS];
	int other_scope;
	unsigned int type;
	enum rule_sockets sockets;
	struct formula left, right;
	double factor;
};

/**
 * struct rules - the rules for one list of events
 * @list: the events
 * @flags: RULES_*
 * @meanings: of each event
 * @twins: for each event, the next one that counts the same thing, or RULE_NO_EVENT
 * @bound: in the order of the table
 * @nr_bound: entries of @bound
 * @nr_testable: how many of them, from the first on, can be violated
 * @hints: for the planner
 * @nr_hints: entries of @hints
 * @hint_events: what they point to
 */
struct rules {
	const struct pmutap_list *list;
	unsigned int flags;
	struct meaning *meanings;
	int *twins;
	struct bound_rule *bound;
	unsigned int nr_bound;
	unsigned int nr_testable;
	struct pmutap_hint *hints;
	unsigned int nr_hints;
	unsigned int *hint_events;
};

/**
 * struct rule_sample - the values of one rule's terms
 * @values: an exact zero for a term that has no count
 * @events: the event that each came from; RULE_NO_EVENT for those terms and for a time
 * @present: a bit for each term that has a count
 */
struct rule_sample {
	struct value values[RULE_MAX_TERMS];
	int events[RULE_MAX_TERMS];
	unsigned int present;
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

/**
 * struct rule_outcome - the judgement of a sample
 * @verdict: the verdict
 * @cause: what decided it
 * @left: the left term, without its factor
 * @right: the right side
 * @error: of the difference of the sides, at 95%
 * @erratum: one that bears on the side that is too low, or NULL
 */
struct rule_outcome {
	enum rule_verdict verdict;
	enum rule_cause cause;
	double left;
	double right;
	double error;
	const struct pmutap_erratum *erratum;
};

/* Of twins, takes the more certain one. Returns false if the row has nothing to compare. */
bool rule_gather(const struct rules *rules, const struct bound_rule *bound,
		 const struct rule_row *row, struct rule_sample *sample);

struct rule_outcome rule_judge(const struct rules *rules, const struct bound_rule *bound,
			       const struct rule_sample *sample);

/* A quick test of the bare numbers. If it is false, rule_judge() would find no violation. */
bool rule_may_fail(const struct rules *rules, const struct bound_rule *bound,
		   const struct rule_sample *sample);

#endif
