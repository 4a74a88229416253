/* SPDX-License-Identifier: MIT */
/* Applies the rules to many rows, and reduces the verdicts to one finding for each rule. */
#ifndef PMUTAP_SAVED_FINDINGS_H
#define PMUTAP_SAVED_FINDINGS_H

#include "metrics/rule.h"

/**
 * struct saved_finding - the gravest verdict that one rule reached
 * @rule: its name
 * @verdict: the verdict
 * @gap_percent: 100 x (left - right) / left, or NAN
 * @missing: the events that were not counted
 * @nr_missing: entries of @missing
 * @why: sentences, which can hold any bytes of a thread's name
 * @next: the command that would settle it, or ""
 */
struct saved_finding {
	const char *rule;
	enum rule_verdict verdict;
	double gap_percent;
	const char *missing[RULE_MAX_TERMS];
	unsigned int nr_missing;
	char *why;
	char *next;
};

/**
 * struct saved_row - one row, and where in the file it is
 * @row: the counts
 * @skew: for each event, how many of its counts may belong to the next or last interval
 * @scope: its CPU or the like, or ""
 * @line: where it starts
 * @timed: it is an interval's
 * @time: then, when that ended
 */
struct saved_row {
	struct rule_row row;
	const double *skew;
	const char *scope;
	uint64_t line;
	bool timed;
	double time;
};

/* Start with it zeroed. */
struct saved_findings {
	struct rules *rules;
	struct saved_tally *tallies;
	struct saved_finding *found;	/* the gravest first, once settled */
	unsigned int nr_found;
};

/* The int functions return 0 or -ENOMEM. Bind at first, and again after settling. */
int saved_findings_bind(struct saved_findings *findings, const struct pmutap_list *list,
			unsigned int flags);
void saved_findings_add(struct saved_findings *findings, const struct saved_row *row);

/*
 * Turns the rows so far into findings, after which their list may be freed. @samples has,
 * for each event, the number of samples that it rests on, or a negative number.
 */
int saved_findings_settle(struct saved_findings *findings, const double *samples);

void saved_findings_free(struct saved_findings *findings);

#endif
