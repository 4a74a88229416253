// SPDX-License-Identifier: MIT
/* Chooses the two counts by which the events of a rotation are scaled up. */
#include <string.h>

#include "events/plan.h"
#include "events/util.h"

#define LEVELS	(PMUTAP_CONFIG_USER | PMUTAP_CONFIG_KERNEL)

/* Guide n is counted by fixed counter n. */
static const struct {
	const char *label;
	__u64 config;
} guides[PMUTAP_NR_GUIDES] = {
	{ "instructions (to scale by)", 0xc0 },
	{ "cycles (to scale by)", 0x3c },
};

/* The privilege levels in which some rotating event counts. */
static __u64 rotating_levels(const struct pmutap_plan *plan)
{
	__u64 levels = 0;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
			if (plan->events[i].set != PMUTAP_SET_ALWAYS)
				levels |= plan->events[i].on[type].config & LEVELS;
	return levels;
}

/* The first event that may use @counter on some core type, or -1. */
static int find_user(const struct pmutap_plan *plan, __u32 counter)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
			if (plan->events[i].on[type].counters & counter)
				return i;
	return -1;
}

/* A guide must see all the work that the rotating events do. */
static bool can_guide(const struct pmutap_event *event, unsigned int nr_types, __u64 levels)
{
	for (unsigned int type = 0; type < nr_types; type++)
		if (levels & ~event->on[type].config)
			return false;
	return event->set == PMUTAP_SET_ALWAYS;
}

/* Where another measurement holds the counter, the guide joins it. */
static struct pmutap_event make_guide(const struct pmutap_info *info, unsigned int n, __u64 levels)
{
	struct pmutap_event event = { .kind = PMUTAP_KIND_CORE, .set = PMUTAP_SET_ALWAYS };

	strcpy(event.label, guides[n].label);
	for (unsigned int type = 0; type < info->nr_types; type++) {
		const struct pmutap_core_type *core = &info->type[type];

		event.on[type].counters = PMUTAP_FIXED(n);
		if (core->free & PMUTAP_FIXED(n))
			event.on[type].config = guides[n].config | levels;
		else if (core->shared & PMUTAP_FIXED(n))
			event.on[type].config = core->held[PMUTAP_NR_GENERAL + n].config;
	}
	return event;
}

static __u32 add_guide(struct pmutap_plan *plan, const struct pmutap_info *info, unsigned int n)
{
	__u64 levels = rotating_levels(plan);
	int index = find_user(plan, PMUTAP_FIXED(n));
	struct pmutap_event guide = index < 0 ? make_guide(info, n, levels) : plan->events[index];

	if (!can_guide(&guide, info->nr_types, levels))
		return PMUTAP_GUIDE_RUN_TIME;
	if (index >= 0)
		return index;
	if (plan->nr_events == PMUTAP_MAX_EVENTS)
		return PMUTAP_GUIDE_RUN_TIME;
	plan->events[plan->nr_events] = guide;
	return plan->nr_events++;
}

void pmutap_plan_add_guides(struct pmutap_plan *plan, const struct pmutap_info *info)
{
	for (unsigned int n = 0; n < PMUTAP_NR_GUIDES; n++)
		plan->guide[n] = add_guide(plan, info, n);
}
