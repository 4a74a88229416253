/* SPDX-License-Identifier: MIT */
/* The consistency rules: what must hold between counts that were taken together. */
#ifndef PMUTAP_DATA_RULES_H
#define PMUTAP_DATA_RULES_H

#include "data/cpus.h"

/* Of both sides together. */
#define RULE_MAX_TERMS	6

enum rule_relation {
	RULE_EQUALS,
	RULE_AT_LEAST,
	RULE_UNLIKE,	/* people compare the two, but they count different things; these go last */
};

/* Which events a rule is applied to. */
#define RULE_EACH		0x01U	/* to every event that fits the right side, one by one */
#define RULE_MASKS		0x02U	/* only if the left offcore mask covers the right one */
#define RULE_ALL_SOCKETS	0x04U	/* only if the counts cover every socket's controller */

/* How it is judged and explained. */
#define RULE_RATE		0x08U	/* the left side is the most that the hardware can do */
#define RULE_PROGRESS		0x10U	/* a right side of zero is a fault too */
#define RULE_LLC		0x20U	/* equal sides are a fault on Xeon D */
#define RULE_PREFETCH		0x40U	/* a prefetch that the left leaves out can serve a load */
#define RULE_CONTROLLER		0x80U	/* skew or a memory-side cache can break the rule */
#define RULE_SNOOPS		0x100U	/* all but two right terms are L3 hits with a snoop */

/**
 * struct rule - two formulas and a relation
 * @name: for scripts; rows for different core designs share it
 * @left: one term of data/terms.c, which may follow a factor
 * @relation: between the two sides
 * @right: a sum of terms. One that was not counted is taken as zero.
 * @condition: NULL, or a formula that must be true on each core type that counts the events.
 *	counted(TERM) and missing(TERM) say whether a term is counted beside the left one.
 * @flags: RULE_*
 * @detail: shown with a value that the rule makes suspect; it has no comma or double quote
 * @meaning: why the rule holds, in sentences
 *
 * metrics/formula.h has the syntax. In the two sides, blanks surround each operator.
 */
struct rule {
	const char *name;
	const char *left;
	enum rule_relation relation;
	const char *right;
	const char *condition;
	unsigned int flags;
	const char *detail;
	const char *meaning;
};

/* Ends with a row that has no name. */
extern const struct rule rule_table[];

/* The number that a name such as "#width" stands for in a rule, or NaN if there is none. */
double rule_literal(const struct pmutap_model *model, const struct pmutap_design *design,
		    const char *name);

#endif
