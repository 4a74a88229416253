/* SPDX-License-Identifier: MIT */
/* What the run loop hands to its hooks. It is valid until the hook returns. */
#ifndef PMUTAP_RUN_REPORT_H
#define PMUTAP_RUN_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/pmutap.h"

#define RUN_NAME_SIZE	40

enum run_aggregation {
	RUN_ALL,
	RUN_PER_CPU,
	RUN_PER_CORE,
	RUN_PER_DIE,
	RUN_PER_SOCKET,
	RUN_PER_NODE,
	RUN_PER_THREAD,
};

/* Why a value is PMUTAP_UNAVAILABLE. */
enum run_absence {
	RUN_NOT_COUNTED,	/* its set had no turn, or its CPUs were offline */
	RUN_NOT_SUPPORTED,	/* this machine or core type cannot count it */
	RUN_ELSEWHERE,		/* it belongs to another aggregate, and needs no row here */
};

/* A task that did not run has an exact count of 0, and @enabled_ns is 0. */
struct run_value {
	uint64_t count;		/* scaled to the whole time; ns for clocks, lines for uncore_imc */
	uint64_t raw;		/* what the counter saw */
	uint64_t running_ns;	/* the time in which it was counted, summed over CPUs */
	uint64_t enabled_ns;	/* the time that @count stands for */
	double error;		/* if it was scaled: half the width of the 95% interval */
	double spread;		/* with repeats: the standard error of the mean */
	const char *reason;	/* for partial, suspect and unavailable; else NULL */
	const char *note;	/* something to know that does not lower the quality, or NULL */
	enum pmutap_quality quality;
	enum run_absence absence;
};

/* A CPU, core, die, socket, node or thread, or all of them. A thread's name has any bytes. */
struct run_aggregate {
	enum run_aggregation kind;
	char name[RUN_NAME_SIZE];	/* all, CPU3, S0-D0-C1, S0-D0, S0, N1, or COMM-TID */
	int id;			/* of the CPU, core, die, socket, node or thread */
	int socket;		/* for a core, die, socket or node; else -1 */
	unsigned int nr_cpus;	/* that were online at some time */
	unsigned int nr_cpus_on[PMUTAP_MAX_TYPES];
	unsigned int types;	/* bit n: it has, or may run on, core type n */
	struct run_value *value;			/* one per event, over all core types */
	struct run_value *on[PMUTAP_MAX_TYPES];		/* the same, for each bit in @types */
};

/* The controller sees the whole socket, whatever the scope. */
struct run_socket {
	unsigned int id;
	unsigned int nr_channels;
	uint32_t bad_channels;	/* a mask of those that are left out of READS and WRITES */
	enum pmutap_quality quality;
	const char *reason;
	uint64_t run_ns;	/* the time that @lines cover */
	uint64_t lines[PMUTAP_IMC_CHANNEL_READS(PMUTAP_MAX_CHANNELS)];	/* enum pmutap_imc_value */
};

struct run_report {
	uint64_t number;	/* of the interval, from 1; 0 for the total */
	uint64_t time_ns;	/* its end, since counting began */
	uint64_t elapsed_ns;	/* its length */

	unsigned int nr_events;
	unsigned int nr_aggregates;		/* can grow as threads and CPUs appear */
	struct run_aggregate **aggregate;	/* in ascending order; the pointers are stable */
	struct run_aggregate *total;		/* with RUN_ALL or with_total, else NULL */

	unsigned int nr_sockets;	/* 0 without the controller */
	struct run_socket *socket;
	const char *controller_reason;	/* why a controller that was wanted is missing */

	unsigned int nr_sets;		/* above 1 if events rotated, or needed passes */

	/* Only in the total. With repeats, times are means. */
	unsigned int nr_runs;
	double elapsed_spread_ns;
	uint64_t user_ns, system_ns;	/* of the command */
};

#endif
