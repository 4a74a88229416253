// SPDX-License-Identifier: GPL-2.0
/*
 * A measurement's share of each socket's totals. Its timer starts on a CPU of
 * that socket, but any CPU can read a controller, so hotplug may move it freely.
 */
#include <linux/math64.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "compat/compat.h"
#include "measure/socket.h"
#include "uncore/imc.h"

/*
 * Reading the controllers may take 1/200 of the machine's time, and a tenth of any one
 * CPU's. That is for the first measurement; the nth gets 1/n of it.
 */
#define MACHINE_SHARE	200U
#define CPU_SHARE	10U

/* Under the socket's lock, but for what is constant. */
struct pmutap_imc_view {
	struct pmutap_measurement *m;
	struct pmutap_socket *socket;
	struct pmutap_sample *result;	/* this socket's part of a snapshot */
	struct hrtimer timer;
	struct pmutap_feed feed;
	u64 run_ns;
	u64 since;
	u64 baseline[PMUTAP_IMC_MAX_VALUES];
	/* A struct pmutap_sample, for the timer. */
	u64 scratch[sizeof(struct pmutap_sample) / sizeof(u64) + PMUTAP_IMC_MAX_VALUES];
};

/* Fills in the sample, but for its number. */
static void imc_view_read(struct pmutap_imc_view *view, struct pmutap_sample *sample,
			  unsigned int flags)
{
	struct pmutap_socket *socket = view->socket;
	struct pmutap_measurement *m = view->m;
	u64 now = pmutap_imc_update(socket), *value = sample->value;
	unsigned long nr_values = pmutap_imc.nr_values, i;

	if (socket->live)
		view->run_ns += now - view->since;
	view->since = now;
	if (socket->flags)
		pmutap_measurement_note(&m->socket_flags, socket->flags);

	sample->time_ns = now;
	sample->run_ns = view->run_ns;
	sample->id = socket - pmutap_imc.socket;
	sample->flags = flags | socket->flags | (socket->live ? 0 : PMUTAP_SAMPLE_OFFLINE) |
			(atomic_read(&m->common_flags) & ~PMUTAP_SAMPLE_LOST_TASK);
	for (i = 0; i < nr_values; i++)
		value[i] = socket->total[i] - view->baseline[i];
	value[PMUTAP_IMC_BAD_CHANNELS] = socket->bad;
}

static void imc_view_report(struct pmutap_imc_view *view, unsigned int flags)
{
	imc_view_read(view, view->result, flags);
	view->result->number = pmutap_schedule_number(&view->m->schedule, view->result->time_ns);
}

static ktime_t imc_view_next(const struct pmutap_imc_view *view)
{
	u64 next = view->since + PMUTAP_GUARD_NS;

	return ns_to_ktime(view->feed.publisher.unit ? min(next, view->feed.deadline_ns) : next);
}

static enum hrtimer_restart imc_view_tick(struct hrtimer *timer)
{
	struct pmutap_imc_view *view = container_of(timer, struct pmutap_imc_view, timer);
	struct pmutap_sample *sample = (struct pmutap_sample *)view->scratch;

	raw_spin_lock(&view->socket->lock);
	imc_view_read(view, sample, 0);
	if (view->feed.publisher.unit && sample->time_ns >= view->feed.deadline_ns)
		pmutap_feed_tick(&view->feed, sample);
	hrtimer_set_expires(timer, imc_view_next(view));
	raw_spin_unlock(&view->socket->lock);
	return HRTIMER_RESTART;
}

int pmutap_imc_views_create(struct pmutap_measurement *m)
{
	const struct pmutap_shape *shape = &m->shape;
	void *results = m->samples + (size_t)shape->nr_cpus * shape->cpu_sample_size;
	unsigned int i;

	m->sockets = kcalloc(shape->nr_sockets, sizeof(*m->sockets), GFP_KERNEL_ACCOUNT);
	if (!m->sockets)
		return -ENOMEM;
	for (i = 0; i < shape->nr_sockets; i++) {
		struct pmutap_imc_view *view = &m->sockets[i];

		view->m = m;
		view->socket = &pmutap_imc.socket[i];
		view->result = results + i * shape->socket_sample_size;
		view->feed.schedule = &m->schedule;
		pmutap_pages_socket_publisher(&m->pages, i, &view->feed.publisher);
		hrtimer_setup(&view->timer, imc_view_tick, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
	}
	return 0;
}

/* A socket publishes at every so many deadlines. */
u32 pmutap_imc_views_step(const struct pmutap_measurement *m)
{
	u32 share = max(MACHINE_SHARE * m->shape.nr_sockets / num_online_cpus(), CPU_SHARE);
	u64 period = m->schedule.period_ns;

	if (!period || !m->shape.nr_sockets)
		return 1;
	return div64_u64(pmutap_imc.cost_ns * share * pmutap_imc.users, period) + 1;
}

static void imc_view_start(void *argument)
{
	struct pmutap_imc_view *view = argument;
	struct pmutap_socket *socket = view->socket;

	raw_spin_lock(&socket->lock);
	view->since = pmutap_imc_update(socket);
	memcpy(view->baseline, socket->total, sizeof(view->baseline));
	if (view->feed.publisher.unit) {
		imc_view_report(view, 0);
		pmutap_feed_announce(&view->feed, view->result);
		pmutap_feed_resume(&view->feed, view->since);
	}
	raw_spin_unlock(&socket->lock);
	hrtimer_start(&view->timer, imc_view_next(view), HRTIMER_MODE_ABS_PINNED_HARD);
}

/* Prefers a CPU that the measurement interrupts anyway. */
static unsigned int imc_view_cpu(const struct pmutap_measurement *m, unsigned int package)
{
	unsigned int cpu, best = nr_cpu_ids;

	for_each_online_cpu(cpu) {
		if (topology_physical_package_id(cpu) != package)
			continue;
		if (cpumask_test_cpu(cpu, m->cpus))
			return cpu;
		best = min(best, cpu);
	}
	return best < nr_cpu_ids ? best : cpumask_first(cpu_online_mask);
}

void pmutap_imc_views_start(struct pmutap_measurement *m)
{
	unsigned int i;

	for (i = 0; i < m->shape.nr_sockets; i++) {
		struct pmutap_imc_view *view = &m->sockets[i];

		view->feed.step = pmutap_imc_views_step(m);
		view->feed.awaited = view->feed.step == 1 || !m->shape.nr_cpus;
		smp_call_function_single(imc_view_cpu(m, i), imc_view_start, view, true);
	}
}

static void imc_views_report(struct pmutap_measurement *m, unsigned int flags)
{
	unsigned int i;

	for (i = 0; i < m->shape.nr_sockets; i++) {
		struct pmutap_imc_view *view = &m->sockets[i];

		if (flags & PMUTAP_SAMPLE_STOPPED)
			hrtimer_cancel(&view->timer);
		raw_spin_lock_irq(&view->socket->lock);
		imc_view_report(view, flags);
		if (flags & PMUTAP_SAMPLE_STOPPED && view->feed.publisher.unit) {
			pmutap_feed_pause(&view->feed, view->since);
			pmutap_feed_announce(&view->feed, view->result);
		}
		raw_spin_unlock_irq(&view->socket->lock);
	}
}

void pmutap_imc_views_snapshot(struct pmutap_measurement *m)
{
	imc_views_report(m, 0);
}

void pmutap_imc_views_stop(struct pmutap_measurement *m)
{
	imc_views_report(m, PMUTAP_SAMPLE_STOPPED);
}
