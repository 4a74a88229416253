/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_COUNTERS_H
#define PMUTAP_COUNTERS_H

#include <linux/cpumask.h>

#include "core/alloc.h"

/**
 * struct pmutap_claims - what a list of events wants from the pools of all core types
 * @nr_types: 0 if it has no hardware event
 * @failed: after a refusal, the claim that did not fit, or NULL
 * @of: each core type
 */
struct pmutap_claims {
	unsigned int nr_types;
	const struct pmutap_claim *failed;
	struct pmutap_claim of[PMUTAP_MAX_TYPES];
};

/* After a failure of the first, the second frees whatever was allocated. */
int pmutap_counters_create(struct pmutap_claims *claims, unsigned int nr_types,
			   const struct pmutap_event *events, unsigned int nr_events,
			   unsigned int nr_sets, enum pmutap_reason *reason);
void pmutap_counters_free(struct pmutap_claims *claims);

/* The caller serialises these, and holds the CPU hotplug lock. */
enum pmutap_reason pmutap_counters_take(struct pmutap_claims *claims, const struct cpumask *cpus);
void pmutap_counters_release(struct pmutap_claims *claims);
bool pmutap_counters_scan(const struct cpumask *cpus);
void pmutap_counters_describe(unsigned int type, struct pmutap_core_type *info);

/* Has the next scan look at the current CPU too. Interrupts must be off. */
void pmutap_counters_note_foreign(void);

#endif
