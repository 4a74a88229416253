// SPDX-License-Identifier: GPL-2.0
/* The life of a measurement: what it acquires, in which order, and the way back. */
#include <linux/cpu.h>
#include <linux/math64.h>
#include <linux/slab.h>
#include <linux/ktime.h>

#include "api/netlink.h"
#include "api/request.h"
#include "core/counters.h"
#include "core/owner.h"
#include "core/prefetch.h"
#include "measure/power.h"
#include "measure/snapshot.h"
#include "measure/socket.h"
#include "task/member.h"
#include "task/probes.h"
#include "task/thread.h"
#include "uncore/imc.h"

DEFINE_MUTEX(pmutap_lock);
LIST_HEAD(pmutap_measurements);

/* Records in a measurement's cpu_flags or socket_flags that a sample has @flags. Any context. */
void pmutap_measurement_note(atomic_t *seen, unsigned int flags)
{
	if (flags & ~atomic_fetch_or(flags, seen) & PMUTAP_SAMPLE_DISTURBED)
		pmutap_netlink_disturbed();
}

/* Gives all further samples @flags. Safe in any context. */
void pmutap_measurement_flag(struct pmutap_measurement *m, unsigned int flags)
{
	/* Every CPU may come here at every tick. */
	if (!(flags & ~(atomic_read(&m->common_flags) & atomic_read(&m->cpu_flags))))
		return;
	atomic_or(flags, &m->common_flags);
	pmutap_measurement_note(&m->cpu_flags, flags);
}

static void measurement_free(struct kref *kref)
{
	struct pmutap_measurement *m = container_of(kref, struct pmutap_measurement, kref);

	irq_work_sync(&m->schedule.wake);
	pmutap_spares_exit(&m->spares);
	pmutap_threads_free(m);
	kfree(m->sockets);
	pmutap_views_free(m);
	pmutap_pages_free(&m->pages);
	pmutap_counters_free(m);
	kvfree(m->samples);
	kfree(m->next_in_set);
	kvfree(m->events);
	free_cpumask_var(m->visited);
	free_cpumask_var(m->cpus);
	put_pid(m->pid);
	mutex_destroy(&m->lock);
	kfree(m);
}

void pmutap_measurement_put(struct pmutap_measurement *m)
{
	kref_put(&m->kref, measurement_free);
}

/* All that can be done without the other measurements standing still. */
static int measurement_prepare(struct pmutap_measurement *m, struct pmutap_start *start)
{
	int ret;

	kref_init(&m->kref);
	mutex_init(&m->lock);
	xa_init_flags(&m->threads, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);
	INIT_LIST_HEAD(&m->rows);
	raw_spin_lock_init(&m->rows_lock);
	INIT_LIST_HEAD(&m->members);
	pmutap_spares_init(&m->spares);
	pmutap_schedule_init(&m->schedule, start->period_ns, start->batch);
	m->pid = get_pid(task_tgid(current));
	get_task_comm(m->comm, current->group_leader);
	if (!zalloc_cpumask_var(&m->cpus, GFP_KERNEL) || !zalloc_cpumask_var(&m->visited, GFP_KERNEL))
		return -ENOMEM;

	ret = pmutap_request_accept(m, start) ?: pmutap_counters_prepare(m, &start->error) ?:
	      pmutap_pages_create(m, &start->error);
	if (ret)
		return ret;
	m->samples = kvzalloc(pmutap_samples_size(&m->shape), GFP_KERNEL_ACCOUNT);
	if (!m->samples)
		return -ENOMEM;
	return pmutap_views_create(m) ?: pmutap_imc_views_create(m);
}

static struct pmutap_measurement *measurement_find(const char *name)
{
	struct pmutap_measurement *m;

	list_for_each_entry(m, &pmutap_measurements, node)
		if (name[0] && !strcmp(m->name, name))
			return m;
	return NULL;
}

