/* SPDX-License-Identifier: MIT */
/* Finds out what works on this machine, what does not, and the next step. */
#ifndef PMUTAP_RUN_STATUS_H
#define PMUTAP_RUN_STATUS_H

#include <stdbool.h>

#include "lib/pmutap.h"

enum status_state {
	STATUS_OK,
	STATUS_LIMITED,
	STATUS_NO,
};

/**
 * struct status_finding - the result of one check
 * @check: its name
 * @state: whether the thing that it looks at works
 * @detail: what was found, in printable ASCII
 * @next: the next step, which may have several lines; or NULL
 * @holder: the running measurement that the finding describes, or NULL
 */
struct status_finding {
	const char *check;
	enum status_state state;
	const char *detail;
	const char *next;
	const struct pmutap_holder *holder;
};

/* A user who is not admitted is told only a measurement's id, state and prefetcher setting. */
static inline bool status_holder_is_hidden(const struct pmutap_holder *holder)
{
	return !holder->comm[0] && !holder->nr_events && !holder->flags;
}

/* Gets each finding, which is valid only during the call. */
struct status {
	void (*found)(void *data, const struct status_finding *finding);
	void *data;
};

/* Makes all checks. Returns whether this user can count core events now. */
bool status_diagnose(const struct status *status);

#endif
