/* SPDX-License-Identifier: MIT */
/*
 * What mem, numa and cache share: from terms (metrics/metrics.h) to events of the run
 * loop, and from its reports back to values. Errors are as in run/run.h.
 */
#ifndef PMUTAP_CLI_VIEW_H
#define PMUTAP_CLI_VIEW_H

#include "metrics/metrics.h"
#include "cli/options.h"
#include "cli/view-table.h"

/* A term on one core type. */
struct view_term {
	struct metric_formula formula;
	const char *missing;	/* why there is no formula */
	bool added;		/* it has an event of its own, as follows */
	unsigned int event;
	const char *caveat;
};

struct view {
	struct measure_options options;
	struct view_table table;

	/* Puts the rows of a report into @table. */
	void (*draw)(struct view *view, const struct run_report *report);

	/* Set by view_open(). */
	struct run *run;
	const struct pmutap_machine *machine;
	struct view_term term[PMUTAP_MAX_TYPES][METRIC_NR_TERMS];
	char *no_cores;		/* why the view went on without core counters */
	bool started;
};

/* For option_syntax.take, where the view's one option sets the bool at @data. */
bool view_take_switch(void *data, int key, char *argument);

/* Whether the options, as parsed, count tasks as opposed to whole CPUs. */
bool view_counts_tasks(const struct view *view);

/* Whether they count a command and its descendants. */
bool view_counts_command(const struct view *view);

/*
 * Opens the run and the output. Results go to the standard output unless that belongs to a
 * command. A view on a terminal that nothing would end gets intervals of a second.
 */
int view_open(struct view *view);

/* Closes everything, and returns the exit status as options_exit_status() does. */
int view_close(struct view *view, int result, int status);

/* Adds the events that @term needs. Those of a pinned term never rotate. */
int view_count(struct view *view, enum metric_term term);
int view_pin(struct view *view, enum metric_term term);

/* Asks for the events of two terms to be in one set. */
int view_keep_together(struct view *view, enum metric_term a, enum metric_term b);

/* NULL if some core type counts @term, which was added; else the reason. */
const char *view_missing(const struct view *view, enum metric_term term);

/* Fails, naming @what, unless some core type counts @term. */
int view_require(const struct view *view, enum metric_term term, const char *what);

/* The begin hook of a run, with the view as @data. */
int view_start(void *data, struct run *run);

/* Measures, and draws each report. */
int view_measure(struct view *view, int *status);

/* Starts afresh with the controller alone. Every term becomes unavailable for @reason. */
int view_drop_cores(struct view *view, const char *reason);

/* Whether it gets rows beside the total's. Of the whole machine's threads, idle ones do not. */
bool view_has_row(const struct view *view, const struct run_aggregate *aggregate);

struct metric_value view_value(const struct view *view, const struct run_aggregate *aggregate,
			       enum metric_term term);

/* An enum pmutap_imc_value of @socket or, for NULL, of all that @report has. */
struct metric_value view_traffic(const struct view *view, const struct run_report *report,
				 const struct run_socket *socket, unsigned int imc_value);

struct view_name {
	char text[RUN_NAME_SIZE];
};

/* Such as "S0", or "all" for NULL. */
struct view_name view_socket_name(const struct run_socket *socket);

/* Whether a socket has several NUMA nodes with CPUs. */
bool view_has_clusters(const struct view *view);

#endif
