/* SPDX-License-Identifier: MIT */
/*
 * Consistency rules: what must hold between the counts of one row, which is one
 * scope (a CPU, a socket, a task, everything) over one stretch of time.
 *
 *	rules = rules_bind(&list, 0);
 *	nr_hints = rules_hints(rules, &hints);		for pmutap_plan_make()
 *	if (rules_can_fail(rules))			for each row
 *		rules_apply(rules, &row, reasons);
 *	rules_free(rules);
 */
#ifndef PMUTAP_METRICS_RULES_H
#define PMUTAP_METRICS_RULES_H

#include "events/plan.h"
#include "lib/pmutap.h"

/**
 * struct rule_count - one event's count in a row
 * @value: in raw counts (lines for the controller, ns for time), scaled up if the
 *	event rotated, and summed over the core types that count it
 * @error: half the width of its 95% interval, in counts: 0 if exact, INFINITY if
 *	it is an estimate of unknown error
 * @quality: PMUTAP_UNAVAILABLE if the row has no such value. A partial or suspect
 *	count never makes another one suspect.
 */
struct rule_count {
	double value;
	double error;
	enum pmutap_quality quality;
};

/**
 * struct rule_row - counts that were taken together
 * @counts: one for each event of the list
 * @seconds: the wall time that they cover, or 0 if unknown
 * @cpu_seconds: at least the CPU time that they cover, or 0 if unknown
 */
struct rule_row {
	const struct rule_count *counts;
	double seconds;
	double cpu_seconds;
};

struct rules;

/* The list's machine is only a guess: apply no rule that needs the exact model. */
#define RULES_MODEL_GUESSED	0x1U

/*
 * Finds the rules that bear on the events of @list, which must outlive the result
 * and not grow. Returns NULL if memory runs out.
 */
struct rules *rules_bind(const struct pmutap_list *list, unsigned int flags);

/* Accepts NULL. */
void rules_free(struct rules *rules);

/* The events of each rule, for the planner. @hints lives as long as @rules. */
unsigned int rules_hints(const struct rules *rules, const struct pmutap_hint **hints);

/* False if no row can violate a rule, so that the caller need not build rows. */
bool rules_can_fail(const struct rules *rules);

/*
 * Returns the number of rules that @row violates. For each event that one of them
 * makes suspect, reasons[event] is set to a constant text without commas or quotes;
 * the other entries are left alone. Allocates nothing.
 */
unsigned int rules_apply(const struct rules *rules, const struct rule_row *row,
			 const char **reasons);

#endif
