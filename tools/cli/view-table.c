// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/view-table.h"

static const struct unit {
	const char *name;
	unsigned int factor;
	bool whole;
	bool has_rate;
} units[] = {
	[VIEW_BANDWIDTH] = { "bytes", VIEW_LINE_BYTES, true, true },
	[VIEW_TRAFFIC] = { "bytes", VIEW_LINE_BYTES, true, true },
	[VIEW_LINES] = { "lines", 1, true, true },
	[VIEW_LOADS] = { "loads", 1, true, true },
	[VIEW_INSTRUCTIONS] = { "instructions", 1, true, true },
	[VIEW_BYTES] = { "bytes", 1, true },
	[VIEW_PERCENT] = { "%", 1 },
	[VIEW_MPKI] = { "per 1000 instructions", 1 },
};

#define NUMBER_SIZE	32

/* A value's numbers as text; empty where there is none. */
struct numbers {
	char value[NUMBER_SIZE], rate[NUMBER_SIZE], error[NUMBER_SIZE];
};

static void format_number(char *text, double number, bool whole)
{
	if (whole)
		snprintf(text, NUMBER_SIZE, "%" PRIu64, (uint64_t)(number + 0.5));
	else
		snprintf(text, NUMBER_SIZE, "%.4f", number);
}

static void format_numbers(struct numbers *numbers, const struct view_table *table,
			   const struct metric_value *value, const struct unit *unit)
{
	double number = value->value * unit->factor;

	numbers->value[0] = numbers->rate[0] = numbers->error[0] = '\0';
	if (!metric_known(*value))
		return;
	format_number(numbers->value, number, unit->whole);
	if (unit->has_rate && table->report->elapsed_ns)
		format_number(numbers->rate, number * NSEC_PER_SEC / table->report->elapsed_ns,
			      true);
	if ((value->error || value->quality == PMUTAP_ESTIMATED) && value->value &&
	    isfinite(value->error))
		snprintf(numbers->error, NUMBER_SIZE, "%.2f", 100 * value->error / value->value);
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
		row->scope, cell->metric, numbers->value, unit->name, numbers->rate,
		pmutap_quality_name(cell->value.quality), numbers->error, cell->value.reason,
	};

	if (*table->time) {
		fputs_unlocked(table->time, file);
		fputs_unlocked(separator, file);
	}
	if (row->ways)
		fprintf(file, "%u%s", row->ways, separator);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (i)
			fputs_unlocked(separator, file);
		if (fields[i] && *fields[i])
			output_csv_field(file, fields[i], separator);
	}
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
		snprintf(table->time, sizeof(table->time), "%" PRIu64 ".%09" PRIu64,
			 report->time_ns / NSEC_PER_SEC, report->time_ns % NSEC_PER_SEC);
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
