// SPDX-License-Identifier: GPL-2.0
/* Brings tasks that exist already into a measurement, while they fork and exit. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "task/attach.h"
#include "task/member.h"
#include "task/task.h"
#include "task/thread.h"

#define ATTACH_FLAGS	(PMUTAP_ATTACH_GROUP | PMUTAP_ATTACH_INHERIT | PMUTAP_ATTACH_ON_EXEC | \
			 PMUTAP_ATTACH_ROWS | PMUTAP_ATTACH_NEW_ROWS)
#define NEW_ROWS_NEED	(PMUTAP_ATTACH_INHERIT | PMUTAP_ATTACH_ROWS)

/* A process would have to replace its threads faster than we attach them, this often. */
#define MAX_PASSES	64

static void attach_resync(void *unused)
{
	pmutap_task_resync();
}

/* Adds to @cpus the one on which @task may be running without being counted yet. */
static int attach_member(const struct pmutap_member *model, struct task_struct *task,
			 struct cpumask *cpus)
{
	int ret;

	local_irq_disable();
	ret = pmutap_member_add(model, task);
	/*
	 * That ended with a barrier, and __schedule() begins with one. So either a switch
	 * to @task finds the member, or we see the CPU of that switch.
	 */
	if (task == current)
		pmutap_task_resync();
	else
		__cpumask_set_cpu(task_cpu(task), cpus);
	local_irq_enable();
	return ret;
}

static int attach_task(struct pmutap_measurement *m, struct task_struct *task,
		       struct pmutap_attach *attach, struct cpumask *cpus)
{
	struct pmutap_member model = {
		.m = m,
		.inherit = attach->flags & PMUTAP_ATTACH_INHERIT,
		.new_rows = attach->flags & PMUTAP_ATTACH_NEW_ROWS,
		.waiting = attach->flags & PMUTAP_ATTACH_ON_EXEC,
	};
	bool with_slot = attach->flags & PMUTAP_ATTACH_SLOT;
	int ret;

	if (READ_ONCE(task->flags) & PF_EXITING)
		return -ESRCH;
	if (with_slot || attach->flags & PMUTAP_ATTACH_ROWS) {
		model.thread = pmutap_thread_create(m, with_slot);
		if (IS_ERR(model.thread))
			return PTR_ERR(model.thread);
		pmutap_thread_assign(m, model.thread, task, task_pid_vnr(task));
	}
	if (model.new_rows)
		pmutap_spares_fill(&m->spares);
	ret = attach_member(&model, task, cpus);
	if (ret == -EDQUOT) {
		/* Members that have left may only be waiting for a grace period. */
		rcu_barrier();
		ret = attach_member(&model, task, cpus);
	}
	/* After -ESRCH a CPU may still add to the row, so it stays. */
	if (model.thread && ret && ret != -ESRCH)
		pmutap_thread_free(m, model.thread);
	if (with_slot && !ret)
		attach->slot_offset = (PMUTAP_FIRST_SLOT + model.thread->id) << PAGE_SHIFT;
	return ret == -EEXIST && !with_slot ? 0 : ret;
}

static bool attach_is_member(struct pmutap_measurement *m, struct task_struct *task)
{
	bool found;

	local_irq_disable();
	found = pmutap_member_find(m, task);
	local_irq_enable();
	return found;
}

/* Attaches the threads that are not members yet, and returns how many there were. */
static int attach_pass(struct pmutap_measurement *m, struct task_struct *leader,
		       struct pmutap_attach *attach, struct cpumask *cpus, bool *any)
{
	unsigned int room = get_nr_threads(leader) + 16, nr = 0, i;
	struct task_struct **tasks, *task;
	int ret = 0;

