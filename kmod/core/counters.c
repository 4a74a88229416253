// SPDX-License-Identifier: GPL-2.0
/* The machine's pools of counters, and the counters that others have enabled. */
#include <linux/slab.h>
#include <linux/smp.h>

#include "core/counters.h"
#include "core/hw.h"
#include "core/pmu.h"
#include "core/program.h"
#include "core/rdpmc.h"

static struct pmutap_pool pools[PMUTAP_MAX_TYPES];

/* Counters that firmware or another tool had enabled when each CPU was last looked at. */
static DEFINE_PER_CPU(u32, foreign_here);
static struct cpumask foreign_cpus;

/* Their union at the last scan. */
static u32 foreign;

static enum pmutap_reason counters_try_idle(struct pmutap_claim *claim, struct pmutap_pool *idle)
{
	enum pmutap_reason reason = pmutap_alloc_take(idle, claim, 0, pmutap_pmu_common_counters());

	pmutap_alloc_release(idle, claim);
	if (!reason)
		return PMUTAP_REASON_NONE;
	return reason == PMUTAP_REASON_EXTRA_HELD ? PMUTAP_REASON_TOO_MANY_EXTRAS :
						    PMUTAP_REASON_TOO_MANY_EVENTS;
}

/* Returns 0 or -ENOMEM. Events that would not even fit an idle machine get a @reason. */
int pmutap_counters_create(struct pmutap_claims *claims, unsigned int nr_types,
			   const struct pmutap_event *events, unsigned int nr_events,
			   unsigned int nr_sets, enum pmutap_reason *reason)
{
	struct pmutap_pool *idle;
	unsigned int type;

	claims->nr_types = nr_types;
	for (type = 0; type < nr_types; type++) {
		struct pmutap_claim *claim = &claims->of[type];

		claim->type = &pmutap_pmu.type[type];
		claim->type_index = type;
		claim->events = events;
		claim->nr_events = nr_events;
		claim->nr_sets = nr_sets;
		claim->place = kcalloc(nr_events, sizeof(*claim->place), GFP_KERNEL_ACCOUNT);
		claim->program = kvmalloc_array(max(nr_sets, 1U), sizeof(*claim->program),
						GFP_KERNEL_ACCOUNT);
		if (!claim->place || !claim->program)
			return -ENOMEM;
	}

	idle = kzalloc(sizeof(*idle), GFP_KERNEL);
	if (!idle)
		return -ENOMEM;
	*reason = PMUTAP_REASON_NONE;
	for (type = 0; type < nr_types && !*reason; type++) {
		*reason = counters_try_idle(&claims->of[type], idle);
		if (*reason)
			claims->failed = &claims->of[type];
	}
	kfree(idle);
	return 0;
}

void pmutap_counters_free(struct pmutap_claims *claims)
{
	unsigned int type;

	for (type = 0; type < claims->nr_types; type++) {
		kvfree(claims->of[type].program);
		kfree(claims->of[type].place);
	}
}

void pmutap_counters_note_foreign(void)
{
	u32 enabled = pmutap_hw_foreign();

	this_cpu_write(foreign_here, enabled);
	if (enabled)
		cpumask_set_cpu(smp_processor_id(), &foreign_cpus);
	else
		cpumask_clear_cpu(smp_processor_id(), &foreign_cpus);
}

static void counters_scan_on_cpu(void *unused)
{
	pmutap_counters_note_foreign();
}

/**
 * pmutap_counters_scan() - look for counters that somebody else has enabled
 * @cpus: those that may be interrupted for it
 *
 * Firmware enables the same counters everywhere, so the caller's CPU stands for the others.
 * A CPU that is known to differ is looked at again, or it would be avoided for ever.
 *
 * Return: whether there are any.
 */
