/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_FEED_H
#define PMUTAP_FEED_H

#include <linux/limits.h>
#include <linux/time64.h>
#include <linux/types.h>

#include "measure/publish.h"

#define PMUTAP_NEVER		U64_MAX

/*
 * The longest time between two readings of a counter. A 32-bit controller
 * counter wraps in 4.6 s at 60 GB/s, and a 48-bit core counter in hours.
 */
#define PMUTAP_GUARD_NS		NSEC_PER_SEC

/*
 * A timer begins no further measurement's work once it has handled this many values. It
 * lets interrupts in for a moment, and then goes on. A measurement weighs at least 16.
 */
#define PMUTAP_TICK_BUDGET	1024
#define PMUTAP_LEAST_WEIGHT	16
#define PMUTAP_TICK_PAUSE_NS	(10 * NSEC_PER_USEC)

/**
 * struct pmutap_schedule - the deadlines of a measurement
 * @start_ns: deadline 0
 * @period_ns: 0 if nothing is published
 */
struct pmutap_schedule {
	u64 start_ns;
	u64 period_ns;
};

/**
 * struct pmutap_feed - the samples of one CPU or socket, in time
 * @publisher: its unit is NULL if there are no pages
 * @schedule: the measurement's
 * @step: it publishes at every @step-th deadline
 * @number: of its next deadline, or PMUTAP_NEVER while it is paused. Anybody may read it.
 * @deadline_ns: that deadline, or PMUTAP_NEVER
 * @missed: master copy
 * @next: link in the list of feeds that a batch waits for
 *
 * Its user serialises all calls, with interrupts off. No call touches another feed's state.
 */
struct pmutap_feed {
	struct pmutap_publisher publisher;
	const struct pmutap_schedule *schedule;
	u32 step;
	u64 number;
	u64 deadline_ns;
	u64 missed;
	struct pmutap_feed *next;
};

u64 pmutap_schedule_number(const struct pmutap_schedule *schedule, u64 now);

/* The feed is paused at first. Without pages, all but the tick do nothing. */
void pmutap_feed_init(struct pmutap_feed *feed, const struct pmutap_schedule *schedule);
void pmutap_feed_resume(struct pmutap_feed *feed, u64 now);
void pmutap_feed_pause(struct pmutap_feed *feed, u64 now);
void pmutap_feed_tick(struct pmutap_feed *feed, struct pmutap_sample *sample);
void pmutap_feed_announce(struct pmutap_feed *feed, const struct pmutap_sample *sample);

#endif
