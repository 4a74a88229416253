/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_SPARE_H
#define PMUTAP_SPARE_H

#include <linux/irq_work.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "task/thread.h"

/**
 * struct pmutap_spares - a measurement's rows for tasks that do not exist yet
 * @threads: where they are made
 * @lock: guards the next two
 * @rows: that have no task yet
 * @nr_rows: entries of @rows
 * @kick: a probe cannot queue work by itself
 * @refill: makes more
 * @memcg: the owner's, which pays for them
 * @owner: the rows get their ids in its PID namespace
 */
struct pmutap_spares {
	struct pmutap_threads *threads;
	raw_spinlock_t lock;
	struct list_head rows;
	unsigned int nr_rows;
	struct irq_work kick;
	struct work_struct refill;
	struct mem_cgroup *memcg;
	struct pid *owner;
};

void pmutap_spares_init(struct pmutap_spares *spares, struct pmutap_threads *threads);
void pmutap_spares_exit(struct pmutap_spares *spares);
void pmutap_spares_fill(struct pmutap_spares *spares);
struct pmutap_thread *pmutap_spares_claim(struct pmutap_spares *spares, struct task_struct *task);

#endif
