/* SPDX-License-Identifier: MIT */
/* Small files that are read whole, as those of /sys and /proc. */
#ifndef PMUTAP_EVENTS_FILE_H
#define PMUTAP_EVENTS_FILE_H

#include <sys/types.h>

#include "events/util.h"

/*
 * Reads up to @size - 1 bytes of the file whose path is given as for printf(), and adds a
 * NUL. Returns their number, or -1 with errno set and @text empty.
 */
__printf(3, 4) ssize_t pmutap_file_read(char *text, size_t size, const char *format, ...);

#endif
