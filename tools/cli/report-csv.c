// SPDX-License-Identifier: MIT
/* Every sample of a recording. Rows are built by hand, as printf() would take most of the time. */
#include <err.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "output/format.h"
#include "output/output.h"
#include "cli/report.h"
#include "lib/error.h"

#define ROW_SIZE	((RECORDING_MAX_METRICS + 8) * FORMAT_NUMBER_SIZE)
#define BUFFER_SIZE	65536
#define RATIO_DECIMALS	3

/* The parts of a unit's rows that seldom change. Bit n of @covered stands for metric n. */
struct unit_text {
	char scope[TIMELINE_SCOPE_SIZE];
	uint64_t covered;
	uint32_t flags;
	enum pmutap_quality quality;
};

static char *put_field(char *to, uint64_t number)
{
	*to++ = ',';
	return format_integer(to, number);
}

static char *put_metric(char *to, const struct recording_metric *metric, const uint64_t *counts)
{
	uint64_t sum = recording_sum_value(&metric->sum, counts), per;

	if (!metric->per.nr_terms)
		return format_integer(to, sum);
	per = recording_sum_value(&metric->per, counts);
	if (!per)
		return to;
	return format_real(to, (double)sum / per, RATIO_DECIMALS);
}

static void judge_unit(const struct recording_description *description, unsigned int unit,
		       uint32_t flags, struct unit_text *text)
{
	text->flags = flags;
	text->quality = PMUTAP_EXACT;
	for (unsigned int i = 0; i < description->nr_metrics; i++) {
		const struct recording_metric *metric = &description->metrics[i];

		if (!recording_metric_covers(metric, &description->units[unit]))
			continue;
		text->covered |= BIT(i);
		text->quality = MAX(text->quality, timeline_unit_trust(metric, flags).quality);
	}
	if (text->quality == PMUTAP_UNAVAILABLE)
		text->covered = 0;
}

static char *put_row(char *to, const struct recording_description *description,
		     const struct recording_interval *interval, struct unit_text *text)
{
	if (interval->flags != text->flags)
		judge_unit(description, interval->unit, interval->flags, text);
	to = format_integer(to, interval->end_ns);
	*to++ = ',';
	to = format_text(to, text->scope);
	to = put_field(to, interval->duration_ns);
	to = put_field(to, interval->run_ns);
	to = put_field(to, interval->missed);
	to = put_field(to, interval->lost);
	*to++ = ',';
	to = format_text(to, pmutap_quality_name(text->quality));
	for (unsigned int i = 0; i < description->nr_metrics; i++) {
		*to++ = ',';
		if (text->covered & BIT(i))
			to = put_metric(to, &description->metrics[i], interval->counts);
	}
	*to++ = '\n';
	return to;
}

/* A row has only the worst quality of its values, so the reasons go to the error stream. */
static void print_header(FILE *out, const struct recording_description *description)
{
	fputs("time-ns,scope,duration-ns,run-ns,missed,lost,quality", out);
	for (unsigned int i = 0; i < description->nr_metrics; i++) {
		const struct recording_metric *metric = &description->metrics[i];
		struct recording_trust trust = timeline_unit_trust(metric, 0);

		putc(',', out);
		output_csv_field(out, metric->name, ",");
		if (!trust.reason)
			continue;
		output_plain(stderr, metric->name);
		fprintf(stderr, " is %s: ", pmutap_quality_name(trust.quality));
		output_plain(stderr, trust.reason);
		putc('\n', stderr);
	}
	putc('\n', out);
}

int report_csv(FILE *out, struct recording_reader *reader)
{
	const struct recording_description *description = recording_reader_description(reader);
	struct unit_text *texts = calloc(description->nr_units, sizeof(*texts));
	char buffer[BUFFER_SIZE + ROW_SIZE], *to = buffer;
	const struct recording_interval *row;
	int size;

	if (!texts)
		return pmutap_fail(ENOMEM, "%m");
	for (unsigned int i = 0; i < description->nr_units; i++) {
		timeline_unit_scope(&description->units[i], texts[i].scope);
		judge_unit(description, i, 0, &texts[i]);
	}
	print_header(out, description);
	while ((size = recording_reader_next(reader, &row)) > 0) {
		for (int i = 0; i < size; i++) {
			to = put_row(to, description, &row[i], &texts[row[i].unit]);
			if (to < buffer + BUFFER_SIZE)
				continue;
			if (!fwrite(buffer, to - buffer, 1, out))
				err(EXIT_USAGE, "cannot write the samples");
			to = buffer;
		}
	}
	fwrite(buffer, 1, to - buffer, out);
	free(texts);
	return size;
}
