// SPDX-License-Identifier: GPL-2.0
/* The moments at which all CPUs of a measurement act together, in one round of IPIs. */
#include <linux/cpu.h>
#include <linux/ktime.h>

#include "core/counters.h"
#include "measure/cpu.h"
#include "measure/snapshot.h"
#include "measure/socket.h"
#include "task/task.h"

/* NULL outside the scope, and for a CPU that could not be set up. */
static struct pmutap_view *snapshot_own_view(struct pmutap_measurement *m)
{
	struct pmutap_view *view = m->views[smp_processor_id()];

	return view && view->active ? view : NULL;
}

static void snapshot_copy(struct pmutap_view *view)
{
	pmutap_publish_copy((u64 *)view->result, view->sample,
			    view->m->shape.cpu_sample_size / sizeof(u64));
}

static __always_inline void snapshot_report(struct pmutap_view *view, unsigned int flags)
{
	pmutap_view_report(view, ktime_get_ns(), flags);
	snapshot_copy(view);
}

/* The caller keeps out hotplug and resume, so views that are not active stay that way. */
static void snapshot_announce_inactive(struct pmutap_measurement *m, unsigned int flags)
{
	unsigned int cpu;

	for_each_cpu(cpu, m->cpus) {
		struct pmutap_view *view = m->views[cpu];

		if (view->active)
			continue;
		snapshot_report(view, flags);
		/* A reader spins while a sample is half written. */
		preempt_disable();
		pmutap_feed_announce(&view->feed, view->sample);
		preempt_enable();
	}
}

/* Also for a view that is not active, since only its own CPU can keep a resume out. */
static void snapshot_take_on_cpu(void *measurement)
{
	struct pmutap_measurement *m = measurement;
	struct pmutap_view *view = m->views[smp_processor_id()];

	if (!view)
		return;
	pmutap_cpu_check();
	snapshot_report(view, 0);
}

/* Needs the hotplug lock. */
static void snapshot_round(struct pmutap_measurement *m, const struct cpumask *cpus,
			   smp_call_func_t on_cpu, bool with_sockets)
{
	unsigned int cpu;

	on_each_cpu_mask(cpus, on_cpu, m, true);
	if (with_sockets)
		pmutap_imc_views_snapshot(m);
	if (likely(cpumask_subset(m->cpus, cpu_online_mask)))
		return;
	for_each_cpu(cpu, m->cpus)
		if (!cpu_online(cpu))
			snapshot_report(m->views[cpu], 0);
}

void pmutap_snapshot_take(struct pmutap_measurement *m)
{
	lockdep_assert_held(&m->lock);
	if (m->stopped)
		return;
	cpus_read_lock();
	snapshot_round(m, m->cpus, snapshot_take_on_cpu, true);
	cpus_read_unlock();
}

static __always_inline void snapshot_rows_here(struct pmutap_view *view)
{
	pmutap_view_update(view, 0);
	pmutap_cpu_check();
	if (!view->running)
		pmutap_task_forget_visit(view);
}

static void snapshot_rows_on_cpu(void *measurement)
{
	struct pmutap_view *view = snapshot_own_view(measurement);

	if (view)
		snapshot_rows_here(view);
}

/*
 * Makes the rows exact, and leaves the samples alone. A CPU that no task has used
 * since the last reading has nothing to add or to check, so the cost follows the
 * tasks and not the size of the machine.
 */
void pmutap_snapshot_rows(struct pmutap_measurement *m)
{
	struct pmutap_view *view;
	unsigned int elsewhere;

	lockdep_assert_held(&m->lock);
	local_irq_disable();
	view = m->views[smp_processor_id()];
	/* Pairs with pmutap_task_forget_visit(). */
	elsewhere = atomic_read_acquire(&m->nr_visited);
	if (view && view->visited && elsewhere == 1) {
		snapshot_rows_here(view);
		elsewhere = 0;
	}
	local_irq_enable();
	if (elsewhere)
		on_each_cpu_mask(m->visited, snapshot_rows_on_cpu, m, true);
}

/* Gives the slots of running threads the latest flags. The others get them at the switch. */
void pmutap_snapshot_slots(struct pmutap_measurement *m)
{
	if (m->flags & PMUTAP_START_RDPMC)
		on_each_cpu_mask(m->cpus, snapshot_rows_on_cpu, m, true);
}

static void snapshot_select_on_cpu(void *measurement)
{
	struct pmutap_measurement *m = measurement;
	struct pmutap_view *view = snapshot_own_view(m);
	int ret = 0;

	snapshot_take_on_cpu(m);
	if (m->nr_core)
		ret = pmutap_counters_load();
	if (!view)
		return;
	if (ret)
		pmutap_view_flag(view, ret == -EBUSY ? PMUTAP_SAMPLE_DISTURBED :
						       PMUTAP_SAMPLE_FAILED);
	pmutap_view_select(view, ktime_get_ns());
}

/* Selectors are the same on all CPUs of a type, so those outside the scope change too. */
int pmutap_snapshot_select(struct pmutap_measurement *m, u32 set, bool with_sockets)
{
	lockdep_assert_held(&m->lock);
	if (set >= m->nr_sets)
		return -EINVAL;
	if (m->stopped)
		return -ESHUTDOWN;
	mutex_lock(&pmutap_lock);
	cpus_read_lock();
	m->set = set;
	pmutap_counters_select(m, set);
	snapshot_round(m, cpu_online_mask, snapshot_select_on_cpu, with_sockets);
	cpus_read_unlock();
	mutex_unlock(&pmutap_lock);
	return 0;
}

static void snapshot_first_on_cpu(void *measurement)
{
	struct pmutap_measurement *m = measurement;

	pmutap_cpu_activate(m->views[smp_processor_id()]);
}

void pmutap_snapshot_first(struct pmutap_measurement *m)
{
	on_each_cpu_mask(m->cpus, snapshot_first_on_cpu, m, true);
	pmutap_imc_views_start(m);
	snapshot_announce_inactive(m, 0);
}

static void snapshot_final_on_cpu(void *measurement)
{
	struct pmutap_view *view = snapshot_own_view(measurement);

	if (!view)
		return;
	pmutap_cpu_deactivate(view, PMUTAP_SAMPLE_STOPPED);
	snapshot_copy(view);
}

/* The IPIs go to all CPUs, because they are also the grace period for the probes. */
void pmutap_snapshot_final(struct pmutap_measurement *m)
{
	snapshot_announce_inactive(m, PMUTAP_SAMPLE_STOPPED);
	if (m->shape.nr_cpus)
		on_each_cpu(snapshot_final_on_cpu, m, true);
	pmutap_imc_views_stop(m);
}
