/* SPDX-License-Identifier: MIT */
/* The parts of an event's label, which can be told without knowing the event. */
#ifndef PMUTAP_SAVED_LABEL_H
#define PMUTAP_SAVED_LABEL_H

#include "events/parse.h"

/* cpu_core/topdown-retiring/u has all three. */
struct event_label {
	enum pmutap_role role;			/* PMUTAP_ROLE_ONLY unless it names a core type */
	char name[PMUTAP_MAX_EVENT_TEXT + 1];	/* with its PMU, unless that is a core's */
	__u64 levels;				/* PMUTAP_CONFIG_USER, PMUTAP_CONFIG_KERNEL or both */
};

void event_label_split(const char *text, struct event_label *label);

#endif
