// SPDX-License-Identifier: GPL-2.0
/*
 * Tells readers when a batch of samples is complete. The publishers do nothing for this,
 * so that CPUs share no lock and no cache line at a deadline. Instead, a timer on the
 * readers' side looks at all feeds just after each batch is due.
 */
#include <linux/math64.h>

#include "compat/compat.h"
#include "measure/batch.h"

/* About the time that a CPU takes to wake up and publish. */
#define GRACE_NS	(30 * NSEC_PER_USEC)

static bool batches_all_passed(const struct pmutap_batches *batches, u64 number)
{
	const struct pmutap_feed *feed;

	for (feed = batches->feeds; feed; feed = feed->next) {
		/* Pairs with the release in feed_aim(). */
		if (smp_load_acquire(&feed->number) <= number)
			return false;
	}
	return true;
}

static void batches_update(struct pmutap_batches *batches, u64 now)
{
	u64 published = rounddown(pmutap_schedule_number(batches->schedule, now), batches->step);
	u64 due = rounddown(published, batches->size);

	if (due <= batches->ready)
		return;
	/* A CPU that is a whole batch late holds up the readers no longer. */
	batches->ready = batches_all_passed(batches, due) ? due : due - batches->size;
}

/* While a CPU is late, each wait is as long as all before it. */
static u64 batches_next_look(const struct pmutap_batches *batches, u64 now)
{
	const struct pmutap_schedule *schedule = batches->schedule;
	u64 number = roundup(batches->ready + batches->size, batches->step);
	u64 due_ns;

	if (number > div64_u64(KTIME_MAX / 2, schedule->period_ns))
		return KTIME_MAX;
	due_ns = schedule->start_ns + number * schedule->period_ns;
	return max(due_ns + GRACE_NS, now > due_ns ? now + (now - due_ns) : 0);
}

static void batches_arm(struct pmutap_batches *batches, u64 now)
{
	if (!batches->over && !hrtimer_is_queued(&batches->timer))
		hrtimer_start(&batches->timer, ns_to_ktime(batches_next_look(batches, now)),
			      HRTIMER_MODE_ABS_SOFT);
}

static enum hrtimer_restart batches_look(struct hrtimer *timer)
{
	struct pmutap_batches *batches = container_of(timer, struct pmutap_batches, timer);
	u64 now = ktime_get_ns();

	spin_lock(&batches->lock);
	batches_update(batches, now);
	if (batches->woken != batches->ready)
		wake_up_interruptible_all(&batches->readers);
	batches->woken = batches->ready;
	/* A reader that is not in the queue yet takes the lock after this, and arms the timer. */
	if (waitqueue_active(&batches->readers))
		batches_arm(batches, now);
	spin_unlock(&batches->lock);
	return HRTIMER_NORESTART;
}

void pmutap_batches_init(struct pmutap_batches *batches, const struct pmutap_schedule *schedule,
			 u32 size)
{
	batches->schedule = schedule;
	batches->size = size ?: 1;
	batches->step = 1;
	batches->over = !schedule->period_ns;
	init_waitqueue_head(&batches->readers);
	spin_lock_init(&batches->lock);
	hrtimer_setup(&batches->timer, batches_look, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
}

/* Before the start. */
void pmutap_batches_await(struct pmutap_batches *batches, struct pmutap_feed *feed)
{
	feed->next = batches->feeds;
	batches->feeds = feed;
}

/* Returns the newest complete batch. A caller that is in the queue is woken at the next. */
u64 pmutap_batches_ready(struct pmutap_batches *batches)
{
	u64 now, ready;

	spin_lock_bh(&batches->lock);
	now = ktime_get_ns();
	batches_update(batches, now);
	batches_arm(batches, now);
	ready = batches->ready;
	spin_unlock_bh(&batches->lock);
	return ready;
}

void pmutap_batches_end(struct pmutap_batches *batches)
{
	spin_lock_bh(&batches->lock);
	batches->over = true;
	spin_unlock_bh(&batches->lock);
	hrtimer_cancel(&batches->timer);
	wake_up_interruptible_all(&batches->readers);
}
