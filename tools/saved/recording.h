/* SPDX-License-Identifier: MIT */
/*
 * Recordings: the files of "pmutap record". A function that can fail returns a
 * negative errno value and leaves a message for pmutap_errmsg().
 */
#ifndef PMUTAP_SAVED_RECORDING_H
#define PMUTAP_SAVED_RECORDING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/pmutap.h"

#define RECORDING_VERSION	1
#define RECORDING_MAX_UNITS	8192
#define RECORDING_MAX_COUNTERS	64
#define RECORDING_MAX_METRICS	64
#define RECORDING_MAX_TERMS	8
#define RECORDING_MAX_SERIES	65536	/* units times metrics */
#define RECORDING_MAX_RUN	1024	/* samples that the writer takes at once */
#define RECORDING_NO_SOCKET	65536	/* of a CPU that was offline at the start */

enum recording_kind {
	RECORDING_CPU,
	RECORDING_SOCKET,
	RECORDING_NR_KINDS
};

/* What all CPUs, or all sockets, have in common. @step counts periods between samples. */
struct recording_source {
	uint64_t step;
	unsigned int nr_counters;
};

struct recording_unit {
	enum recording_kind kind;
	unsigned int id;
	unsigned int socket;
	unsigned int core_type;
};

struct recording_sum {
	unsigned int nr_terms;
	struct {
		unsigned int counter;
		uint64_t factor;
	} term[RECORDING_MAX_TERMS];
};

struct recording_trust {
	enum pmutap_quality quality;
	const char *reason;
};

/**
 * struct recording_metric - something to show, in terms of the counters
 * @name: of the metric or event
 * @unit: of @sum, or of the ratio
 * @kind: whose counters it uses
 * @core_types: mask of the core types that count it
 * @sum: the amount, or the numerator of a ratio
 * @per: the denominator of a ratio; no terms for an amount
 * @trust: in any value
 * @cpu_trust: in the value of a single CPU
 */
struct recording_metric {
	const char *name;
	const char *unit;
	enum recording_kind kind;
	uint64_t core_types;
	struct recording_sum sum;
	struct recording_sum per;
	struct recording_trust trust;
	struct recording_trust cpu_trust;
};

/* The texts come from a file, so they may hold any bytes. They belong to @json. */
struct recording_description {
	struct json_object *json;
	const char *host;
	const char *model;
	const char *started;
	char *command;
	bool tasks;
	uint64_t period_ns;
	struct recording_source source[RECORDING_NR_KINDS];
	unsigned int nr_units;
	struct recording_unit *units;
	unsigned int nr_metrics;
	struct recording_metric metrics[RECORDING_MAX_METRICS];
};

/* @description must be zeroed, and needs a release even after a failure. */
int recording_description_parse(struct recording_description *description, const char *text,
				size_t size);
void recording_description_release(struct recording_description *description);

/* Between two samples of a unit of this kind. */
static inline uint64_t recording_period_ns(const struct recording_description *description,
					   enum recording_kind kind)
{
	return description->period_ns * description->source[kind].step;
}

static inline bool recording_metric_covers(const struct recording_metric *metric,
					   const struct recording_unit *unit)
{
	return metric->kind == unit->kind && metric->core_types >> unit->core_type & 1 &&
	       metric->trust.quality != PMUTAP_UNAVAILABLE;
}

static inline uint64_t recording_sum_value(const struct recording_sum *sum, const uint64_t *counts)
{
	uint64_t value = 0;

	for (unsigned int i = 0; i < sum->nr_terms; i++)
		value += sum->term[i].factor * counts[sum->term[i].counter];
	return value;
}

struct recording_writer;

/* Writes the head of a recording to @fd. @start_ns is time 0, on the samples' clock. */
int recording_writer_open(struct recording_writer **writer, int fd, const char *description,
			  uint64_t start_ns);

/*
 * Appends up to RECORDING_MAX_RUN samples of one unit, which lie @stride bytes
 * apart. @lost ones came just before them. They may wait in memory for a flush.
 */
int recording_writer_add(struct recording_writer *writer, unsigned int unit, uint64_t lost,
			 const void *samples, size_t nr_samples, size_t stride);
int recording_writer_flush(struct recording_writer *writer);

/* Marks the recording as complete, and flushes it. */
int recording_writer_finish(struct recording_writer *writer);
void recording_writer_close(struct recording_writer *writer);

/**
 * struct recording_interval - what one unit counted from one sample to the next
 * @unit: index into the description's units
 * @flags: PMUTAP_SAMPLE_*; DISTURBED too if a counter went backwards
 * @regular: it stands for the one period that @slot names, so it gives a rate
 * @slot: the unit's periods so far, the first being 1
 * @end_ns: since the start
 * @duration_ns: back to the last sample
 * @run_ns: the part of that during which the CPU was online, or a counted task ran
 * @missed: deadlines in it that the module did not meet
 * @lost: samples in it that were overwritten before they could be saved
 * @counts: one per counter, for the whole duration
 */
struct recording_interval {
	unsigned int unit;
	uint32_t flags;
	bool regular;
	uint64_t slot;
	uint64_t end_ns;
	uint64_t duration_ns;
	uint64_t run_ns;
	uint64_t missed;
	uint64_t lost;
	uint64_t *counts;
};

struct recording_reader;

/* Reads from start to end without seeking, in memory that does not grow with the length. */
int recording_reader_open(struct recording_reader **reader, FILE *file);
const struct recording_description *recording_reader_description(struct recording_reader *reader);

/* Leaves out the intervals that end at or before @from_ns, or after @to_ns. */
void recording_reader_limit(struct recording_reader *reader, uint64_t from_ns, uint64_t to_ns);

/*
 * Gives the intervals that end at the next deadline, in the order of the units,
 * and returns how many; 0 at the end. They are valid until the next call.
 */
int recording_reader_next(struct recording_reader *reader, const struct recording_interval **row);

/* At the end: whether the recorder finished the file, rather than being cut off. */
bool recording_reader_complete(const struct recording_reader *reader);
void recording_reader_close(struct recording_reader *reader);

#endif
