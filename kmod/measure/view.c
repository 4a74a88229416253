// SPDX-License-Identifier: GPL-2.0
/*
 * A measurement's counts on one CPU. Counters never stop and are never written:
 * a view remembers raw values, and adds their differences to 64-bit totals.
 */
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "core/hw.h"
#include "core/pmu.h"
#include "measure/cpu.h"
#include "measure/view.h"
#include "task/thread.h"

static struct pmutap_view *view_create(struct pmutap_measurement *m, unsigned int cpu)
{
	size_t taps_size = m->shape.nr_events * sizeof(struct pmutap_tap);
	struct pmutap_view *view;

	view = kvzalloc_node(L1_CACHE_ALIGN(sizeof(*view) + taps_size + m->shape.cpu_sample_size),
			     GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
	if (!view)
		return NULL;
	view->m = m;
	view->tasks = m->flags & PMUTAP_START_TASKS;
	view->hardware.first = (struct pmutap_tap *)(view + 1);
	view->software.first = view->hardware.first + m->nr_core;
	view->sample = (struct pmutap_sample *)(view->hardware.first + m->shape.nr_events);
	view->sample->id = cpu;
	view->feed.schedule = &m->schedule;
	view->feed.step = 1;
	view->feed.awaited = true;
	return view;
}

int pmutap_views_create(struct pmutap_measurement *m)
{
	unsigned int cpu, rank = 0;

	m->views = kvcalloc(nr_cpu_ids, sizeof(*m->views), GFP_KERNEL_ACCOUNT);
	if (!m->views)
		return -ENOMEM;
	for_each_cpu(cpu, m->cpus) {
		struct pmutap_view *view = view_create(m, cpu);

		if (!view)
			return -ENOMEM;
		view->result = m->samples + (size_t)rank * m->shape.cpu_sample_size;
		pmutap_pages_cpu_publisher(&m->pages, rank++, &view->feed.publisher);
		m->views[cpu] = view;
	}
	return 0;
}

void pmutap_views_free(struct pmutap_measurement *m)
{
	unsigned int cpu;

	if (!m->views)
		return;
	for_each_cpu(cpu, m->cpus)
		kvfree(m->views[cpu]);
	kvfree(m->views);
}

/* Run time is only ever compared on one CPU, so tasks can use the cheapest clock. */
static __always_inline u64 view_clock(const struct pmutap_view *view, u64 now)
{
	return view->tasks ? sched_clock() : now;
}

static u64 view_read_software(const struct pmutap_view *view, const struct task_struct *task,
			      enum pmutap_kind kind)
{
	const struct pmutap_cpu *cpu = this_cpu_ptr(&pmutap_cpu);

	switch (kind) {
	case PMUTAP_KIND_TIME:
		return view->since;
	case PMUTAP_KIND_SWITCHES:
		return cpu->switches;
	case PMUTAP_KIND_MIGRATIONS:
		return view->tasks ? view->migrations : atomic64_read(&cpu->arrivals);
	case PMUTAP_KIND_MINOR_FAULTS:
		return cpu->minor_faults + task->min_flt;
	case PMUTAP_KIND_MAJOR_FAULTS:
		return cpu->major_faults + task->maj_flt;
	default:
		return cpu->faults;
	}
}

static void view_add_taps(struct pmutap_view *view, u32 set)
{
	const struct pmutap_measurement *m = view->m;
	unsigned int type = view->sample->core_type, i;

	pmutap_for_each_event_of(i, m, set) {
		const struct pmutap_event *event = &m->events[i];
		struct pmutap_tap *tap;

		if (!event->on[type].counters)
			continue;
		if (event->kind == PMUTAP_KIND_CORE) {
			tap = view->hardware.end++;
			tap->source = pmutap_hw_index(m->claim[type].place[i].counter);
		} else {
			tap = view->software.end++;
			tap->source = event->kind;
		}
		tap->event = i;
	}
}

/* Builds the taps of a view that is not counting. */
void pmutap_view_connect(struct pmutap_view *view, unsigned int type)
{
	view->sample->core_type = type;
	view->hardware.end = view->hardware.first;
	view->software.end = view->software.first;
	view_add_taps(view, PMUTAP_SET_ALWAYS);
	view->hardware.rotating = view->hardware.end;
	view->software.rotating = view->software.end;
	view->sample->set = view->m->set;
	view_add_taps(view, view->m->set);
}

static __always_inline void view_rebase(struct pmutap_view *view, struct task_struct *task,
					struct pmutap_tap *hardware, struct pmutap_tap *software)
{
	struct pmutap_tap *end;

