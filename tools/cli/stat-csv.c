// SPDX-License-Identifier: MIT
/* perf's fields, and no more: a value's quality goes in brackets at the end of the last. */
#include <string.h>

#include "output/format.h"
#include "cli/stat.h"

#define MAX_REMARK	((STAT_CSV_FIELD - 64) / 2)

/* A label whose every character was doubled, the quality, and the short fields. */
#define LINE_SIZE	(2 * PMUTAP_MAX_EVENT_TEXT + STAT_CSV_FIELD + 16 * (48 + OUTPUT_MAX_SEPARATOR))

static char *put_remark(char *at, const char *lead, const char *remark)
{
	return remark ? mempcpy(format_text(at, lead), remark, strnlen(remark, MAX_REMARK)) : at;
}

char *stat_csv_quality(char *at, const struct run_value *value, const char *separator)
{
	char *start = at;

	if (!value->quality && !value->note)
		return at;
	*at++ = '[';
	at = stpcpy(at, value->quality ? pmutap_quality_name(value->quality) : "note");
	if (value->error) {
		at = format_real(format_text(at, " +-"), stat_error_pct(value), 2);
		*at++ = '%';
	}
	at = put_remark(at, ": ", value->reason);
	at = put_remark(at, value->reason ? ". " : ": ", value->note);
	at = stpcpy(at, "]");
	while ((start = strstr(start, separator)))
		*start++ = *separator == ' ' ? '_' : ' ';
	return at;
}

char *stat_csv_count(char *at, const struct pmutap_spec *spec, const struct run_value *value)
{
	if (value->quality == PMUTAP_UNAVAILABLE)
		return stpcpy(at, stat_absence(value));
	if (spec->scale == 1)
		return format_integer(at, value->count);
	return format_real(at, value->count * spec->scale, 2);
}

void stat_csv_row(struct stat_state *stat, const struct stat_row *row)
{
	const char *separator = stat->options.output.separator;
	enum run_aggregation kind = stat->options.run.aggregation;
	const struct run_value *value = &row->value;
	char line[LINE_SIZE], *at = line;

	if (stat->options.run.interval_ns)
		at = format_text(stpcpy(at, stat->time), separator);
	if (kind == RUN_PER_THREAD) {
		at = format_text(format_csv_field(at, row->aggregate->name, separator), separator);
	} else if (kind != RUN_ALL) {
		at = format_text(format_text(at, row->aggregate->name), separator);
		if (kind != RUN_PER_CPU)
			at = format_text(format_integer(at, row->nr_cpus), separator);
	}

	at = format_text(stat_csv_count(at, row->spec, value), separator);
	at = format_text(format_text(at, row->spec->unit), separator);
	at = format_text(stpcpy(at, row->label), separator);
	if (stat->with_spread) {
		at = format_real(at, stat_spread_pct(value), 2);
		at = format_text(format_text(at, "%"), separator);
	}

	at = format_text(format_integer(at, value->running_ns), separator);
	if (value->running_ns == value->enabled_ns)
		at = mempcpy(at, "100.00", 6);
	else
		at = format_real(at, 100.0 * value->running_ns / value->enabled_ns, 2);
	at = format_text(at, separator);
	if (row->metric.unit)
		at = format_real(at, row->metric.value, row->metric.decimals);
	at = format_text(at, separator);
	if (row->metric.unit)
		at = stpcpy(at, row->metric.unit);
	if (row->metric.unit && (value->quality || value->note))
		*at++ = ' ';
	at = stat_csv_quality(at, value, separator);
	*at++ = '\n';
	fwrite_unlocked(line, 1, at - line, stat->options.output.file);
}
