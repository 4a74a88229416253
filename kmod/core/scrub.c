// SPDX-License-Identifier: GPL-2.0
/*
 * Protects the counts from perf's clean-up. The kernel zeroes the counters that perf
 * has used on a CPU when it next switches to an address space that may use RDPMC,
 * even if the counters are ours by then.
 *
 * Provoking that beforehand would interrupt CPUs that may never run a counted task.
 * Instead, the counts are saved just before such a switch, and added back just after
 * it, from an interrupt that comes before the task is in user mode. That happens once
 * after perf has used a CPU, and loses only the kernel's own events in that one switch.
 */
#include <linux/irq_work.h>

#include "compat/compat.h"
#include "core/hw.h"
#include "core/scrub.h"

/**
 * struct scrub_cpu - the rest of a CPU's state
 * @repair: runs as soon as the switch has ended
 * @attendant: a task that does the repair itself, and so needs no interrupt
 * @granted: the saved counts are for a switch to an address space that has asked for RDPMC
 */
struct scrub_cpu {
	struct irq_work repair;
	struct task_struct *attendant;
	bool granted;
};

static void scrub_interrupt(struct irq_work *work)
{
	pmutap_scrub_repair();
}

DEFINE_PER_CPU(unsigned long, pmutap_scrub_state);
static DEFINE_PER_CPU(struct scrub_cpu, scrub_cpu);

void __pmutap_scrub_repair(void)
{
	unsigned long *state = this_cpu_ptr(&pmutap_scrub_state);

	pmutap_hw_restore();
	clear_bit(PMUTAP_SCRUB_SAVED, state);
	if (__this_cpu_read(scrub_cpu.granted) || __read_cr4() & X86_CR4_PCE)
		clear_bit(PMUTAP_SCRUB_EXPOSED, state);
}

void pmutap_scrub_expose(bool exposed)
{
	assign_bit(PMUTAP_SCRUB_EXPOSED, this_cpu_ptr(&pmutap_scrub_state), exposed);
}

/* From a kernel thread. If every task may use RDPMC, this switch zeroes counters too. */
void pmutap_scrub_leave_mm(void)
{
	bool exposed = test_bit(PMUTAP_SCRUB_EXPOSED, this_cpu_ptr(&pmutap_scrub_state));

	pmutap_scrub_repair();
	if (exposed)
		pmutap_hw_save();
	compat_leave_mm();
	if (exposed)
		pmutap_hw_restore();
}

/* The same for another CPU, which is not interrupted: it waits for its next context switch. */
void pmutap_scrub_leave_mm_later(unsigned int cpu)
{
	set_bit(PMUTAP_SCRUB_STALE_MM, per_cpu_ptr(&pmutap_scrub_state, cpu));
}

static bool scrub_is_granted(struct mm_struct *mm)
{
	atomic_t *allowed = compat_rdpmc_allowed(mm);

	return allowed && atomic_read(allowed);
}

static noinline void scrub_switch(struct task_struct *prev, struct task_struct *next)
{
	unsigned long *state = this_cpu_ptr(&pmutap_scrub_state);
	struct scrub_cpu *cpu = this_cpu_ptr(&scrub_cpu);
	/* Only then is leave_mm() needed. It warns if the thread has just made an EFI call. */
	bool returning = !prev->mm && prev->active_mm == next->mm;

	pmutap_scrub_repair();
	if (!next->mm)
		return;
	if (test_bit(PMUTAP_SCRUB_STALE_MM, state)) {
		clear_bit(PMUTAP_SCRUB_STALE_MM, state);
		if (returning)
			pmutap_scrub_leave_mm();
	}
	if (!test_bit(PMUTAP_SCRUB_EXPOSED, state) || next->mm == prev->mm)
		return;
	cpu->granted = scrub_is_granted(next->mm);
	if (!cpu->granted && !(__read_cr4() & X86_CR4_PCE))
		return;

	pmutap_hw_save();
	/* A switch back to an address space that is held lazily would zero nothing yet. */
	if (returning)
		compat_leave_mm();
	set_bit(PMUTAP_SCRUB_SAVED, state);
	if (next != cpu->attendant)
		irq_work_queue(&cpu->repair);
}

/* Where no task uses RDPMC, a CPU stays exposed for good, so that case must be cheap. */
void __pmutap_scrub_switch(struct task_struct *prev, struct task_struct *next)
{
	if (__this_cpu_read(pmutap_scrub_state) != BIT(PMUTAP_SCRUB_EXPOSED) ||
	    (next->mm && scrub_is_granted(next->mm)) || __read_cr4() & X86_CR4_PCE)
		scrub_switch(prev, next);
}

void pmutap_scrub_attend(void)
{
	this_cpu_write(scrub_cpu.attendant, current);
}

void pmutap_scrub_attended(void)
{
	local_irq_disable();
	pmutap_scrub_repair();
	__this_cpu_write(scrub_cpu.attendant, NULL);
	local_irq_enable();
}

/* A static initialiser would not do: the loader relocates no pointer in per-CPU data. */
void pmutap_scrub_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(scrub_cpu, cpu).repair = IRQ_WORK_INIT_HARD(scrub_interrupt);
}

/* After the last call of pmutap_scrub_switch(). */
void pmutap_scrub_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(&scrub_cpu, cpu)->repair);
}
