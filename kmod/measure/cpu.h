/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_CPU_H
#define PMUTAP_CPU_H

#include <linux/hrtimer.h>
#include <linux/percpu.h>

#include "measure/view.h"

/**
 * struct pmutap_cpu - what one CPU does for all measurements
 * @running: the views in task scope that follow the current task
 * @switches: context switches, while the probes are registered
 * @faults: page-fault exceptions at user addresses, likewise
 * @minor_faults: added to the current task's own, a total for the CPU
 * @major_faults: likewise
 * @views: the active views
 * @feeds: those of them that publish
 * @guard_ns: when all views are next brought up to date
 * @timer: runs while there are active views
 * @arrivals: tasks that migrated here; other CPUs add to it
 */
struct pmutap_cpu {
	struct pmutap_view *running;
	u64 switches;
	u64 faults;
	u64 minor_faults;
	u64 major_faults;
	struct list_head views;
	struct list_head feeds;
	u64 guard_ns;
	struct hrtimer timer;

	atomic64_t arrivals ____cacheline_aligned;
};

DECLARE_PER_CPU_ALIGNED(struct pmutap_cpu, pmutap_cpu);

void pmutap_cpu_init(void);

/* On the CPU concerned, with interrupts off. */
void pmutap_cpu_activate(struct pmutap_view *view);
void pmutap_cpu_deactivate(struct pmutap_view *view, unsigned int flags);
void pmutap_cpu_check(void);

#endif
