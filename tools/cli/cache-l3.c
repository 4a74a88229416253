// SPDX-License-Identifier: MIT
/* L3 misses: from the cores or, on Xeon D, where their events are wrong, from the controller. */
#include <errno.h>
#include <math.h>

#include "cli/cache.h"
#include "lib/error.h"

#define IDLE_SLICES	10
#define IDLE_SLICE_NS	(10 * NSEC_PER_MSEC)
#define STUDENT_T	2.262	/* for 95%, with IDLE_SLICES - 1 degrees of freedom */

struct idle {
	unsigned int nr_slices;
	double sum, squares;
};

static bool is_xeon_d(const struct view *view)
{
	return view->machine->model->flags & PMUTAP_MODEL_XEON_D;
}

static int add_slice(void *data, const struct run_report *report)
{
	struct idle *idle = data;
	double rate;

	if (!report->nr_sockets || report->socket->quality != PMUTAP_EXACT || !report->elapsed_ns)
		return 0;
	rate = (double)report->socket->lines[PMUTAP_IMC_READS] / report->elapsed_ns;
	idle->nr_slices++;
	idle->sum += rate;
	idle->squares += rate * rate;
	return 0;
}

static int measure_idle(struct metric_value *rate)
{
	const struct run_options options = {
		.interval_ns = IDLE_SLICE_NS,
		.interval_count = IDLE_SLICES,
		.controller = RUN_CONTROLLER_NEEDED,
	};
	struct idle idle = { 0 };
	const struct run_hooks hooks = { .data = &idle, .interval = add_slice };
	struct run *run;
	int ret, status;

	ret = run_open(&run, &options);
	if (ret)
		return ret;
	/* If the controller cannot be read, the run proper says why. */
	if (!run_measure(run, &hooks, &status) && run_interrupted(run))
		ret = pmutap_fail(EINTR, "interrupted before the command was run");
	run_close(run);

	if (idle.nr_slices >= IDLE_SLICES) {
		double n = idle.nr_slices;

		rate->value = idle.sum / n;
		rate->error = STUDENT_T *
			      sqrt(fmax(idle.squares / n - rate->value * rate->value, 0) / (n - 1));
		rate->note = "The L3 miss events of Xeon D are wrong, so L3 misses are the whole socket's DRAM reads, less idle traffic. They include prefetches and stores.";
	}
	return ret;
}

int cache_count_l3_misses(struct cache *cache)
{
	struct view *view = &cache->view;
	int ret = view_count(view, METRIC_INSTRUCTIONS) ?: view_count(view, METRIC_L3_MISSES) ?:
		  view_require(view, is_xeon_d(view) ? METRIC_INSTRUCTIONS : METRIC_L3_MISSES,
			       "cache misses");

	if (ret)
		return ret;

	/* Only before a command is the load that is asked about known to be absent. */
	cache->idle = (struct metric_value){
		.error = INFINITY,
		.quality = PMUTAP_ESTIMATED,
		.note = "The L3 miss events of Xeon D are wrong, so L3 misses are the whole socket's DRAM reads. They include prefetches, stores and devices.",
	};
	return is_xeon_d(view) && view_counts_command(view) ? measure_idle(&cache->idle) : 0;
}

struct metric_value cache_l3_misses(const struct cache *cache, const struct run_report *report,
				    const struct run_aggregate *cores)
{
	const struct view *view = &cache->view;
	struct metric_value misses;

	if (!is_xeon_d(view)) {
		misses = view_value(view, cores, METRIC_L3_MISSES);
		if (!(view->options.run.prefetch_off & PMUTAP_PREFETCH_L2_STREAM))
			misses.note = "A line that a prefetcher fetches in time counts as a hit, yet still comes from DRAM. So misses can be far fewer than DRAM reads; --prefetch=off shows them all.";
		return misses;
	}
	if (cores->kind == RUN_PER_CPU || cores->kind == RUN_PER_CORE ||
	    cores->kind == RUN_PER_THREAD)
		return metric_unavailable("the L3 miss events of Xeon D are wrong and its controller does not tell cores apart");

	misses = metric_subtract(view_traffic(view, report, NULL, PMUTAP_IMC_READS),
				 metric_scale(cache->idle, report->elapsed_ns),
				 "the machine read more before the command than during it; run it on a quiet one");
	misses.note = cache->idle.note;
	return misses;
}

struct metric_value cache_mpki(const struct cache *cache, const struct run_aggregate *cores,
			       struct metric_value misses)
{
	return metric_divide(metric_scale(misses, 1000),
			     view_value(&cache->view, cores, METRIC_INSTRUCTIONS),
			     "no instruction ran");
}
