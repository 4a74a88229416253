// SPDX-License-Identifier: GPL-2.0
/* The machine's pools of counters: admits measurements, and keeps the CPUs programmed. */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "api/request.h"
#include "core/counters.h"
#include "core/hw.h"
#include "core/pmu.h"
#include "measure/cpu.h"
#include "measure/power.h"

/* The one counter that perf starts at zero, and resets when it reads it. */
#define SLOTS_COUNTER	PMUTAP_FIXED(3)

static struct pmutap_pool pools[PMUTAP_MAX_TYPES];

/* Counters that firmware or another tool had enabled at the last scan, on any CPU. */
static atomic_t foreign[PMUTAP_MAX_TYPES];

static enum pmutap_reason counters_try_idle(struct pmutap_claim *claim, struct pmutap_pool *idle)
{
	enum pmutap_reason reason = pmutap_alloc_take(idle, claim, 0, pmutap_pmu_common_counters());

	pmutap_alloc_release(idle, claim);
	if (!reason)
		return PMUTAP_REASON_NONE;
	return reason == PMUTAP_REASON_EXTRA_HELD ? PMUTAP_REASON_TOO_MANY_EXTRAS :
						    PMUTAP_REASON_TOO_MANY_EVENTS;
}

/* Refuses what could never fit, before the watchdog or anything else is touched. */
int pmutap_counters_prepare(struct pmutap_measurement *m, struct pmutap_error *error)
{
	struct pmutap_pool *idle;
	unsigned int type;
	int ret = 0;

	if (!m->nr_core)
		return 0;
	idle = kzalloc(sizeof(*idle), GFP_KERNEL);
	if (!idle)
		return -ENOMEM;
	for (type = 0; type < m->nr_types && !ret; type++) {
		struct pmutap_claim *claim = &m->claim[type];

		claim->type = &pmutap_pmu.type[type];
		claim->type_index = type;
		claim->events = m->events;
		claim->nr_events = m->shape.nr_events;
		claim->nr_sets = m->nr_sets;
		claim->place = kcalloc(claim->nr_events, sizeof(*claim->place), GFP_KERNEL_ACCOUNT);
		if (!claim->place) {
			ret = -ENOMEM;
			break;
		}
		ret = pmutap_request_refuse(error, counters_try_idle(claim, idle), NULL);
		if (ret)
			error->event = claim->failed;
	}
	kfree(idle);
	return ret;
}

void pmutap_counters_free(struct pmutap_measurement *m)
{
	unsigned int type;

	for (type = 0; type < m->nr_types; type++)
		kfree(m->claim[type].place);
}

int pmutap_counters_load(void)
{
	unsigned int type = __this_cpu_read(pmutap_pmu_type);
	int ret;

	if (type == PMUTAP_NO_TYPE || !pools[type].program.counters || pmutap_power_asleep()) {
		pmutap_hw_unload();
		return 0;
	}
	ret = pmutap_hw_load(&pools[type].program);
	if (ret == -EBUSY)
		pmutap_cpu_check();
	return ret;
}

static void counters_load_on_cpu(void *result)
{
	int ret = pmutap_counters_load();

	if (ret)
		WRITE_ONCE(*(int *)result, ret);
}

static int counters_load_all(void)
{
	int ret = 0;

	on_each_cpu(counters_load_on_cpu, &ret, true);
	return ret;
}

static void counters_scan_on_cpu(void *unused)
{
	unsigned int type = __this_cpu_read(pmutap_pmu_type);

	if (type == PMUTAP_NO_TYPE)
		return;
	atomic_or(pmutap_hw_foreign(), &foreign[type]);
	/*
	 * perf leaves a value in each counter that it uses, but for SLOTS_COUNTER. So does
	 * the kernel's test of the boot CPU, which only costs a needless visit.
	 */
	if (!pmutap_hw_others_zero())
		pmutap_rdpmc_soiled();
}

/* Notes where others have been, and returns whether they have any counter enabled now. */
bool pmutap_counters_scan(void)
{
	unsigned int type;
	u32 any = 0;

	for (type = 0; type < PMUTAP_MAX_TYPES; type++)
		atomic_set(&foreign[type], 0);
	on_each_cpu(counters_scan_on_cpu, NULL, true);
	for (type = 0; type < PMUTAP_MAX_TYPES; type++)
		any |= atomic_read(&foreign[type]);
	return any;
}