bool pmutap_counters_scan(const struct cpumask *cpus)
{
	static struct cpumask asked;
	unsigned int cpu;

	local_irq_disable();
	pmutap_counters_note_foreign();
	foreign = __this_cpu_read(foreign_here);
	cpumask_andnot(&asked, cpus, cpumask_of(smp_processor_id()));
	local_irq_enable();

	for_each_cpu(cpu, &foreign_cpus)
		if (READ_ONCE(per_cpu(foreign_here, cpu)) & ~foreign)
			__cpumask_set_cpu(cpu, &asked);
	on_each_cpu_mask(&asked, counters_scan_on_cpu, NULL, true);
	for_each_cpu_and(cpu, &foreign_cpus, cpu_online_mask)
		foreign |= READ_ONCE(per_cpu(foreign_here, cpu));
	return foreign;
}

/* Where perf is not excluded, an enabled counter refuses a start instead. */
static u32 counters_to_avoid(void)
{
	return pmutap_pmu_exclusive() ? foreign : 0;
}

static bool counters_are_idle(void)
{
	unsigned int type;

	for (type = 0; type < PMUTAP_MAX_TYPES; type++)
		if (pools[type].program.counters)
			return false;
	return true;
}

static bool counters_work(void)
{
	unsigned int type;
	bool counts = true;

	local_irq_disable();
	type = __this_cpu_read(pmutap_pmu_type);
	if (type != PMUTAP_NO_TYPE && pmutap_program_is_empty())
		counts = pmutap_hw_counts(pmutap_pmu.type[type].counters & ~counters_to_avoid() &
					  ~pmutap_hw_foreign());
	local_irq_enable();
	return counts;
}

void pmutap_counters_release(struct pmutap_claims *claims)
{
	unsigned int type;

	for (type = 0; type < claims->nr_types; type++)
		pmutap_alloc_release(&pools[type], &claims->of[type]);
}

static enum pmutap_reason counters_place(struct pmutap_claims *claims, u32 avoid)
{
	unsigned int type;

	for (type = 0; type < claims->nr_types; type++) {
		struct pmutap_claim *claim = &claims->of[type];
		enum pmutap_reason reason;

		reason = pmutap_alloc_take(&pools[type], claim, avoid, pmutap_pmu_common_counters());
		if (reason) {
			claims->failed = claim;
			pmutap_counters_release(claims);
			return reason;
		}
		pmutap_alloc_write_programs(&pools[type], claim);
	}
	return PMUTAP_REASON_NONE;
}

/**
 * pmutap_counters_take() - place the events on all core types, or on none
 * @claims: they hold nothing yet
 * @cpus: those that are sure to be programmed for them
 *
 * This programs nothing; see program.h. If every event can join a counter that is in
 * use, no other CPU is looked at.
 *
 * Return: PMUTAP_REASON_NONE, or why not.
 */
enum pmutap_reason pmutap_counters_take(struct pmutap_claims *claims, const struct cpumask *cpus)
{
	bool first = counters_are_idle();

	if (pmutap_hw_any_disturbed())
		return PMUTAP_REASON_DISTURBED;
	if (!first && !counters_place(claims, ~0U))
		return PMUTAP_REASON_NONE;
	claims->failed = NULL;
	if (pmutap_counters_scan(cpus) && !pmutap_pmu_exclusive())
		return PMUTAP_REASON_PERF;
	if (first) {
		if (!counters_work())
			return PMUTAP_REASON_BROKEN_PMU;
		pmutap_rdpmc_prepare();
	}
	return counters_place(claims, counters_to_avoid());
}

void pmutap_counters_describe(unsigned int type, struct pmutap_core_type *info)
{
	const struct pmutap_pool *pool = &pools[type];
	unsigned int i;

	info->free = info->counters & ~pool->program.counters & ~counters_to_avoid();
	info->shared = pool->shared.counters;
	info->extras_free = info->extras & ~pool->program.extras;
	info->extras_shared = pool->shared.extras;
	for (i = 0; i < PMUTAP_NR_COUNTERS; i++)
		if (info->shared & BIT(i))
			info->held[i] = pool->held[i];
	for (i = 0; i < PMUTAP_NR_EXTRA_MSRS; i++)
		if (info->extras_shared & BIT(i))
			info->extra_value[i] = pool->program.extra_value[i];
}