static u64 measurement_rate(const struct pmutap_measurement *m)
{
	return m->schedule.period_ns ? div64_u64(NSEC_PER_SEC, m->schedule.period_ns) : 0;
}

static int measurement_admit(struct pmutap_measurement *m, struct pmutap_error *error)
{
	struct pmutap_measurement *other = measurement_find(m->name);
	u64 rate = measurement_rate(m);
	unsigned int nr = 1;

	if (other)
		return pmutap_request_refuse(error, PMUTAP_REASON_NAME_TAKEN, other);
	if (pmutap_power_asleep())
		return pmutap_request_refuse(error, PMUTAP_REASON_SUSPENDING, NULL);
	list_for_each_entry(other, &pmutap_measurements, node) {
		if (m->prefetch_off && other->prefetch_off &&
		    pmutap_prefetch_differs(m->prefetch_off, other->prefetch_off))
			return pmutap_request_refuse(error, PMUTAP_REASON_PREFETCH_HELD, other);
		rate += measurement_rate(other);
		nr++;
	}
	if (nr > PMUTAP_MAX_MEASUREMENTS)
		return pmutap_request_refuse(error, PMUTAP_REASON_MEASUREMENT_CAP, NULL);
	if (rate > PMUTAP_MAX_RATE)
		return pmutap_request_refuse(error, PMUTAP_REASON_RATE_CAP, NULL);
	return 0;
}

static int measurement_hold(struct pmutap_measurement *m, enum pmutap_hold hold,
			    enum pmutap_reason reason, struct pmutap_error *error)
{
	if (!reason)
		m->holds |= hold;
	return pmutap_request_refuse(error, reason, NULL);
}

static enum pmutap_reason measurement_take_prefetchers(u32 off)
{
	struct pmutap_measurement *other;

	list_for_each_entry(other, &pmutap_measurements, node)
		if (!other->prefetch_off)
			pmutap_measurement_flag(other, PMUTAP_SAMPLE_PREFETCH);
	return pmutap_prefetch_get(off);
}

static int measurement_take_hardware(struct pmutap_measurement *m, struct pmutap_error *error)
{
	int ret = 0;

	if (m->nr_core) {
		m->holds |= PMUTAP_HOLDS_COUNTERS;
		ret = pmutap_counters_take(m, error);
	}
	if (!ret && m->shape.nr_sockets)
		ret = measurement_hold(m, PMUTAP_HOLDS_IMC, pmutap_imc_get(), error);
	if (!ret && m->prefetch_off)
		ret = measurement_hold(m, PMUTAP_HOLDS_PREFETCH,
				       measurement_take_prefetchers(m->prefetch_off), error);
	return ret;
}

static void measurement_begin(struct pmutap_measurement *m)
{
	static u32 last_id;

	m->shape.id = ++last_id ?: ++last_id;
	m->holds |= PMUTAP_HOLDS_VIEWS;
	list_add_tail(&m->node, &pmutap_measurements);
	if (pmutap_prefetch_setting() && !m->prefetch_off)
		pmutap_measurement_flag(m, PMUTAP_SAMPLE_PREFETCH);
	m->watch_smt = m->nr_core && !pmutap_power_smt();
	m->shape.start_ns = ktime_get_ns();
	m->schedule.start_ns = m->shape.start_ns;
	pmutap_snapshot_first(m);
	pmutap_pages_describe(m, pmutap_imc_views_step(m));
}

/* After a failure, measurement_release() gives back whatever was taken. */
static int measurement_acquire(struct pmutap_measurement *m, struct pmutap_error *error)
{
	int ret;

	ret = measurement_admit(m, error) ?: pmutap_probes_get(m, error);
	if (!ret && m->nr_core)
		ret = measurement_hold(m, PMUTAP_HOLDS_OWNER, pmutap_owner_get(), error);
	if (ret)
		return ret;

	cpus_read_lock();
	if (m->nr_core && m->flags & PMUTAP_START_RDPMC)
		pmutap_rdpmc_grant(&m->grant);
	ret = measurement_take_hardware(m, error);
	if (!ret)
		measurement_begin(m);
	cpus_read_unlock();
	return ret;
}

