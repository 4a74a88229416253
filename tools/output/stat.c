// SPDX-License-Identifier: MIT
/* Which rows a report has, in which order, and their fields in perf's CSV and JSON. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "lib/error.h"
#include "output/format.h"
#include "output/stat.h"

#define TIME_WIDTH	16
#define UNIT_SIZE	128

/* Errors that are closer than this are printed alike. */
#define SAME_PCT	0.005

static bool is_per_type(const struct stat_printer *printer, const struct pmutap_spec *spec)
{
	return run_info(printer->run)->nr_types > 1 && !spec->unsupported &&
	       spec->source == SOURCE_CORE;
}

static char *make_typed_label(const struct pmutap_spec *spec, const char *pmu)
{
	char *label;
	int length;

	if (spec->one_type)
		return strdup(spec->label);
	if (strncmp(spec->label, "cpu/", 4))
		length = asprintf(&label, "%s/%s/", pmu, spec->label);
	else
		length = asprintf(&label, "%s%s", pmu, spec->label + 3);
	return length < 0 ? NULL : label;
}

int stat_printer_open(struct stat_printer *printer)
{
	const struct pmutap_machine *machine = run_machine(printer->run);
	unsigned int nr_events = run_nr_events(printer->run);

	printer->rows = run_options(printer->run)->scope.rows;
	printer->has_times = run_options(printer->run)->interval_ns;
	printer->typed_labels = calloc(nr_events + 1, sizeof(*printer->typed_labels));
	if (!printer->typed_labels)
		return pmutap_fail_memory();
	for (unsigned int i = 0; i < nr_events; i++) {
		const struct pmutap_spec *spec = run_event(printer->run, i);

		for (unsigned int type = 0; is_per_type(printer, spec) && type < machine->info.nr_types;
		     type++) {
			printer->typed_labels[i][type] =
				make_typed_label(spec, pmutap_role_name(machine->role[type]));
			if (!printer->typed_labels[i][type])
				return pmutap_fail_memory();
		}
	}
	return 0;
}

void stat_printer_close(struct stat_printer *printer)
{
	for (unsigned int i = 0; printer->typed_labels && i < run_nr_events(printer->run); i++)
		for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
			free(printer->typed_labels[i][type]);
	free(printer->typed_labels);
}

/* In perf's JSON a count is a string with six decimals. */
static void put_count(struct writer *out, const struct pmutap_spec *spec, const char *label,
		      const struct value *value)
{
	bool json = out->format == FORMAT_JSON;
	char text[2 * FORMAT_NUMBER_SIZE];

	if (!value->known) {
		row_word(out, "counter-value", stat_absence(value));
	} else if (spec->scale == 1 && !json) {
		row_integer(out, NULL, value->number);
	} else {
		if (spec->scale == 1)
			strcpy(format_integer(text, value->number), ".000000");
		else
			*format_real(text, value->number * spec->scale, json ? 6 : 2) = '\0';
		row_word(out, "counter-value", text);
	}
	row_word(out, "unit", spec->unit);
	row_text(out, "event", label);
}

static void put_place(const struct stat_printer *printer, const struct stat_row *row)
{
	static const char * const keys[] = {
		[PLACE_CORE] = "core", [PLACE_DIE] = "die", [PLACE_SOCKET] = "socket",
		[PLACE_NODE] = "node", [PLACE_THREAD] = "thread",
	};
	const struct place *place = row->place;
	struct writer *out = printer->out;
	bool json = out->format == FORMAT_JSON;

	if (json && printer->report->number)
		row_fixed(out, "interval", printer->report->time_ns, 9);
	else if (!json && printer->has_times)
		row_word(out, NULL, printer->time);
	if (place->kind == PLACE_CPU)
		row_word(out, "cpu", json ? place->name + strlen("CPU") : place->name);
	else if (place->kind != PLACE_ALL)
		row_text(out, keys[place->kind], place->name);
	if (stat_shows_cpus(json ? place->kind : printer->rows))
		row_integer(out, "aggregate-number", row->nr_cpus);
}

/* Many rows have the same reasons, so the last tag is kept if it says nothing else. */
static const char *tag_of(struct stat_printer *printer, const struct value *value)
{
	uint64_t tagged = value->known && !value->error && !value->detail ? value->reasons : 0;

	if (!tagged || tagged != printer->tagged)
		writer_tag(printer->out, value, printer->tag);
	printer->tagged = tagged;
	return printer->tag;
}

/* Scripts count on the number of perf's fields, so qualities go to the end of the last. */
static void put_last_csv_field(struct stat_printer *printer, const char *unit,
			       const struct value *figure, const struct value *value)
{
	char field[UNIT_SIZE + 2 * VALUE_TEXT_SIZE + 8], *at;

	if (!figure && !value->reasons) {
		row_word(printer->out, NULL, unit);
		return;
	}
	at = format_text(field, unit);
	if (figure)
		at = format_text(stpcpy(format_text(at, " ("), tag_of(printer, figure)), ")");
	if (value->reasons)
		at = format_text(stpcpy(format_text(at, *unit ? " [" : "["), tag_of(printer, value)), "]");
	*at = '\0';
	row_word(printer->out, NULL, field);
}

