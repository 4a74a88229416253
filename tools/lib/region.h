/* SPDX-License-Identifier: MIT */
/*
 * Regions. region.c has what a thread does by itself, without a lock;
 * region-process.c has the measurement, the life of threads, and the report.
 *
 * Only its own thread writes a record, but exit() may report it from another one
 * meanwhile. So records are never freed, and fields that the report reads are
 * stored with release ordering.
 */
#ifndef PMUTAP_LIB_REGION_H
#define PMUTAP_LIB_REGION_H

#include "lib/slot.h"

#define PMUTAP_REGION_CACHE_BITS	6

#define PMUTAP_REGION_ENDED	0x1U	/* at least one call is in the totals */
#define PMUTAP_REGION_STRAY_END	0x2U
#define PMUTAP_REGION_CUT_SHORT	0x4U	/* ended by the exit of its thread */
#define PMUTAP_REGION_UNREAD	0x8U	/* a read of the counters failed */

/**
 * struct pmutap_region - one name in one thread
 * @name: a copy; first, so that a pointer to a name can be the key of the tree
 * @next: in order of first use
 * @calls: begins. Raised after @depth, so that a report can tell if the totals changed.
 * @depth: begins less ends. Lowered after the totals are up to date.
 * @flags: PMUTAP_REGION_*
 * @start: the counts at the outermost begin
 * @total: one per event
 */
struct pmutap_region {
	const char *name;
	struct pmutap_region *next;
	uint64_t calls;
	uint64_t depth;
	unsigned int flags;
	uint64_t *start;
	uint64_t total[];
};

/* A thread that has used a region. */
struct pmutap_region_thread {
	const struct pmutap_slot *slot;		/* its counts */
	struct pmutap_measurement *measurement;	/* the process's */
	unsigned int nr_events;			/* of the measurement */
	unsigned int nr_regions;		/* in the list */
	pid_t tid;				/* its id */
	struct pmutap_region_thread *next;	/* in order of first use */
	struct pmutap_region *first;		/* its regions */
	struct pmutap_region *last;		/* the end of that list */
	char *error;				/* the message of its first failure, or NULL */
	void *tree;				/* its regions by name, for tsearch() */
	/* recently used regions, by the address of the name that the caller passed */
	struct pmutap_region *cache[1 << PMUTAP_REGION_CACHE_BITS];
	uint64_t now[];				/* room for one reading */
};

/* Gives the calling thread a record and a slot. NULL if it is not to be counted. */
struct pmutap_region_thread *pmutap_region_join(void);

/* Keeps pmutap_errmsg() as the thread's error, unless it has one. */
void pmutap_region_complain(struct pmutap_region_thread *thread);

/* Ends the calling thread's open regions. */
void pmutap_region_cut_short(void);

/* Makes the calling thread join again at its next region. */
void pmutap_region_forget(void);

#endif
