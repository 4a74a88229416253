/* SPDX-License-Identifier: MIT */
/* Events that count at the same time, and whether one more fits beside them. */
#ifndef PMUTAP_EVENTS_SET_H
#define PMUTAP_EVENTS_SET_H

#include "events/cpu.h"

enum pmutap_fit { PMUTAP_FITS, PMUTAP_NO_COUNTER, PMUTAP_NO_OFFCORE, PMUTAP_NO_FRONTEND };

/**
 * struct pmutap_bank - the counters and MSRs of one core type
 * @core: that type
 * @usable: the counters that are free, or that could be shared with another measurement
 * @occupied: those that have an occupant
 * @visited: those that the last search for room tried
 * @failed: if that search failed, the counters that too many events compete for; else 0
 * @msrs_usable: as @usable, for the further MSRs
 * @msrs_filled: as @occupied
 * @msr_value: of each filled MSR
 * @occupant: by counter, an encoding and the counters that all its events allow
 */
struct pmutap_bank {
	const struct pmutap_core_type *core;
	__u32 usable;
	__u32 occupied;
	__u32 visited;
	__u32 failed;
	__u32 msrs_usable;
	__u32 msrs_filled;
	__u64 msr_value[PMUTAP_NR_EXTRA_MSRS];
	struct pmutap_occupant {
		const struct pmutap_encoding *encoding;
		__u32 allowed;
	} occupant[PMUTAP_NR_COUNTERS];
};

struct pmutap_set {
	unsigned int nr_types;
	struct pmutap_bank bank[PMUTAP_MAX_TYPES];
};

/* Starts with what other measurements hold or, if @idle, with all counters free. */
void pmutap_set_init(struct pmutap_set *set, const struct pmutap_info *info, bool idle);

/*
 * Adds an event, given as its encoding on each core type, which must outlive the set.
 * After a failure the set is of no further use, so add to a copy.
 */
enum pmutap_fit pmutap_set_add(struct pmutap_set *set, const struct pmutap_encoding *on);

/* The counters on which two encodings can be counted as one. */
__u32 pmutap_encodings_share(const struct pmutap_encoding *a, const struct pmutap_encoding *b);

/* The occupied counter that @encoding could share, or -1. */
int pmutap_bank_find(const struct pmutap_bank *bank, const struct pmutap_encoding *encoding);

#endif