	for (end = view->software.end; software < end; software++)
		software->start = view_read_software(view, task, software->source);
	for (end = view->hardware.end; hardware < end; hardware++)
		hardware->start = pmutap_hw_read(hardware->source);
}

static noinline void view_fold_software(struct pmutap_view *view, struct task_struct *task)
{
	struct pmutap_tap *tap;

	for (tap = view->software.first; tap < view->software.end; tap++) {
		u64 raw = view_read_software(view, task, tap->source), delta = raw - tap->start;

		tap->start = raw;
		view->sample->value[tap->event] += delta;
		if (view->thread)
			atomic64_add(delta, &view->thread->value[tap->event]);
	}
}

/* @thread is the view's; as an argument, it lets the compiler make a loop for each case. */
static __always_inline void view_fold(struct pmutap_view *view, struct task_struct *task, u64 now,
				      struct pmutap_thread *thread)
{
	struct pmutap_tap *tap = view->hardware.first, *end = view->hardware.end;
	u64 *value = view->sample->value, mask = pmutap_pmu.mask, ran;
	bool written = false;

	for (; tap < end; tap++) {
		u64 raw = pmutap_hw_read(tap->source), delta = (raw - tap->start) & mask;
		size_t event = tap->event;

		tap->start = raw;
		/* No event gets this far between two readings. */
		if (unlikely(delta > mask >> 2)) {
			written = true;
			continue;
		}
		value[event] += delta;
		if (thread)
			atomic64_add(delta, &thread->value[event]);
	}

	ran = view_clock(view, now) - view->since;
	view->since += ran;
	view->sample->run_ns += ran;
	if (thread)
		pmutap_thread_ran(thread, ran);
	if (view->software.first != view->software.end)
		view_fold_software(view, task);
	if (unlikely(written))
		pmutap_view_flag(view, PMUTAP_SAMPLE_DISTURBED);
}

void pmutap_view_resume(struct pmutap_view *view, struct task_struct *task, u64 now)
{
	view->counting = true;
	view->since = view_clock(view, now);
	if (view->thread && view->thread->rdpmc)
		pmutap_thread_open_slot(view->thread, view, true);
	else
		view_rebase(view, task, view->hardware.first, view->software.first);
}

void pmutap_view_pause(struct pmutap_view *view, struct task_struct *task, u64 now)
{
	if (view->thread) {
		view_fold(view, task, now, view->thread);
		if (view->thread->rdpmc)
			pmutap_thread_close_slot(view->thread);
		view->thread = NULL;
	} else {
		view_fold(view, task, now, NULL);
	}
	view->counting = false;
}

/* Brings the totals up to date. */
void pmutap_view_update(struct pmutap_view *view, u64 now)
{
	if (!view->counting)
		return;
	if (!view->thread) {
		view_fold(view, current, now, NULL);
		return;
	}
	view_fold(view, current, now, view->thread);
	if (view->thread->rdpmc)
		pmutap_thread_open_slot(view->thread, view, false);
}

/*
 * Follows a change of set. The old set must have been brought up to date before
 * the counters were reprogrammed; what it would have counted since is in neither.
 */
void pmutap_view_select(struct pmutap_view *view, u64 now)
{
	view->hardware.end = view->hardware.rotating;
	view->software.end = view->software.rotating;
	pmutap_view_update(view, now);
	view->sample->set = view->m->set;
	view_add_taps(view, view->m->set);
	if (view->counting)
		view_rebase(view, current, view->hardware.rotating, view->software.rotating);
}

void pmutap_view_flag(struct pmutap_view *view, unsigned int flags)
{
	if (!(flags & ~view->flags))
		return;
	view->flags |= flags;
	pmutap_measurement_note(&view->m->cpu_flags, flags);
}

/* Completes the sample, but for its number. */
void pmutap_view_stamp(struct pmutap_view *view, u64 now, unsigned int flags)
{
	pmutap_view_update(view, now);
	view->sample->time_ns = now;
	view->sample->flags = flags | view->flags | atomic_read(&view->m->common_flags) |
			      (view->active ? 0 : PMUTAP_SAMPLE_OFFLINE);
}

/* Completes the sample for a moment that is not a deadline. */
void pmutap_view_report(struct pmutap_view *view, u64 now, unsigned int flags)
{
	pmutap_view_stamp(view, now, flags);
	view->sample->number = pmutap_schedule_number(&view->m->schedule, now);
}
