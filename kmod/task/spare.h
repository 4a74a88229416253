/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_SPARE_H
#define PMUTAP_SPARE_H

#include <linux/irq_work.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

struct pmutap_measurement;

/**
 * struct pmutap_spares - a measurement's rows for tasks that do not exist yet
 * @lock: guards the next two
 * @rows: that have no task yet
 * @nr_rows: entries of @rows
 * @kick: a probe cannot queue work by itself
 * @refill: makes more
 * @memcg: the owner's, which pays for them
 */
struct pmutap_spares {
	raw_spinlock_t lock;
	struct list_head rows;
	unsigned int nr_rows;
	struct irq_work kick;
	struct work_struct refill;
	struct mem_cgroup *memcg;
};

void pmutap_spares_init(struct pmutap_spares *spares);
void pmutap_spares_exit(struct pmutap_spares *spares);
void pmutap_spares_fill(struct pmutap_spares *spares);
struct pmutap_thread *pmutap_spares_claim(struct pmutap_measurement *m, struct task_struct *task);

#endif
