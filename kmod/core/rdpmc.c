// SPDX-License-Identifier: GPL-2.0
/*
 * RDPMC in user mode. The kernel recomputes CR4.PCE from a count in the mm at
 * each real address-space switch. So we change that count and force such a switch
 * on the CPUs concerned, and the administrator's policy still applies.
 */
#include <linux/cpu.h>
#include <linux/pmutap.h>
#include <linux/sched/mm.h>
#include <linux/workqueue.h>

#include "compat/compat.h"
#include "core/rdpmc.h"
#include "core/scrub.h"

/* A real-time task can keep our worker off its CPU; throttling lets it in once a second. */
#define PASS_TIMEOUT	(2 * HZ)

/* Stopped measurements keep their grants, and a fork looks at them all with interrupts off. */
#define MAX_GRANTS	(2 * PMUTAP_MAX_MEASUREMENTS)

struct rdpmc_visit {
	struct work_struct work;
	struct completion done;
	bool ran;
};

static DEFINE_PER_CPU(struct rdpmc_visit, visits);
static struct cpumask visited;
static struct cpumask put_off;	/* the CPUs whose visit has ever been left to a context switch */
static DEFINE_RAW_SPINLOCK(grants_lock);
static LIST_HEAD(grants);
static unsigned int nr_grants;

static void rdpmc_work(struct work_struct *work)
{
	struct rdpmc_visit *visit = container_of(work, struct rdpmc_visit, work);

	local_irq_disable();
	pmutap_scrub_leave_mm();
	local_irq_enable();
	visit->ran = true;
	complete(&visit->done);
}

/*
 * Makes the next switch to a user task a real one, on the online CPUs of @cpus. Returns
 * whether all were reached. One that joins mm_cpumask() meanwhile makes that switch anyway.
 */
static bool rdpmc_pass(const struct cpumask *cpus, bool killable)
{
	long timeout = PASS_TIMEOUT;
	bool reached = true;
	unsigned int cpu;

	cpumask_and(&visited, cpus, cpu_online_mask);
	for_each_cpu(cpu, &visited) {
		struct rdpmc_visit *visit = per_cpu_ptr(&visits, cpu);

		INIT_WORK(&visit->work, rdpmc_work);
		init_completion(&visit->done);
		visit->ran = false;
		queue_work_on(cpu, system_highpri_wq, &visit->work);
	}
	for_each_cpu(cpu, &visited) {
		struct rdpmc_visit *visit = per_cpu_ptr(&visits, cpu);

		if (killable)
			timeout = wait_for_completion_killable_timeout(&visit->done, max(timeout, 0L));
		else
			timeout = wait_for_completion_timeout(&visit->done, timeout);
		/* Only a visit that is preempted halfway can hold this up. */
		cancel_work_sync(&visit->work);
		reached &= visit->ran;
	}
	return reached;
}

static void rdpmc_allow(struct pmutap_grant *grant)
{
	raw_spin_lock_irq(&grants_lock);
	list_add(&grant->node, &grants);
	nr_grants++;
	atomic_inc(compat_rdpmc_allowed(grant->mm));
	raw_spin_unlock_irq(&grants_lock);
}

static void rdpmc_disallow(struct pmutap_grant *grant)
{
	raw_spin_lock_irq(&grants_lock);
	list_del(&grant->node);
	nr_grants--;
	atomic_dec(compat_rdpmc_allowed(grant->mm));
	raw_spin_unlock_irq(&grants_lock);
}

/* Only callers change the list, so they can read it without the lock. */
static bool rdpmc_works_already(const struct mm_struct *mm)
{
	struct pmutap_grant *grant;

	if (!atomic_read(compat_rdpmc_allowed(current->mm)))
		return false;
	list_for_each_entry(grant, &grants, node)
		if (grant->mm == mm && grant->works)
			return true;
	return false;
}

/*
 * If the caller is the only user of @mm, other CPUs hold it only lazily, and need no visit.
 * The caller cannot migrate.
 */
static bool rdpmc_reload(struct mm_struct *mm, bool killable)
{
	unsigned int cpu, here = smp_processor_id();

	if (mm != current->mm || atomic_read(&mm->mm_users) > 1)
		return rdpmc_pass(mm_cpumask(mm), killable);
	for_each_cpu(cpu, mm_cpumask(mm)) {
		if (cpu == here)
			continue;
		pmutap_scrub_leave_mm_later(cpu);
		__cpumask_set_cpu(cpu, &put_off);
	}
	return rdpmc_pass(cpumask_of(here), killable);
}

void pmutap_rdpmc_grant(struct pmutap_grant *grant)
{
	struct mm_struct *mm = current->mm;
	bool reached;

	if (!compat_rdpmc_allowed(mm) || nr_grants == MAX_GRANTS)
		return;
	reached = rdpmc_works_already(mm);
	mmgrab(mm);
	grant->mm = mm;

	/* The caller must come back to this CPU, to see what the kernel has decided. */
	migrate_disable();
	pmutap_scrub_attend();
	rdpmc_allow(grant);
	/* The count before the mask; a switch sets its bit before it reads the count. */
	smp_mb();
	if (!reached)
		reached = rdpmc_reload(mm, true);
	grant->works = reached && __read_cr4() & X86_CR4_PCE;
	pmutap_scrub_attended();
	migrate_enable();
}

void pmutap_rdpmc_revoke(struct pmutap_grant *grant)
{
	struct mm_struct *mm = grant->mm;

	if (!mm)
		return;
	rdpmc_disallow(grant);
	grant->mm = NULL;
	/* The count before the mask, as above. */
	smp_mb();
	if (atomic_read(&mm->mm_users) && !atomic_read(compat_rdpmc_allowed(mm))) {
		migrate_disable();
		rdpmc_reload(mm, false);
		migrate_enable();
	}
	mmdrop(mm);
}

/* Without the switch probe, a CPU that was not visited could keep a revoked grant. */
void pmutap_rdpmc_exit(void)
{
	cpus_read_lock();
	rdpmc_pass(&put_off, false);
	cpus_read_unlock();
}

/*
 * If the administrator lets all tasks use RDPMC, the kernel also zeroes perf's old counters
 * at an exec or in the idle loop, where scrub.c cannot see it coming. So this has it done
 * before the first counter is taken.
 */
void pmutap_rdpmc_prepare(void)
{
	static struct cpumask cpus;
	unsigned int cpu;

	if (!(__read_cr4() & X86_CR4_PCE))
		return;
	for_each_online_cpu(cpu)
		__assign_bit(cpu, cpumask_bits(&cpus), !compat_cpu_isolated(cpu));
	rdpmc_pass(&cpus, true);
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
