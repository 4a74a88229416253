// SPDX-License-Identifier: MIT
/*
 * pmutap cache --ways: L3 misses against the size of the L3. An allocation limits where
 * lines are put, not where they are found, so sizes go up: what an earlier run left in
 * the cache then lies inside the next allocation.
 */
#include <errno.h>
#include <math.h>

#include "cli/cache.h"
#include "lib/error.h"

enum { SIZE, MISSES, MPKI };

struct curve {
	struct cache *cache;
	unsigned int ways;
	uint64_t bytes;
	double peak;
	struct run_report report;	/* without its arrays, for the table */
};

static int draw_point(void *data, const struct run_report *report)
{
	struct curve *curve = data;
	struct view_table *table = &curve->cache->view.table;
	struct metric_value misses = cache_l3_misses(curve->cache, report, report->total);
	char label[sizeof("4294967295 ways")];
	struct view_row row = {
		.scope = "all",
		.label = label,
		.ways = curve->ways,
		.cell[SIZE] = { "l3-allocated-bytes", { .value = curve->bytes } },
		.cell[MISSES] = { "l3-misses", misses },
		.cell[MPKI] = { "l3-mpki", cache_mpki(curve->cache, report->total, misses) },
	};

	snprintf(label, sizeof(label), "%u way%s", curve->ways, curve->ways > 1 ? "s" : " ");
	curve->peak = fmax(curve->peak, misses.value);
	row.bar = metric_known(misses) && curve->peak ? misses.value / curve->peak : -1;
	curve->report.elapsed_ns = report->elapsed_ns;
	view_table_begin(table, &curve->report);
	view_table_row(table, &row);
	return output_flush(table->output);
}

static int begin(void *data, struct run *run)
{
	struct curve *curve = data;

	return view_start(&curve->cache->view, run);
}

int cache_ways(struct cache *cache, int *status)
{
	struct view *view = &cache->view;
	const struct run_options *run = &view->options.run;
	struct curve curve = { .cache = cache };
	const struct run_hooks hooks = { .data = &curve, .begin = begin, .total = draw_point };
	unsigned int max_ways;
	int ret;

	if (!view_counts_command(view) || run->interval_ns || run->aggregation != RUN_ALL)
		return pmutap_fail(EINVAL, "--ways runs a command once for each size; %s",
				   "give one, without -a, -C, -p, -t, -I, -A or --per-*");
	view->table = (struct view_table){
		.title = "L3 misses by allocation",
		.scope_width = 12,
		.is_curve = true,
		.column = {
			[SIZE] = { "bytes", VIEW_BYTES },
			[MISSES] = { "misses", VIEW_LOADS },
			[MPKI] = { "MPKI", VIEW_MPKI },
		},
	};
	ret = view_open(view) ?: resctrl_open_allocation(&cache->group, &curve.ways, &max_ways) ?:
	      cache_count_l3_misses(cache);

	for (; !ret && curve.ways <= max_ways; curve.ways++) {
		ret = resctrl_set_ways(cache->group, curve.ways, &curve.bytes) ?:
		      run_measure(view->run, &hooks, status);
		if (*status || run_interrupted(view->run))
			break;
	}
	return ret ?: view_table_end(&view->table);
}
