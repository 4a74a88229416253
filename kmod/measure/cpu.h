/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_CPU_H
#define PMUTAP_CPU_H

#include <linux/hrtimer.h>
#include <linux/percpu.h>

#include "core/hw.h"
#include "core/prefetch.h"
#include "measure/meter.h"

/**
 * struct pmutap_cpu - what one CPU does for all measurements
 * @running: the meters in task scope that follow the current task
 * @meters: those that are awake
 * @guard_ns: when they are next brought up to date, if nothing else is due
 * @next_ns: while the timer's function runs, when it is to run again
 * @ticking: it is running
 * @up: the CPU is online, and the machine is not asleep
 * @timer: runs while there are meters that are awake
 */
struct pmutap_cpu {
	struct pmutap_meter *running;
	struct list_head meters;
	u64 guard_ns;
	u64 next_ns;
	bool ticking;
	bool up;
	struct hrtimer timer;
};

DECLARE_PER_CPU_ALIGNED(struct pmutap_cpu, pmutap_cpu);

/* All of these run on the CPU concerned, with interrupts off, after pmutap_meters_refresh(). */
void __pmutap_cpu_check(unsigned int of_counters);
int pmutap_cpu_program(struct pmutap_measurement *m);
struct pmutap_meter *pmutap_cpu_wake(struct pmutap_measurement *m);
bool pmutap_cpu_begin_if_due(struct pmutap_meter *meter, u64 now);
void pmutap_cpu_select(struct pmutap_meter *meter, u32 set);
void pmutap_cpu_end_slice(struct pmutap_meter *meter, u64 now);
void pmutap_cpu_publish(struct pmutap_meter *meter, u64 now);
void pmutap_cpu_rest_if_idle(struct pmutap_meter *meter);
void pmutap_cpu_leave(struct pmutap_meter *meter, unsigned int flags);

/* Checks the hardware, and flags the meters that rely on a part that has failed. */
static inline void pmutap_cpu_check(void)
{
	unsigned int of_counters = pmutap_hw_check();

	if (unlikely(of_counters || pmutap_prefetch_setting()))
		__pmutap_cpu_check(of_counters);
}

/* Works out when an awake meter is next due. The timer is not set. */
static inline void pmutap_cpu_plan(const struct pmutap_cpu *cpu, struct pmutap_meter *meter)
{
	meter->report_ns = min(cpu->guard_ns, meter->feed.deadline_ns);
	if (unlikely(meter->waiting))
		meter->report_ns = min(meter->report_ns, READ_ONCE(meter->m->begin_ns));
	meter->due_ns = min(meter->report_ns, meter->slice_end_ns);
}

void pmutap_cpu_publish_flags(void *measurement);

/* For a meter that is not awake: on its CPU, or while no CPU can reach it. */
void pmutap_cpu_announce(struct pmutap_meter *meter, u64 now, unsigned int flags);

#endif
