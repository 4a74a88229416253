/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Locks, outermost first:
 *
 *  - a measurement's @lock serialises the ioctls on it;
 *  - pmutap_lock serialises whatever takes or changes shared hardware;
 *  - the CPU hotplug lock. What the hotplug callbacks use (the list below, the
 *    programs, the views) changes only under pmutap_lock and this lock together,
 *    so the callbacks need no lock of their own;
 *  - raw spinlocks, of which only a schedule's and the rows' nest inside others.
 *
 * A CPU's own state, its views included, is touched only by that CPU with
 * interrupts off, or under the hotplug lock while it is offline. So a round of
 * IPIs is also a grace period for the timer and the probes.
 */
#ifndef PMUTAP_MEASUREMENT_H
#define PMUTAP_MEASUREMENT_H

#include <linux/cpumask.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/xarray.h>

#include "core/alloc.h"
#include "core/rdpmc.h"
#include "measure/feed.h"
#include "measure/pages.h"
#include "task/spare.h"

struct pmutap_imc_view;
struct pmutap_view;

/* What a measurement has acquired, and must give back. */
enum pmutap_hold {
	PMUTAP_HOLDS_OWNER	= BIT(0),
	PMUTAP_HOLDS_COUNTERS	= BIT(1),
	PMUTAP_HOLDS_IMC	= BIT(2),
	PMUTAP_HOLDS_PREFETCH	= BIT(3),
	PMUTAP_HOLDS_VIEWS	= BIT(4),
};

struct pmutap_measurement {
	struct kref kref;		/* the owner's file, and each watcher's */
	struct mutex lock;		/* see above */
	struct list_head node;		/* in pmutap_measurements while it runs */

	/* The request; constant once it has been accepted. */
	u32 flags;
	u32 nr_sets;
	u32 nr_types;			/* that were known then */
	u32 nr_core;			/* hardware events */
	u32 kinds;			/* bit n for enum pmutap_kind n */
	u32 prefetch_off;
	u32 ring_size;
	struct pmutap_event *events;
	u16 *next_in_set;		/* see pmutap_for_each_event_of() */
	cpumask_var_t cpus;
	char name[PMUTAP_NAME_SIZE];
	char comm[TASK_COMM_LEN];
	struct pid *pid;
	struct pmutap_shape shape;

	/* Under pmutap_lock. */
	unsigned int holds;		/* enum pmutap_hold */
	unsigned long probes;		/* a mask, private to probes.c */
	struct pmutap_claim claim[PMUTAP_MAX_TYPES];
	struct pmutap_grant grant;
	bool announced;			/* that it was disturbed */

	/* Under pmutap_lock and the hotplug lock, or in a hotplug callback. */
	bool watch_smt;			/* it has core events, and has not seen SMT on */

	u32 set;			/* written under both mutexes */
	bool stopped;			/* likewise; released after the final samples */
	atomic_t common_flags;		/* PMUTAP_SAMPLE_* that all samples get */
	atomic_t cpu_flags;		/* the lasting ones that any CPU's sample has */
	atomic_t socket_flags;		/* and any socket's */

	struct pmutap_view **views;	/* by CPU; NULL outside the scope */
	struct pmutap_imc_view *sockets;
	void *samples;			/* the last snapshot; under @lock */
	struct pmutap_schedule schedule;
	struct pmutap_pages pages;

	/* Task scope. */
	struct xarray threads;		/* all rows, by id; removed from only under @lock */
	struct list_head rows;		/* those that have a task, oldest first; likewise */
	raw_spinlock_t rows_lock;	/* for changing that list */
	cpumask_var_t visited;		/* the CPUs whose views are; each changes its own bit */
	atomic_t nr_visited;		/* their number, which spares most readers the mask */
	struct pmutap_spares spares;
	struct list_head members;	/* these three under the members' lock */
	unsigned int nr_members;
	bool closed;
};

extern struct mutex pmutap_lock;
extern struct list_head pmutap_measurements;

/*
 * @next_in_set links the events of each set in ascending order, and nr_events ends
 * a list. The heads follow the links: first that of PMUTAP_SET_ALWAYS, then the sets'.
 */
static inline u16 *pmutap_first_event_of(const struct pmutap_measurement *m, u32 set)
{
	return &m->next_in_set[m->shape.nr_events + (set == PMUTAP_SET_ALWAYS ? 0 : 1 + set)];
}

#define pmutap_for_each_event_of(i, m, set)					\
	for ((i) = *pmutap_first_event_of(m, set); (i) < (m)->shape.nr_events;	\
	     (i) = (m)->next_in_set[i])

static inline size_t pmutap_samples_size(const struct pmutap_shape *shape)
{
	return (size_t)shape->nr_cpus * shape->cpu_sample_size +
	       (size_t)shape->nr_sockets * shape->socket_sample_size;
}

static inline bool pmutap_measurement_stopped(const struct pmutap_measurement *m)
{
	/* Pairs with the release in pmutap_measurement_stop(). */
	return smp_load_acquire(&m->stopped);
}

struct pmutap_measurement *pmutap_measurement_start(struct pmutap_start *start);
void pmutap_measurement_stop(struct pmutap_measurement *m);
void pmutap_measurement_disown(struct pmutap_measurement *m);
struct pmutap_measurement *pmutap_measurement_watch(const char *name);
void pmutap_measurement_put(struct pmutap_measurement *m);
void pmutap_measurement_note(atomic_t *seen, unsigned int flags);
void pmutap_measurement_flag(struct pmutap_measurement *m, unsigned int flags);

#endif