static void put_csv(struct stat_printer *printer, const struct stat_row *row)
{
	struct writer *out = printer->out;

	if (row->spec) {
		put_count(out, row->spec, row->label, &row->value);
		if (printer->with_spread)
			row_printf(out, NULL, "%.2f%%", stat_spread_pct(row));
		row_integer(out, NULL, row->timing.running_ns);
		if (row->timing.running_ns == row->timing.enabled_ns)
			row_word(out, NULL, "100.00");
		else
			row_real(out, NULL, stat_running_pct(&row->timing), 2);
	} else {
		for (int i = printer->with_spread ? 6 : 5; i; i--)
			row_word(out, NULL, "");
	}
	if (row->figure_unit)
		row_value(out, NULL, &row->figure, row->figure_decimals);
	else
		row_word(out, NULL, "");
	put_last_csv_field(printer, row->figure_unit ?: "", row->figure_differs ? &row->figure : NULL,
			   &row->value);
}

/* These are the keys of perf 6.12, in its order. */
static void put_json(const struct stat_printer *printer, const struct stat_row *row)
{
	const struct value *figure = &row->figure;
	char text[VALUE_TEXT_SIZE];
	struct writer *out = printer->out;

	if (row->spec) {
		put_count(out, row->spec, row->label, &row->value);
		if (printer->with_spread)
			row_real(out, "variance", stat_spread_pct(row), 2);
		row_integer(out, "event-runtime", row->timing.running_ns);
		row_real(out, "pcnt-running", stat_running_pct(&row->timing), 2);
	} else {
		row_word(out, "metric", row->label);
	}
	*format_real(text, row->figure_unit ? figure->number : 0, 6) = '\0';
	row_word(out, "metric-value", row->spec || figure->known ? text : NULL);
	row_word(out, "metric-unit", row->figure_unit ?: "");
	row_quality(out, &row->value);
	if (!row->spec || !row->figure_unit)
		return;
	row_word(out, "metric-quality", pmutap_quality_name(value_quality(figure)));
	if (figure->error)
		row_real(out, "metric-error-pct", pmutap_value_error_pct(figure), 2);
	if (figure->reasons & REASONS_FLAWS)
		row_text(out, "metric-reason", pmutap_value_describe(figure, REASONS_FLAWS, text));
	if (figure->reasons)
		row_reasons(out, "metric-reasons", figure->reasons);
}

static void put_row(struct stat_printer *printer, const struct stat_row *row)
{
	if (printer->out->format == FORMAT_TEXT) {
		stat_text_row(printer, row);
		return;
	}
	row_begin(printer->out);
	put_place(printer, row);
	if (printer->out->format == FORMAT_CSV)
		put_csv(printer, row);
	else
		put_json(printer, row);
	row_end(printer->out);
}

/* A rate gets a decimal prefix, for which @unit has room. */
static void add_figure(struct stat_row *row, const struct bound_metric *bound, unsigned int type_row,
		       char unit[UNIT_SIZE])
{
	const struct metric *metric = bound->metric;
	struct value *figure = &row->figure;
	const char *prefix = " KMG";

	*figure = metric_value(bound, row->place->value, type_row);
	if (!figure->known)
		return;
	row->figure_unit = metric->unit;
	row->figure_is_share = metric->kind == METRIC_SHARE;
	row->figure_decimals = metric->decimals;
	row->figure_differs = (figure->reasons ^ row->value.reasons) & ~REASONS_NOTES ||
			      (figure->error && fabs(pmutap_value_error_pct(figure) -
						     pmutap_value_error_pct(&row->value)) > SAME_PCT);
	figure->reasons &= ~REASONS_NOTES;
	for (; metric->kind == METRIC_RATE && figure->number > 1000 && prefix[1]; prefix++) {
		figure->number /= 1000;
		figure->error /= 1000;
	}
	if (*prefix != ' ') {
		*unit = *prefix;
		strcpy(unit + 1, metric->unit);
		row->figure_unit = unit;
	}
}

/* perf has two conventions that show a count differently from how it was measured. */
static void follow_perf(const struct stat_printer *printer, struct stat_row *row)
{
	struct value *value = &row->value;

	if (value->known && !row->timing.enabled_ns) {
		value->known = false;
		value->reasons = (value->reasons & REASONS_PARTIAL) | REASON(NOT_RUN);
	} else if (printer->no_scale && value->reasons & REASON(SCALED)) {
		row->timing.spread *= value->number ? row->timing.raw / value->number : 0;
		value->number = row->timing.raw;
		value->error = 0;
		value->reasons ^= REASON(SCALED) | REASON(UNSCALED);
	}
}

