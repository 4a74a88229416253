// SPDX-License-Identifier: MIT
/* pmutap cache: where loads found their lines. */
#include <stdlib.h>
#include <string.h>

#include "cli/cache.h"
#include "cli/commands.h"
#include "lib/error.h"

enum { HITS, MISSES, SHARE, MPKI };

static const struct level {
	const char *label, *share, *mpki;
	enum metric_term hits, misses;
} levels[] = {
	{ "L1", "l1-miss-share", "l1-mpki", METRIC_L1_HITS, METRIC_L1_MISSES },
	{ "L2", "l2-miss-share", "l2-mpki", METRIC_L2_HITS, METRIC_L2_MISSES },
	{ "L3", "l3-miss-share", "l3-mpki", METRIC_L3_HITS, METRIC_L3_MISSES },
};

/* Misses from the controller can be more than the loads that @reached the level. */
static struct metric_value miss_share(struct metric_value hits, struct metric_value misses,
				      struct metric_value reached)
{
	if (metric_exceeds(misses, reached))
		return metric_unavailable("there are more misses than loads that reached the level");
	return metric_share(misses, hits, "no load reached the level");
}

static void draw_cores(struct cache *cache, const struct run_report *report,
		       const struct run_aggregate *cores)
{
	struct metric_value reached = metric_unavailable(NULL);
	struct view *view = &cache->view;

	for (const struct level *level = levels; level < levels + ARRAY_SIZE(levels); level++) {
		struct metric_value hits = view_value(view, cores, level->hits);
		struct metric_value misses = level->misses == METRIC_L3_MISSES ?
					     cache_l3_misses(cache, report, cores) :
					     view_value(view, cores, level->misses);
		struct metric_value share = miss_share(hits, misses, reached);
		struct view_row row = {
			.scope = cores->name,
			.label = level->label,
			.bar = metric_known(share) ? share.value / 100 : -1,
			.cell[HITS] = { metrics_term_name(level->hits), hits },
			.cell[MISSES] = { metrics_term_name(level->misses), misses },
			.cell[SHARE] = { level->share, share },
			.cell[MPKI] = { level->mpki, cache_mpki(cache, cores, misses) },
		};

		view_table_row(&view->table, &row);
		reached = misses;
	}
	view_table_single(&view->table, cores->name,
			  (struct view_cell){ "instructions",
					      view_value(view, cores, METRIC_INSTRUCTIONS) },
			  VIEW_INSTRUCTIONS, "");
}

static struct metric_value occupancy(const struct cache *cache)
{
	uint64_t bytes;

	if (cache->no_occupancy)
		return metric_unavailable(cache->no_occupancy);
	if (resctrl_occupancy(cache->group, &bytes))
		return metric_unavailable(pmutap_errmsg());
	return (struct metric_value){ .value = bytes };
}

static void draw(struct view *view, const struct run_report *report)
{
	struct cache *cache = (struct cache *)view;

	draw_cores(cache, report, report->total);
	view_table_single(&view->table, "all",
			  (struct view_cell){ "dram-read-bytes",
					      view_traffic(view, report, NULL, PMUTAP_IMC_READS) },
			  VIEW_TRAFFIC, "read from DRAM (whole socket)");
	if (cache->has_occupancy)
		view_table_single(&view->table, "all",
				  (struct view_cell){ "l3-occupancy-bytes", occupancy(cache) },
				  VIEW_BYTES, "held in the L3 at the end");
	for (unsigned int i = 0; i < report->nr_aggregates; i++)
		if (view_has_row(view, report->aggregate[i]))
			draw_cores(cache, report, report->aggregate[i]);
}

/* Moving other people's tasks or CPUs into a group would take them out of theirs. */
static int watch_occupancy(struct cache *cache)
{
	const struct view *view = &cache->view;
	const char *reason = NULL;

	cache->has_occupancy = resctrl_has_occupancy();
	if (!cache->has_occupancy)
		return 0;
	if (view_counts_command(view))
		reason = resctrl_open_monitor(&cache->group) ? pmutap_errmsg() : NULL;
	else if (view_counts_tasks(view) || view->options.run.cpus)
		reason = "L3 occupancy is measured only for a command or for all CPUs";
	cache->no_occupancy = reason ? strdup(reason) : NULL;
	return reason && !cache->no_occupancy ? pmutap_fail_memory() : 0;
}

/*
 * Where snooped hits are apart, there are six events for four counters. The misses of L2
 * and L3 then stay, and the two kinds of L3 hits share a turn, which makes the L3 sum whole.
 */
static int count_levels(struct cache *cache)
{
	struct view *view = &cache->view;
	struct metric_event event;
	int ret = 0;

	if (!metrics_event(view->machine, 0, METRIC_L3_SNOOPED_HITS, &event))
		ret = view_pin(view, METRIC_L2_MISSES) ?: view_pin(view, METRIC_L3_MISSES);
	for (size_t i = 0; !ret && i < ARRAY_SIZE(levels); i++)
		ret = view_count(view, levels[i].hits) ?: view_count(view, levels[i].misses);
	return ret ?: view_keep_together(view, METRIC_L3_HITS, METRIC_L3_SNOOPED_HITS) ?:
	       cache_count_l3_misses(cache);
}

int cmd_cache(int argc, char **argv)
{
	static const struct option_row own[] = {
		{ OPTION_OWN, "ways", NULL,
		  "run the command once for each size of L3 allocation, for a miss curve" },
		{}
	};
	static const struct option_syntax syntax = {
		"Usage: pmutap cache [OPTION]... [[--] COMMAND [ARG]...]\n"
		"Show the loads that hit and missed each cache level, and the misses per 1000\n"
		"instructions (MPKI).\n",
		OPTIONS_ALL, own, view_take_switch
	};
	struct cache cache = {
		.view.draw = draw,
		.view.table = {
			.title = "Loads by cache level",
			.scope_width = 10,
			.column = {
				[HITS] = { "hits", VIEW_LOADS },
				[MISSES] = { "misses", VIEW_LOADS },
				[SHARE] = { "miss %", VIEW_PERCENT },
				[MPKI] = { "MPKI", VIEW_MPKI },
			},
		},
	};
	struct view *view = &cache.view;
	int ret, status = 0;
	bool ways = false;

	options_parse(argc, argv, &syntax, &ways, &view->options);
	view->options.run.controller = RUN_CONTROLLER_WANTED;
	if (ways)
		ret = cache_ways(&cache, &status);
	else
		ret = view_open(view) ?: count_levels(&cache) ?: watch_occupancy(&cache) ?:
		      view_measure(view, &status);
	status = view_close(view, ret, status);
	resctrl_close(cache.group);
	free(cache.no_occupancy);
	return status;
}
