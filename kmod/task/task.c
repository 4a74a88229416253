// SPDX-License-Identifier: GPL-2.0
/*
 * Follows tasks through context switches, fork, exec and exit.
 *
 * The switch probe runs under the run-queue lock, and on PREEMPT_RT none of the
 * probes may allocate or take a sleeping lock. All work with interrupts off,
 * which makes them RCU readers and keeps the timer away.
 */
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "measure/cpu.h"
#include "task/member.h"
#include "task/task.h"
#include "task/thread.h"

/* For a view whose counts are in the rows, and whose controls have been checked since. */
void pmutap_task_forget_visit(struct pmutap_view *view)
{
	if (!view->visited)
		return;
	view->visited = false;
	/* A reader of rows that passes this CPU over still sees those counts and flags. */
	smp_mb__before_atomic();
	cpumask_clear_cpu(smp_processor_id(), view->m->visited);
	atomic_dec(&view->m->nr_visited);
}

static __always_inline void task_nominate(struct pmutap_cpu *cpu, struct pmutap_member *member)
{
	struct pmutap_view *view = member->m->views[smp_processor_id()];

	/* The CPU was plugged in after the start. */
	if (unlikely(!view)) {
		pmutap_measurement_flag(member->m, PMUTAP_SAMPLE_LOST_TASK);
		return;
	}
	if (unlikely(!view->visited)) {
		if (!view->active)
			return;
		view->visited = true;
		cpumask_set_cpu(smp_processor_id(), member->m->visited);
		atomic_inc(&member->m->nr_visited);
	}
	view->successor = member;
	if (!view->running) {
		view->running = true;
		view->next_running = cpu->running;
		cpu->running = view;
	}
}

/* Between two tasks that add to the same totals, no counter is even read. */
static void task_hand_over(struct pmutap_cpu *cpu, struct task_struct *next)
{
	struct pmutap_view **link = &cpu->running, *view;
	struct pmutap_member *member;

	pmutap_member_for_each_possible(member, next)
		if (member->task == next && !member->waiting)
			task_nominate(cpu, member);

	while ((view = *link)) {
		member = view->successor;
		if (view->counting && (!member || member->thread != view->thread))
			pmutap_view_pause(view, next, 0);
		if (!member) {
			view->running = false;
			*link = view->next_running;
			continue;
		}
		if (!view->counting) {
			view->thread = member->thread;
			pmutap_view_resume(view, next, 0);
		}
		view->migrations += (u32)next->se.nr_migrations - member->migrations;
		member->migrations = next->se.nr_migrations;
		view->successor = NULL;
		link = &view->next_running;
	}
}

void pmutap_task_resync(void)
{
	task_hand_over(this_cpu_ptr(&pmutap_cpu), current);
}

COMPAT_SWITCH_PROBE(pmutap_task_switch)
{
	struct pmutap_cpu *cpu = this_cpu_ptr(&pmutap_cpu);

	/* From here on, the CPU's totals are read with @next's own counts added. */
	cpu->switches++;
	cpu->minor_faults += prev->min_flt - next->min_flt;
	cpu->major_faults += prev->maj_flt - next->maj_flt;
	if (cpu->running || !hlist_empty(pmutap_member_bucket(next)))
		task_hand_over(cpu, next);
}

void pmutap_task_migrate(void *data, struct task_struct *task, int to)
{
	if (task_cpu(task) != to)
		atomic64_inc(&per_cpu(pmutap_cpu, to).arrivals);
}

void pmutap_task_fault(void *data, unsigned long address, struct pt_regs *regs,
		       unsigned long error)
{
	/* perf leaves out those that the kernel will not handle. */
	if (address < TASK_SIZE_MAX && current->mm && !pagefault_disabled())
		this_cpu_inc(pmutap_cpu.faults);
}

void pmutap_task_new(void *data, struct task_struct *child, compat_clone_flags_t clone_flags)
{
	unsigned long flags;

	local_irq_save(flags);
	pmutap_member_inherit(child);
	pmutap_rdpmc_forked(child);
	local_irq_restore(flags);
}

void pmutap_task_exec(void *data, struct task_struct *task, pid_t old_pid,
		      struct linux_binprm *binary)
{
	struct pmutap_member *member;
	unsigned long flags;

	local_irq_save(flags);
	pmutap_member_for_each_possible(member, task) {
		if (member->task != task)
			continue;
		if (member->waiting)
			member->migrations = task->se.nr_migrations;
		member->waiting = false;
		/* A thread that is not the leader has taken over the leader's id. */
		if (member->thread && READ_ONCE(member->thread->pid) == old_pid)
			WRITE_ONCE(member->thread->pid, task->pid);
		/* The new address space has no grant. */
		if (member->thread && member->thread->slot) {
			member->thread->rdpmc = false;
			pmutap_thread_close_slot(member->thread);
		}
	}
	pmutap_task_resync();
	local_irq_restore(flags);
}

/* This runs before the parent is told, so the counts are final when wait() returns. */
COMPAT_EXIT_PROBE(pmutap_task_exit)
{
	unsigned long flags;

	local_irq_save(flags);
	if (pmutap_member_retire()) {
		/* Leaving may mark a row as final, so the last counts must be added first. */
		pmutap_task_resync();
		pmutap_member_leave(NULL);
	}
	local_irq_restore(flags);
}
