// SPDX-License-Identifier: MIT
/*
 * perf's fields, and no more: a value's quality goes in brackets at the end of the last.
 * printf() would cost more than all the rest of a short interval, so it is not used.
 */
#include <string.h>

#include "cli/stat.h"
#include "events/util.h"

#define MAX_REMARK	((STAT_CSV_FIELD - 64) / 2)

/* A label whose every character was doubled, the quality, and the short fields. */
#define LINE_SIZE	(2 * PMUTAP_MAX_EVENT_TEXT + STAT_CSV_FIELD + 16 * (48 + OUTPUT_MAX_SEPARATOR))

char *stat_put_fixed(char *at, uint64_t number, unsigned int decimals)
{
	char digits[24], *end = digits + sizeof(digits), *first = end;

	if (decimals) {
		for (; decimals--; number /= 10)
			*--first = '0' + number % 10;
		*--first = '.';
	}
	do {
		*--first = '0' + number % 10;
		number /= 10;
	} while (number);
	return mempcpy(at, first, end - first);
}

/* @decimals is 2 or 3. */
static char *put_real(char *at, double value, unsigned int decimals)
{
	double scaled = value * (decimals == 2 ? 100 : 1000) + 0.5;

	return stat_put_fixed(at, MIN(scaled, 1e19), decimals);
}

/* Inline, because most of these strings are one character long or empty. */
static inline char *put(char *at, const char *text)
{
	while (*text)
		*at++ = *text++;
	return at;
}

static char *put_remark(char *at, const char *lead, const char *remark)
{
	return remark ? mempcpy(put(at, lead), remark, strnlen(remark, MAX_REMARK)) : at;
}

char *stat_csv_quality(char *at, const struct run_value *value, const char *separator)
{
	char *start = at;

	if (!value->quality && !value->note)
		return at;
	at = stpcpy(put(at, "["), value->quality ? pmutap_quality_name(value->quality) : "note");
	if (value->error)
		at = put(put_real(put(at, " +-"), stat_error_pct(value), 2), "%");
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
		return stat_put_fixed(at, value->count, 0);
	return put_real(at, value->count * spec->scale, 2);
}

void stat_csv_row(struct stat_state *stat, const struct stat_row *row)
{
	const char *separator = stat->options.output.separator;
	enum run_aggregation kind = stat->options.run.aggregation;
	const struct run_value *value = &row->value;
	FILE *out = stat->options.output.file;
	char line[LINE_SIZE], *at = line;

	if (stat->options.run.interval_ns)
		at = put(stpcpy(at, stat->time), separator);
	if (kind == RUN_PER_THREAD) {
		fwrite_unlocked(line, 1, at - line, out);
		output_csv_field(out, row->aggregate->name, separator);
		at = put(line, separator);
	} else if (kind != RUN_ALL) {
		at = put(put(at, row->aggregate->name), separator);
		if (kind != RUN_PER_CPU)
			at = put(stat_put_fixed(at, row->nr_cpus, 0), separator);
	}

	at = stat_csv_count(at, row->spec, value);
	at = put(put(put(at, separator), row->spec->unit), separator);
	at = put(stpcpy(at, row->label), separator);
	if (stat->with_spread)
		at = put(put(put_real(at, stat_spread_pct(value), 2), "%"), separator);

	at = put(stat_put_fixed(at, value->running_ns, 0), separator);
	if (value->running_ns == value->enabled_ns)
		at = mempcpy(at, "100.00", 6);
	else
		at = put_real(at, 100.0 * value->running_ns / value->enabled_ns, 2);
	at = put(at, separator);
	if (row->metric.unit)
		at = put_real(at, row->metric.value, row->metric.decimals);
	at = put(at, separator);
	if (row->metric.unit)
		at = stpcpy(at, row->metric.unit);
	if (row->metric.unit && (value->quality || value->note))
		*at++ = ' ';
	at = stat_csv_quality(at, value, separator);
	*at++ = '\n';
	fwrite_unlocked(line, 1, at - line, out);
}
