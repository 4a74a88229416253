/* SPDX-License-Identifier: MIT */
/*
 * The totals of events that the module rotates, with their errors.
 *
 * "Sums" are the 64-bit words that follow the header of a CPU's sample: a count for each event
 * and, with rotation, what the slices have seen. See struct pmutap_set_sums.
 */
#ifndef PMUTAP_LIB_ESTIMATE_H
#define PMUTAP_LIB_ESTIMATE_H

#include "lib/judge.h"

struct sums_layout {
	unsigned int nr_events;
	unsigned int nr_sets;		/* 0 unless the module rotates them */
};

struct sums_layout pmutap_sums_layout(const struct pmutap_shape *shape);

static inline size_t sums_size(const struct sums_layout *layout)
{
	size_t per_event = sizeof(__u64) + (layout->nr_sets ? sizeof(struct pmutap_event_sums) : 0);

	return layout->nr_events * per_event + layout->nr_sets * sizeof(struct pmutap_set_sums);
}

static inline const struct pmutap_set_sums *sums_of_set(const struct sums_layout *layout,
							const __u64 *sums, unsigned int set)
{
	return (const struct pmutap_set_sums *)(sums + layout->nr_events) + set;
}

/* Adds @now less @old, which may be NULL, to @into. Only CPUs of one core type may be added. */
void pmutap_sums_add(const struct sums_layout *layout, __u64 *into, const __u64 *now,
		     const __u64 *old);

/* Copies all that belongs to one event. */
void pmutap_sums_copy_event(const struct sums_layout *layout, __u64 *to, const __u64 *from,
			    unsigned int event);

/*
 * Scales up a value that pmutap_judge() has made from the count of @event, which is in @set.
 * The evidence for it must have had the run time of the other sets as idle_ns.
 */
void pmutap_estimate(struct value *value, const struct sums_layout *layout, const __u64 *sums,
		     unsigned int event, unsigned int set);

/* Student's t at 97.5%. @freedom is at least 1. */
double pmutap_student(uint64_t freedom);

#endif
