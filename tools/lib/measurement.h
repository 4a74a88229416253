/* SPDX-License-Identifier: MIT */
/* What the library and the command need of a measurement, beyond pmutap.h. */
#ifndef PMUTAP_LIB_MEASUREMENT_H
#define PMUTAP_LIB_MEASUREMENT_H

#include <stdbool.h>

#include "lib/pmutap.h"

/*
 * A program that calls closefrom() closes the library's descriptor too, and its next open()
 * gets the same number. This returns 0 if the descriptor is still the one that the library
 * opened. If not, it returns -EBADF and sets pmutap_errmsg(), and the number is never used
 * again. It takes two system calls, so reads call it only after they have failed.
 */
int pmutap_measurement_check_fd(struct pmutap_measurement *measurement);

/* As pmutap_measurement_select(). Without @with_sockets, their samples are left as they are. */
int pmutap_select(struct pmutap_measurement *measurement, unsigned int set, void *samples,
		  bool with_sockets);

#endif
