// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/stat.h"
#include "cli/view-table.h"

static const struct unit {
	const char *name;
	unsigned int factor;
	unsigned int decimals;
	bool has_rate;
} units[] = {
	[VIEW_BANDWIDTH] = { "bytes", VIEW_LINE_BYTES, 0, true },
	[VIEW_TRAFFIC] = { "bytes", VIEW_LINE_BYTES, 0, true },
	[VIEW_LINES] = { "lines", 1, 0, true },
	[VIEW_LOADS] = { "loads", 1, 0, true },
	[VIEW_INSTRUCTIONS] = { "instructions", 1, 0, true },
	[VIEW_BYTES] = { "bytes", 1, 0 },
	[VIEW_PERCENT] = { "%", 1, 4 },
	[VIEW_MPKI] = { "MPKI", 1, 4 },
};

/* Of a number, and of the name of a metric, unit or quality. */
#define FIELD_SIZE	32

/* A value's numbers as text; empty where there is none. */
struct numbers {
	char value[FIELD_SIZE], rate[FIELD_SIZE], error[FIELD_SIZE];
};

/* printf() would cost several times the rest of a line. */
static void format_number(char *text, double number, unsigned int decimals)
{
	for (unsigned int i = 0; i < decimals; i++)
		number *= 10;
	*stat_put_fixed(text, MIN(number + 0.5, 1e19), decimals) = '\0';
}

static void format_numbers(struct numbers *numbers, const struct view_table *table,
			   const struct metric_value *value, const struct unit *unit)
{
	double number = value->value * unit->factor;

	numbers->value[0] = numbers->rate[0] = numbers->error[0] = '\0';
	if (!metric_known(*value))
		return;
	format_number(numbers->value, number, unit->decimals);
	if (unit->has_rate && table->report->elapsed_ns)
		format_number(numbers->rate, number * NSEC_PER_SEC / table->report->elapsed_ns, 0);
	if ((value->error || value->quality == PMUTAP_ESTIMATED) && value->value &&
	    isfinite(value->error))
		format_number(numbers->error, 100 * value->error / value->value, 2);
}

static void put_key(FILE *file, const char *key)
{
	fputs_unlocked(", \"", file);
	fputs_unlocked(key, file);
	fputs_unlocked("\": ", file);
}

static void put_number(FILE *file, const char *key, const char *number)
{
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
		     const struct view_cell *cell, const struct unit *unit,
		     const struct numbers *numbers)
{
	FILE *file = table->output->file;

	putc('{', file);
	if (table->report->number)
		fprintf(file, "\"interval\": %s, ", table->time);
	if (row->ways)
		fprintf(file, "\"ways\": %u, ", row->ways);
	fputs("\"scope\": ", file);
	output_json_string(file, row->scope);
	put_string(file, "metric", cell->metric);
	put_number(file, "value", numbers->value);
	put_string(file, "unit", unit->name);
	if (unit->has_rate)
		put_number(file, "per-second", numbers->rate);
	put_string(file, "quality", pmutap_quality_name(cell->value.quality));
	if (*numbers->error || cell->value.quality == PMUTAP_ESTIMATED)
		put_number(file, "error-pct", numbers->error);
	put_string(file, "reason", cell->value.reason);
	put_string(file, "note", cell->value.note);
	fputs("}\n", file);
}

static void put_csv(const struct view_table *table, const struct view_row *row,
		    const struct view_cell *cell, const struct unit *unit,
		    const struct numbers *numbers)
{
	const char *separator = table->output->separator;
	FILE *file = table->output->file;
	const char * const fields[] = {
		"", cell->metric, numbers->value, unit->name, numbers->rate,
		pmutap_quality_name(cell->value.quality), numbers->error,
	};
	char line[ARRAY_SIZE(fields) * (FIELD_SIZE + OUTPUT_MAX_SEPARATOR)], *at = line;

	if (*table->time) {
		fputs_unlocked(table->time, file);
		fputs_unlocked(separator, file);
	}
	if (row->ways)
		fprintf(file, "%u%s", row->ways, separator);
	output_csv_field(file, row->scope, separator);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		at = stpcpy(stpcpy(at, fields[i]), separator);
	fwrite_unlocked(line, 1, at - line, file);
	if (cell->value.reason)
		output_csv_field(file, cell->value.reason, separator);
	putc_unlocked('\n', file);
}

static void put_cell(const struct view_table *table, const struct view_row *row,
		     const struct view_cell *cell, enum view_unit unit)
{
	struct numbers numbers;

	format_numbers(&numbers, table, &cell->value, &units[unit]);
	if (table->output->format == OUTPUT_JSON)
		put_json(table, row, cell, &units[unit], &numbers);
	else
		put_csv(table, row, cell, &units[unit], &numbers);
}

void view_table_begin(struct view_table *table, const struct run_report *report)
{
	table->report = report;
	if (report->number)
		*stat_put_fixed(table->time, report->time_ns, 9) = '\0';
	else if (*table->time)
		snprintf(table->time, sizeof(table->time), "summary");
	if (table->output->format == OUTPUT_TEXT)
		view_text_begin(table);
}

void view_table_row(struct view_table *table, const struct view_row *row)
{
	if (table->output->format == OUTPUT_TEXT) {
		view_text_row(table, row);
		return;
	}
	for (unsigned int i = 0; i < VIEW_MAX_COLUMNS; i++)
		if (table->column[i].heading && row->cell[i].metric)
			put_cell(table, row, &row->cell[i], table->column[i].unit);
}

void view_table_single(struct view_table *table, const char *scope, struct view_cell cell,
		       enum view_unit unit, const char *words)
{
	if (table->output->format == OUTPUT_TEXT)
		view_text_single(table, scope, cell.value, unit, words);
	else
		put_cell(table, &(struct view_row){ .scope = scope }, &cell, unit);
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