/* Where perf is not excluded, an enabled counter refuses a start instead. */
static u32 counters_to_avoid(unsigned int type)
{
	return pmutap_pmu_exclusive() ? atomic_read(&foreign[type]) : 0;
}

static void counters_test_on_cpu(void *counts)
{
	unsigned int type = __this_cpu_read(pmutap_pmu_type);
	u32 usable;

	if (type == PMUTAP_NO_TYPE || pools[type].program.counters)
		return;
	usable = pmutap_pmu.type[type].counters & ~counters_to_avoid(type) & PMUTAP_ALL_GENERAL;
	if (usable)
		*(bool *)counts = pmutap_hw_counts(__ffs(usable));
}

static bool counters_work(void)
{
	bool counts = true;

	smp_call_function_single(raw_smp_processor_id(), counters_test_on_cpu, &counts, true);
	return counts;
}

/* Prefers a holder of what the refused event needs; it may also be in the way indirectly. */
static struct pmutap_measurement *counters_holder(unsigned int type, struct pmutap_resources wanted)
{
	struct pmutap_measurement *m, *any = NULL;

	list_for_each_entry(m, &pmutap_measurements, node) {
		const struct pmutap_claim *claim = &m->claim[type];

		if ((claim->shared.counters | claim->rotating.counters) & wanted.counters ||
		    (claim->shared.extras | claim->rotating.extras) & wanted.extras)
			return m;
		if (m->nr_core)
			any = m;
	}
	return any;
}

static int counters_claim(struct pmutap_claim *claim, struct pmutap_error *error)
{
	unsigned int type = claim->type_index;
	struct pmutap_resources wanted = {};
	struct pmutap_measurement *holder;
	enum pmutap_reason reason;

	reason = pmutap_alloc_take(&pools[type], claim, counters_to_avoid(type),
				   pmutap_pmu_common_counters());
	if (!reason)
		return 0;
	error->event = claim->failed;
	if (reason == PMUTAP_REASON_EXTRA_HELD)
		wanted.extras = ~0U;
	else
		wanted.counters = claim->events[claim->failed].on[type].counters;
	holder = counters_holder(type, wanted);
	return pmutap_request_refuse(error, holder ? reason : PMUTAP_REASON_FOREIGN, holder);
}

/* After a failure, pmutap_counters_release() gives back whatever was taken. */
int pmutap_counters_take(struct pmutap_measurement *m, struct pmutap_error *error)
{
	struct pmutap_measurement *holder = counters_holder(0, (struct pmutap_resources){});
	unsigned int type;
	u32 taken = 0;
	int ret;

	if (pmutap_counters_scan() && !pmutap_pmu_exclusive())
		return pmutap_request_refuse(error, PMUTAP_REASON_PERF, NULL);
	if (!counters_work())
		return pmutap_request_refuse(error, PMUTAP_REASON_BROKEN_PMU, NULL);
	for (type = 0; type < m->nr_types; type++) {
		ret = counters_claim(&m->claim[type], error);
		if (ret)
			return ret;
		taken |= m->claim[type].shared.counters | m->claim[type].rotating.counters;
	}

	if (!holder || taken & SLOTS_COUNTER)
		pmutap_rdpmc_scrub(taken & SLOTS_COUNTER);
	ret = counters_load_all();
	if (ret == -EBUSY)
		return pmutap_request_refuse(error, holder ? PMUTAP_REASON_DISTURBED :
							     PMUTAP_REASON_FOREIGN, holder);
	return ret ? pmutap_request_refuse(error, PMUTAP_REASON_BROKEN_PMU, NULL) : 0;
}

void pmutap_counters_release(struct pmutap_measurement *m)
{
	unsigned int type;

	for (type = 0; type < m->nr_types; type++)
		pmutap_alloc_release(&pools[type], &m->claim[type]);
	counters_load_all();
}

/* Changes only the programs; each CPU then loads its own. */
void pmutap_counters_select(struct pmutap_measurement *m, u32 set)
{
	unsigned int type;

	for (type = 0; type < m->nr_types && m->nr_core; type++)
		pmutap_alloc_select(&pools[type], &m->claim[type], set);
}

void pmutap_counters_describe(unsigned int type, struct pmutap_core_type *info)
{
	const struct pmutap_pool *pool = &pools[type];
	unsigned int i;

	info->free = info->counters & ~pool->program.counters & ~counters_to_avoid(type);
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
