/* SPDX-License-Identifier: MIT */
/* Sums the lines of a region file over threads and processes, and the sums over runs. */
#ifndef PMUTAP_SAVED_REGION_MERGE_H
#define PMUTAP_SAVED_REGION_MERGE_H

#include "metrics/rules.h"
#include "saved/region-file.h"

/* One event of a region, summed over the @nr_runs runs that had a line for it. */
struct region_sum {
	struct value value;
	uint64_t calls;
	unsigned int nr_runs;
};

/* A process. For a sum over all processes, @host is empty and the numbers are 0. */
struct region_origin {
	const char *host;
	int64_t rank, pid;
};

/* A region, over all threads or in one. It has a sum for each event of the list. */
struct region {
	const char *name;
	struct region_origin origin;
	int64_t thread;
	struct region_sum sum[];
};

struct region_merge {
	/* The caller sets these, and zeroes the rest. */
	const struct pmutap_list *list;	/* lines of other events are ignored */
	bool per_thread;		/* keep the threads apart */
	uint64_t excused;		/* reasons to take off each line */
	const struct rules *rules;	/* they apply to the sums of a region in each run */
	void (*complain)(const struct region_line *line);	/* gets each new error */

	unsigned int nr_unreported;	/* processes that announced a report and did not end it */

	/* Trees for tsearch(). */
	void *of_run;			/* the regions of the file that is being read */
	void *processes;		/* those that have announced themselves in it */
	void *of_all_runs;		/* the regions of the files that have been read */
	void *texts;			/* one copy of each string that is kept */
};

/* The index of the first event that a line with this label belongs to, or -1. */
int region_merge_find_event(const struct pmutap_list *list, const char *label);

/*
 * Adds the file of one run, whose sums also get @reasons. Returns as region_file_read() does.
 * After an error the lines that could be read have been added, and their sums are partial.
 */
int region_merge_add(struct region_merge *merge, const char *path, uint64_t reasons);

/* Visits the regions in the order of their names, and then of rank, process and thread. */
void region_merge_walk(const struct region_merge *merge,
		       void (*visit)(void *data, const struct region *region), void *data);

/* Forgets all runs, and leaves @merge ready for new ones. */
void region_merge_clear(struct region_merge *merge);

#endif
