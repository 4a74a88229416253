// SPDX-License-Identifier: MIT
/* Every sample of a recording. Rows are built by hand, as printf() would take most of the time. */
#include <err.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/report.h"
#include "lib/error.h"

#define FIELD_SIZE	24
#define ROW_SIZE	((RECORDING_MAX_METRICS + 8) * FIELD_SIZE)
#define BUFFER_SIZE	65536
#define RATIO_SCALE	1000
#define MAX_RATIO	1e15
#define PAIRS(n)	#n "0" #n "1" #n "2" #n "3" #n "4" #n "5" #n "6" #n "7" #n "8" #n "9"

/* The parts of a unit's rows that seldom change. Bit n of @covered stands for metric n. */
struct unit_text {
	char scope[TIMELINE_SCOPE_SIZE];
	uint64_t covered;
	uint32_t flags;
	enum pmutap_quality quality;
};

static char *put_text(char *to, const char *text)
{
	while (*text)
		*to++ = *text++;
	return to;
}

static inline char *put_number(char *to, uint64_t number)
{
	static const char pairs[] = PAIRS(0) PAIRS(1) PAIRS(2) PAIRS(3) PAIRS(4) PAIRS(5) PAIRS(6)
				    PAIRS(7) PAIRS(8) PAIRS(9);
	unsigned int length = 1;
	char *at;

	for (uint64_t limit = 10; length < 20 && number >= limit; limit *= 10)
		length++;
	for (at = to + length; number >= 10; number /= 100) {
		at -= 2;
		memcpy(at, pairs + number % 100 * 2, 2);
	}
	if (at > to)
		*to = '0' + number;
	return to + length;
}

static char *put_field(char *to, uint64_t number)
{
	*to++ = ',';
	return put_number(to, number);
}

static char *put_metric(char *to, const struct recording_metric *metric, const uint64_t *counts)
{
	uint64_t sum = recording_sum_value(&metric->sum, counts), per, scaled;

	if (!metric->per.nr_terms)
		return put_number(to, sum);
	per = recording_sum_value(&metric->per, counts);
	if (!per)
		return to;
	scaled = MIN((double)sum / per, MAX_RATIO) * RATIO_SCALE + 0.5;
	to = put_number(to, scaled / RATIO_SCALE);
	/* The leading 1 keeps the zeros after it, and gives way to the point. */
	put_number(to, RATIO_SCALE + scaled % RATIO_SCALE);
	*to = '.';
	return to + strlen(".000");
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
	to = put_number(to, interval->end_ns);
	*to++ = ',';
	to = put_text(to, text->scope);
	to = put_field(to, interval->duration_ns);
	to = put_field(to, interval->run_ns);
	to = put_field(to, interval->missed);
	to = put_field(to, interval->lost);
	*to++ = ',';
	to = put_text(to, pmutap_quality_name(text->quality));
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
