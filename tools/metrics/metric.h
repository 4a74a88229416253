/* SPDX-License-Identifier: MIT */
/*
 * Binds the rows of data/metrics.c to the events of one machine. A name in a formula is:
 *
 *	another metric, whose formula takes its place;
 *	a value that the caller supplies, such as duration_time; see enum supplied;
 *	otherwise an event, as for "stat -e". So is a metric's own name in its own formula.
 *
 * has_event(EVENT) says whether the core type can count it, and other_socket(NAME) is the
 * value at the other one of two sockets. Errors are as in metrics/formula.h.
 */
#ifndef PMUTAP_METRICS_METRIC_H
#define PMUTAP_METRICS_METRIC_H

#include "data/metrics.h"
#include "events/parse.h"
#include "metrics/formula.h"

/* The rows of values that a place offers to formulas. All but the last have one per event. */
enum {
	ROW_ALL,					/* over all core types */
	ROW_TYPE,					/* plus the core type; on hybrids only */
	NR_TYPE_ROWS = ROW_TYPE + PMUTAP_MAX_TYPES,
	ROW_OTHER_SOCKET = NR_TYPE_ROWS,		/* plus one of the above */
	ROW_SUPPLIED = ROW_OTHER_SOCKET + NR_TYPE_ROWS,
	NR_ROWS
};

enum supplied {
	SUPPLIED_DURATION,	/* duration_time, in seconds */
	SUPPLIED_IDLE_READS,	/* idle.dram_reads: lines a second before the command */
	SUPPLIED_OCCUPANCY,	/* resctrl.occupancy: bytes in the L3 */
	SUPPLIED_ALLOCATION,	/* resctrl.allocation: bytes of the L3 that may be used */
	SUPPLIED_SKEW,		/* skew.bytes: the most that the cores count and the sockets miss */
	NR_SUPPLIED
};

/**
 * struct metric_context - what metrics are bound to
 * @list: gets the events that they need and that it lacks
 * @literal: gives the number of a name such as "#num_packages", or false if there is none
 * @data: for @literal
 * @supplied: output: a bit for each enum supplied that a formula reads
 * @other_socket: output: a formula reads ROW_OTHER_SOCKET
 */
struct metric_context {
	struct pmutap_list *list;
	bool (*literal)(void *data, const char *name, double *number);
	void *data;
	unsigned int supplied;
	bool other_socket;
};

/**
 * struct bound_metric - a metric for one machine; start with all zero
 * @metric: its row
 * @on: its formula for ROW_ALL and, on a hybrid, for each ROW_TYPE
 * @blocked: NULL, or why it has no value; there need then be no formula
 * @side_cache: it is a remainder, and a memory-side cache may serve some of the cores' reads
 */
struct bound_metric {
	const struct metric *metric;
	struct formula on[NR_TYPE_ROWS];
	const char *blocked;
	bool side_cache;
};

/* NULL, with a message for pmutap_errmsg(), if there is no such metric. */
const struct metric *metric_find(const char *name);

int metric_bind(struct metric_context *context, const struct metric *metric,
		struct bound_metric *bound);

/*
 * Binds a figure to each event of the list, using only events that are there already. The
 * entry of an event that gets none has no metric.
 */
int metric_bind_figures(struct metric_context *context, struct bound_metric *figures);

/* Accepts one that was not, or not wholly, bound. */
void metric_unbind(struct bound_metric *bound);

/* Returns whether a formula that reads no count is true. NULL is. */
int metric_test(struct metric_context *context, const char *condition);

/* NULL if the machine can count all events of the metric, or else why it cannot. */
const char *metric_obstacle(const struct metric_context *context, const struct bound_metric *bound);

/* A result below 0, or a share above 100, is shown as it is but is suspect. */
static inline void metric_check_range(struct value *value, bool share)
{
	if (value->known && (value->number < 0 || (share && value->number > 100)))
		value->reasons |= REASON(IMPOSSIBLE);
}

/* The value for ROW_ALL or a ROW_TYPE. */
struct value metric_value(const struct bound_metric *bound, const struct value * const *rows,
			  unsigned int row);

#endif
