/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_SCRUB_H
#define PMUTAP_SCRUB_H

#include <linux/percpu.h>
#include <linux/sched.h>

enum {
	PMUTAP_SCRUB_EXPOSED,	/* the kernel may yet zero a loaded counter */
	PMUTAP_SCRUB_SAVED,	/* it may be doing so now, and the counts have been saved */
	PMUTAP_SCRUB_STALE_MM,	/* the next switch must not reuse a lazily held address space */
};

DECLARE_PER_CPU(unsigned long, pmutap_scrub_state);

void __pmutap_scrub_switch(struct task_struct *prev, struct task_struct *next);
void __pmutap_scrub_repair(void);

/* These are for the current CPU, with interrupts off. */

/* At every context switch, after the counters have been read. */
static inline void pmutap_scrub_switch(struct task_struct *prev, struct task_struct *next)
{
	if (unlikely(__this_cpu_read(pmutap_scrub_state)))
		__pmutap_scrub_switch(prev, next);
}

/* Each time that interrupts have been on, before a counter is read, loaded or unloaded. */
static inline void pmutap_scrub_repair(void)
{
	if (unlikely(__this_cpu_read(pmutap_scrub_state) & BIT(PMUTAP_SCRUB_SAVED)))
		__pmutap_scrub_repair();
}

void pmutap_scrub_expose(bool exposed);
void pmutap_scrub_leave_mm(void);

/* Between these two, the caller stays in the kernel and on its CPU. It may sleep. */
void pmutap_scrub_attend(void);
void pmutap_scrub_attended(void);

void pmutap_scrub_leave_mm_later(unsigned int cpu);
void pmutap_scrub_init(void);
void pmutap_scrub_exit(void);

#endif