	tasks = kvmalloc_array(room, sizeof(*tasks), GFP_KERNEL_ACCOUNT);
	if (!tasks)
		return -ENOMEM;
	rcu_read_lock();
	for_each_thread(leader, task) {
		if (attach_is_member(m, task))
			*any = true;
		else if (!(READ_ONCE(task->flags) & PF_EXITING) && nr < room)
			tasks[nr++] = get_task_struct(task);
	}
	rcu_read_unlock();

	for (i = 0; i < nr; i++) {
		if (!ret) {
			ret = attach_task(m, tasks[i], attach, cpus);
			*any |= !ret;
			if (ret == -ESRCH)
				ret = 0;
		}
		put_task_struct(tasks[i]);
		cond_resched();
	}
	kvfree(tasks);
	return ret ?: nr;
}

/* A thread that is not attached yet can create another, so go on until none is left. */
static int attach_group(struct pmutap_measurement *m, struct task_struct *leader,
			struct pmutap_attach *attach, struct cpumask *cpus)
{
	unsigned int passes = 0;
	bool any = false;
	int ret;

	do {
		ret = attach_pass(m, leader, attach, cpus, &any);
		if (ret > 0 && !(attach->flags & PMUTAP_ATTACH_INHERIT))
			ret = 0;
	} while (ret > 0 && ++passes < MAX_PASSES);

	if (ret && any)
		pmutap_measurement_flag(m, PMUTAP_SAMPLE_LOST_TASK);
	if (ret < 0)
		return ret;
	return any ? 0 : -ESRCH;
}

int pmutap_attach(struct pmutap_measurement *m, struct pmutap_attach *attach)
{
	bool group = attach->flags & PMUTAP_ATTACH_GROUP;
	struct task_struct *task;
	cpumask_var_t cpus;
	int ret = -ENOMEM;

	if (!(m->flags & PMUTAP_START_TASKS) || attach->pid < 0)
		return -EINVAL;
	if (attach->flags == PMUTAP_ATTACH_SLOT) {
		if (attach->pid || m->shape.nr_events > PMUTAP_MAX_SLOT_EVENTS)
			return -EINVAL;
	} else if (attach->flags & ~ATTACH_FLAGS ||
		   (attach->flags & PMUTAP_ATTACH_NEW_ROWS && ~attach->flags & NEW_ROWS_NEED)) {
		return -EINVAL;
	}
	if (m->stopped)
		return -ESHUTDOWN;

	rcu_read_lock();
	task = get_pid_task(attach->pid ? find_vpid(attach->pid) : task_pid(current), PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		return -ESRCH;
	if (zalloc_cpumask_var(&cpus, GFP_KERNEL)) {
		attach->slot_offset = 0;
		ret = group ? attach_group(m, task, attach, cpus) : attach_task(m, task, attach, cpus);
		on_each_cpu_mask(cpus, attach_resync, NULL, true);
		free_cpumask_var(cpus);
	}
	put_task_struct(task);
	return ret;
}

/* Only the thread itself can free its slot, so the result stays valid for it. */
static struct pmutap_thread *attach_own_slot(struct pmutap_measurement *m)
{
	struct pmutap_member *member = pmutap_member_find(m, current);

	return member && member->thread && member->thread->slot ? member->thread : NULL;
}

int pmutap_detach(struct pmutap_measurement *m)
{
	struct pmutap_thread *thread;

	local_irq_disable();
	thread = attach_own_slot(m);
	if (thread) {
		pmutap_member_leave(m);
		pmutap_task_resync();
	}
	local_irq_enable();
	if (!thread)
		return -ESRCH;
	pmutap_thread_free(m, thread);
	return 0;
}

int pmutap_attach_own_row(struct pmutap_measurement *m, struct pmutap_row __user *to)
{
	struct pmutap_thread *thread;

	local_irq_disable();
	thread = attach_own_slot(m);
	if (thread && m->views[smp_processor_id()])
		pmutap_view_update(m->views[smp_processor_id()], 0);
	local_irq_enable();
	return thread ? pmutap_thread_copy(m, thread, to) : -ESRCH;
}
