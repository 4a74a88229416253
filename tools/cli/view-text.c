// SPDX-License-Identifier: MIT
/*
 * The views for people. A live frame changes no mode of the terminal that outlasts it, so
 * there is nothing to restore if the command is killed.
 */
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "output/paragraph.h"
#include "cli/view-table.h"

#define FRAME_BEGIN	"\033[H\033[?7l"	/* go home, and clip long lines */
#define LINE_END	"\033[K\n"
#define FRAME_END	"\033[J\033[?7h"

#define PAGE_WIDTH	80
#define TIME_WIDTH	10
#define MIN_BAR		5
#define MAX_BAR		40
#define NOTE_LINES	4	/* that rows leave free in a live frame */

/* Of a column, with the mark that follows the number. */
static const struct {
	int width;
	const char *name;
} units[] = {
	[VIEW_BANDWIDTH] = { 10, "MB/s" },
	[VIEW_TRAFFIC] = { 13, "lines" },
	[VIEW_LINES] = { 13, "lines" },
	[VIEW_LOADS] = { 13, "loads" },
	[VIEW_INSTRUCTIONS] = { 13, "instructions" },
	[VIEW_BYTES] = { 13, "bytes" },
	[VIEW_PERCENT] = { 10, "%" },
	[VIEW_MPKI] = { 10, "MPKI" },
};

static const char marks[] = {
	[PMUTAP_EXACT] = ' ', [PMUTAP_ESTIMATED] = '~', [PMUTAP_PARTIAL] = '+',
	[PMUTAP_SUSPECT] = '?', [PMUTAP_UNAVAILABLE] = ' ',
};

bool view_on_terminal(const struct output *output)
{
	const char *kind = getenv("TERM");

	return output->format == OUTPUT_TEXT && isatty(fileno(output->file)) &&
	       !(kind && !strcmp(kind, "dumb"));
}

/* Bars take the place of the errors, at the end of a row. */
static bool has_bars(const struct view_table *table)
{
	return table->live || (table->terminal && table->is_curve);
}

static void end_line(struct view_table *table)
{
	fputs(table->live ? LINE_END : "\n", table->output->file);
	table->lines_left--;
}

static void add_note(struct view_table *table, const char *prefix, const char *text)
{
	size_t length = strlen(prefix);
	char *note;

	for (unsigned int i = 0; i < table->nr_notes; i++)
		if (!strncmp(table->notes[i], prefix, length) &&
		    !strcmp(table->notes[i] + length, text))
			return;
	if (table->nr_notes < VIEW_MAX_NOTES && asprintf(&note, "%s%s", prefix, text) >= 0)
		table->notes[table->nr_notes++] = note;
}

static void add_notes(struct view_table *table, struct metric_value value)
{
	static const char * const prefixes[] = {
		[PMUTAP_PARTIAL] = "+ partial: ",
		[PMUTAP_SUSPECT] = "? suspect: ",
		[PMUTAP_UNAVAILABLE] = "n/a: ",
	};

	if (value.quality == PMUTAP_ESTIMATED)
		add_note(table, "~ estimated", has_bars(table) ? "" : "; +- is the 95% interval");
	else if (value.reason)
		add_note(table, prefixes[value.quality], value.reason);
	if (value.note)
		add_note(table, "", value.note);
}

static void format_count(char *text, size_t size, double number)
{
	uint64_t count = number + 0.5;

	if (count >= 1000000000)
		snprintf(text, size, number < 1e14 ? "%.3fG" : "%.0fG", number / 1e9);
	else if (count >= 1000000)
		snprintf(text, size, "%" PRIu64 ",%03" PRIu64 ",%03" PRIu64, count / 1000000,
			 count / 1000 % 1000, count % 1000);
	else if (count >= 1000)
		snprintf(text, size, "%" PRIu64 ",%03" PRIu64, count / 1000, count % 1000);
	else
		snprintf(text, size, "%" PRIu64, count);
}

static void put_value(struct view_table *table, struct metric_value value, enum view_unit unit)
{
	char text[32] = "n/a";

	if (unit == VIEW_BANDWIDTH)
		value = metric_divide(metric_scale(value, LINE_BYTES * 1e3),
				      (struct metric_value){ .value = table->report->elapsed_ns },
				      "no time has passed");
	if (metric_known(value)) {
		if (unit == VIEW_BANDWIDTH || unit == VIEW_PERCENT || unit == VIEW_MPKI)
			snprintf(text, sizeof(text), "%.*f", value.value < 1e5 ? 2 : 0,
				 value.value);
		else
			format_count(text, sizeof(text), value.value);
	}
	fprintf(table->output->file, " %*s%c", units[unit].width - 2, text, marks[value.quality]);
	add_notes(table, value);
}

static void put_error(const struct view_table *table, struct metric_value value)
{
	FILE *file = table->output->file;

	if (value.quality != PMUTAP_ESTIMATED || has_bars(table))
		return;
	if (!isfinite(value.error))
		fputs(" +-?", file);
	else if (value.error < value.value)
		fprintf(file, " +-%.1f%%", 100 * value.error / value.value);
	else
		fprintf(file, " +-%.*f", value.error < 10 ? 2 : 0, value.error);
}

static bool has_times(const struct view_table *table)
{
	return table->report->number && !table->live;
}

