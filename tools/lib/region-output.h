/* SPDX-License-Identifier: MIT */
/* The file of region counts: one JSON object a line. */
#ifndef PMUTAP_LIB_REGION_OUTPUT_H
#define PMUTAP_LIB_REGION_OUTPUT_H

#include <stdio.h>

#include "lib/pmutap.h"

#define PMUTAP_REGION_FILE_VERSION	1

struct pmutap_region_output {
	FILE *file;
	char *path;
	char *origin;	/* the members that every line starts with */
};

/**
 * struct pmutap_region_count - one event of one region of one thread
 * @thread: numbers the process's threads from 0, by their first use of a region
 * @tid: the thread's id
 * @region: the name, as the program gave it; it may hold control characters
 * @calls: how often it was begun
 * @event: the label
 * @value: meaningless if it is unavailable
 * @quality: of @value
 * @reason: NULL if exact
 */
struct pmutap_region_count {
	unsigned int thread;
	pid_t tid;
	const char *region;
	uint64_t calls;
	const char *event;
	uint64_t value;
	enum pmutap_quality quality;
	const char *reason;
};

/*
 * Decides where this process's lines will go: a path with %h, %r, %p and %%, or
 * NULL for standard error. A later chdir() does not change that.
 */
int pmutap_region_output_init(struct pmutap_region_output *output, const char *pattern);
void pmutap_region_output_free(struct pmutap_region_output *output);

/* Lines are appended under a lock, so processes can share a file. */
int pmutap_region_output_open(struct pmutap_region_output *output);
void pmutap_region_output_count(struct pmutap_region_output *output,
				const struct pmutap_region_count *count);
void pmutap_region_output_error(struct pmutap_region_output *output, const char *message);
int pmutap_region_output_close(struct pmutap_region_output *output);

#endif
