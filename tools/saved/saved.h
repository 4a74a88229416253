/* SPDX-License-Identifier: MIT */
/*
 * Reads counts that perf, VTune or pmutap saved, line by line. Each line is recognised
 * by its own form, so prompts, program output and several runs can share a file.
 */
#ifndef PMUTAP_SAVED_SAVED_H
#define PMUTAP_SAVED_SAVED_H

#include <stdio.h>

#include "events/parse.h"
#include "lib/value.h"

#define SAVED_MAX_LINE	(1 << 20)
#define SAVED_ERROR_SIZE 1024

/**
 * struct saved_count - something that has the form of a count
 * @label: printable ASCII; it need not be an event
 * @scope: the CPU, socket, thread or cgroup, in any bytes; empty for all
 * @text: the number as written
 * @problem: NULL, or why @text is not one certain number
 * @line: from 1
 * @csv: it is a row of perf's or pmutap's CSV
 * @column: then, the number of fields before its value
 * @nr_blank: and how many of those are empty
 * @table: changes with each run and each interval
 * @delimited: the file marks where this table starts
 * @timed: it is an interval's
 * @time: then, when the interval ended
 * @seconds: the wall time of the table, or 0 if it is not known yet
 * @nr_cpus: how many the scope has, or 0 if unknown
 * @all_sockets: the heading of its table says that the whole machine was counted
 * @value: in events, in ns if it was a time, or in 64-byte lines if it was a size. Its error
 *	is 0 if the file gives none.
 * @running: the share of the time for which it was counted
 * @running_seconds: that time, or 0 if unknown
 * @samples: how many it was computed from; meaningless without a @period
 * @period: events per sample; 0 if it was counted
 */
struct saved_count {
	char label[PMUTAP_MAX_EVENT_TEXT + 1];
	char scope[256];
	char text[64];
	const char *problem;
	uint64_t line;
	bool csv;
	unsigned int column;
	unsigned int nr_blank;
	uint64_t table;
	bool delimited;
	bool timed;
	double time;
	double seconds;
	unsigned int nr_cpus;
	bool all_sockets;
	struct value value;
	double running;
	double running_seconds;
	double samples;
	double period;
};

/* A negative result ends the reading; the function has then filled in the message. */
struct saved_sink {
	void *data;
	int (*count)(void *data, const struct saved_count *count);
	/* The wall time of @table, where it follows the counts. */
	void (*elapsed)(void *data, uint64_t table, double seconds);
	/* The latest counts come from passes that did not do the same work. */
	void (*passes_differ)(void *data);
	/* A line that names a CPU model. */
	void (*cpu)(void *data, const char *line);
};

/* Returns 0, -ENOMEM, or another negative errno value and fills in @error. */
int saved_read(FILE *file, const struct saved_sink *sink, char error[SAVED_ERROR_SIZE]);

#endif