static void put_scope(const struct view_table *table, const char *scope, const char *label)
{
	int gap = table->scope_width - (int)strlen(scope);
	FILE *file = table->output->file;

	output_plain(file, scope);
	fprintf(file, "%*s", MAX(gap, label ? 3 : 0), label ?: "");
}

/* False if a live frame is full. */
static bool begin_row(struct view_table *table, const char *scope, const char *label)
{
	if (table->lines_left <= NOTE_LINES) {
		table->hidden_rows++;
		return false;
	}
	if (has_times(table))
		fprintf(table->output->file, "%*.3f ", TIME_WIDTH - 1,
			(double)table->report->time_ns / NSEC_PER_SEC);
	put_scope(table, scope, label);
	return true;
}

static void put_heading(struct view_table *table)
{
	const struct run_report *report = table->report;
	FILE *file = table->output->file;

	fprintf(file, "%s%s; %s", has_times(table) ? "# " : "", table->title, table->subject);
	if (table->live)
		fprintf(file, "; at %.1f s", (double)report->time_ns / NSEC_PER_SEC);
	else if (!report->number && !table->is_curve)
		fprintf(file, "; %.3f s", (double)report->elapsed_ns / NSEC_PER_SEC);
	end_line(table);

	if (has_times(table))
		fprintf(file, "#%*s ", TIME_WIDTH - 2, "time");
	else
		end_line(table);
	put_scope(table, "", NULL);
	for (const struct view_column *c = table->column; c < table->column + VIEW_MAX_COLUMNS; c++)
		if (c->heading)
			fprintf(file, "%*s ", units[c->unit].width - 1, c->heading);
	end_line(table);
}

void view_text_begin(struct view_table *table)
{
	FILE *file = table->output->file;
	struct winsize size = { 0 };
	bool anew = table->headed && !table->report->number && !table->is_curve;

	if (!table->headed)
		table->terminal = view_on_terminal(table->output);
	if (table->terminal)
		ioctl(fileno(file), TIOCGWINSZ, &size);
	table->live = table->terminal && table->report->number;
	table->width = size.ws_col ?: PAGE_WIDTH;
	/* A line feed on the last line would scroll. */
	table->lines_left = table->live && size.ws_row ? size.ws_row - 1 : INT_MAX;
	table->hidden_rows = 0;

	if (table->live || anew) {
		view_table_free(table);
		fputs(table->live ? FRAME_BEGIN : "\n", file);
	}
	if (table->live || anew || !table->headed)
		put_heading(table);
	table->headed = true;
}

static void put_bar(const struct view_table *table, int used, double share)
{
	int room = MIN(table->width - used - 3, MAX_BAR);
	FILE *file = table->output->file;

	if (room < MIN_BAR)
		return;
	putc('|', file);
	for (int i = 0; i < room; i++)
		putc(i + 0.5 < share * room ? '#' : ' ', file);
	putc('|', file);
}

void view_text_row(struct view_table *table, const struct view_row *row)
{
	int used = table->scope_width;

	if (row->repeats || !begin_row(table, row->scope, row->label))
		return;
	for (unsigned int i = 0; i < VIEW_MAX_COLUMNS; i++) {
		enum view_unit unit = table->column[i].unit;

		if (!table->column[i].heading)
			continue;
		if (row->cell[i].metric)
			put_value(table, row->cell[i].value, unit);
		else
			fprintf(table->output->file, "%*s ", units[unit].width - 1, "-");
		used += units[unit].width;
	}
	if (row->bar >= 0 && has_bars(table))
		put_bar(table, used, row->bar);
	for (unsigned int i = 0; i < VIEW_MAX_COLUMNS; i++)
		if (table->column[i].heading && row->cell[i].metric)
			put_error(table, row->cell[i].value);
	end_line(table);
}

void view_text_single(struct view_table *table, const char *scope, struct metric_value value,
		      enum view_unit unit, const char *words)
{
	FILE *file = table->output->file;
	const struct view_column *first = table->column;

	if (!begin_row(table, scope, NULL))
		return;
	fprintf(file, "%*s", MAX(units[first->unit].width - units[unit].width, 0), "");
	put_value(table, value, unit);
	fprintf(file, "%s%s%s", units[unit].name, *words ? " " : "", words);
	put_error(table, value);
	end_line(table);
}

/* Breaks @note at spaces, and indents what follows a break. */
static void put_note(struct view_table *table, const char *note)
{
	const char *margin = has_times(table) ? "# " : "";
	size_t room = MAX(MIN(table->width, 2 * PAGE_WIDTH), PAGE_WIDTH / 2) - 4;

	for (const char *indent = ""; *note && table->lines_left > 0; indent = "  ") {
		fprintf(table->output->file, "%s%s", margin, indent);
		note = paragraph_print_line(table->output->file, room, note);
		end_line(table);
	}
}

void view_text_end(struct view_table *table)
{
	FILE *file = table->output->file;

	if (table->hidden_rows)
		fprintf(file, "(%u more lines do not fit)", table->hidden_rows);
	if (table->hidden_rows || (table->nr_notes_shown < table->nr_notes && !has_times(table)))
		end_line(table);
	while (table->nr_notes_shown < table->nr_notes)
		put_note(table, table->notes[table->nr_notes_shown++]);
	if (table->live)
		fputs(FRAME_END, file);
}
