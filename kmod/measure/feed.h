/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_FEED_H
#define PMUTAP_FEED_H

#include <linux/irq_work.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "measure/publish.h"

/*
 * The longest time between two readings of a counter. A 32-bit controller
 * counter wraps in 4.6 s at 60 GB/s, and a 48-bit core counter in hours.
 */
#define PMUTAP_GUARD_NS		NSEC_PER_SEC

/**
 * struct pmutap_schedule - the deadlines of a measurement, and its readers' wake-ups
 * @start_ns: deadline 0
 * @period_ns: 0 if nothing is published
 * @batch: deadlines between wake-ups
 * @lock: guards the next four
 * @feeds: that a batch waits for
 * @arrived: those of them that have reached @gathering
 * @gathering: the number of the newest batch's last deadline
 * @ready: the same for the newest complete batch
 * @wake: readers cannot be woken from a hard interrupt on PREEMPT_RT
 * @readers: in read() or poll()
 */
struct pmutap_schedule {
	u64 start_ns;
	u64 period_ns;
	u32 batch;
	raw_spinlock_t lock;
	unsigned int feeds;
	unsigned int arrived;
	u64 gathering;
	u64 ready;
	struct irq_work wake;
	wait_queue_head_t readers;
};

/**
 * struct pmutap_feed - the samples of one CPU or socket, in time
 * @publisher: its unit is NULL if there are no pages
 * @schedule: the measurement's
 * @step: it publishes at every @step-th deadline
 * @awaited: batches wait for it
 * @number: of its next deadline
 * @deadline_ns: that deadline
 * @batch_end: the deadline that ends its current batch
 * @reached: the one that ended its last, or 0
 * @missed: master copy
 *
 * Its user serialises all calls, with interrupts off.
 */
struct pmutap_feed {
	struct pmutap_publisher publisher;
	struct pmutap_schedule *schedule;
	u32 step;
	bool awaited;
	u64 number;
	u64 deadline_ns;
	u64 batch_end;
	u64 reached;
	u64 missed;
};

void pmutap_schedule_init(struct pmutap_schedule *schedule, u64 period_ns, u32 batch);
u64 pmutap_schedule_number(const struct pmutap_schedule *schedule, u64 now);

void pmutap_feed_resume(struct pmutap_feed *feed, u64 now);
void pmutap_feed_pause(struct pmutap_feed *feed, u64 now);
void pmutap_feed_tick(struct pmutap_feed *feed, struct pmutap_sample *sample);
void pmutap_feed_announce(struct pmutap_feed *feed, const struct pmutap_sample *sample);

#endif
