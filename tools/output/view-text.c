// SPDX-License-Identifier: MIT
/*
 * The views for people. A live frame changes no mode of the terminal that outlasts it, so
 * there is nothing to restore if the command is killed.
 */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "output/format.h"
#include "output/view.h"

#define FRAME_BEGIN	"\033[H\033[?7l"	/* go home, and clip long lines */
#define LINE_END	"\033[K\n"
#define FRAME_END	"\033[J\033[?7h"

#define PAGE_WIDTH	80
#define TIME_WIDTH	10
#define COUNT_WIDTH	13	/* of a column, with the mark that follows the number */
#define RATIO_WIDTH	10
#define ERROR_WIDTH	6
#define MIN_BAR		5
#define MAX_BAR		40
#define NOTE_LINES	4	/* that rows leave free in a live frame */

/* A row is idle if it has at most this share of each amount of the total. */
#define IDLE_SHARE	0.001

static const struct {
	char mark;
	const char *lead;
} qualities[] = {
	[PMUTAP_EXACT] = { ' ', "" },
	[PMUTAP_ESTIMATED] = { '~', "~ estimated: " },
	[PMUTAP_PARTIAL] = { '+', "+ partial: " },
	[PMUTAP_SUSPECT] = { '?', "? suspect: " },
	[PMUTAP_UNAVAILABLE] = { ' ', "n/a: " },
};

/* One table of a report. Its values are those of the place that is being printed. */
struct table {
	struct view_printer *printer;
	struct view_part part;
	struct column {
		const char *heading;
		int width;
		bool has_error;
	} columns[VIEW_MAX_CELLS];
	unsigned int nr_columns;
	bool needs_heading;
	struct value values[VIEW_MAX_CELLS];
	struct value totals[VIEW_MAX_CELLS];
};

bool view_on_terminal(const struct writer *out)
{
	const char *kind = getenv("TERM");

	return out->format == FORMAT_TEXT && isatty(out->target.fd) &&
	       !(kind && !strcmp(kind, "dumb"));
}

static bool has_times(const struct view_printer *printer)
{
	return !printer->ways && printer->report->number && !printer->live;
}

static void end_line(struct view_printer *printer)
{
	const char *end = printer->live ? LINE_END : "\n";

	writer_bytes(printer->out, end, strlen(end));
	printer->lines_left--;
}

static bool is_traffic(const struct metric *metric)
{
	return metric_adds_up(metric) && !strcmp(metric->unit, "bytes");
}

static bool is_whole_number(const struct view_printer *printer, const struct metric *metric)
{
	return !metric_decimals(metric) && !(is_traffic(metric) && printer->view->in_mbps);
}

/* Bytes of traffic are shown as MB/s or as lines. */
static double scale_of(const struct view_printer *printer, const struct metric *metric)
{
	if (!is_traffic(metric))
		return 1;
	return printer->view->in_mbps ? 1e3 / printer->report->elapsed_ns : 1.0 / LINE_BYTES;
}

static const char *unit_of(const struct view_printer *printer, const struct metric *metric)
{
	if (!is_traffic(metric))
		return metric->unit;
	return printer->view->in_mbps ? "MB/s" : "lines";
}

/* Notes that never change are left to the manual, and the headings say "whole socket". */
static void add_footnotes(struct writer *out, const struct value *value)
{
	for_each_reason(reason, value->reasons & ~(REASONS_FIXED_NOTES | REASON(WHOLE_SOCKET))) {
		const struct value alone = { .reasons = BIT(reason), .known = value->known };

		if (BIT(reason) & REASONS_ESTIMATED && value->known)
			writer_footnote(out, PMUTAP_ESTIMATED, "+- is the 95% interval");
		else if (BIT(reason) & REASONS_FLAWS || value->known)
			writer_footnote(out, value_quality(&alone), value_reason_text(value, reason));
	}
}

static void put_value(struct view_printer *printer, const struct metric *metric,
		      const struct value *value, int width)
{
	double number = value->number * scale_of(printer, metric);
	char text[FORMAT_NUMBER_SIZE] = "n/a";

	if (value_is_elsewhere(value)) {
		writer_printf(printer->out, "%*s ", width - 1, "-");
		return;
	}
	if (value->known && !is_whole_number(printer, metric))
		*format_real(text, number, fabs(number) < 1e5 ? 2 : 0) = '\0';
	else if (value->known && fabs(number) >= 999999999.5)
		*format_text(format_real(text, number / 1e9, fabs(number) < 1e14 ? 3 : 0), "G") = '\0';
	else if (value->known)
		*format_grouped(text, llround(number)) = '\0';
	writer_printf(printer->out, " %*s%c", width - 2, text, qualities[value_quality(value)].mark);
	add_footnotes(printer->out, value);
}

