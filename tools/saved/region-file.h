/* SPDX-License-Identifier: MIT */
/* Reads the files that instrumented programs write; see Documentation/library.md. */
#ifndef PMUTAP_SAVED_REGION_FILE_H
#define PMUTAP_SAVED_REGION_FILE_H

#include <stdint.h>

#include "lib/region-output.h"

/**
 * struct region_line - a count, or a process's complaint
 * @host: the host name
 * @rank: the MPI or Slurm rank, or -1
 * @pid: the process
 * @error: NULL, or why regions, or some of them, were not counted
 * @count: unless there is an @error
 */
struct region_line {
	const char *host;
	int64_t rank;
	int64_t pid;
	const char *error;
	struct pmutap_region_count count;
};

/*
 * Calls @take for each line; its strings last until it returns. Ends early with
 * what @take returns if that is not 0. Otherwise returns 0, or a negative errno
 * value after printing a warning that names the file and line.
 */
int region_file_read(const char *path, int (*take)(const struct region_line *line, void *data),
		     void *data);

#endif
