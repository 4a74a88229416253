// SPDX-License-Identifier: MIT
/* Which rows a report has, in which order. The three formats are in their own files. */
#include <stdlib.h>
#include <string.h>

#include "output/format.h"
#include "cli/stat.h"
#include "lib/error.h"

#define TIME_WIDTH	16

const char *stat_absence(const struct run_value *value)
{
	if (value->quality != PMUTAP_UNAVAILABLE)
		return NULL;
	return value->absence == RUN_NOT_SUPPORTED ? "<not supported>" : "<not counted>";
}

/* An estimate of 0 has an error too, of which no share can be given. */
double stat_error_pct(const struct run_value *value)
{
	return value->count ? 100 * value->error / value->count : 100;
}

double stat_spread_pct(const struct run_value *value)
{
	return value->count ? 100 * value->spread / value->count : 0;
}

static void put_label(const struct stat_state *stat, const struct stat_event *event,
		      unsigned int type, FILE *out)
{
	const char *pmu = pmutap_role_name(run_machine(stat->run)->role[type]);
	enum output_format format = stat->options.output.format;
	const char *label = event->spec->label;
	char typed[PMUTAP_MAX_EVENT_TEXT + 64];

	if (event->per_type && !event->spec->one_type) {
		if (strncmp(label, "cpu/", 4))
			snprintf(typed, sizeof(typed), "%s/%s/", pmu, label);
		else
			snprintf(typed, sizeof(typed), "%s%s", pmu, label + 3);
		label = typed;
	}
	if (format == OUTPUT_JSON)
		output_json_string(out, label);
	else if (format == OUTPUT_CSV)
		output_csv_field(out, label, "\n");	/* perf leaves commas as they are */
	else
		output_plain(out, label);
	putc('\0', out);
}

static unsigned int nr_labels(const struct stat_state *stat, const struct stat_event *event)
{
	return event->per_type ? run_info(stat->run)->nr_types : 1;
}

int stat_labels_make(struct stat_state *stat)
{
	struct stat_event *end = stat->events + stat->nr_events;
	const char *next;
	size_t size;
	FILE *out = open_memstream(&stat->labels, &size);

	if (!out)
		return pmutap_fail_memory();
	for (struct stat_event *event = stat->events; event < end; event++) {
		const struct pmutap_spec *spec = event->spec;

		event->per_type = run_info(stat->run)->nr_types > 1 && !spec->unsupported &&
				  spec->source == PMUTAP_SOURCE_CPU && spec->kind == PMUTAP_KIND_CORE;
		for (unsigned int type = 0; type < nr_labels(stat, event); type++)
			put_label(stat, event, type, out);
	}
	if (fclose(out))
		return pmutap_fail_memory();
	next = stat->labels;
	for (struct stat_event *event = stat->events; event < end; event++)
		for (unsigned int type = 0; type < nr_labels(stat, event); type++, next += strlen(next) + 1)
			event->label[type] = next;
	return 0;
}

/* Returns false if there is no such row. */
static bool take_value(const struct stat_state *stat, const struct run_value *from,
		       struct run_value *value)
{
	const struct run_options *options = &stat->options.run;

	*value = *from;
	if (value->quality == PMUTAP_UNAVAILABLE)
		return value->absence != RUN_ELSEWHERE;
	if (!value->enabled_ns) {
		/* As in perf: the idle threads of a whole machine would drown the rest. */
		if (options->aggregation == RUN_PER_THREAD && run_options(stat->run)->all_cpus)
			return false;
		*value = (struct run_value){
			.quality = PMUTAP_UNAVAILABLE,
			.reason = from->reason ?: "no counted task ran here",
		};
	} else if (stat->no_scale && value->running_ns < value->enabled_ns) {
		value->spread *= value->count ? (double)value->raw / value->count : 0;
		value->count = value->raw;
		value->error = 0;
		if (value->quality == PMUTAP_ESTIMATED) {
			value->quality = PMUTAP_PARTIAL;
			value->reason = "it was counted for part of the time and is not scaled";
		}
	}
	return true;
}

static void print_row(struct stat_state *stat, const struct stat_event *event,
		      const struct run_aggregate *aggregate, int type)
{
	struct stat_row row;

	if (!take_value(stat, &stat_values(aggregate, type)[event - stat->events], &row.value))
		return;
	row.aggregate = aggregate;
	row.spec = event->spec;
	row.label = event->label[MAX(type, 0)];
	row.nr_cpus = event->spec->source != PMUTAP_SOURCE_CPU ? 1 :
		      type == STAT_ALL_TYPES ? aggregate->nr_cpus : aggregate->nr_cpus_on[type];
	stat_ratio_compute(stat, event, type, &row);
	if (stat->options.output.format == OUTPUT_CSV)
		stat_csv_row(stat, &row);
	else if (stat->options.output.format == OUTPUT_JSON)
		stat_json_row(stat, &row);
	else
		stat_text_row(stat, &row);
}

static void print_event(struct stat_state *stat, const struct stat_event *event, int type)
{
	for (unsigned int i = 0; i < stat->report->nr_aggregates; i++) {
		const struct run_aggregate *aggregate = stat->report->aggregate[i];

		if (type == STAT_ALL_TYPES || aggregate->types & BIT(type))
			print_row(stat, event, aggregate, type);
	}
}

static void set_time(struct stat_state *stat)
{
	char digits[sizeof(stat->time)] = "summary";
	size_t length = strlen(digits), padding;

	if (stat->report->number)
		length = format_fixed(digits, stat->report->time_ns, 9) - digits;
	padding = TIME_WIDTH - MIN(length, TIME_WIDTH);
	memset(stat->time, ' ', padding);
	*(char *)mempcpy(stat->time + padding, digits, length) = '\0';
}

void stat_print(struct stat_state *stat, const struct run_report *report)
{
	bool text = stat->options.output.format == OUTPUT_TEXT;

	stat->report = report;
	stat->with_spread = !report->number && report->nr_runs > 1;
	set_time(stat);
	if (text)
		stat_text_header(stat);
	for (unsigned int i = 0; i < stat->nr_events; i++) {
		const struct stat_event *event = &stat->events[i];

		if (!event->per_type) {
			print_event(stat, event, STAT_ALL_TYPES);
			continue;
		}
		for (unsigned int type = 0; type < run_info(stat->run)->nr_types; type++)
			if (!event->spec->one_type || event->spec->on[type].counters)
				print_event(stat, event, type);
	}
	if (text)
		stat_text_footer(stat);
}
