// SPDX-License-Identifier: GPL-2.0
/*
 * Each measurement's share of a socket's totals. One timer for each socket reads the
 * controller once for all of them. Any CPU can do that, so hotplug may move the timer.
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

/* The flags that concern only the counts of CPUs. */
#define CPU_FLAGS	(PMUTAP_SAMPLE_LOST_TASK | PMUTAP_SAMPLE_NEW_CPU)

/**
 * struct pmutap_socket_meter - one measurement on one socket; under the socket's lock
 * @m: the measurement
 * @result: this socket's part of a snapshot
 * @node: in the socket's list
 * @feed: its samples in time
 * @counting: the time to begin has come, and @baseline is valid
 * @run_ns: the time counted
 * @since: the time that @run_ns stands at
 * @baseline: the socket's totals when it began
 */
struct pmutap_socket_meter {
	struct pmutap_measurement *m;
	struct pmutap_sample *result;
	struct list_head node;
	struct pmutap_feed feed;
	bool counting;
	u64 run_ns;
	u64 since;
	u64 baseline[PMUTAP_IMC_MAX_VALUES];
};

/**
 * struct socket_timer - what serves one socket's meters; under the socket's lock
 * @timer: runs while a measurement holds the controllers
 * @meters: the list changes under pmutap_lock too
 * @next_ns: when the timer expires, or PMUTAP_NEVER
 * @scratch: a struct pmutap_sample
 */
static struct socket_timer {
	struct hrtimer timer;
	struct list_head meters;
	u64 next_ns;
	u64 scratch[PMUTAP_HEADER_WORDS + PMUTAP_IMC_MAX_VALUES];
} ____cacheline_aligned timers[PMUTAP_MAX_SOCKETS];

/* A reading is slow and any number of callers may want one, so they wait with interrupts on. */
static void socket_lock(struct pmutap_socket *socket)
	__acquires(&socket->lock)
{
	while (!raw_spin_trylock_irq(&socket->lock))
		cpu_relax();
}

/* Fills in the sample, but for its number. The socket has just been read. */
static void socket_stamp(struct pmutap_socket_meter *meter, struct pmutap_socket *socket,
			 struct pmutap_sample *sample, u64 now)
{
	unsigned long nr_values = pmutap_imc.nr_values, i;
	struct pmutap_measurement *m = meter->m;

	if (unlikely(!meter->counting)) {
		memcpy(meter->baseline, socket->total, nr_values * sizeof(u64));
		meter->counting = now >= READ_ONCE(m->begin_ns);
	} else if (socket->live) {
		meter->run_ns += now - meter->since;
	}
	meter->since = now;
	if (socket->flags)
		pmutap_flag(&m->socket_flags, socket->flags);

	sample->time_ns = now;
	sample->run_ns = meter->run_ns;
	sample->id = socket - pmutap_imc.socket;
	sample->flags = socket->flags | (socket->live ? 0 : PMUTAP_SAMPLE_OFFLINE) |
			(atomic_read(&m->common_flags) & ~CPU_FLAGS);
	for (i = 0; i < nr_values; i++)
		sample->value[i] = socket->total[i] - meter->baseline[i];
	sample->value[PMUTAP_IMC_BAD_CHANNELS] = socket->bad;
}

static u64 socket_due(const struct pmutap_socket_meter *meter)
{
	if (likely(meter->counting))
		return meter->feed.deadline_ns;
	return min(meter->feed.deadline_ns, READ_ONCE(meter->m->begin_ns));
}

static enum hrtimer_restart socket_tick(struct hrtimer *hrtimer)
{
	struct socket_timer *timer = container_of(hrtimer, struct socket_timer, timer);
	struct pmutap_socket *socket = &pmutap_imc.socket[timer - timers];
	struct pmutap_sample *sample = (struct pmutap_sample *)timer->scratch;
	struct pmutap_socket_meter *meter;
	int budget = PMUTAP_TICK_BUDGET;
	u64 now, next;

	raw_spin_lock(&socket->lock);
	now = pmutap_imc_update(socket);
	next = now + PMUTAP_GUARD_NS;
	list_for_each_entry(meter, &timer->meters, node) {
		if (now >= socket_due(meter) && budget > 0) {
			budget -= PMUTAP_LEAST_WEIGHT + pmutap_imc.nr_values;
			socket_stamp(meter, socket, sample, now);
			if (now >= meter->feed.deadline_ns)
				pmutap_feed_tick(&meter->feed, sample);
		} else if (socket->flags) {
			pmutap_flag(&meter->m->socket_flags, socket->flags);
		}
		next = min(next, socket_due(meter));
	}
	if (unlikely(budget <= 0))
		next = max(next, ktime_get_ns() + PMUTAP_TICK_PAUSE_NS);
	timer->next_ns = next;
	hrtimer_set_expires(hrtimer, ns_to_ktime(next));
	raw_spin_unlock(&socket->lock);
	return HRTIMER_RESTART;
}

int pmutap_sockets_create(struct pmutap_measurement *m)
{
	const struct pmutap_shape *shape = &m->shape;
	void *results = m->samples + pmutap_cpu_samples_size(shape);
	unsigned int i;

	m->sockets = kcalloc(shape->nr_sockets, sizeof(*m->sockets), GFP_KERNEL_ACCOUNT);
	if (!m->sockets)
		return -ENOMEM;
	for (i = 0; i < shape->nr_sockets; i++) {
		struct pmutap_socket_meter *meter = &m->sockets[i];

		meter->m = m;
		meter->result = memset(results + i * shape->socket_sample_size, 0,
				       shape->socket_sample_size);
		pmutap_feed_init(&meter->feed, &m->schedule);
		pmutap_pages_socket_publisher(&m->pages, i, &meter->feed.publisher);
		pmutap_batches_await(&m->batches, &meter->feed);
	}
	return 0;
}

