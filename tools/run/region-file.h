/* SPDX-License-Identifier: MIT */
/* Reads the files that instrumented programs write; see Documentation/library.md. */
#ifndef PMUTAP_RUN_REGION_FILE_H
#define PMUTAP_RUN_REGION_FILE_H

#include <stdint.h>

#include "lib/pmutap.h"

/**
 * struct region_line - one event of one region of one thread, or a process's complaint
 * @host: the host name
 * @rank: the MPI or Slurm rank, or -1
 * @pid: the process
 * @error: why regions, or some of them, were not counted. If set, the rest is not.
 * @thread: numbers the process's threads from 0, by their first use of a region
 * @tid: the thread's id
 * @region: the name, as the program gave it; it may hold control characters
 * @calls: how often it was begun
 * @event: the label
 * @value: 0 if unavailable
 * @quality: of @value
 * @reason: NULL if exact
 */
struct region_line {
	const char *host;
	int64_t rank;
	int64_t pid;
	const char *error;
	int64_t thread;
	int64_t tid;
	const char *region;
	uint64_t calls;
	const char *event;
	uint64_t value;
	enum pmutap_quality quality;
	const char *reason;
};

/*
 * Calls @take for each line; its strings last until it returns. Ends early with
 * what @take returns if that is not 0. Otherwise returns 0, or a negative errno
 * value after printing a warning that names the file and line.
 */
int region_file_read(const char *path, int (*take)(const struct region_line *line, void *data),
		     void *data);

#endif
