/* SPDX-License-Identifier: MIT */
/* The output of "pmutap stat": the fields of perf stat, and then the quality. */
#ifndef PMUTAP_OUTPUT_STAT_H
#define PMUTAP_OUTPUT_STAT_H

#include "output/format.h"
#include "output/writer.h"
#include "run/regions.h"

struct stat_printer {
	/* Set by the caller. */
	struct writer *out;
	const struct run *run;
	const struct bound_metric *figures;	/* one for each event */
	bool no_scale;

	/* The rest is private. */
	char *(*typed_labels)[PMUTAP_MAX_TYPES];	/* on a hybrid, for each event */
	const struct run_report *report;
	enum place_kind rows;
	bool has_times, with_spread;
	bool plain_labels;			/* no event's label needs quoting */
	char time[FORMAT_NUMBER_SIZE];
	uint64_t tagged;			/* the reasons that @tag was made from, or 0 */
	char tag[VALUE_TEXT_SIZE];
};

/* Returns 0, or a negative errno value and sets pmutap_errmsg(). */
int stat_printer_open(struct stat_printer *printer);
void stat_printer_close(struct stat_printer *printer);

void stat_print(struct stat_printer *printer, const struct run_report *report);

/* For run_regions_report(); @printer is a struct stat_printer. */
void stat_print_region(void *printer, const struct region_row *row);

/* The rest is shared by stat.c, stat-fields.c and stat-text.c. */

#define STAT_UNIT_SIZE	128

/* An event's count, a metric, or both. */
struct stat_row {
	const struct place *place;
	unsigned int nr_cpus;		/* that count it there */
	const struct pmutap_spec *spec;	/* the event, or NULL for a metric of -M */
	const char *label;		/* of the event or metric */
	struct value value;		/* of the event or metric */
	struct timing timing;		/* of the event */
	struct value figure;		/* the derived figure, if it is known */
	const char *figure_unit;	/* NULL if there is no figure */
	unsigned int figure_decimals;
	bool figure_is_share;		/* it is in percent */
	bool figure_differs;		/* its quality says something that the count's does not */
};

static inline bool stat_shows_cpus(enum place_kind rows)
{
	return rows != PLACE_ALL && rows != PLACE_CPU && rows != PLACE_THREAD;
}

static inline const char *stat_absence(const struct value *value)
{
	return value->reasons & REASON(UNSUPPORTED) ? "<not supported>" : "<not counted>";
}

static inline double stat_spread_pct(const struct stat_row *row)
{
	return row->value.number ? 100 * row->timing.spread / row->value.number : 0;
}

static inline double stat_running_pct(const struct timing *timing)
{
	return timing->enabled_ns ? 100.0 * timing->running_ns / timing->enabled_ns : 100;
}

void stat_print_row(struct stat_printer *printer, const struct stat_row *row);
void stat_text_header(const struct stat_printer *printer);
void stat_text_row(const struct stat_printer *printer, const struct stat_row *row);
void stat_text_footer(const struct stat_printer *printer);
void stat_text_region(const struct stat_printer *printer, const struct region_row *row,
		      const char *threads);

#endif
