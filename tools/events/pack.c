// SPDX-License-Identifier: MIT
/*
 * With groups this is bin packing. The hardest bundles go first, each into the first
 * set that has room, and the search backtracks from there. Counting arguments rule
 * out most impossible limits at once; a budget of steps ends the rest.
 */
#include <stdlib.h>
#include <string.h>

#include "events/pack.h"
#include "events/util.h"

#define WHOLE	5040U	/* a weight that divides evenly among up to 10 counters */

#define for_each_member(member, packing, first) \
	for (unsigned int member = (first), member##_seen = 0; \
	     member != (first) || !member##_seen++; member = (packing)->next[member])

void pmutap_pack_join(struct pmutap_packing *packing, unsigned int a, unsigned int b)
{
	unsigned int after_a = packing->next[a];

	for_each_member(member, packing, a)
		if (member == b)
			return;
	packing->next[a] = packing->next[b];
	packing->next[b] = after_a;
}

enum pmutap_fit pmutap_pack_add(const struct pmutap_packing *packing, struct pmutap_set *set,
				unsigned int event)
{
	for_each_member(member, packing, event) {
		enum pmutap_fit fit = pmutap_set_add(set, packing->events[member].on);

		if (fit != PMUTAP_FITS)
			return fit;
	}
	return PMUTAP_FITS;
}

/* The share of a set's scarcest resource that an event takes. */
static unsigned int weight_of(const struct pmutap_packing *packing, unsigned int event)
{
	unsigned int weight = 0;

	for (unsigned int type = 0; type < packing->base.nr_types; type++) {
		const struct pmutap_encoding *on = &packing->events[event].on[type];
		__u32 counters = on->counters & packing->base.bank[type].usable;

		if (counters)
			weight = MAX(weight, WHOLE / __builtin_popcount(counters));
		if (counters && on->extra)
			weight = MAX(weight, on->extra == PMUTAP_EXTRA_OFFCORE ? WHOLE / 2 : WHOLE);
	}
	return weight;
}

static bool is_plain(const struct pmutap_packing *packing, unsigned int event)
{
	for (unsigned int type = 0; type < packing->base.nr_types; type++) {
		const struct pmutap_encoding *on = &packing->events[event].on[type];

		if (on->extra || pmutap_bank_find(&packing->base.bank[type], on) >= 0)
			return false;
		for (unsigned int i = 0; on->counters && i < packing->nr_events; i++) {
			const struct pmutap_encoding *other = &packing->events[i].on[type];

			if (i != event && pmutap_encodings_share(on, other))
				return false;
		}
	}
	return packing->next[event] == event;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct pmutap_bundle *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return a->first < b->first ? -1 : 1;
}

static void gather_bundles(struct pmutap_packing *packing)
{
	bool seen[PMUTAP_MAX_EVENTS] = {};

	packing->nr_bundles = 0;
	for (unsigned int event = 0; event < packing->nr_events; event++) {
		struct pmutap_bundle bundle = { .first = event };

		if (seen[event] || packing->set[event] == PMUTAP_SET_ALWAYS)
			continue;
		for_each_member(member, packing, event) {
			bundle.weight += weight_of(packing, member);
			seen[member] = true;
		}
		bundle.plain = is_plain(packing, event);
		packing->bundles[packing->nr_bundles++] = bundle;
	}
	qsort(packing->bundles, packing->nr_bundles, sizeof(packing->bundles[0]), heaviest_first);
}

/* What the rotating events ask of one core type, without those that can share. */
struct demand {
	const struct pmutap_encoding *encodings[PMUTAP_MAX_EVENTS];
	unsigned int nr;
	unsigned int msr_values[PMUTAP_EXTRA_FRONTEND + 1];	/* by enum pmutap_extra */
};

static void add_demand(struct demand *demand, const struct pmutap_bank *base,
		       const struct pmutap_encoding *on)
{
	bool new_value = on->extra;

	if (!on->counters || pmutap_bank_find(base, on) >= 0)
		return;
	for (unsigned int i = 0; i < demand->nr; i++) {
		const struct pmutap_encoding *other = demand->encodings[i];

		if (pmutap_encodings_share(on, other))
			return;
		new_value &= other->extra != on->extra || other->extra_value != on->extra_value;
	}
	for (unsigned int n = 0; n < PMUTAP_NR_EXTRA_MSRS; n++)
		new_value &= !(base->msrs_filled & BIT(n)) || base->msr_value[n] != on->extra_value;
	demand->encodings[demand->nr++] = on;
	demand->msr_values[on->extra] += new_value;
}

static unsigned int sets_for(unsigned int items, __u32 room)
{
	return room ? howmany(items, (unsigned int)__builtin_popcount(room)) : 0;
}

static unsigned int bound_of_type(const struct pmutap_packing *packing, unsigned int type)
{
	const struct pmutap_bank *base = &packing->base.bank[type];
	__u32 room = base->usable & ~base->occupied, all = 0, tried = 0;
	__u32 msrs = base->msrs_usable & ~base->msrs_filled;
	struct demand demand = {};
	unsigned int bound;

	for (unsigned int event = 0; event < packing->nr_events; event++)
		if (packing->set[event] != PMUTAP_SET_ALWAYS)
			add_demand(&demand, base, &packing->events[event].on[type]);
	bound = MAX(sets_for(demand.msr_values[PMUTAP_EXTRA_OFFCORE],
			     msrs & ~BIT(PMUTAP_MSR_FRONTEND)),
		    demand.msr_values[PMUTAP_EXTRA_FRONTEND]);

	/* The events that are confined to some counters need enough turns on those. */
	for (unsigned int i = 0; i < demand.nr; i++) {
		__u32 counters = demand.encodings[i]->counters & room;
		unsigned int confined = 0;

		all |= counters;
		if (counters == tried)
			continue;
		for (unsigned int j = 0; j < demand.nr; j++)
			confined += !(demand.encodings[j]->counters & room & ~counters);
		bound = MAX(bound, sets_for(confined, counters));
		tried = counters;
	}
	return MAX(bound, sets_for(demand.nr, all));
}

/* Fills the sets again with the bundles before @end. That costs less than a copy at each step. */
static void rebuild(struct pmutap_packing *packing, unsigned int set, unsigned int end)
{
	packing->sets[set] = packing->base;
	for (unsigned int i = 0; i < end; i++)
		if (packing->bundles[i].set == set)
			pmutap_pack_add(packing, &packing->sets[set], packing->bundles[i].first);
}

/*
 * Two lone events that no set can tell apart need be tried in one order only. That is
 * not so for events that may share a counter or an MSR with others.
 */
static bool interchangeable(const struct pmutap_packing *packing, const struct pmutap_bundle *a,
			    const struct pmutap_bundle *b)
{
	if (!a->plain || !b->plain)
		return false;
	for (unsigned int type = 0; type < packing->base.nr_types; type++)
		if (packing->events[a->first].on[type].counters !=
		    packing->events[b->first].on[type].counters)
			return false;
	return true;
}

/* Puts bundle @index into the first set from @set on that has room. */
static bool advance(struct pmutap_packing *packing, unsigned int index, unsigned int set,
		    unsigned int limit)
{
	struct pmutap_bundle *bundle = &packing->bundles[index];
	unsigned int used = 0;

	for (unsigned int i = 0; i < index; i++)
		used = MAX(used, packing->bundles[i].set + 1);
	/* Empty sets are all alike, so only the first is tried. */
	for (; set <= used && set < limit; set++) {
		struct pmutap_set trial = set < used ? packing->sets[set] : packing->base;

		packing->steps -= !!packing->steps;
		if (pmutap_pack_add(packing, &trial, bundle->first) == PMUTAP_FITS) {
			packing->sets[set] = trial;
			bundle->set = set;
			return true;
		}
	}
	return false;
}

static bool search(struct pmutap_packing *packing, unsigned int limit)
{
	const struct pmutap_bundle *bundles = packing->bundles;
	unsigned int index = 0, from = 0;

	while (index < packing->nr_bundles) {
		if (advance(packing, index, from, limit)) {
			from = bundles[index++].set;
			if (index == packing->nr_bundles ||
			    !interchangeable(packing, &bundles[index - 1], &bundles[index]))
				from = 0;
			continue;
		}
		if (!index || !packing->steps)
			return false;
		index--;
		rebuild(packing, bundles[index].set, index);
		from = bundles[index].set + 1;
	}
	return true;
}

bool pmutap_pack(struct pmutap_packing *packing, unsigned int limit)
{
	unsigned int number[PMUTAP_MAX_SETS];

	for (unsigned int type = 0; type < packing->base.nr_types; type++)
		if (bound_of_type(packing, type) > limit)
			return false;
	gather_bundles(packing);
	if (!search(packing, limit))
		return false;

	for (unsigned int i = 0; i < packing->nr_bundles; i++)
		for_each_member(member, packing, packing->bundles[i].first)
			packing->set[member] = packing->bundles[i].set;

	/* Number the sets in the order in which the user named their events. */
	memset(number, 0xff, sizeof(number));
	packing->nr_sets = 0;
	for (unsigned int event = 0; event < packing->nr_events; event++) {
		unsigned int *set = &packing->set[event];

		if (*set == PMUTAP_SET_ALWAYS)
			continue;
		if (number[*set] == PMUTAP_SET_ALWAYS)
			number[*set] = packing->nr_sets++;
		*set = number[*set];
	}
	return true;
}
