// SPDX-License-Identifier: GPL-2.0
/* When samples are due, which deadlines were missed, and when readers wake. */
#include <linux/math64.h>
#include <linux/sched.h>

#include "measure/feed.h"

static void schedule_wake(struct irq_work *work)
{
	struct pmutap_schedule *schedule = container_of(work, struct pmutap_schedule, wake);

	wake_up_interruptible_all(&schedule->readers);
}

void pmutap_schedule_init(struct pmutap_schedule *schedule, u64 period_ns, u32 batch)
{
	schedule->period_ns = period_ns;
	schedule->batch = batch ?: 1;
	raw_spin_lock_init(&schedule->lock);
	init_irq_work(&schedule->wake, schedule_wake);
	init_waitqueue_head(&schedule->readers);
}

/* The last deadline that has passed at @now. */
u64 pmutap_schedule_number(const struct pmutap_schedule *schedule, u64 now)
{
	return schedule->period_ns ? div64_u64(now - schedule->start_ns, schedule->period_ns) : 0;
}

static void schedule_complete(struct pmutap_schedule *schedule)
{
	if (schedule->ready == schedule->gathering)
		return;
	/* Pairs with the acquire in read() and poll(). */
	smp_store_release(&schedule->ready, schedule->gathering);
	if (wq_has_sleeper(&schedule->readers))
		irq_work_queue(&schedule->wake);
}

static void schedule_arrive(struct pmutap_schedule *schedule, u64 batch_end)
{
	raw_spin_lock(&schedule->lock);
	if (batch_end > schedule->gathering) {
		/* A CPU that is a whole batch late holds up the readers no longer. */
		schedule_complete(schedule);
		schedule->gathering = batch_end;
		schedule->arrived = 0;
	}
	if (batch_end == schedule->gathering && ++schedule->arrived >= schedule->feeds)
		schedule_complete(schedule);
	raw_spin_unlock(&schedule->lock);
}

static u64 multiple_below(u64 number, u32 step)
{
	return div_u64(number, step) * step;
}

static void feed_aim(struct pmutap_feed *feed, u64 number)
{
	feed->number = number;
	feed->deadline_ns = feed->schedule->start_ns + number * feed->schedule->period_ns;
}

void pmutap_feed_resume(struct pmutap_feed *feed, u64 now)
{
	struct pmutap_schedule *schedule = feed->schedule;
	u64 number = pmutap_schedule_number(schedule, now);

	feed_aim(feed, multiple_below(number, feed->step) + feed->step);
	feed->batch_end = multiple_below(number, schedule->batch) + schedule->batch;
	raw_spin_lock(&schedule->lock);
	schedule->feeds += feed->awaited;
	raw_spin_unlock(&schedule->lock);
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
	struct pmutap_schedule *schedule = feed->schedule;

	if (now >= feed->deadline_ns)
		feed_miss(feed, div64_u64(now - feed->deadline_ns,
					  feed->step * schedule->period_ns));
	raw_spin_lock(&schedule->lock);
	schedule->feeds -= feed->awaited;
	if (feed->reached && feed->reached == schedule->gathering)
		schedule->arrived--;
	feed->reached = 0;
	if (schedule->arrived >= schedule->feeds)
		schedule_complete(schedule);
	raw_spin_unlock(&schedule->lock);
}

/* Numbers and publishes a sample that was taken at or after the deadline. */
void pmutap_feed_tick(struct pmutap_feed *feed, struct pmutap_sample *sample)
{
	struct pmutap_schedule *schedule = feed->schedule;
	u64 late = sample->time_ns - feed->deadline_ns, gap = feed->step * schedule->period_ns;

	sample->number = feed->number;
	if (unlikely(late >= gap)) {
		u64 missed = div64_u64(late, gap);

		sample->number += missed * feed->step;
		feed_miss(feed, missed);
	}
	pmutap_publish_latest(&feed->publisher, sample);
	pmutap_publish_history(&feed->publisher, sample);
	feed_aim(feed, sample->number + feed->step);

	if (feed->awaited && sample->number >= feed->batch_end) {
		feed->reached = multiple_below(sample->number, schedule->batch);
		feed->batch_end = feed->reached + schedule->batch;
		schedule_arrive(schedule, feed->reached);
	}
}

/* Publishes a change of state. Only the final sample also enters the history. */
void pmutap_feed_announce(struct pmutap_feed *feed, const struct pmutap_sample *sample)
{
	if (!feed->publisher.unit)
		return;
	pmutap_publish_latest(&feed->publisher, sample);
	if (sample->flags & PMUTAP_SAMPLE_STOPPED)
		pmutap_publish_history(&feed->publisher, sample);
}
