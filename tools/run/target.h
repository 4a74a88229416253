/* SPDX-License-Identifier: MIT */
/*
 * Where results go: a descriptor or a file. A file keeps its old contents until there is
 * something to put in their place. Functions that can fail return a negative errno value
 * and set pmutap_errmsg().
 */
#ifndef PMUTAP_RUN_TARGET_H
#define PMUTAP_RUN_TARGET_H

#include <stdbool.h>
#include <sys/types.h>

/**
 * struct target - set the first five fields, and zero the rest
 * @path: the file, or NULL
 * @log_fd: without @path, the descriptor; 0 for the default one
 * @append: add to the file
 * @replace: write a new file, and rename it over the old one at each target_commit()
 * @mode: of such a new file; 0 for that of the old one
 * @open: target_open() has succeeded
 * @created: target_open() made the file
 * @started: the old contents are given up
 * @fd: where the bytes go; -1 between two new files
 * @lock_fd: the file that is at @path now, locked against another pmutap
 * @real_path: @path, after following links
 * @temporary: the name of a new file until it is whole
 * @janitor: removes that
 */
struct target {
	const char *path;
	int log_fd;
	bool append;
	bool replace;
	mode_t mode;

	bool open, created, started;
	int fd, lock_fd;
	char *real_path, *temporary;
	struct janitor *janitor;
};

/* Finds out whether the results can be written, but changes no file that exists. */
int target_open(struct target *target, int default_fd);

/* Writes whole lines. If the disk fills up, the line that was cut is taken back. */
int target_write(struct target *target, const char *bytes, size_t size);

/* With @replace, makes what was written the file's contents or, unless @keep, drops it. */
int target_commit(struct target *target, bool keep);

/* A file that was made but never written is removed again. */
int target_close(struct target *target);

#endif
