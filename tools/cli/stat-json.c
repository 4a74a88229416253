// SPDX-License-Identifier: MIT
/* The keys of perf 6.12, in its order and spacing, and then the quality. */
#include <inttypes.h>

#include "cli/stat.h"

void stat_json_count(FILE *out, const struct pmutap_spec *spec, const struct run_value *value)
{
	fputs("\"counter-value\" : \"", out);
	if (value->quality == PMUTAP_UNAVAILABLE)
		fputs(stat_absence(value), out);
	else if (spec->scale == 1)
		fprintf(out, "%" PRIu64 ".000000", value->count);
	else
		fprintf(out, "%f", value->count * spec->scale);
	fprintf(out, "\", \"unit\" : \"%s\", \"event\" : ", spec->unit);
}

void stat_json_quality(FILE *out, const struct run_value *value)
{
	fprintf(out, ", \"quality\" : \"%s\"", pmutap_quality_name(value->quality));
	if (value->error)
		fprintf(out, ", \"error-pct\" : %.2f", stat_error_pct(value));
	if (value->reason) {
		fputs(", \"reason\" : ", out);
		output_json_string(out, value->reason);
	}
	if (value->note) {
		fputs(", \"note\" : ", out);
		output_json_string(out, value->note);
	}
	fputs("}\n", out);
}

static void put_scope(FILE *out, const struct stat_row *row)
{
	static const char * const keys[] = {
		[RUN_PER_CORE] = "core",
		[RUN_PER_DIE] = "die",
		[RUN_PER_SOCKET] = "socket",
		[RUN_PER_NODE] = "node",
	};
	const struct run_aggregate *aggregate = row->aggregate;

	if (aggregate->kind == RUN_PER_CPU) {
		fprintf(out, "\"cpu\" : \"%d\", ", aggregate->id);
	} else if (aggregate->kind == RUN_PER_THREAD) {
		fputs("\"thread\" : ", out);
		output_json_string(out, aggregate->name);
		fputs(", ", out);
	} else if (aggregate->kind != RUN_ALL) {
		fprintf(out, "\"%s\" : \"%s\", \"aggregate-number\" : %u, ", keys[aggregate->kind],
			aggregate->name, row->nr_cpus);
	}
}

void stat_json_row(struct stat_state *stat, const struct stat_row *row)
{
	const struct run_value *value = &row->value;
	FILE *out = stat->options.output.file;
	const char *time = stat->time;

	while (*time == ' ')
		time++;
	putc('{', out);
	if (stat->report->number)
		fprintf(out, "\"interval\" : %s, ", time);
	put_scope(out, row);
	stat_json_count(out, row->spec, value);
	fputs(row->label, out);
	if (stat->with_spread)
		fprintf(out, ", \"variance\" : %.2f", stat_spread_pct(value));
	fprintf(out, ", \"event-runtime\" : %" PRIu64 ", \"pcnt-running\" : %.2f", value->running_ns,
		value->enabled_ns ? 100.0 * value->running_ns / value->enabled_ns : 100);
	fprintf(out, ", \"metric-value\" : \"%f\", \"metric-unit\" : \"%s\"",
		row->metric.unit ? row->metric.value : 0, row->metric.unit ?: "");
	stat_json_quality(out, value);
}
