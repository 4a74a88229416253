/* SPDX-License-Identifier: MIT */
/* What "pmutap record" counts, and how it describes that in the file. */
#ifndef PMUTAP_CLI_RECORD_H
#define PMUTAP_CLI_RECORD_H

#include "metrics/metrics.h"
#include "run/run.h"

/**
 * struct record_term - one quantity, which on a hybrid CPU takes an event per core type
 * @name: as shown; NULL if it is not wanted
 * @unit: of its values
 * @nr_events: entries of @event
 * @event: indexes of the run's events
 * @missing: why some core type cannot count it, or NULL
 * @caveat: what the count leaves out, or NULL
 */
struct record_term {
	const char *name;
	const char *unit;
	unsigned int nr_events;
	unsigned int event[PMUTAP_MAX_TYPES];
	const char *missing;
	const char *caveat;
};

/* Adds the events that are recorded when the user names none. @terms is zeroed. */
int record_add_defaults(struct run *run, struct record_term terms[METRIC_NR_TERMS]);

/*
 * The description of a run that has started, as text to free, or NULL without memory.
 * Its units are the CPUs and then the sockets of @pages. @terms is NULL if the user
 * named the events.
 */
char *record_describe(const struct run *run, const struct pmutap_header *pages,
		      const struct record_term *terms);

#endif
