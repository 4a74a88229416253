/* SPDX-License-Identifier: MIT */
/*
 * Removes a temporary file or an empty directory when this process ends, even by kill -9.
 * A small child process waits for that.
 */
#ifndef PMUTAP_RUN_JANITOR_H
#define PMUTAP_RUN_JANITOR_H

struct janitor;

/* Returns 0, or a negative errno value and sets pmutap_errmsg(). @path need not exist yet. */
int janitor_start(struct janitor **janitor, const char *path);

/* The same, but the directory that holds @path is removed after it. */
int janitor_start_with_directory(struct janitor **janitor, const char *path);

/* Has the path removed now, and waits for that. Accepts NULL. */
void janitor_finish(struct janitor *janitor);

#endif
