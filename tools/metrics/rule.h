/* SPDX-License-Identifier: MIT */
/* One rule at a time: its definition, its binding to events, and its verdict. */
#ifndef PMUTAP_METRICS_RULE_H
#define PMUTAP_METRICS_RULE_H

#include "data/errata.h"
#include "metrics/rules.h"
#include "metrics/terms.h"

struct rule_count {
	double value;
	double error;
	enum pmutap_quality quality;
};

struct rule_counts {
	const struct rule_count *counts;
	double seconds;
	double cpu_seconds;
};

/* Term 0 is the left side. The sum of the others is the right side. */
#define RULE_MAX_TERMS	6

enum rule_relation {
	RULE_EQUAL,	/* left = right */
	RULE_WITHIN,	/* left >= right */
	RULE_RATE,	/* left x limit >= right */
	RULE_UNLIKE,	/* people compare them, but nothing need hold */
};

#define RULE_EACH	0x01U	/* holds for each event that can be its one right term */
#define RULE_MASKS	0x02U	/* the left offcore mask must cover the right one */
#define RULE_SNOOPS	0x04U	/* the terms from 3 on are the L3 hits that needed a snoop */
#define RULE_LLC	0x08U	/* equal sides are the mark of Xeon D's fault */
#define RULE_PREFETCH	0x10U	/* a load can be served by a prefetch that the left leaves out */
#define RULE_CONTROLLER	0x20U	/* a memory-side cache can break it */
#define RULE_PROGRESS	0x40U	/* the right side cannot be zero either */

/**
 * struct rule - one row of the table
 * @name: for scripts; rows for different generations share it
 * @holds_on: whether it holds on a design; NULL if it holds on all
 * @relation: between the two sides
 * @terms: up to the first TERM_NONE
 * @only_if: it applies only if this term was counted
 * @unless: it says nothing new if this term was counted
 * @flags: RULE_*
 * @limit: for RULE_RATE, the most that a machine does in one unit of the left side.
 *	It is given the unknown model and design if the CPU is only guessed.
 * @meaning: why it holds, as sentences
 * @reason: what to show beside a value that it makes suspect
 */
struct rule {
	const char *name;
	bool (*holds_on)(const struct pmutap_design *design);
	enum rule_relation relation;
	enum term terms[RULE_MAX_TERMS];
	enum term only_if;
	enum term unless;
	unsigned int flags;
	double (*limit)(const struct pmutap_model *model, const struct pmutap_design *design);
	const char *meaning;
	const char *reason;
};

/* Ends with a row that has no name. */
extern const struct rule rule_table[];

#define RULE_NO_EVENT	(-1)

/**
 * struct bound_rule - a rule for particular events
 * @rule: the rule
 * @type: the core type that counts them; that of the P-cores, if there are several
 * @nr_terms: of @rule
 * @events: for each term, the first of the events that count it, or RULE_NO_EVENT
 * @stranger: an event that would be a missing term but for its scope, or RULE_NO_EVENT
 * @limit: the factor on the left side
 */
struct bound_rule {
	const struct rule *rule;
	unsigned int type;
	unsigned int nr_terms;
	int events[RULE_MAX_TERMS];
	int stranger;
	double limit;
};

/**
 * struct rules - the rules for one list of events
 * @list: the events
 * @flags: RULES_*
 * @meanings: of each event
 * @twins: for each event, the next that counts the very same, or RULE_NO_EVENT
 * @bound: those that can be violated come first
 * @nr_bound: entries of @bound
 * @nr_fallible: how many can be violated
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
	unsigned int nr_fallible;
	struct pmutap_hint *hints;
	unsigned int nr_hints;
	unsigned int *hint_events;
};

/**
 * struct rule_sample - the counts of one rule's terms
 * @present: a bit for each term that has a count
 * @counts: of those terms
 * @events: the event that each came from; RULE_NO_EVENT for time
 */
struct rule_sample {
	unsigned int present;
	struct rule_count counts[RULE_MAX_TERMS];
	int events[RULE_MAX_TERMS];
};

/* From least to most in need of attention. */
enum rule_verdict {
	RULE_CONSISTENT,
	RULE_NOT_COMPARABLE,
	RULE_INCONCLUSIVE,
	RULE_INCOMPLETE,
	RULE_VIOLATED,
};

/* What decided the verdict, beyond the plain gap. */
enum rule_cause {
	CAUSE_GAP,
	CAUSE_SCOPE,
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
 * @left: the left side, without the limit
 * @right: the sum of the right terms that are present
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

/* Takes the best of each term's twins. False if the row gives nothing to say. */
bool rule_gather(const struct rules *rules, const struct bound_rule *bound,
		 const struct rule_counts *row, struct rule_sample *sample);

struct rule_outcome rule_judge(const struct rules *rules, const struct bound_rule *bound,
			       const struct rule_sample *sample);

#endif
