/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_RDPMC_H
#define PMUTAP_RDPMC_H

#include <linux/list.h>
#include <linux/sched.h>

/* One address space's permission to execute RDPMC. */
struct pmutap_grant {
	struct mm_struct *mm;	/* NULL while there is none */
	struct list_head node;
	bool works;		/* false if the administrator forbids RDPMC */
};

/* The caller serialises these, and holds the CPU hotplug lock. */
void pmutap_rdpmc_prepare(void);
void pmutap_rdpmc_grant(struct pmutap_grant *grant);
void pmutap_rdpmc_revoke(struct pmutap_grant *grant);

/* After the last revocation, and before the switch probe is unhooked. */
void pmutap_rdpmc_exit(void);

/* With interrupts off. */
void pmutap_rdpmc_forked(struct task_struct *child);

#endif
