/* SPDX-License-Identifier: MIT */
/*
 * What the files of the run loop share. Counts flow one way:
 *
 *	start.c		plans, and starts the measurement of one run of the command
 *	loop.c		waits, and decides when to read
 *	tally.c		adds what each CPU, thread and socket counted to its group
 *	groups.c	knows the groups: one for each aggregate of a report
 *	values.c	turns a group's sums into values with a quality
 *	means.c		joins the values of repeats and passes
 */
#ifndef PMUTAP_RUN_STATE_H
#define PMUTAP_RUN_STATE_H

#include <errno.h>

#include "metrics/rules.h"
#include "lib/error.h"
#include "run/estimate.h"
#include "run/run.h"
#include "run/topology.h"
#include "run/workload.h"

/* Where the running measurement has an event of the list. */
struct column {
	int index;		/* in a sample or row; -1 if it is not counted in this run */
	uint32_t set;		/* PMUTAP_SET_ALWAYS unless it rotates */
	struct column *next;	/* the next one that is counted in the same set */
};

/*
 * A thread's row does not say on which core type or during which set it ran. So rows get
 * a copy of the events for each type, and a clock for each type and set.
 */
struct layout {
	struct pmutap_event *events;
	unsigned int nr_events;
	unsigned int nr_sets;		/* that rotate: 0, or at least 2 */
	unsigned int type_stride;	/* from one type's copy to the next, or 0 */
	unsigned int clocks;		/* the index of the first clock, or 0 */
	struct column *column;
	struct column *always;		/* the first that is counted all the time */
	struct column *of_set[PMUTAP_MAX_SETS];
};

enum span {
	SPAN_INTERVAL,		/* since the last interval ended */
	SPAN_RUN,		/* the intervals of this run that have ended */
	NR_SPANS
};

/* Among PMUTAP_SAMPLE_* flags: a CPU went offline or came online. */
#define SUMS_HOTPLUG	0x10000U

struct sums {
	uint64_t run_ns;
	uint32_t flags;
	struct slices *event;
};

/* What a group counted on one core type in this run. */
struct cell {
	struct sums sums[NR_SPANS];
	struct slice *last;		/* per event, the last slice that has ended */
	uint64_t *slice_count;		/* per event, in slices that have not ended */
	uint64_t *slice_ns;		/* per set, likewise */
};

struct group {
	struct run_aggregate aggregate;
	int key[4];			/* gives the order */
	uint32_t sockets;		/* bit n: it shows the controller of socket n */
	struct cell *cell[PMUTAP_MAX_TYPES];
	struct mean *means;
};

struct groups {
	struct run_aggregate **list;	/* the first members of groups; without @total */
	unsigned int nr, room;
	unsigned int nr_sorted;
	struct group *total;
	struct group **of_cpu;
	struct cpu_mask placed;
	struct cpu_mask typed;		/* those whose core type a sample has told */
	uint32_t sockets;		/* that have a placed CPU, as far as that was looked up */
};

struct tally {
	void *samples, *old_samples;
	void *rows, *old_rows;
	struct group **of_row;
	unsigned int room;
	uint32_t sockets;		/* bit n: socket n is reported */
	struct run_socket socket[NR_SPANS][PMUTAP_MAX_SOCKETS];
};

struct means {
	unsigned int nr_runs;
	uint64_t elapsed_ns;
	double elapsed_squares;
	uint64_t user_ns, system_ns;
	uint64_t fewest, most;		/* instructions of a pass */
	unsigned int nr_sockets, nr_socket_runs;
	struct run_socket socket[PMUTAP_MAX_SOCKETS];
	char note[128];
};

struct run {
	struct run_options options;
	struct cpu_mask cpus;		/* with options.cpus */
	bool whole_cores;		/* each aggregate but a CPU's covers whole cores */
	struct pmutap_machine machine;
	struct pmutap_measurement *measurement;
	bool spent;			/* @measurement has started, and cannot again */

	struct pmutap_list list;
	struct pmutap_hint *hints;
	unsigned int nr_hints;

	struct rules *rules;
	struct rule_count *rule_counts;	/* NULL if no rule can fail */
	const char **rule_reasons;
	struct pmutap_list planned;	/* @list, and for passes an event for instructions */
	struct pmutap_plan plan;
	unsigned int pass;
	struct layout layout;

	struct workload workload;
	struct groups groups;
	struct tally tally;
	struct means means;
	struct run_report report;
	char channel_note[256];
};

static inline unsigned int run_nr_types(const struct run *run)
{
	return run->machine.info.nr_types;
}

/* How many values a group has: one per event, and on a hybrid that many for each type too. */
static inline unsigned int run_nr_values(const struct run *run)
{
	return run->list.nr_events * (run_nr_types(run) > 1 ? 1 + run_nr_types(run) : 1);
}

static inline unsigned int run_nr_passes(const struct run *run)
{
	return run->options.overflow == RUN_PASSES ? run->plan.nr_sets ?: 1 : 1;
}

/* The pass that an event's value is taken from. */
static inline unsigned int run_pass_of(const struct run *run, unsigned int event)
{
	int index = run->plan.index[event];
	uint32_t set = index < 0 ? PMUTAP_SET_ALWAYS : run->plan.events[index].set;

	return run_nr_passes(run) > 1 && set != PMUTAP_SET_ALWAYS ? set : 0;
}

/* start.c */
int start_fail_no_pmu(const struct run *run);
int start_prepare(struct run *run);
int start_plan(struct run *run);
int start_pass(struct run *run);
void start_free(struct run *run);

/* groups.c */
int groups_open(struct run *run);
void groups_close(struct run *run);
int groups_place_cpu(struct run *run, unsigned int cpu);
struct group *groups_of_thread(struct run *run, const struct pmutap_row *row);
void groups_name_thread(struct group *group, const struct pmutap_row *row);
struct cell *groups_new_cell(struct run *run, struct group *group, unsigned int type);
void groups_drop_cells(struct run *run);

/* Sorts the groups, and points the report at them. */
void groups_publish(struct run *run);

/* Each group, the total last; NULL past the end. */
static inline struct group *groups_at(const struct run *run, unsigned int index)
{
	const struct groups *groups = &run->groups;

	if (index < groups->nr)
		return (struct group *)groups->list[index];
	return index == groups->nr ? groups->total : NULL;
}

#define for_each_group(group, run)	\
	for (unsigned int at_ = 0; ((group) = groups_at(run, at_)); at_++)

/* tally.c */
int tally_open(struct run *run);
void tally_close(struct run *run);

/* Adds tally.samples, and the rows, since the last call. They end a slice of @set. */
int tally_add(struct run *run, unsigned int set);

void tally_merge_socket(struct run_socket *into, const struct run_socket *from);

/* Clears SPAN_INTERVAL, after adding it to SPAN_RUN if @keep. */
void tally_end_interval(struct run *run, bool keep);

/* values.c: fills run->report, whose times must be set. */
void values_fill(struct run *run, enum span span);

/* Keeps the worse of the two qualities, with its reason. */
static inline void value_lower(struct run_value *value, enum pmutap_quality quality,
			       const char *reason)
{
	if (quality <= value->quality)
		return;
	value->quality = quality;
	value->reason = reason;
}

/* means.c: takes run->report after each run, and in the end replaces it. */
int means_add(struct run *run);
void means_fill(struct run *run);

#endif
