// SPDX-License-Identifier: GPL-2.0
/*
 * RDPMC in user mode. The kernel recomputes CR4.PCE from a count in the mm at
 * each real address-space switch. So we raise that count and force such a switch
 * on the CPUs concerned, and the administrator's policy still applies.
 *
 * The same switch zeroes every counter that perf has used on that CPU since the
 * last one. That is why it is done wherever perf may have been, before anything is
 * programmed.
 */
#include <linux/cpu.h>
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/workqueue.h>

#include "compat/compat.h"
#include "core/rdpmc.h"
#include "measure/measurement.h"

/* A real-time task can keep our worker off its CPU; throttling lets it in once a second. */
#define PASS_TIMEOUT	(2 * HZ)

struct rdpmc_visit {
	struct work_struct work;
	struct completion done;
	struct mm_struct *mm;	/* NULL unless queued */
	bool allowed;
};

static DEFINE_PER_CPU(struct rdpmc_visit, visits);
static DEFINE_RAW_SPINLOCK(grants_lock);
static LIST_HEAD(grants);

/* The CPUs on which perf has no old counters for the kernel to zero. */
static struct cpumask scrubbed;

static void rdpmc_leave_mm(void)
{
	preempt_disable();
	compat_leave_mm();
	preempt_enable();
}

/* From a kernel thread that is bound to its CPU. Returns whether PCE was set. */
static bool rdpmc_switch_to(struct mm_struct *mm)
{
	bool allowed;

	/* The CPU may be lazily in @mm, and then the switch would not be a real one. */
	rdpmc_leave_mm();
	kthread_use_mm(mm);
	allowed = __read_cr4() & X86_CR4_PCE;
	kthread_unuse_mm(mm);
	/* Or the CPU would keep PCE, and need another visit when the grant ends. */
	rdpmc_leave_mm();
	return allowed;
}

static void rdpmc_work(struct work_struct *work)
{
	struct rdpmc_visit *visit = container_of(work, struct rdpmc_visit, work);

	visit->allowed = rdpmc_switch_to(visit->mm);
	complete(&visit->done);
}

/*
 * Returns whether every CPU of @cpus was reached and set PCE. One that joins
 * mm_cpumask() during the pass makes the switch by itself.
 */
static bool rdpmc_pass(struct mm_struct *mm, const struct cpumask *cpus, bool killable)
{
	long timeout = PASS_TIMEOUT;
	bool reached = false, allowed = true;
	unsigned int cpu;

	lockdep_assert_held(&pmutap_lock);
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		struct rdpmc_visit *visit = per_cpu_ptr(&visits, cpu);

		INIT_WORK(&visit->work, rdpmc_work);
		init_completion(&visit->done);
		visit->mm = mm;
		visit->allowed = false;
		queue_work_on(cpu, system_highpri_wq, &visit->work);
	}
	for_each_online_cpu(cpu) {
		struct rdpmc_visit *visit = per_cpu_ptr(&visits, cpu);

		if (!visit->mm)
			continue;
		if (killable)
			timeout = wait_for_completion_killable_timeout(&visit->done, max(timeout, 0L));
		else
			timeout = wait_for_completion_timeout(&visit->done, timeout);
		/* Only a visit that is preempted halfway can hold this up. */
		cancel_work_sync(&visit->work);
		visit->mm = NULL;
		reached = true;
		allowed &= visit->allowed;
	}
	return reached && allowed;
}

static void rdpmc_allow(struct pmutap_grant *grant)
{
	raw_spin_lock_irq(&grants_lock);
	list_add(&grant->node, &grants);
	atomic_inc(compat_rdpmc_allowed(grant->mm));
	raw_spin_unlock_irq(&grants_lock);
}

static void rdpmc_disallow(struct pmutap_grant *grant)
{
	raw_spin_lock_irq(&grants_lock);
	list_del(&grant->node);
	atomic_dec(compat_rdpmc_allowed(grant->mm));
	raw_spin_unlock_irq(&grants_lock);
}

