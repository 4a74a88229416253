// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "output/format.h"
#include "cli/view-table.h"

static const struct unit {
	const char *name;
	unsigned int factor;
	unsigned int decimals;
	bool has_rate;
} units[] = {
	[VIEW_BANDWIDTH] = { "bytes", LINE_BYTES, 0, true },
	[VIEW_TRAFFIC] = { "bytes", LINE_BYTES, 0, true },
	[VIEW_LINES] = { "lines", 1, 0, true },
	[VIEW_LOADS] = { "loads", 1, 0, true },
	[VIEW_INSTRUCTIONS] = { "instructions", 1, 0, true },
	[VIEW_BYTES] = { "bytes", 1, 0 },
	[VIEW_PERCENT] = { "%", 1, 4 },
	[VIEW_MPKI] = { "MPKI", 1, 4 },
};

/* Of a number, and of the name of a metric, unit or quality, with the separator. */
#define FIELD_SIZE	(32 + OUTPUT_MAX_SEPARATOR)

/* These three write nothing if there is no such number. */
static char *format_value(char *at, const struct metric_value *value, const struct unit *unit)
{
	return metric_known(*value) ? format_real(at, value->value * unit->factor, unit->decimals) : at;
}

static char *format_rate(char *at, const struct metric_value *value, const struct unit *unit,
			 uint64_t elapsed_ns)
{
	if (!metric_known(*value) || !unit->has_rate || !elapsed_ns)
		return at;
	return format_real(at, value->value * unit->factor * NSEC_PER_SEC / elapsed_ns, 0);
}

static char *format_error(char *at, const struct metric_value *value)
{
	if ((!value->error && value->quality != PMUTAP_ESTIMATED) || !metric_known(*value) ||
	    !value->value || !isfinite(value->error))
		return at;
	return format_real(at, 100 * value->error / value->value, 2);
}

static void put_key(FILE *file, const char *key)
{
	fputs_unlocked(", \"", file);
	fputs_unlocked(key, file);
	fputs_unlocked("\": ", file);
}

static void put_number(FILE *file, const char *key, char *number, char *end)
{
	*end = '\0';
	put_key(file, key);
	fputs_unlocked(*number ? number : "null", file);
}

static void put_string(FILE *file, const char *key, const char *text)
{
	if (text) {
		put_key(file, key);
		output_json_string(file, text);
	}
}

static void put_json(const struct view_table *table, const struct view_row *row,
		     const struct view_cell *cell, const struct unit *unit)
{
	const struct metric_value *value = &cell->value;
	char number[FORMAT_NUMBER_SIZE], *end;
	FILE *file = table->output->file;

	putc('{', file);
	if (table->report->number)
		fprintf(file, "\"interval\": %s, ", table->time);
	if (row->ways)
		fprintf(file, "\"ways\": %u, ", row->ways);
	fputs("\"scope\": ", file);
	output_json_string(file, row->scope);
	put_string(file, "metric", cell->metric);
	put_number(file, "value", number, format_value(number, value, unit));
	put_string(file, "unit", unit->name);
	if (unit->has_rate)
		put_number(file, "per-second", number,
			   format_rate(number, value, unit, table->report->elapsed_ns));
	put_string(file, "quality", pmutap_quality_name(value->quality));
	end = format_error(number, value);
	if (end > number || value->quality == PMUTAP_ESTIMATED)
		put_number(file, "error-pct", number, end);
	put_string(file, "reason", value->reason);
	put_string(file, "note", value->note);
	fputs("}\n", file);
}

/* The fields that the cells of a row have in common. */
static char *format_lead(char *at, const struct view_table *table, const struct view_row *row)
{
	const char *separator = table->output->separator;

	if (*table->time)
		at = format_text(stpcpy(at, table->time), separator);
	if (row->ways)
		at = format_text(format_integer(at, row->ways), separator);
	return format_text(format_csv_field(at, row->scope, separator), separator);
}

/* @line has the row's lead, up to @at. */
static void put_csv(const struct view_table *table, char *line, char *at,
		    const struct view_cell *cell, const struct unit *unit)
{
	const char *separator = table->output->separator;
	const struct metric_value *value = &cell->value;
	FILE *file = table->output->file;

	at = format_text(stpcpy(at, cell->metric), separator);
	at = format_text(format_value(at, value, unit), separator);
	at = format_text(format_text(at, unit->name), separator);
	at = format_text(format_rate(at, value, unit, table->report->elapsed_ns), separator);
	at = format_text(format_text(at, pmutap_quality_name(value->quality)), separator);
	at = format_text(format_error(at, value), separator);
	fwrite_unlocked(line, 1, at - line, file);
	if (value->reason)
		output_csv_field(file, value->reason, separator);
	putc_unlocked('\n', file);
}

static void put_cells(const struct view_table *table, const struct view_row *row,
		      const struct view_column *column, unsigned int nr_columns)
{
	bool json = table->output->format == OUTPUT_JSON;
	char line[FORMAT_CSV_SIZE(RUN_NAME_SIZE) + 9 * FIELD_SIZE];
	char *at = json ? line : format_lead(line, table, row);

	for (unsigned int i = 0; i < nr_columns; i++) {
		if (!column[i].heading || !row->cell[i].metric)
			continue;
		if (json)
			put_json(table, row, &row->cell[i], &units[column[i].unit]);
		else
			put_csv(table, line, at, &row->cell[i], &units[column[i].unit]);
	}
}

void view_table_begin(struct view_table *table, const struct run_report *report)
{
	table->report = report;
	if (report->number)
		*format_fixed(table->time, report->time_ns, 9) = '\0';
	else if (*table->time)
		snprintf(table->time, sizeof(table->time), "summary");
	if (table->output->format == OUTPUT_TEXT)
		view_text_begin(table);
}

void view_table_row(struct view_table *table, const struct view_row *row)
{
	if (table->output->format == OUTPUT_TEXT)
		view_text_row(table, row);
	else
		put_cells(table, row, table->column, VIEW_MAX_COLUMNS);
}

void view_table_single(struct view_table *table, const char *scope, struct view_cell cell,
		       enum view_unit unit, const char *words)
{
	if (table->output->format == OUTPUT_TEXT)
		view_text_single(table, scope, cell.value, unit, words);
	else
		put_cells(table, &(struct view_row){ .scope = scope, .cell[0] = cell },
			  &(struct view_column){ "", unit }, 1);
}

int view_table_end(struct view_table *table)
{
	if (table->output->format == OUTPUT_TEXT)
		view_text_end(table);
	return output_flush(table->output);
}

void view_table_free(struct view_table *table)
{
	while (table->nr_notes)
		free(table->notes[--table->nr_notes]);
	table->nr_notes_shown = 0;
}
