/* SPDX-License-Identifier: MIT */
/*
 * The one run loop, under every subcommand that measures:
 *
 *	run_open(&run, &options);
 *	misses = run_add_events(run, "cache-misses");
 *	run_measure(run, &hooks, &status);
 *	run_close(run);
 *
 * It plans the counters, starts the measurement, launches or attaches to the
 * workload, rotates what does not fit, and hands reports (run/report.h) to the hooks.
 * A function that fails returns a negative errno value and sets pmutap_errmsg().
 */
#ifndef PMUTAP_RUN_RUN_H
#define PMUTAP_RUN_RUN_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "events/plan.h"
#include "lib/pmutap.h"
#include "run/report.h"

enum run_controller {
	RUN_CONTROLLER_OFF,		/* unless an uncore_imc event asks for it */
	RUN_CONTROLLER_WANTED,		/* if it can be read; see run_report.controller_reason */
	RUN_CONTROLLER_NEEDED,		/* fail without it */
};

/* What to do with events that do not fit the counters at once. */
enum run_overflow {
	RUN_ROTATE,
	RUN_PASSES,			/* run the command once for each set */
	RUN_REFUSE,
};

/* As @repeats: report each run by itself, until a signal comes. */
#define RUN_FOREVER	UINT32_MAX

/*
 * All zero means: count the command and its descendants or, without a command, all
 * CPUs until a signal comes. With @all_cpus, @cpus, @pids or @tids a command only
 * sets the duration. The strings must outlive the run.
 */
struct run_options {
	char **command;			/* NULL, or a NULL-terminated argument vector */
	bool all_cpus;
	const char *cpus;		/* such as "0,2-3" */
	const char *pids;		/* such as "12,34" */
	const char *tids;
	bool no_inherit;

	enum run_aggregation aggregation;
	bool with_total;		/* also fill run_report.total */

	uint64_t interval_ns;		/* 0: no interval reports */
	uint64_t interval_count;	/* 0: no limit */
	uint64_t delay_ns;		/* left out of all reports */
	uint64_t timeout_ns;		/* after the delay; a command then gets SIGTERM */
	unsigned int repeats;		/* 0 is 1; the total is the mean of the runs */

	enum run_overflow overflow;
	enum run_controller controller;
	bool all_user, all_kernel;	/* for events without a privilege modifier */
	unsigned int parse_flags;	/* further PMUTAP_PARSE_* */
	uint32_t prefetch_off;		/* PMUTAP_PREFETCH_* */

	/* As in struct pmutap_start. A name without a period gets the interval, or 10 ms. */
	const char *name;
	uint64_t period_ns;
	uint32_t ring_size;
	uint32_t batch;
};

struct run;

/* Each hook may be NULL. A negative result ends the run, and run_measure() returns it. */
struct run_hooks {
	void *data;
	/* Before each run of the command: after the start, and before it is launched. */
	int (*begin)(void *data, struct run *run);
	/* After each interval, and for what is left of the last one. */
	int (*interval)(void *data, const struct run_report *report);
	/*
	 * With a period: when all CPUs have published a batch, and once after the stop.
	 * No snapshot is taken for it, and the delay does not apply to it.
	 */
	int (*batch)(void *data, struct run *run);
	/* Once, after the last run. */
	int (*total)(void *data, const struct run_report *report);
};

static inline bool run_options_count_command(const struct run_options *options)
{
	return options->command && !options->all_cpus && !options->cpus && !options->pids &&
	       !options->tids;
}

/* Checks the options, and opens the device and the catalogue. Takes no counter. */
int run_open(struct run **run, const struct run_options *options);
void run_close(struct run *run);

const struct pmutap_machine *run_machine(const struct run *run);
const struct pmutap_info *run_info(const struct run *run);

/* The options as run_open() completed them: @all_cpus is set if nothing else is the scope. */
const struct run_options *run_options(const struct run *run);

/* Whether tasks are counted, as opposed to whole CPUs. */
bool run_counts_tasks(const struct run *run);

/*
 * Adds a list of events, written as for "stat -e", and returns the index of its first.
 * After an error nothing has been added. An event that the machine cannot count is no
 * error: its values are unavailable, with the reason.
 */
int run_add_events(struct run *run, const char *list);

/* The same, but a name that this CPU lacks is no error either. */
int run_add_optional_events(struct run *run, const char *list);

unsigned int run_nr_events(const struct run *run);
const struct pmutap_spec *run_event(const struct run *run, unsigned int index);

/* What the parser has to say about events that a user wrote, to standard error. */
void run_print_warnings(const struct run *run);

/* Asks for these events to be in one set, if they fit. Earlier requests come first. */
int run_keep_together(struct run *run, const unsigned int *events, unsigned int nr_events);

/* The number of sets that the events need on the counters that are free now. */
int run_nr_sets(struct run *run);
int run_print_plan(struct run *run, FILE *out);

/*
 * Measures until the command or the attached tasks end, the timeout or the interval
 * count is reached, or SIGINT, SIGTERM, SIGHUP or SIGQUIT comes. While a command runs,
 * a signal that a process sends is passed on to it instead. It may be called again.
 *
 * @status gets the command's exit status (128 + signal), else 0. If the command cannot
 * be run, the result is negative and @status is 127.
 */
int run_measure(struct run *run, const struct run_hooks *hooks, int *status);

/* For the begin and batch hooks. The plan's @index tells where each event is in a sample. */
const struct pmutap_plan *run_plan(const struct run *run);
struct pmutap_measurement *run_measurement(struct run *run);

/* For the begin hook: this run of the command gives the event's value, without rotation. */
bool run_counts_throughout(const struct run *run, unsigned int event);

/* Whether SIGINT or the like came during run_measure(), for callers that loop over it. */
bool run_interrupted(const struct run *run);

#endif
