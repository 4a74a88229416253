/* SPDX-License-Identifier: MIT */
/*
 * The output of the views. JSON and CSV have a line for each cell. Text has a line for each
 * row, with reasons and notes below; on a terminal, intervals are drawn over each other.
 */
#ifndef PMUTAP_CLI_VIEW_TABLE_H
#define PMUTAP_CLI_VIEW_TABLE_H

#include "metrics/metrics-value.h"
#include "output/output.h"
#include "events/util.h"
#include "run/report.h"

#define VIEW_MAX_COLUMNS	6
#define VIEW_MAX_NOTES		32

enum view_unit {
	VIEW_BANDWIDTH,		/* given in lines; bytes for programs, MB/s for people */
	VIEW_TRAFFIC,		/* likewise, but lines for people */
	VIEW_LINES,
	VIEW_LOADS,
	VIEW_INSTRUCTIONS,
	VIEW_BYTES,		/* a size */
	VIEW_PERCENT,
	VIEW_MPKI,
};

/* A column without a heading is left out, in every format. */
struct view_column {
	const char *heading;
	enum view_unit unit;
};

/* A cell without a metric is blank. */
struct view_cell {
	const char *metric;
	struct metric_value value;
};

struct view_row {
	const char *scope;	/* shorter than RUN_NAME_SIZE */
	const char *label;	/* NULL, or words to go after the scope in text */
	unsigned int ways;	/* 0, or the size of the L3 allocation */
	bool repeats;		/* it says what another row says, so text leaves it out */
	double bar;		/* from 0 to 1, or below 0 for no bar */
	struct view_cell cell[VIEW_MAX_COLUMNS];
};

struct view_table {
	struct output *output;
	const char *title;
	const char *subject;	/* what the cores' counts cover */
	struct view_column column[VIEW_MAX_COLUMNS];
	int scope_width;
	bool is_curve;		/* each report adds a row, with a bar on a terminal */

	/* The rest is private. */
	const struct run_report *report;
	char time[32];
	bool terminal, live, headed;
	int width, lines_left;
	unsigned int hidden_rows;
	char *notes[VIEW_MAX_NOTES];
	unsigned int nr_notes, nr_notes_shown;
};

/* Whether the results go to a terminal as text. The output must be open. */
bool view_on_terminal(const struct output *output);

void view_table_begin(struct view_table *table, const struct run_report *report);
void view_table_row(struct view_table *table, const struct view_row *row);

/* A value outside the columns. In text, @words follow its unit. */
void view_table_single(struct view_table *table, const char *scope, struct view_cell cell,
		       enum view_unit unit, const char *words);

/* Shows the notes that are new, and flushes. Returns as output_flush(). */
int view_table_end(struct view_table *table);
void view_table_free(struct view_table *table);

/* The text form of the functions above. */
void view_text_begin(struct view_table *table);
void view_text_row(struct view_table *table, const struct view_row *row);
void view_text_single(struct view_table *table, const char *scope, struct metric_value value,
		      enum view_unit unit, const char *words);
void view_text_end(struct view_table *table);

#endif
