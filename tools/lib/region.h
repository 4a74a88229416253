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

/**
 * struct pmutap_region_thread - a thread that has used a region
 * @slot: its counts
 * @measurement: the process's
 * @nr_events: of the measurement
 * @nr_regions: in the list
 * @tid: its id
 * @next: in order of first use
 * @first: its regions
 * @last: the end of that list
 * @error: the message of its first failure, or NULL
 * @tree: its regions by name, for tsearch()
 * @cache: recently used regions, by the address of the name that the caller passed
 * @now: room for one reading
 */
struct pmutap_region_thread {
	const struct pmutap_slot *slot;
	struct pmutap_measurement *measurement;
	unsigned int nr_events;
	unsigned int nr_regions;
	pid_t tid;
	struct pmutap_region_thread *next;
	struct pmutap_region *first;
	struct pmutap_region *last;
	char *error;
	void *tree;
	struct pmutap_region *cache[1 << PMUTAP_REGION_CACHE_BITS];
	uint64_t now[];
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