/* An interval that reaches 0 is given in the value's own unit. */
static const char *error_text(const struct view_printer *printer, const struct metric *metric,
			      const struct value *value, char text[FORMAT_NUMBER_SIZE])
{
	double pct = pmutap_value_error_pct(value), error = value->error * scale_of(printer, metric);

	if (!value->known || !(value->reasons & REASONS_ESTIMATED))
		return "";
	if (!isfinite(pct))
		return "?";
	if (value->error < fabsl(value->number))
		*format_text(format_real(text, pct, 1), "%") = '\0';
	else
		*format_real(text, error, error < 10 ? 2 : 0) = '\0';
	return text;
}

static void put_heading(struct table *table)
{
	struct view_printer *printer = table->printer;

	if (has_times(printer))
		writer_printf(printer->out, "#%*s ", TIME_WIDTH - 2, "time");
	else
		end_line(printer);
	writer_printf(printer->out, "%*s", printer->scope_width, "");
	for (const struct column *column = table->columns;
	     column < table->columns + table->nr_columns; column++) {
		writer_printf(printer->out, "%*s ", column->width - 1, column->heading);
		if (column->has_error)
			writer_printf(printer->out, "%*s", ERROR_WIDTH, "+-");
	}
	end_line(printer);
}

/* Returns false if a live frame is full. */
static bool begin_line(struct table *table, const char *name, const char *label)
{
	struct view_printer *printer = table->printer;
	int gap = printer->scope_width - (int)strlen(name);

	if (printer->lines_left <= NOTE_LINES) {
		printer->nr_cut++;
		return false;
	}
	if (table->needs_heading)
		put_heading(table);
	table->needs_heading = false;
	if (has_times(printer))
		writer_printf(printer->out, "%*.3f ", TIME_WIDTH - 1,
			      (double)printer->report->time_ns / NSEC_PER_SEC);
	writer_plain(printer->out, name);
	writer_printf(printer->out, "%*s", MAX(gap, *label ? 3 : 0), label);
	return true;
}

/* A share fills the bar at 100%, and an amount at the most that has been seen. */
static void put_bar(struct view_printer *printer, double length, bool is_share)
{
	int room = MIN(printer->width - (int)writer_column(printer->out) - 3, MAX_BAR);
	char bar[MAX_BAR + 2];

	if (!printer->live && !(printer->terminal && printer->ways))
		return;
	if (!is_share)
		printer->peak = fmax(printer->peak, length);
	if (room < MIN_BAR)
		return;
	for (int i = 0; i < room; i++)
		bar[i] = (i + 0.5) * (is_share ? 100 : printer->peak) < length * room ? '#' : ' ';
	writer_printf(printer->out, "|%.*s|", room, bar);
}

/* Prints the columns from @first on that share a line, and returns the cell after them. */
static const struct view_cell *put_line(struct table *table, const struct view_cell *first,
					const char *name, const char *label)
{
	struct view_printer *printer = table->printer;
	const struct value *values = table->values;
	const struct column *column = table->columns;
	bool any = false, has_bar = false, is_share = false;
	const struct view_cell *end = first;
	char text[FORMAT_NUMBER_SIZE];
	double bar = 0;

	for (; end < table->part.end && end->item->kind == ITEM_COLUMN; end++)
		any |= !value_is_elsewhere(&values[end - table->part.first]);
	if (!any || !begin_line(table, name, label))
		return end;
	for (const struct view_cell *cell = first; cell < end; cell++) {
		const struct value *value = &values[cell - table->part.first];
		const struct metric *metric = cell->metric->metric;

		put_value(printer, metric, value, column->width);
		if (column++->has_error)
			writer_printf(printer->out, " %*s", ERROR_WIDTH - 1,
				      error_text(printer, metric, value, text));
		if (cell->item->bar && value->known) {
			has_bar = true;
			is_share = metric->kind == METRIC_SHARE;
			bar += value->number * scale_of(printer, metric);
		}
	}
	if (has_bar)
		put_bar(printer, bar, is_share);
	end_line(printer);
	return end;
}

static int width_of(const struct view_printer *printer, const struct metric *metric)
{
	return is_whole_number(printer, metric) ? COUNT_WIDTH : RATIO_WIDTH;
}

