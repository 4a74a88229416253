/* SPDX-License-Identifier: MIT */
/* A measurement of events that were given by name, all counting all the time. */
#ifndef PMUTAP_LIB_NAMED_H
#define PMUTAP_LIB_NAMED_H

#include "events/parse.h"
#include "lib/pmutap.h"

/**
 * struct pmutap_named - value n of the measurement belongs to event n of the list
 * @measurement: started
 * @machine: what @list was parsed for
 * @list: the events
 * @samples: room for a snapshot
 * @tasks: in task scope, where the memory controller cannot be counted
 * @whole_machine: values are sums over all CPUs
 * @flags: PMUTAP_SAMPLE_* of all samples at the last pmutap_named_check()
 * @types_run: bit n is set if anything had been counted on core type n by then
 */
struct pmutap_named {
	struct pmutap_measurement *measurement;
	struct pmutap_machine machine;
	struct pmutap_list list;
	void *samples;
	bool tasks;
	bool whole_machine;
	uint32_t flags;
	unsigned int types_run;
};

/* @named starts zeroed, and needs pmutap_named_close() after a failure too. */
int pmutap_named_parse(struct pmutap_named *named, const char *events,
		       const struct pmutap_options *options);
int pmutap_named_start(struct pmutap_named *named, const struct pmutap_options *options);
void pmutap_named_close(struct pmutap_named *named);

/* Why an event cannot be counted, or NULL. The value of such an event means nothing. */
const char *pmutap_named_obstacle(const struct pmutap_named *named, unsigned int index);

/* Finds out what has gone wrong so far, for pmutap_named_quality(). */
void pmutap_named_check(struct pmutap_named *named);
enum pmutap_quality pmutap_named_quality(const struct pmutap_named *named, unsigned int index,
					 const char **reason);

#endif
