// SPDX-License-Identifier: MIT
/* Leaves the cores that have no L3 out of the events that have REASON_NO_L3. */
#include "run/state.h"

void no_l3_open(struct run *run)
{
	for (unsigned int i = 0; i < run->list.nr_events; i++)
		if (run_event(run, i)->reasons & REASON(NO_L3))
			run->no_l3.wanted = true;
}

/* @now and @old are the sums of one core type. */
static void skip_counts(const struct run *run, const __u64 *now, __u64 *old)
{
	const struct layout *layout = &run->layout;

	for (unsigned int i = 0; i < run->list.nr_events; i++) {
		int index = layout->column[i].index;

		if (run_event(run, i)->reasons & REASON(NO_L3) && index >= 0)
			pmutap_sums_copy_event(&layout->sums, old, now, index);
	}
}

/* An offline CPU has no caches in sysfs, so each is looked up only once it has run. */
bool no_l3_skip_cpu(struct run *run, const struct pmutap_sample *now, struct pmutap_sample *old)
{
	size_t first = now->core_type * run->layout.type_stride;
	struct no_l3 *no_l3 = &run->no_l3;

	if (now->run_ns == old->run_ns || run->machine.role[now->core_type] == PMUTAP_ROLE_CORE)
		return false;
	if (!cpu_mask_has(&no_l3->asked, now->id) && !(now->flags & PMUTAP_SAMPLE_OFFLINE)) {
		cpu_mask_add(&no_l3->asked, now->id);
		if (!topology_lacks_l3(run->machine.model, now->id))
			cpu_mask_add(&no_l3->with_l3, now->id);
	}
	if (cpu_mask_has(&no_l3->with_l3, now->id))
		return false;
	no_l3->types |= BIT(now->core_type);
	skip_counts(run, now->value + first, old->value + first);
	return true;
}

/* A row does not say on which CPUs of a type its thread ran, so any of them may have been one. */
bool no_l3_skip_row(const struct run *run, unsigned int type, const __u64 *now, __u64 *old)
{
	if (!(run->no_l3.types & BIT(type)))
		return false;
	skip_counts(run, now, old);
	return true;
}