static void print_count(struct stat_printer *printer, const struct place *place,
			unsigned int event, unsigned int type_row)
{
	const struct pmutap_spec *spec = run_event(printer->run, event);
	enum source_domain domain = source_of(spec)->domain;
	char unit[UNIT_SIZE];
	struct stat_row row;

	row.value = place->value[type_row][event];
	/* A socket's second node gets a row, so that nobody takes its traffic for zero. */
	if (value_is_elsewhere(&row.value) && !(place->kind == PLACE_NODE && domain == DOMAIN_SOCKET))
		return;
	row.place = place;
	row.nr_cpus = domain == DOMAIN_CPU ? place->nr_cpus[type_row] : 1;
	row.spec = spec;
	row.label = type_row == ROW_ALL ? spec->label :
					  printer->typed_labels[event][type_row - ROW_TYPE];
	row.timing = place->timing[type_row][event];
	row.figure_unit = NULL;
	row.figure_differs = false;
	follow_perf(printer, &row);
	if (printer->figures[event].metric && row.value.known)
		add_figure(&row, &printer->figures[event], type_row, unit);
	put_row(printer, &row);
}

/* On a hybrid a hardware event has rows for each core type. Text adds their sum. */
static void print_event(struct stat_printer *printer, unsigned int event)
{
	const struct pmutap_spec *spec = run_event(printer->run, event);
	const struct run_report *report = printer->report;
	bool per_type = is_per_type(printer, spec);
	bool with_sum = printer->out->format == FORMAT_TEXT && !spec->one_type;

	for (unsigned int type = 0; per_type && type < run_info(printer->run)->nr_types; type++)
		for (unsigned int i = 0; i < report->nr_places; i++)
			if (report->places[i]->types & BIT(type) &&
			    (!spec->one_type || spec->on[type].counters))
				print_count(printer, report->places[i], event, ROW_TYPE + type);
	for (unsigned int i = 0; i < report->nr_places; i++)
		if (!per_type || (with_sum && __builtin_popcount(report->places[i]->types) > 1))
			print_count(printer, report->places[i], event, ROW_ALL);
}

static void print_metric(struct stat_printer *printer, const struct bound_metric *bound)
{
	const struct metric *metric = bound->metric;
	char unit[UNIT_SIZE];

	snprintf(unit, sizeof(unit), "%s  %s", metric->unit, metric->name);
	for (unsigned int i = 0; i < printer->report->nr_places; i++) {
		const struct place *place = printer->report->places[i];
		const struct value value = metric_value(bound, place->value, ROW_ALL);

		if (!value_is_elsewhere(&value))
			put_row(printer, &(struct stat_row){
				.place = place, .nr_cpus = place->nr_cpus[ROW_ALL],
				.label = metric->name, .value = value, .figure = value,
				.figure_unit = unit, .figure_decimals = metric_decimals(metric),
			});
	}
}

static void set_time(struct stat_printer *printer)
{
	char digits[FORMAT_NUMBER_SIZE] = "summary";
	size_t length = strlen(digits), padding;

	if (printer->report->number)
		length = format_fixed(digits, printer->report->time_ns, 9) - digits;
	padding = TIME_WIDTH - MIN(length, TIME_WIDTH);
	memset(printer->time, ' ', padding);
	*(char *)mempcpy(printer->time + padding, digits, length) = '\0';
}

void stat_print(struct stat_printer *printer, const struct run_report *report)
{
	unsigned int repeats = run_options(printer->run)->repeats;
	bool text = printer->out->format == FORMAT_TEXT;
	const struct bound_metric *metric;

	printer->report = report;
	/* The fields stay the same if -r ends after one run. */
	printer->with_spread = !report->number && repeats > 1 && repeats != RUN_FOREVER;
	set_time(printer);
	if (text)
		stat_text_header(printer);
	for (unsigned int event = 0; event < run_nr_events(printer->run); event++)
		print_event(printer, event);
	for (unsigned int i = 0; (metric = run_metric(printer->run, i)); i++)
		print_metric(printer, metric);
	if (text)
		stat_text_footer(printer);
}

void stat_print_region(void *data, const struct region_row *row)
{
	struct stat_printer *printer = data;
	struct writer *out = printer->out;
	char threads[64] = "all";

	if (row->pid)
		sprintf(threads, "%s%" PRId64 "-thread%" PRId64, row->rank < 0 ? "pid" : "rank",
			row->rank < 0 ? row->pid : row->rank, row->thread);
	if (out->format == FORMAT_TEXT) {
		stat_text_region(printer, row, threads);
		return;
	}
	row_begin(out);
	if (out->format == FORMAT_CSV)
		row_word(out, NULL, "region");
	row_text(out, "region", row->region);
	if (out->format == FORMAT_CSV) {
		row_word(out, NULL, threads);
	} else if (row->pid) {
		row_text(out, "host", row->host);
		if (row->rank >= 0)
			row_integer(out, "rank", row->rank);
		row_integer(out, "pid", row->pid);
		row_integer(out, "thread-number", row->thread);
	}
	row_integer(out, "calls", row->calls);
	put_count(out, row->spec, row->spec->label, &row->value);
	if (out->format == FORMAT_CSV)
		put_last_csv_field(printer, "", NULL, &row->value);
	else
		row_quality(out, &row->value);
	row_end(out);
}
