// SPDX-License-Identifier: GPL-2.0
/* A CPU's active views, and the one timer that publishes and guards them all. */
#include <linux/ktime.h>

#include "compat/compat.h"
#include "core/hw.h"
#include "core/pmu.h"
#include "core/prefetch.h"
#include "measure/cpu.h"
#include "task/task.h"

DEFINE_PER_CPU_ALIGNED(struct pmutap_cpu, pmutap_cpu);

static noinline void cpu_flag_views(bool counters, bool prefetchers)
{
	struct pmutap_view *view;

	list_for_each_entry(view, &this_cpu_ptr(&pmutap_cpu)->views, node) {
		if (!counters && view->m->nr_core)
			pmutap_view_flag(view, PMUTAP_SAMPLE_DISTURBED);
		/* One core's prefetches reach the shared cache and the controller. */
		if (!prefetchers && view->m->prefetch_off)
			pmutap_measurement_flag(view->m, PMUTAP_SAMPLE_DISTURBED);
	}
}

/* Reads back the controls, and flags the views that rely on one that has changed. */
static __always_inline void cpu_check(void)
{
	bool counters = pmutap_hw_intact();
	bool prefetchers = likely(!pmutap_prefetch_setting()) || pmutap_prefetch_intact();

	if (unlikely(!counters || !prefetchers))
		cpu_flag_views(counters, prefetchers);
}

void pmutap_cpu_check(void)
{
	cpu_check();
}

static __always_inline void cpu_publish_if_due(struct pmutap_view *view, u64 now)
{
	if (now >= view->feed.deadline_ns) {
		pmutap_view_stamp(view, now, 0);
		pmutap_feed_tick(&view->feed, view->sample);
	}
}

static enum hrtimer_restart cpu_tick(struct hrtimer *timer)
{
	struct pmutap_cpu *cpu = container_of(timer, struct pmutap_cpu, timer);
	u64 now = ktime_get_ns(), next;
	struct pmutap_view *view;

	cpu_check();
	if (unlikely(now >= cpu->guard_ns)) {
		list_for_each_entry(view, &cpu->views, node)
			pmutap_view_update(view, now);
		cpu->guard_ns = now + PMUTAP_GUARD_NS;
	}

	next = cpu->guard_ns;
	list_for_each_entry(view, &cpu->feeds, feed_node) {
		cpu_publish_if_due(view, now);
		next = min(next, view->feed.deadline_ns);
	}
	hrtimer_set_expires(timer, ns_to_ktime(next));
	return HRTIMER_RESTART;
}

static void cpu_wake_by(struct pmutap_cpu *cpu, u64 deadline_ns)
{
	ktime_t deadline = ns_to_ktime(deadline_ns);

	if (!hrtimer_is_queued(&cpu->timer) || deadline < hrtimer_get_expires(&cpu->timer))
		hrtimer_start(&cpu->timer, deadline, HRTIMER_MODE_ABS_PINNED_HARD);
}

/* The CPU's counters must be loaded. */
void pmutap_cpu_activate(struct pmutap_view *view)
{
	struct pmutap_cpu *cpu = this_cpu_ptr(&pmutap_cpu);
	unsigned int type = __this_cpu_read(pmutap_pmu_type);
	u64 now = ktime_get_ns();

	/* A kind of core that nobody had seen at the start has no encodings. */
	if (type >= view->m->nr_types) {
		pmutap_view_flag(view, PMUTAP_SAMPLE_FAILED);
		return;
	}
	pmutap_view_connect(view, type);
	view->active = true;
	if (list_empty(&cpu->views)) {
		cpu->guard_ns = now + PMUTAP_GUARD_NS;
		cpu_wake_by(cpu, cpu->guard_ns);
	}
	list_add_tail(&view->node, &cpu->views);

	if (view->feed.publisher.unit) {
		pmutap_view_report(view, now, 0);
		pmutap_feed_announce(&view->feed, view->sample);
		pmutap_feed_resume(&view->feed, now);
		list_add_tail(&view->feed_node, &cpu->feeds);
		cpu_wake_by(cpu, view->feed.deadline_ns);
	}
	if (view->tasks)
		pmutap_task_resync();
	else
		pmutap_view_resume(view, current, now);
}

/* Publishes the totals so far, with @flags to say why they will not change. */
void pmutap_cpu_deactivate(struct pmutap_view *view, unsigned int flags)
{
	struct pmutap_cpu *cpu = this_cpu_ptr(&pmutap_cpu);
	u64 now = ktime_get_ns();

	if (view->counting)
		pmutap_view_pause(view, current, now);
	pmutap_cpu_check();
	/* In the ring, a deadline that is missed now would look like time offline. */
	if (flags & PMUTAP_SAMPLE_OFFLINE && view->feed.publisher.unit)
		cpu_publish_if_due(view, now);
	pmutap_view_report(view, now, flags);
	if (view->feed.publisher.unit) {
		pmutap_feed_pause(&view->feed, now);
		pmutap_feed_announce(&view->feed, view->sample);
		list_del(&view->feed_node);
	}

	view->active = false;
	pmutap_task_forget_visit(view);
	if (view->running)
		pmutap_task_resync();
	list_del(&view->node);
	/* The timer is this CPU's own, so its callback cannot be running. */
	if (list_empty(&cpu->views))
		hrtimer_try_to_cancel(&cpu->timer);
}

void pmutap_cpu_init(void)
{
	unsigned int id;

	for_each_possible_cpu(id) {
		struct pmutap_cpu *cpu = per_cpu_ptr(&pmutap_cpu, id);

		INIT_LIST_HEAD(&cpu->views);
		INIT_LIST_HEAD(&cpu->feeds);
		hrtimer_setup(&cpu->timer, cpu_tick, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	}
}
