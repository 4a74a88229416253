/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_BATCH_H
#define PMUTAP_BATCH_H

#include <linux/hrtimer.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "measure/feed.h"

/**
 * struct pmutap_batches - the readers of a measurement that wait in read() or poll()
 * @schedule: the measurement's
 * @feeds: those that a batch waits for; constant from the start on
 * @size: deadlines in a batch
 * @step: no feed publishes but at every @step-th deadline
 * @readers: they wait here
 * @timer: runs only while somebody waits
 * @lock: guards the timer and the rest; no publisher ever takes it
 * @ready: the number of the last deadline of the newest complete batch
 * @woken: @ready when the readers were last woken
 * @over: no further batch will come
 */
struct pmutap_batches {
	const struct pmutap_schedule *schedule;
	struct pmutap_feed *feeds;
	u32 size;
	u32 step;
	wait_queue_head_t readers;
	struct hrtimer timer;
	spinlock_t lock;
	u64 ready;
	u64 woken;
	bool over;
};

void pmutap_batches_init(struct pmutap_batches *batches, const struct pmutap_schedule *schedule,
			 u32 size);
void pmutap_batches_await(struct pmutap_batches *batches, struct pmutap_feed *feed);
u64 pmutap_batches_ready(struct pmutap_batches *batches);
void pmutap_batches_end(struct pmutap_batches *batches);

#endif