static void put_figure(struct table *table, const struct view_cell *cell, const char *name)
{
	const struct value *value = &table->values[cell - table->part.first];
	const struct metric *metric = cell->metric->metric;
	struct view_printer *printer = table->printer;
	const char *words = cell->item->text, *error;
	char text[FORMAT_NUMBER_SIZE];

	if (value_is_elsewhere(value) || !begin_line(table, name, ""))
		return;
	put_value(printer, metric, value, width_of(printer, metric));
	error = error_text(printer, metric, value, text);
	writer_printf(printer->out, "%s%s%s%s%s", unit_of(printer, metric), *words ? " " : "", words,
		      *error ? ", +-" : "", error);
	end_line(printer);
}

/* Fills table->values, and returns whether the place has any. */
static bool fetch_values(struct table *table, const struct place *place, unsigned int row)
{
	/* A machine's only socket would repeat the total. */
	bool repeats = place->kind == PLACE_SOCKET && run_info(table->printer->run)->nr_sockets == 1;
	bool any = false;

	for (const struct view_cell *cell = table->part.first; cell < table->part.end; cell++) {
		struct value *value = &table->values[cell - table->part.first];

		if (!cell->metric || (cell->item->at == AT_ANY ? repeats : row != ROW_ALL))
			*value = (struct value){};
		else
			*value = view_value(table->printer, cell, place, row);
		any |= !value_is_elsewhere(value);
	}
	return any;
}

static bool is_idle(const struct table *table, const struct place *place)
{
	if (table->printer->with_idle ||
	    (place->kind != PLACE_CPU && place->kind != PLACE_CORE && place->kind != PLACE_THREAD))
		return false;
	for (const struct view_cell *cell = table->part.first; cell < table->part.end; cell++) {
		const struct value *value = &table->values[cell - table->part.first];
		const struct value *total = &table->totals[cell - table->part.first];

		if (value_is_elsewhere(value) || !metric_adds_up(cell->metric->metric) || !total->known)
			continue;
		if (!value->known || fabsl(value->number) > IDLE_SHARE * fabsl(total->number))
			return false;
	}
	return true;
}

static void put_place(struct table *table, const char *name)
{
	const struct view_cell *cell = table->part.first;
	char ways[sizeof("4294967295 ways")] = "";
	const char *label = ways;

	if (table->printer->ways)
		sprintf(ways, "%u way%c", table->printer->ways, table->printer->ways > 1 ? 's' : ' ');
	while (cell < table->part.end) {
		if (cell->item->kind == ITEM_LINE)
			label = cell++->item->text;
		else if (cell->item->kind == ITEM_FIGURE)
			put_figure(table, cell++, name);
		else
			cell = put_line(table, cell, name, label);
	}
}

/* A column gets one for its error if any of its lines can be an estimate. */
static void find_columns(struct table *table)
{
	unsigned int index = 0;

	table->nr_columns = 0;
	for (const struct view_cell *cell = table->part.first; cell < table->part.end; cell++) {
		const char *heading = cell->item->text;

		if (cell->item->kind == ITEM_LINE)
			index = 0;
		if (cell->item->kind != ITEM_COLUMN)
			continue;
		if (index == table->nr_columns)
			table->columns[table->nr_columns++] = (struct column){
				.heading = heading,
				.width = MAX(width_of(table->printer, cell->metric->metric),
					     (int)strlen(heading) + 2),
			};
		table->columns[index++].has_error |= run_estimates(table->printer->run, cell->metric);
	}
}

/* On a hybrid, the total is followed by the share of each core type. */
static void put_core_types(struct table *table, const struct place *place)
{
	const struct pmutap_machine *machine = run_machine(table->printer->run);

	for (unsigned int type = 0; type < machine->info.nr_types; type++)
		if (place->types & BIT(type) && place->types != BIT(type) &&
		    fetch_values(table, place, ROW_TYPE + type))
			put_place(table, pmutap_role_name(machine->role[type]));
}

static void put_table(struct table *table)
{
	const struct run_report *report = table->printer->report;

	for (unsigned int i = 0; i < report->nr_places; i++) {
		const struct place *place = report->places[i];
		bool any = fetch_values(table, place, ROW_ALL);

		if (place->kind == PLACE_ALL)
			memcpy(table->totals, table->values,
			       (table->part.end - table->part.first) * sizeof(*table->totals));
		if (any && is_idle(table, place))
			table->printer->nr_idle++;
		else if (any)
			put_place(table, place->name);
		if (any && place->kind == PLACE_ALL && !table->printer->ways)
			put_core_types(table, place);
	}
}