static void measurement_release(struct pmutap_measurement *m)
{
	cpus_read_lock();
	if (m->holds & PMUTAP_HOLDS_VIEWS) {
		pmutap_member_close(m);
		/* Its views check only the CPUs in its scope. */
		if (m->prefetch_off && !pmutap_prefetch_intact_everywhere())
			pmutap_measurement_flag(m, PMUTAP_SAMPLE_DISTURBED);
		pmutap_snapshot_final(m);
		list_del(&m->node);
	}
	if (m->holds & PMUTAP_HOLDS_PREFETCH)
		pmutap_prefetch_put();
	if (m->holds & PMUTAP_HOLDS_IMC)
		pmutap_imc_put();
	if (m->holds & PMUTAP_HOLDS_COUNTERS)
		pmutap_counters_release(m);
	cpus_read_unlock();

	if (m->holds & PMUTAP_HOLDS_OWNER)
		pmutap_owner_put();
	pmutap_probes_put(m);
	m->holds = 0;
}

static void measurement_revoke(struct pmutap_measurement *m)
{
	cpus_read_lock();
	pmutap_rdpmc_revoke(&m->grant);
	cpus_read_unlock();
}

/* Fills in the shape or the error of @start. */
struct pmutap_measurement *pmutap_measurement_start(struct pmutap_start *start)
{
	struct pmutap_measurement *m;
	int ret;

	start->shape = (struct pmutap_shape){};
	start->error = (struct pmutap_error){ .event = -1 };
	m = kzalloc(sizeof(*m), GFP_KERNEL_ACCOUNT);
	if (!m)
		return ERR_PTR(-ENOMEM);
	ret = measurement_prepare(m, start) ?: mutex_lock_killable(&pmutap_lock);
	if (ret)
		goto put;

	ret = measurement_acquire(m, &start->error);
	if (ret) {
		measurement_release(m);
		measurement_revoke(m);
	} else {
		pmutap_netlink_taken(m);
	}
	mutex_unlock(&pmutap_lock);
	if (ret)
		goto put;
	start->shape = m->shape;
	return m;
put:
	pmutap_measurement_put(m);
	return ERR_PTR(ret);
}

void pmutap_measurement_stop(struct pmutap_measurement *m)
{
	lockdep_assert_held(&m->lock);
	if (m->stopped)
		return;
	mutex_lock(&pmutap_lock);
	measurement_release(m);
	pmutap_pages_mark_stopped(&m->pages);
	/* Whoever sees this also sees the final samples. */
	smp_store_release(&m->stopped, true);
	pmutap_netlink_released(m);
	mutex_unlock(&pmutap_lock);
	wake_up_interruptible_all(&m->schedule.readers);
}

/* The owner's file is gone; watchers may keep the pages. */
void pmutap_measurement_disown(struct pmutap_measurement *m)
{
	mutex_lock(&m->lock);
	pmutap_measurement_stop(m);
	mutex_unlock(&m->lock);
	/* Not at the stop: taking RDPMC away would kill a thread that is reading. */
	if (m->grant.mm) {
		mutex_lock(&pmutap_lock);
		measurement_revoke(m);
		mutex_unlock(&pmutap_lock);
	}
	pmutap_measurement_put(m);
}

struct pmutap_measurement *pmutap_measurement_watch(const char *name)
{
	struct pmutap_measurement *m;

	if (mutex_lock_killable(&pmutap_lock))
		return ERR_PTR(-EINTR);
	m = measurement_find(name);
	if (m)
		kref_get(&m->kref);
	mutex_unlock(&pmutap_lock);
	return m ?: ERR_PTR(-ENOENT);
}
