/* SPDX-License-Identifier: MIT */
/* The parts of "pmutap stat". */
#ifndef PMUTAP_CLI_STAT_H
#define PMUTAP_CLI_STAT_H

#include "cli/options.h"

/* A count of the event on all core types together. */
#define STAT_ALL_TYPES		(-1)

#define STAT_MAX_REMARKS	64

struct stat_event {
	const struct pmutap_spec *spec;
	const struct stat_ratio *ratio;		/* or NULL */
	int divisor;				/* the event that it is divided by, or -1 */
	/* Quoted for the output format. With @per_type there is one for each core type. */
	const char *label[PMUTAP_MAX_TYPES];
	bool per_type;
};

/* The derived figure at the end of a row. */
struct stat_metric {
	double value;
	const char *unit;	/* NULL if there is none */
	unsigned int decimals;
	bool percent;
};

struct stat_row {
	const struct run_aggregate *aggregate;
	const struct pmutap_spec *spec;
	const char *label;
	struct run_value value;
	unsigned int nr_cpus;
	struct stat_metric metric;
};

struct stat_regions {
	char *path;		/* NULL unless a command is to write regions there */
	bool preset;		/* the user has set both variables */
	bool hardware_only;
	bool rotated;		/* an event was left out because it rotates */
};

struct stat_state {
	struct measure_options options;
	unsigned int detail;	/* the number of -d */
	bool no_scale;
	bool plan_only;
	struct run *run;
	struct stat_event *events;
	unsigned int nr_events;
	char *labels;		/* the memory of the events' labels */
	struct stat_regions regions;

	/* While a report is printed. */
	const struct run_report *report;
	char time[24];
	bool with_spread;

	/* Text shows each reason once, below the table. */
	const char *remarks[STAT_MAX_REMARKS];
	unsigned int nr_remarks, nr_remarks_printed;
};

static inline const struct run_value *stat_values(const struct run_aggregate *aggregate, int type)
{
	return type == STAT_ALL_TYPES ? aggregate->value : aggregate->on[type];
}

/* stat-ratio.c: finds each event's divisor, and asks for the two to count together. */
int stat_ratios_bind(struct stat_state *stat);
void stat_ratio_compute(const struct stat_state *stat, const struct stat_event *event, int type,
			struct stat_row *row);

/* stat-print.c */
int stat_labels_make(struct stat_state *stat);
void stat_print(struct stat_state *stat, const struct run_report *report);

/* What a row shows in place of a number, or NULL. */
const char *stat_absence(const struct run_value *value);
double stat_error_pct(const struct run_value *value);
double stat_spread_pct(const struct run_value *value);

/* stat-csv.c */
void stat_csv_row(struct stat_state *stat, const struct stat_row *row);

/* These write a field of at most STAT_CSV_FIELD bytes, and return its end. */
#define STAT_CSV_FIELD		1024
char *stat_csv_count(char *at, const struct pmutap_spec *spec, const struct run_value *value);
char *stat_csv_quality(char *at, const struct run_value *value, const char *separator);

/* stat-json.c */
void stat_json_row(struct stat_state *stat, const struct stat_row *row);

/* The first and the last members that counts and regions have in common. */
void stat_json_count(FILE *out, const struct pmutap_spec *spec, const struct run_value *value);
void stat_json_quality(FILE *out, const struct run_value *value);

/* stat-text.c */
void stat_text_header(const struct stat_state *stat);
void stat_text_row(struct stat_state *stat, const struct stat_row *row);
void stat_text_footer(struct stat_state *stat);
void stat_text_count(FILE *out, const struct pmutap_spec *spec, const struct run_value *value);

/* stat-regions.c */
int stat_regions_offer(struct stat_state *stat);
void stat_regions_print(struct stat_state *stat, unsigned int nr_runs);
void stat_regions_free(struct stat_regions *regions);

#endif
