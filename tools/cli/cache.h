/* SPDX-License-Identifier: MIT */
/* The parts of pmutap cache. */
#ifndef PMUTAP_CLI_CACHE_H
#define PMUTAP_CLI_CACHE_H

#include "cli/view.h"
#include "run/resctrl.h"

struct cache {
	struct view view;	/* first, for draw() */
	struct resctrl_group *group;
	bool has_occupancy;
	char *no_occupancy;	/* why, although resctrl has it */
	struct metric_value idle;	/* on Xeon D: lines read a nanosecond before the command */
};

/* Adds instructions and L3 misses. On Xeon D it first watches the idle machine for 0.1 s. */
int cache_count_l3_misses(struct cache *cache);

struct metric_value cache_l3_misses(const struct cache *cache, const struct run_report *report,
				    const struct run_aggregate *cores);

struct metric_value cache_mpki(const struct cache *cache, const struct run_aggregate *cores,
			       struct metric_value misses);

/* Runs the command once for each size of L3 allocation. */
int cache_ways(struct cache *cache, int *status);

#endif
