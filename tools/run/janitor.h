/* SPDX-License-Identifier: MIT */
/*
 * Removes a temporary file or an empty directory when this process ends, even by kill -9.
 * A small child process waits for that.
 */
#ifndef PMUTAP_RUN_JANITOR_H
#define PMUTAP_RUN_JANITOR_H

#include <stdbool.h>

struct janitor;

/*
 * @path need not exist yet. With @with_directory, the directory that holds it is removed after
 * it. Returns 0, or a negative errno value and sets pmutap_errmsg().
 */
int janitor_start(struct janitor **janitor, const char *path, bool with_directory);

/* Has the path removed now, and waits for that. Accepts NULL. */
void janitor_finish(struct janitor *janitor);

#endif