/*
 * A read from the controller's own socket is the quickest. But a measurement of tasks is to
 * leave other CPUs alone, and none is to bother an isolated CPU.
 */
static unsigned int socket_choose_cpu(const struct pmutap_measurement *m, unsigned int package)
{
	unsigned int cpu, best = raw_smp_processor_id();

	if (pmutap_follows_tasks(m) && !compat_cpu_isolated(best))
		return best;
	for_each_online_cpu(cpu) {
		if (compat_cpu_isolated(cpu))
			continue;
		if (topology_physical_package_id(cpu) == package && cpumask_test_cpu(cpu, m->cpus))
			return cpu;
		if (compat_cpu_isolated(best) || (topology_physical_package_id(best) != package &&
						  topology_physical_package_id(cpu) == package))
			best = cpu;
	}
	return best;
}

static void socket_start_timer(void *argument)
{
	struct socket_timer *timer = argument;

	hrtimer_start(&timer->timer, ns_to_ktime(timer->next_ns), HRTIMER_MODE_ABS_PINNED_HARD);
}

/* Sees to it that the timer expires when the meter is due, or earlier. */
static void socket_set_timer(struct pmutap_measurement *m, unsigned int i)
{
	struct pmutap_socket *socket = &pmutap_imc.socket[i];
	struct socket_timer *timer = &timers[i];
	bool early_enough;
	u64 due;

	socket_lock(socket);
	due = min(socket_due(&m->sockets[i]), m->sockets[i].since + PMUTAP_GUARD_NS);
	early_enough = timer->next_ns <= due;
	raw_spin_unlock_irq(&socket->lock);
	if (early_enough)
		return;
	hrtimer_cancel(&timer->timer);
	timer->next_ns = min(timer->next_ns, due);
	smp_call_function_single(socket_choose_cpu(m, i), socket_start_timer, timer, true);
}

/* Needs the socket's lock. */
static u64 socket_report(struct pmutap_measurement *m, unsigned int i)
{
	struct pmutap_socket *socket = &pmutap_imc.socket[i];
	struct pmutap_socket_meter *meter = &m->sockets[i];
	u64 now = pmutap_imc_update(socket);

	socket_stamp(meter, socket, meter->result, now);
	meter->result->number = pmutap_schedule_number(&m->schedule, now);
	return now;
}

/* A socket publishes at every so many deadlines. */
static u32 sockets_step(const struct pmutap_measurement *m)
{
	u32 share = max(MACHINE_SHARE * m->shape.nr_sockets / num_online_cpus(), CPU_SHARE);
	u64 period = m->schedule.period_ns;

	if (!period || !m->shape.nr_sockets)
		return 1;
	return div64_u64(pmutap_imc.cost_ns * share * pmutap_imc.users, period) + 1;
}

u32 pmutap_sockets_start(struct pmutap_measurement *m)
{
	u32 step = sockets_step(m);
	unsigned int i;

	for (i = 0; i < m->shape.nr_sockets; i++) {
		struct pmutap_socket_meter *meter = &m->sockets[i];

		meter->feed.step = step;
		socket_lock(&pmutap_imc.socket[i]);
		pmutap_feed_resume(&meter->feed, socket_report(m, i));
		pmutap_feed_announce(&meter->feed, meter->result);
		list_add_tail(&meter->node, &timers[i].meters);
		raw_spin_unlock_irq(&pmutap_imc.socket[i].lock);
		socket_set_timer(m, i);
	}
	return step;
}

void pmutap_sockets_begin(struct pmutap_measurement *m)
{
	unsigned int i;

	for (i = 0; i < m->shape.nr_sockets; i++)
		socket_set_timer(m, i);
}

void pmutap_sockets_snapshot(struct pmutap_measurement *m)
{
	unsigned int i;

	for (i = 0; i < m->shape.nr_sockets; i++) {
		socket_lock(&pmutap_imc.socket[i]);
		socket_report(m, i);
		raw_spin_unlock_irq(&pmutap_imc.socket[i].lock);
	}
}

void pmutap_sockets_stop(struct pmutap_measurement *m)
{
	unsigned int i;

	for (i = 0; i < m->shape.nr_sockets; i++) {
		struct pmutap_socket_meter *meter = &m->sockets[i];

		socket_lock(&pmutap_imc.socket[i]);
		pmutap_feed_pause(&meter->feed, socket_report(m, i));
		meter->result->flags |= PMUTAP_SAMPLE_STOPPED;
		pmutap_feed_announce(&meter->feed, meter->result);
		list_del(&meter->node);
		raw_spin_unlock_irq(&pmutap_imc.socket[i].lock);
	}
}

/* Until now the timers have run even without meters, so that no counter could wrap unseen. */
void pmutap_sockets_release(void)
{
	unsigned int i;

	for (i = 0; pmutap_imc.users == 1 && i < pmutap_imc.nr_sockets; i++) {
		hrtimer_cancel(&timers[i].timer);
		timers[i].next_ns = PMUTAP_NEVER;
	}
	pmutap_imc_put();
}

void pmutap_sockets_init(void)
{
	struct socket_timer *timer;

	for (timer = timers; timer < timers + ARRAY_SIZE(timers); timer++) {
		INIT_LIST_HEAD(&timer->meters);
		timer->next_ns = PMUTAP_NEVER;
		hrtimer_setup(&timer->timer, socket_tick, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
	}
}
