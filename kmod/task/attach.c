// SPDX-License-Identifier: GPL-2.0
/* Brings tasks that exist already into a measurement, while they fork and exit. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "task/attach.h"

#define ATTACH_FLAGS	(PMUTAP_ATTACH_GROUP | PMUTAP_ATTACH_INHERIT | PMUTAP_ATTACH_ON_EXEC | \
			 PMUTAP_ATTACH_ROWS | PMUTAP_ATTACH_NEW_ROWS)
#define NEW_ROWS_NEED	(PMUTAP_ATTACH_INHERIT | PMUTAP_ATTACH_ROWS)

/* A process would have to replace its threads faster than we attach them, this often. */
#define MAX_PASSES	64

/* Adds to @cpus the one on which @task may be running without being counted yet. */
static int attach_member(const struct pmutap_member *model, struct task_struct *task,
			 struct cpumask *cpus)
{
	int ret;

	local_irq_disable();
	ret = pmutap_member_add(model, task);
	/*
	 * That ended with a barrier, and __schedule() begins with one. So either a switch
	 * to @task finds the member, or we see that it may run, and the CPU of that switch.
	 */
	if (compat_task_may_run(task))
		__cpumask_set_cpu(task_cpu(task), cpus);
	local_irq_enable();
	return ret;
}

static int attach_task(struct pmutap_members *members, struct task_struct *task,
		       struct pmutap_attaching *attach)
{
	struct pmutap_member model = {
		.of = members,
		.inherit = attach->flags & PMUTAP_ATTACH_INHERIT,
		.new_rows = attach->flags & PMUTAP_ATTACH_NEW_ROWS,
		.waiting = attach->flags & PMUTAP_ATTACH_ON_EXEC,
	};
	bool with_slot = attach->flags & PMUTAP_ATTACH_SLOT;
	int ret;

	if (READ_ONCE(task->flags) & PF_EXITING)
		return -ESRCH;
	if (with_slot || attach->flags & PMUTAP_ATTACH_ROWS) {
		model.thread = pmutap_thread_create(&members->threads, with_slot);
		if (IS_ERR(model.thread))
			return PTR_ERR(model.thread);
		model.thread->rdpmc = with_slot && attach->rdpmc;
		pmutap_thread_assign(&members->threads, model.thread, task, task_pid_vnr(task));
	}
	if (model.new_rows)
		pmutap_spares_fill(&members->spares);
	ret = attach_member(&model, task, attach->cpus);
	if (ret == -EDQUOT) {
		/* Members that have left may only be waiting for a grace period. */
		rcu_barrier();
		ret = attach_member(&model, task, attach->cpus);
	}
	/* After -ESRCH a CPU may still add to the row, so it stays. */
	if (model.thread && ret && ret != -ESRCH)
		pmutap_thread_free(&members->threads, model.thread);
	if (with_slot && !ret)
		attach->slot_offset = (PMUTAP_FIRST_SLOT + model.thread->id) << PAGE_SHIFT;
	return ret == -EEXIST && !with_slot ? 0 : ret;
}

static bool attach_is_member(struct pmutap_members *members, struct task_struct *task)
{
	bool found;

	local_irq_disable();
	found = pmutap_member_find(members, task);
	local_irq_enable();
	return found;
}

/* Attaches the threads that are not members yet, and returns how many there were. */
static int attach_pass(struct pmutap_members *members, struct task_struct *leader,
		       struct pmutap_attaching *attach, bool *any)
{
	unsigned int room = get_nr_threads(leader) + 16, nr = 0, i;
	struct task_struct **tasks, *task;
	int ret = 0;

	tasks = kvmalloc_array(room, sizeof(*tasks), GFP_KERNEL_ACCOUNT);
	if (!tasks)
		return -ENOMEM;
	rcu_read_lock();
	for_each_thread(leader, task) {
		if (attach_is_member(members, task))
			*any = true;
		else if (!(READ_ONCE(task->flags) & PF_EXITING) && nr < room)
			tasks[nr++] = get_task_struct(task);
	}
	rcu_read_unlock();

	for (i = 0; i < nr; i++) {
		if (!ret) {
			ret = attach_task(members, tasks[i], attach);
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
static int attach_group(struct pmutap_members *members, struct task_struct *leader,
			struct pmutap_attaching *attach)
{
	unsigned int passes = 0;
	bool any = false;
	int ret;

	do {
		ret = attach_pass(members, leader, attach, &any);
		if (ret > 0 && !(attach->flags & PMUTAP_ATTACH_INHERIT))
			ret = 0;
	} while (ret > 0 && ++passes < MAX_PASSES);

	if (ret && any)
		pmutap_members_lose_task(members);
	if (ret < 0)
		return ret;
	return any ? 0 : -ESRCH;
}

static bool attach_is_valid(const struct pmutap_attaching *attach)
{
	if (attach->flags == PMUTAP_ATTACH_SLOT)
		return !attach->pid;
	if (attach->flags & PMUTAP_ATTACH_NEW_ROWS && ~attach->flags & NEW_ROWS_NEED)
		return false;
	return attach->pid >= 0 && !(attach->flags & ~ATTACH_FLAGS);
}

/* Calls for the same @members must not overlap each other, or its close. */
int pmutap_attach(struct pmutap_members *members, struct pmutap_attaching *attach)
{
	struct task_struct *task;
	int ret;

	if (!attach_is_valid(attach))
		return -EINVAL;
	if (members->closed)
		return -ESHUTDOWN;

	rcu_read_lock();
	task = get_pid_task(attach->pid ? find_vpid(attach->pid) : task_pid(current), PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		return -ESRCH;
	if (attach->flags & PMUTAP_ATTACH_GROUP)
		ret = attach_group(members, task, attach);
	else
		ret = attach_task(members, task, attach);
	put_task_struct(task);
	return ret;
}
