/* SPDX-License-Identifier: MIT */
/* The file of region counts: one JSON object a line. */
#ifndef PMUTAP_LIB_REGION_OUTPUT_H
#define PMUTAP_LIB_REGION_OUTPUT_H

#include <stdio.h>

#include "lib/value.h"

#define PMUTAP_REGION_FILE_VERSION	1

/*
 * The file that "pmutap stat" reads has a name with this ending. Only that file gets lines with
 * the key "state": one when a process first uses a region, and one after all of its counts.
 * A variable of its own would not reach the ranks on other hosts.
 */
#define PMUTAP_REGION_STAT_SUFFIX	".pmutap-stat"
#define PMUTAP_REGION_ANNOUNCED		"announced"
#define PMUTAP_REGION_REPORTED		"reported"

/* Where a process's lines go. */
struct pmutap_region_output {
	char *path;	/* NULL for standard error */
	bool for_stat;	/* @path is stat's own file */
	char *origin;	/* the members that every line starts with */
	int fd;		/* the open file. It and the rest are valid from the open to the close. */
	bool locked;	/* other processes wait until the close */
	/* 0, or the errno value of the first failure; nothing is written after that */
	int error;
	FILE *lines;	/* a stream in memory for lines that have not been written yet */
	char *buffer;	/* of that stream */
	size_t size;	/* of that stream */
};

/**
 * struct pmutap_region_count - one event of one region of one thread
 * @thread: numbers the process's threads from 0, by their first use of a region
 * @tid: the thread's id
 * @region: the name, as the program gave it; it may hold control characters
 * @calls: how often it was begun
 * @event: the label
 * @value: the raw count
 */
struct pmutap_region_count {
	unsigned int thread;
	pid_t tid;
	const char *region;
	uint64_t calls;
	const char *event;
	struct value value;
};

/*
 * Decides where this process's lines will go: a path with %h, %r, %p and %%, or
 * NULL for standard error. A later chdir() does not change that.
 */
int pmutap_region_output_init(struct pmutap_region_output *output, const char *pattern);
void pmutap_region_output_use_stderr(struct pmutap_region_output *output);
void pmutap_region_output_free(struct pmutap_region_output *output);

/* Tells stat, if it is the reader, that this process owes it a report. */
void pmutap_region_output_announce(struct pmutap_region_output *output);

/* A report. Its lines are appended under a lock, so processes can share a file. */
int pmutap_region_output_open(struct pmutap_region_output *output);
void pmutap_region_output_count(struct pmutap_region_output *output,
				const struct pmutap_region_count *count);
void pmutap_region_output_error(struct pmutap_region_output *output, const char *message);
int pmutap_region_output_close(struct pmutap_region_output *output);

#endif