static void rdpmc_grant_on(struct pmutap_grant *grant, const struct cpumask *cpus)
{
	struct mm_struct *mm = current->mm;

	if (!compat_rdpmc_allowed(mm))
		return;
	mmgrab(mm);
	grant->mm = mm;
	rdpmc_allow(grant);
	/* The count before the mask; a switch sets its bit before it reads the count. */
	smp_mb();
	grant->works = rdpmc_pass(mm, cpus, true);
}

void pmutap_rdpmc_grant(struct pmutap_grant *grant)
{
	rdpmc_grant_on(grant, mm_cpumask(current->mm));
}

void pmutap_rdpmc_revoke(struct pmutap_grant *grant)
{
	struct mm_struct *mm = grant->mm;

	if (!mm)
		return;
	rdpmc_disallow(grant);
	grant->mm = NULL;
	/* Fully ordered when it succeeds, so this too has the count before the mask. */
	if (mmget_not_zero(mm)) {
		rdpmc_pass(mm, mm_cpumask(mm), false);
		mmput_async(mm);
	}
	mmdrop(mm);
}

/*
 * Has the kernel zero perf's old counters now, and not once they are ours. On a CPU
 * that cannot be reached, a later step backwards is flagged.
 */
void pmutap_rdpmc_scrub(bool everywhere)
{
	static struct cpumask soiled;	/* under pmutap_lock */
	struct pmutap_grant grant = {};

	if (everywhere)
		cpumask_clear(&scrubbed);
	if (!cpumask_andnot(&soiled, cpu_online_mask, &scrubbed))
		return;
	rdpmc_grant_on(&grant, &soiled);
	if (grant.works)
		cpumask_copy(&scrubbed, cpu_online_mask);
	pmutap_rdpmc_revoke(&grant);
}

/* perf may have used this CPU since its last scrub. Needs pmutap_lock, or a hotplug callback. */
void pmutap_rdpmc_soiled(void)
{
	cpumask_clear_cpu(smp_processor_id(), &scrubbed);
}

/* Any address space would do, but only an admitted process may have RDPMC for a moment. */
static struct mm_struct *rdpmc_borrow_mm(void)
{
	struct pmutap_measurement *m;
	struct mm_struct *mm = NULL;

	list_for_each_entry(m, &pmutap_measurements, node) {
		struct task_struct *owner = m->nr_core ? get_pid_task(m->pid, PIDTYPE_PID) : NULL;

		if (!owner)
			continue;
		mm = get_task_mm(owner);
		put_task_struct(owner);
		if (mm)
			break;
	}
	return mm;
}

/*
 * The same for a CPU that was offline at the scrub, from its online callback. If
 * no owner is alive to lend its address space, a later step backwards is flagged.
 */
void pmutap_rdpmc_online(void)
{
	struct pmutap_grant grant = { .mm = rdpmc_borrow_mm() };

	if (!grant.mm)
		return;
	if (compat_rdpmc_allowed(grant.mm)) {
		rdpmc_allow(&grant);
		rdpmc_switch_to(grant.mm);
		rdpmc_disallow(&grant);
		rdpmc_switch_to(grant.mm);
	}
	mmput_async(grant.mm);
}

/*
 * fork() copies the count, and nothing would ever lower it in the child. The grant
 * may have been revoked since the copy, so the child keeps no more than the part
 * of its parent's present count that is not ours.
 */
void pmutap_rdpmc_forked(struct task_struct *child)
{
	struct pmutap_grant *grant;
	atomic_t *allowed;
	int others;

	if (!child->mm || !current->mm || child->mm == current->mm)
		return;
	allowed = compat_rdpmc_allowed(child->mm);
	if (!allowed || !atomic_read(allowed))
		return;
	raw_spin_lock(&grants_lock);
	others = atomic_read(compat_rdpmc_allowed(current->mm));
	list_for_each_entry(grant, &grants, node)
		others -= grant->mm == current->mm;
	raw_spin_unlock(&grants_lock);
	atomic_set(allowed, min(atomic_read(allowed), others));
}
