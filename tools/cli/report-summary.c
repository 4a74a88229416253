// SPDX-License-Identifier: MIT
/* The statistics of a recording, as a table and as JSON. */
#include <inttypes.h>
#include <libsmartcols/libsmartcols.h>
#include <math.h>

#include "output/output.h"
#include "cli/report.h"
#include "lib/error.h"

#define CELL_SIZE	32

enum figure { TOTAL, MEAN, P50, P90, P99, PEAK, NR_FIGURES };

static const char *const figure_names[NR_FIGURES] = {
	"total", "mean", "p50", "p90", "p99", "peak"
};

/* NaN stands for a figure that is not known. */
static void get_figures(const struct timeline_series *series, double figures[NR_FIGURES])
{
	bool has_total = !series->metric->per.nr_terms &&
			 series->trust.quality != PMUTAP_UNAVAILABLE;

	figures[TOTAL] = has_total ? (double)series->total : NAN;
	figures[MEAN] = timeline_mean(series);
	figures[P50] = timeline_percentile(series, 50);
	figures[P90] = timeline_percentile(series, 90);
	figures[P99] = timeline_percentile(series, 99);
	figures[PEAK] = timeline_peak(series);
}

static void json_text(FILE *out, const char *key, const char *text)
{
	fprintf(out, ",\"%s\":", key);
	output_json_string(out, text);
}

static void json_whole(FILE *out, const char *key, uint64_t number, bool known)
{
	if (known)
		fprintf(out, ",\"%s\":%" PRIu64, key, number);
	else
		json_text(out, key, NULL);
}

static void json_series(FILE *out, const struct recording_description *description,
			const struct timeline_series *series)
{
	double figures[NR_FIGURES];

	get_figures(series, figures);
	fprintf(out, "{\"scope\":\"%s\"", series->scope);
	json_text(out, "metric", series->metric->name);
	json_text(out, "unit", series->metric->unit);
	fprintf(out, ",\"per-second\":%s", series->metric->per.nr_terms ? "false" : "true");
	json_whole(out, "period-ns", recording_period_ns(description, series->metric->kind), true);
	json_whole(out, figure_names[TOTAL], series->total, !isnan(figures[TOTAL]));
	for (enum figure i = MEAN; i < NR_FIGURES; i++) {
		if (isfinite(figures[i]))
			fprintf(out, ",\"%s\":%.7g", figure_names[i], figures[i]);
		else
			json_text(out, figure_names[i], NULL);
	}
	json_whole(out, "peak-time-ns", series->peak_ns, !isnan(figures[PEAK]));
	json_text(out, "quality", pmutap_quality_name(series->trust.quality));
	if (series->trust.reason)
		json_text(out, "reason", series->trust.reason);
	fputs("}\n", out);
}

int report_json(FILE *out, const struct timeline *timeline)
{
	const struct recording_description *description = timeline->description;

	fprintf(out, "{\"complete\":%s", timeline->complete ? "true" : "false");
	json_text(out, "command", description->command);
	json_text(out, "counted", description->tasks ? "tasks" : "cpus");
	json_text(out, "host", description->host);
	json_text(out, "model", description->model);
	json_text(out, "started", description->started);
	json_whole(out, "duration-ns", timeline->duration_ns, true);
	json_whole(out, "period-ns", recording_period_ns(description, RECORDING_CPU), true);
	json_whole(out, "socket-period-ns", recording_period_ns(description, RECORDING_SOCKET),
		   true);
	json_whole(out, "samples", timeline->samples, true);
	json_whole(out, "missed", timeline->missed, true);
	json_whole(out, "lost", timeline->lost, true);
	fputs("}\n", out);
	for (unsigned int i = 0; i < timeline->nr_series; i++)
		json_series(out, description, &timeline->series[i]);
	return 0;
}

/* Three digits and a decimal prefix. */
static const char *abbreviate(char cell[CELL_SIZE], double value)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t prefix = 0;

	if (isnan(value))
		return "-";
	for (; value >= 999.5 && prefix < ARRAY_SIZE(prefixes) - 1; prefix++)
		value /= 1000;
	snprintf(cell, CELL_SIZE, "%.3g%s", value, prefixes[prefix]);
	return cell;
}

