/* SPDX-License-Identifier: MIT */
/* The search for the fewest sets. */
#ifndef PMUTAP_EVENTS_PACK_H
#define PMUTAP_EVENTS_PACK_H

#include "events/set.h"

/* Events that go into one set together: a ring through pmutap_packing.next. */
struct pmutap_bundle {
	unsigned int first;
	unsigned int weight;
	unsigned int set;
	bool plain;	/* a lone event that shares nothing with any other */
};

/**
 * struct pmutap_packing - a problem and its best answer so far
 * @events: of the plan
 * @nr_events: entries of @events
 * @base: what every set starts with
 * @next: for each event, the next in its bundle; itself if it is alone
 * @set: for each event, its set, or PMUTAP_SET_ALWAYS if it takes no part
 * @nr_sets: in the answer
 * @steps: how many more placements the exhaustive search may try
 * @bundles: room for the search
 * @nr_bundles: entries of @bundles
 * @sets: room for the search
 */
struct pmutap_packing {
	const struct pmutap_event *events;
	unsigned int nr_events;
	struct pmutap_set base;
	unsigned int next[PMUTAP_MAX_EVENTS];
	unsigned int set[PMUTAP_MAX_EVENTS];
	unsigned int nr_sets;
	unsigned long steps;
	struct pmutap_bundle bundles[PMUTAP_MAX_EVENTS];
	unsigned int nr_bundles;
	struct pmutap_set sets[PMUTAP_MAX_SETS];
};

/* Makes one bundle of those that @a and @b are in. */
void pmutap_pack_join(struct pmutap_packing *packing, unsigned int a, unsigned int b);

/* Adds the bundle of @event to @set, as pmutap_set_add() does. */
enum pmutap_fit pmutap_pack_add(const struct pmutap_packing *packing, struct pmutap_set *set,
				unsigned int event);

/* Looks for an answer with at most @limit sets. If there is none, the last one stays. */
bool pmutap_pack(struct pmutap_packing *packing, unsigned int limit);

#endif