static int find_scope_width(const struct view_printer *printer)
{
	const struct pmutap_machine *machine = run_machine(printer->run);
	enum place_kind rows = run_options(printer->run)->scope.rows;
	int width = rows == PLACE_CORE ? 12 : 8;

	if (rows == PLACE_THREAD)
		return 26;
	if (printer->ways)
		return 12;
	for (unsigned int type = 0; machine->info.nr_types > 1 && type < machine->info.nr_types; type++)
		width = MAX(width, (int)strlen(pmutap_role_name(machine->role[type])) + 1);
	/* Labels go to the right of the name. */
	return printer->bound->cells->item->kind == ITEM_LINE ? width + 2 : width;
}

static void put_title(struct view_printer *printer)
{
	const struct run_report *report = printer->report;
	struct writer *out = printer->out;

	writer_printf(out, "%s%s; %s", has_times(printer) ? "# " : "", printer->view->title,
		      printer->subject);
	if (printer->live)
		writer_printf(out, "; at %.1f s", (double)report->time_ns / NSEC_PER_SEC);
	else if (!report->number && !printer->ways)
		writer_printf(out, "; %.3f s", (double)report->elapsed_ns / NSEC_PER_SEC);
	end_line(printer);
}

/* Returns whether the report begins with a title, as opposed to continuing a table. */
static bool begin_report(struct view_printer *printer)
{
	bool summary = printer->headed && !printer->report->number && !printer->ways;
	bool first = !printer->headed;
	struct winsize size = {};

	if (first) {
		printer->terminal = view_on_terminal(printer->out);
		printer->scope_width = find_scope_width(printer);
	}
	if (printer->terminal)
		ioctl(printer->out->target.fd, TIOCGWINSZ, &size);
	printer->headed = true;
	printer->live = printer->terminal && printer->report->number;
	printer->width = size.ws_col ?: PAGE_WIDTH;
	/* A line feed on the last line would scroll. */
	printer->lines_left = printer->live && size.ws_row ? size.ws_row - 1 : INT_MAX;
	printer->nr_cut = 0;
	printer->nr_idle = 0;

	if (printer->live || summary) {
		writer_forget_footnotes(printer->out);
		writer_printf(printer->out, "%s", printer->live ? FRAME_BEGIN : "\n");
	}
	if (printer->live || summary || first)
		put_title(printer);
	return printer->live || summary || first;
}

/* Breaks a footnote at spaces, and indents what follows a break. */
static void put_footnote(struct view_printer *printer, const struct footnote *footnote)
{
	size_t room = MAX(MIN(printer->width, 2 * PAGE_WIDTH), PAGE_WIDTH / 2) - 4;
	const char *lead = qualities[footnote->quality].lead, *text = footnote->text;

	for (; *text && printer->lines_left > 0; lead = "  ") {
		writer_printf(printer->out, "%s%s", has_times(printer) ? "# " : "", lead);
		text = writer_words(printer->out, room - strlen(lead), text);
		end_line(printer);
	}
}

void view_print_footnotes(struct view_printer *printer)
{
	struct writer *out = printer->out;

	if (out->format != FORMAT_TEXT || !printer->headed)
		return;
	if (printer->nr_idle)
		writer_footnote(out, PMUTAP_EXACT, "Idle rows are left out; --idle shows them.");
	if (printer->nr_cut)
		writer_printf(out, "(%u more lines do not fit)", printer->nr_cut);
	if (printer->nr_cut || (out->nr_shown < out->nr_footnotes && !has_times(printer)))
		end_line(printer);
	while (out->nr_shown < out->nr_footnotes)
		put_footnote(printer, &out->footnotes[out->nr_shown++]);
	if (printer->live)
		writer_printf(out, FRAME_END);
}

static unsigned int count_tables(const struct view_printer *printer)
{
	struct view_part part = {};
	unsigned int count = 0;

	while (view_next_part(printer, &part))
		if (part.first < part.end && part.first->item->kind != ITEM_FIGURE &&
		    (part.first->item->at != AT_CHANNELS || run_options(printer->run)->with_channels))
			count++;
	return count;
}

void view_print_text(struct view_printer *printer)
{
	/* In a log, one heading serves all intervals unless several tables take turns. */
	bool headings = begin_report(printer) || count_tables(printer) > 1;
	struct table table;

	table.printer = printer;
	table.part = (struct view_part){};
	while (view_next_part(printer, &table.part)) {
		find_columns(&table);
		table.needs_heading = headings && table.nr_columns;
		put_table(&table);
	}
	if (!printer->ways)
		view_print_footnotes(printer);
}