static int add_row(struct libscols_table *table, const struct timeline_series *series)
{
	struct libscols_line *line = scols_table_new_line(table, NULL);
	char cell[CELL_SIZE] = "-";
	double figures[NR_FIGURES];
	int column = 0, err = 0;

	if (!line)
		return -ENOMEM;
	get_figures(series, figures);
	err |= scols_line_set_data(line, column++, series->metric->name);
	err |= scols_line_set_data(line, column++, series->scope);
	if (!isnan(figures[TOTAL]))
		snprintf(cell, sizeof(cell), "%" PRIu64, series->total);
	err |= scols_line_set_data(line, column++, cell);
	err |= scols_line_set_data(line, column++, series->metric->unit);
	for (enum figure i = MEAN; i < NR_FIGURES; i++)
		err |= scols_line_set_data(line, column++, abbreviate(cell, figures[i]));
	snprintf(cell, sizeof(cell), "%.4f", (double)series->peak_ns / NSEC_PER_SEC);
	err |= scols_line_set_data(line, column++, isnan(figures[PEAK]) ? "-" : cell);
	err |= scols_line_set_data(line, column++, pmutap_quality_name(series->trust.quality));
	return err;
}

static int print_table(FILE *out, const struct timeline *timeline)
{
	static const struct {
		const char *title;
		int flags;
	} columns[] = {
		{ "METRIC", 0 }, { "SCOPE", 0 }, { "TOTAL", SCOLS_FL_RIGHT }, { "UNIT", 0 },
		{ "MEAN", SCOLS_FL_RIGHT }, { "P50", SCOLS_FL_RIGHT }, { "P90", SCOLS_FL_RIGHT },
		{ "P99", SCOLS_FL_RIGHT }, { "PEAK", SCOLS_FL_RIGHT }, { "AT/s", SCOLS_FL_RIGHT },
		{ "QUALITY", 0 },
	};
	struct libscols_table *table = scols_new_table();
	int err = !table;

	for (size_t i = 0; !err && i < ARRAY_SIZE(columns); i++)
		err = !scols_table_new_column(table, columns[i].title, 0, columns[i].flags);
	for (unsigned int i = 0; !err && i < timeline->nr_series; i++)
		err = add_row(table, &timeline->series[i]);
	if (!err) {
		scols_table_set_stream(table, out);
		scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
		scols_table_set_column_separator(table, "  ");
		err = scols_print_table(table);
	}
	scols_unref_table(table);
	return err ? pmutap_fail(ENOMEM, "%m") : 0;
}

static void print_fact(FILE *out, const char *name, const char *text)
{
	if (!*text)
		return;
	fprintf(out, "%-10s", name);
	output_plain(out, text);
	putc('\n', out);
}

/* Once for each run of series with the same metric and reason. */
static void print_reasons(FILE *out, const struct timeline *timeline)
{
	const struct timeline_series *last = NULL;

	for (unsigned int i = 0; i < timeline->nr_series; i++) {
		const struct timeline_series *series = &timeline->series[i];

		if (!series->trust.reason || (last && last->metric == series->metric &&
					      !strcmp(last->trust.reason, series->trust.reason)))
			continue;
		output_plain(out, series->metric->name);
		if (series->trust.quality != PMUTAP_EXACT)
			fprintf(out, ", where %s", pmutap_quality_name(series->trust.quality));
		fputs(": ", out);
		output_plain(out, series->trust.reason);
		putc('\n', out);
		last = series;
	}
}

int report_summary(FILE *out, const struct timeline *timeline)
{
	const struct recording_description *description = timeline->description;
	int err;

	print_fact(out, "Command", description->command);
	print_fact(out, "Counted", description->tasks ? "tasks" : "whole CPUs");
	print_fact(out, "Host", description->host);
	print_fact(out, "CPU", description->model);
	print_fact(out, "Started", description->started);
	fprintf(out, "Duration  %.4f s%s\n", (double)timeline->duration_ns / NSEC_PER_SEC,
		timeline->complete ? "" : ", and then the file ends early");
	fprintf(out, "Period    %.10g us", recording_period_ns(description, RECORDING_CPU) / 1e3);
	if (description->source[RECORDING_SOCKET].step > 1)
		fprintf(out, "; %.10g us for the memory controller, which is slow to read",
			recording_period_ns(description, RECORDING_SOCKET) / 1e3);
	fprintf(out, "\nSamples   %" PRIu64 "; missed ticks %" PRIu64 "; lost samples %" PRIu64 "\n\n",
		timeline->samples, timeline->missed, timeline->lost);
	err = print_table(out, timeline);
	fputs("\nFrom MEAN to PEAK, amounts are per second. Gaps count only in TOTAL and MEAN.\n",
	      out);
	print_reasons(out, timeline);
	return err;
}
