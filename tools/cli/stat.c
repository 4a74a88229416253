// SPDX-License-Identifier: MIT
/* pmutap stat: counts events, with the flags and output of perf stat. */
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/stat.h"
#include "lib/error.h"

/* perf's own. They need two general counters, so they never rotate. */
static const char default_events[] =
	"task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses";

/* What each -d adds. */
static const char * const detailed_events[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

enum { KEY_NO_SCALE = OPTION_OWN, KEY_PLAN };

static bool take_option(void *data, int key, char *argument)
{
	struct stat_state *stat = data;

	(void)argument;
	stat->detail += key == 'd';
	stat->no_scale |= key == KEY_NO_SCALE;
	stat->plan_only |= key == KEY_PLAN;
	return true;
}

static const struct option_syntax syntax = {
	.usage = "Usage: pmutap stat [OPTION]... [[--] COMMAND [ARG]...]\n"
		 "Counts events while COMMAND runs or, without one, until interrupted.\n",
	.shared = OPTIONS_ALL,
	.own = (const struct option_row[]){
		{ 'e', "event", "LIST", "count these events; 'pmutap list' finds them" },
		{ 'd', "detailed", NULL, "add cache events; more with -dd and -ddd" },
		{ KEY_NO_SCALE, "no-scale", NULL, "do not scale up the counts of rotating events" },
		{ KEY_PLAN, "plan", NULL, "show which events would count together, and run nothing" },
		{}
	},
	.take = take_option,
};

static int add_events(struct stat_state *stat)
{
	int err = stat->options.nr_lists ? options_add_events(&stat->options, stat->run) :
					   run_add_optional_events(stat->run, default_events);

	for (unsigned int i = 0; err >= 0 && i < MIN(stat->detail, ARRAY_SIZE(detailed_events)); i++)
		err = run_add_optional_events(stat->run, detailed_events[i]);
	if (err < 0)
		return err;
	run_print_warnings(stat->run);
	stat->events = calloc(run_nr_events(stat->run), sizeof(*stat->events));
	if (!stat->events)
		return pmutap_fail_memory();
	stat->nr_events = run_nr_events(stat->run);
	for (unsigned int i = 0; i < stat->nr_events; i++)
		stat->events[i].spec = run_event(stat->run, i);
	return stat_ratios_bind(stat);
}

static int on_begin(void *data, struct run *run)
{
	struct stat_state *stat = data;
	struct output *output = &stat->options.output;
	/* Only now, so that a refusal leaves an old file of results as it was. */
	int err = output->file ? 0 : output_open(output, STDERR_FILENO);

	return err ?: run_options(run)->command ? stat_regions_offer(stat) : 0;
}

static int on_interval(void *data, const struct run_report *report)
{
	struct stat_state *stat = data;

	stat_print(stat, report);
	return output_flush(&stat->options.output);
}

static int on_total(void *data, const struct run_report *report)
{
	struct stat_state *stat = data;

	if (!stat->options.run.interval_ns || stat->options.summary)
		stat_print(stat, report);
	stat_regions_print(stat, report->nr_runs);
	return output_flush(&stat->options.output);
}

static int measure(struct stat_state *stat, int *status)
{
	const struct run_hooks hooks = {
		.data = stat,
		.begin = on_begin,
		.interval = on_interval,
		.total = on_total,
	};

	/* Only people get their digits grouped. */
	if (stat->options.output.format == OUTPUT_TEXT)
		setlocale(LC_NUMERIC, "");
	return stat_labels_make(stat) ?: run_measure(stat->run, &hooks, status) ?:
	       output_close(&stat->options.output);
}

int cmd_stat(int argc, char **argv)
{
	struct stat_state stat = {};
	int status = 0, err;

	options_parse(argc, argv, &syntax, &stat, &stat.options);
	/* A software event would cost each region call a system call. */
	stat.regions.hardware_only = !stat.options.nr_lists;
	stat.regions.preset = getenv("PMUTAP_OUTPUT") && getenv("PMUTAP_EVENTS");

	err = run_open(&stat.run, &stat.options.run) ?: add_events(&stat);
	if (!err)
		err = stat.plan_only ? run_print_plan(stat.run, stdout) : measure(&stat, &status);
	status = options_exit_status(err, status);

	output_close(&stat.options.output);
	stat_regions_free(&stat.regions);
	free(stat.labels);
	free(stat.events);
	run_close(stat.run);
	free(stat.options.events);
	return status;
}
