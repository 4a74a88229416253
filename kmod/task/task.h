/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_TASK_H
#define PMUTAP_TASK_H

#include <linux/binfmts.h>

#include "compat/compat.h"

struct pmutap_view;

/* Starts and stops this CPU's views to suit the current task. Interrupts must be off. */
void pmutap_task_resync(void);

/* On the view's CPU, likewise. */
void pmutap_task_forget_visit(struct pmutap_view *view);

/* Tracepoint probes. */
COMPAT_SWITCH_PROBE(pmutap_task_switch);
void pmutap_task_migrate(void *data, struct task_struct *task, int to);
void pmutap_task_fault(void *data, unsigned long address, struct pt_regs *regs,
		       unsigned long error);
void pmutap_task_new(void *data, struct task_struct *child, compat_clone_flags_t clone_flags);
void pmutap_task_exec(void *data, struct task_struct *task, pid_t old_pid,
		      struct linux_binprm *binary);
COMPAT_EXIT_PROBE(pmutap_task_exit);

#endif
