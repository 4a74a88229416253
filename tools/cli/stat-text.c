// SPDX-License-Identifier: MIT
/* perf's table. A value that is not exact is tagged, and the reason stands below. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/stat.h"
#include "events/util.h"

#define COUNT_WIDTH		18
#define LABEL_WIDTH		32
#define METRIC_WIDTH		38
#define INTERVALS_PER_HEADER	25

static const struct {
	const char *title;
	int width;
} scopes[] = {
	[RUN_PER_CPU] = { "CPU", 6 },
	[RUN_PER_CORE] = { "core", 18 },
	[RUN_PER_DIE] = { "die", 12 },
	[RUN_PER_SOCKET] = { "socket", 6 },
	[RUN_PER_NODE] = { "node", 6 },
	[RUN_PER_THREAD] = { "comm-pid", 24 },
};

static bool shows_cpus(enum run_aggregation kind)
{
	return kind >= RUN_PER_CORE && kind <= RUN_PER_NODE;
}

static void put_subject(FILE *out, const struct run_options *options)
{
	if (options->all_cpus) {
		fputs("'system wide", out);
	} else if (options->cpus) {
		fprintf(out, "'CPU(s) %s", options->cpus);
	} else if (options->pids) {
		fprintf(out, "process id '%s", options->pids);
	} else if (options->tids) {
		fprintf(out, "thread id '%s", options->tids);
	} else {
		for (char **word = options->command; *word; word++) {
			putc(word == options->command ? '\'' : ' ', out);
			output_plain(out, *word);
		}
	}
	putc('\'', out);
}

void stat_text_header(const struct stat_state *stat)
{
	enum run_aggregation kind = stat->options.run.aggregation;
	FILE *out = stat->options.output.file;

	if (stat->report->number % INTERVALS_PER_HEADER == 1) {
		fprintf(out, "#%15s", "time");
		if (kind != RUN_ALL)
			fprintf(out, " %-*s%s", scopes[kind].width, scopes[kind].title,
				shows_cpus(kind) ? " cpus" : "");
		fprintf(out, " %*s unit events\n", COUNT_WIDTH, "counts");
	} else if (!stat->report->number) {
		fputs("\n Performance counter stats for ", out);
		put_subject(out, run_options(stat->run));
		if (stat->with_spread)
			fprintf(out, " (%u runs)", stat->report->nr_runs);
		fputs(":\n\n", out);
	}
}

void stat_text_count(FILE *out, const struct pmutap_spec *spec, const struct run_value *value)
{
	if (value->quality == PMUTAP_UNAVAILABLE)
		fprintf(out, "%*s", COUNT_WIDTH, stat_absence(value));
	else if (spec->scale == 1)
		fprintf(out, "%'*" PRIu64, COUNT_WIDTH, value->count);
	else
		fprintf(out, "%'*.2f", COUNT_WIDTH, value->count * spec->scale);
	fprintf(out, " %-4s ", spec->unit);
}

/* The number of the remark below the table, or 0 if there is no room for it. */
static unsigned int remark_number(struct stat_state *stat, const char *remark)
{
	for (unsigned int i = 0; i < stat->nr_remarks; i++)
		if (stat->remarks[i] == remark)
			return i + 1;
	if (stat->nr_remarks == STAT_MAX_REMARKS)
		return 0;
	stat->remarks[stat->nr_remarks] = remark;
	return ++stat->nr_remarks;
}

static void put_remark(struct stat_state *stat, const char *tag, const char *remark)
{
	unsigned int number = remark_number(stat, remark);
	FILE *out = stat->options.output.file;

	if (number)
		fprintf(out, "  [%s, see %u]", tag, number);
	else
		fprintf(out, "  [%s: %s]", tag, remark);
}

static void put_scope(FILE *out, enum run_aggregation kind, const struct stat_row *row)
{
	const char *name = row->aggregate->name;
	int padding = MAX(scopes[kind].width - (int)strlen(name), 0);

	fprintf(out, "%*s", kind == RUN_PER_THREAD ? padding : 0, "");
	output_plain(out, name);
	fprintf(out, "%*s ", kind == RUN_PER_THREAD ? 0 : padding, "");
	if (shows_cpus(kind))
		fprintf(out, "%4u ", row->nr_cpus);
}

void stat_text_row(struct stat_state *stat, const struct stat_row *row)
{
	const struct stat_metric *metric = &row->metric;
	const struct run_value *value = &row->value;
	FILE *out = stat->options.output.file;
	int padding = MAX(LABEL_WIDTH - (int)strlen(row->label), 0);
	bool scaled = value->running_ns != value->enabled_ns;

	if (stat->report->number)
		fprintf(out, "%s ", stat->time);
	if (stat->options.run.aggregation != RUN_ALL)
		put_scope(out, stat->options.run.aggregation, row);
	stat_text_count(out, row->spec, value);
	fputs(row->label, out);
	if (metric->unit)
		padding -= fprintf(out, "%*s # %*.*f%s %s", padding, "", 5 + metric->decimals,
				   metric->decimals, metric->value,
				   metric->percent ? "%" : metric->decimals == 2 ? " " : "",
				   metric->unit);
	if (value->spread || scaled || value->quality || value->note)
		fprintf(out, "%*s", MAX(padding + METRIC_WIDTH, 0), "");
	if (value->spread)
		fprintf(out, "  ( +-%6.2f%% )", stat_spread_pct(value));
	if (scaled)
		fprintf(out, "  (%.2f%%)", 100.0 * value->running_ns / value->enabled_ns);
	if (value->error)
		fprintf(out, "  [estimated +-%.2f%%]", stat_error_pct(value));
	if (value->reason)
		put_remark(stat, pmutap_quality_name(value->quality), value->reason);
	if (value->note)
		put_remark(stat, "note", value->note);
	putc('\n', out);
}

static void put_times(const struct stat_state *stat)
{
	const struct run_report *report = stat->report;
	double elapsed = report->elapsed_ns * 1e-9, spread = report->elapsed_spread_ns * 1e-9;
	FILE *out = stat->options.output.file;

	if (stat->with_spread) {
		/* Two digits more than the spread allows. */
		int digits = spread < 1e-7 ? 9 : 2 + MAX(ceil(-log10(spread)), 0);

		fprintf(out, "\n %17.*f +- %.*f seconds time elapsed  ( +-%6.2f%% )\n\n", digits,
			elapsed, digits, spread, elapsed ? 100 * spread / elapsed : 0);
		return;
	}
	fprintf(out, "\n %17.9f seconds time elapsed\n\n", elapsed);
	if (run_options_count_command(&stat->options.run))
		fprintf(out, " %17.9f seconds user\n %17.9f seconds sys\n\n", report->user_ns * 1e-9,
			report->system_ns * 1e-9);
}

void stat_text_footer(struct stat_state *stat)
{
	if (!stat->report->number) {
		put_times(stat);
		stat->nr_remarks_printed = 0;
	}
	for (; stat->nr_remarks_printed < stat->nr_remarks; stat->nr_remarks_printed++)
		fprintf(stat->options.output.file, "# [%u] %s\n", stat->nr_remarks_printed + 1,
			stat->remarks[stat->nr_remarks_printed]);
}
