// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "output/output.h"
#include "output/paragraph.h"
#include "events/util.h"
#include "verify/verify.h"

#define INDENT	6

static const char * const verdicts[] = {
	[VERIFY_UNTESTED] = "untested",
	[VERIFY_OK] = "ok",
	[VERIFY_WRONG] = "wrong",
};

/* "counter 4" or "fixed counter 1"; NULL if the row is about an event. */
static const char *counter_name(const struct verify_row *row, char name[32])
{
	if (row->counter == VERIFY_ALL_COUNTERS)
		return NULL;
	snprintf(name, 32, "%scounter %d", row->counter < PMUTAP_NR_GENERAL ? "" : "fixed ",
		 row->counter % PMUTAP_NR_GENERAL);
	return name;
}

static void print_json(const struct verify_row *row)
{
	char name[32];

	fputs("{\"event\": ", stdout);
	output_json_string(stdout, row->event);
	if (row->workload)
		printf(", \"expected\": %.0f, \"counted\": %.0f", row->expected, row->counted);
	else
		fputs(", \"expected\": null, \"counted\": null", stdout);
	printf(", \"verdict\": \"%s\", \"unit\": \"%s\", \"counter\": ", verdicts[row->verdict],
	       row->unit);
	output_json_string(stdout, counter_name(row, name));
	fputs(", \"metric\": ", stdout);
	output_json_string(stdout, row->metric);
	fputs(", \"workload\": ", stdout);
	output_json_string(stdout, row->workload);
	fputs(", \"why\": ", stdout);
	output_json_string(stdout, *row->why ? row->why : NULL);
	puts("}");
}

static void print_table(const struct verify_report *report)
{
	int width = 0;

	for (unsigned int i = 0; i < report->nr_rows; i++)
		width = MAX(width, (int)strlen(report->rows[i].event));
	for (unsigned int i = 0; i < report->nr_rows; i++) {
		const struct verify_row *row = &report->rows[i];
		char name[32];

		if (!i || strcmp(row->unit, row[-1].unit))
			printf("\n%-*s %10s %10s  %-8s  %-17s  view's metric\n", width + 2, row->unit,
			       "expected", "counted", "verdict", "workload");
		printf("  %-*s ", width, counter_name(row, name) ?: row->event);
		if (row->workload)
			printf("%10.0f %10.0f", row->expected, row->counted);
		else
			printf("%10s %10s", "-", "-");
		printf("  %-8s  %-17s  %s\n", verdicts[row->verdict], row->workload ?: "-",
		       row->metric ?: "-");
		/* A reason that several rows share stands once, below the last of them. */
		if (*row->why && (i + 1 == report->nr_rows || strcmp(row->why, row[1].why)))
			paragraph_print(stdout, INDENT, row->why);
	}
}

static void print_text(const struct verify_report *report, const unsigned int *totals)
{
	const struct pmutap_info *info = &report->machine.info;

	printf("%s (%X-%X-%X), prefetchers %s\n", report->machine.model->title, info->family,
	       info->model, info->stepping, *report->prefetch_note ? "on" : "off");
	if (*report->prefetch_note)
		paragraph_print(stdout, INDENT, report->prefetch_note);
	print_table(report);
	printf("\n%u ok, %u wrong, %u untested\n", totals[VERIFY_OK], totals[VERIFY_WRONG],
	       totals[VERIFY_UNTESTED]);
}

int cmd_verify(int argc, char **argv)
{
	static const struct option_syntax syntax = {
		.usage = "Usage: pmutap verify [OPTION]...\n\n"
			 "Runs workloads with known answers, always with the prefetchers off, and says\n"
			 "which events and counters this machine gets right. The exit status is 1 if\n"
			 "one is wrong.\n",
		.shared = OPTIONS_JSON | OPTIONS_MODULE,
	};
	unsigned int totals[ARRAY_SIZE(verdicts)] = {};
	struct options options = {};
	struct verify_report report;
	int result;

	options_parse(argc, argv, &syntax, &options);
	result = verify_run(&report, options.run.name);
	for (unsigned int i = 0; !result && i < report.nr_rows; i++) {
		totals[report.rows[i].verdict]++;
		if (options.out.format == FORMAT_JSON)
			print_json(&report.rows[i]);
	}
	if (!result && options.out.format != FORMAT_JSON)
		print_text(&report, totals);
	free(report.rows);
	if (result)
		return options_finish(&options, result, 0);
	if (totals[VERIFY_WRONG])
		return EXIT_FAULT;
	if (totals[VERIFY_OK])
		return 0;
	warnx("nothing could be tested; 'pmutap status' says why");
	return EXIT_CANNOT;
}
