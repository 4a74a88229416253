// SPDX-License-Identifier: GPL-2.0
/* When samples are due, and which deadlines were missed. */
#include <linux/math64.h>
#include <asm/barrier.h>

#include "measure/feed.h"

/* The last deadline that has passed at @now. */
u64 pmutap_schedule_number(const struct pmutap_schedule *schedule, u64 now)
{
	return schedule->period_ns ? div64_u64(now - schedule->start_ns, schedule->period_ns) : 0;
}

void pmutap_feed_init(struct pmutap_feed *feed, const struct pmutap_schedule *schedule)
{
	feed->schedule = schedule;
	feed->step = 1;
	feed->number = PMUTAP_NEVER;
	feed->deadline_ns = PMUTAP_NEVER;
}

static void feed_aim(struct pmutap_feed *feed, u64 number, u64 deadline_ns)
{
	feed->deadline_ns = deadline_ns;
	/* Whoever sees this number also sees the samples before it; see batch.c. */
	smp_store_release(&feed->number, number);
}

static void feed_aim_after(struct pmutap_feed *feed, u64 number)
{
	number += feed->step;
	feed_aim(feed, number, feed->schedule->start_ns + number * feed->schedule->period_ns);
}

void pmutap_feed_resume(struct pmutap_feed *feed, u64 now)
{
	if (feed->publisher.unit)
		feed_aim_after(feed, rounddown(pmutap_schedule_number(feed->schedule, now),
					       feed->step));
}

static void feed_miss(struct pmutap_feed *feed, u64 missed)
{
	feed->missed += missed;
	WRITE_ONCE(feed->publisher.unit->missed, feed->missed);
}

/*
 * Deadlines can be overdue at @now if the stop comes before the timer. The final sample
 * then meets the last of them, as a late tick would, and only the others are missed.
 */
void pmutap_feed_pause(struct pmutap_feed *feed, u64 now)
{
	if (now >= feed->deadline_ns)
		feed_miss(feed, div64_u64(now - feed->deadline_ns,
					  feed->step * feed->schedule->period_ns));
	feed_aim(feed, PMUTAP_NEVER, PMUTAP_NEVER);
}

/* Numbers and publishes a sample that was taken at or after the deadline. */
void pmutap_feed_tick(struct pmutap_feed *feed, struct pmutap_sample *sample)
{
	u64 late = sample->time_ns - feed->deadline_ns;
	u64 gap = feed->step * feed->schedule->period_ns;

	sample->number = feed->number;
	if (unlikely(late >= gap)) {
		u64 missed = div64_u64(late, gap);

		sample->number += missed * feed->step;
		feed_miss(feed, missed);
	}
	pmutap_publish_history(&feed->publisher, sample);
	feed_aim_after(feed, sample->number);
}

/* Publishes a change of state. Only the final sample also enters the history. */
void pmutap_feed_announce(struct pmutap_feed *feed, const struct pmutap_sample *sample)
{
	if (!feed->publisher.unit)
		return;
	if (sample->flags & PMUTAP_SAMPLE_STOPPED)
		pmutap_publish_history(&feed->publisher, sample);
	else
		pmutap_publish_latest(&feed->publisher, sample);
}
