// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "measure/feed.c"

#define START	1000
#define PERIOD	100
#define RING	4

struct test_feed {
	struct pmutap_feed feed;
	struct pmutap_unit unit;
	u64 latest[4];
	u64 ring[RING][4];
};

static struct pmutap_schedule *make_schedule(struct kunit *test, u32 batch)
{
	struct pmutap_schedule *schedule = kunit_kzalloc(test, sizeof(*schedule), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, schedule);
	pmutap_schedule_init(schedule, PERIOD, batch);
	schedule->start_ns = START;
	return schedule;
}

static void begin(struct test_feed *t, struct pmutap_schedule *schedule, u32 step)
{
	t->feed = (struct pmutap_feed){
		.publisher = { &t->unit, t->latest, t->ring[0], 4, RING },
		.schedule = schedule, .step = step, .awaited = true,
	};
	pmutap_feed_resume(&t->feed, START);
}

static u64 tick(struct test_feed *t, u64 now)
{
	struct pmutap_sample sample = { .time_ns = now };

	pmutap_feed_tick(&t->feed, &sample);
	return t->latest[0];
}

static void feed_counts_missed_deadlines(struct kunit *test)
{
	struct test_feed t = {};

	begin(&t, make_schedule(test, 1), 1);
	KUNIT_EXPECT_EQ(test, tick(&t, 1199), 1);
	KUNIT_EXPECT_EQ(test, t.feed.deadline_ns, 1200);
	KUNIT_EXPECT_EQ(test, tick(&t, 1500), 5);
	KUNIT_EXPECT_EQ(test, t.unit.missed, 3);
	KUNIT_EXPECT_EQ(test, t.unit.head, 2);
	KUNIT_EXPECT_EQ(test, t.ring[1][0], 5);
	KUNIT_EXPECT_EQ(test, t.unit.seq, 4);
}

static void feed_keeps_to_its_step(struct kunit *test)
{
	struct test_feed t = {};

	begin(&t, make_schedule(test, 1), 3);
	KUNIT_EXPECT_EQ(test, t.feed.deadline_ns, 1300);
	KUNIT_EXPECT_EQ(test, tick(&t, 1850), 6);
	KUNIT_EXPECT_EQ(test, t.unit.missed, 1);
	KUNIT_EXPECT_EQ(test, t.feed.deadline_ns, 1900);
}

static void feed_wakes_when_all_have_published(struct kunit *test)
{
	struct pmutap_schedule *schedule = make_schedule(test, 2);
	struct test_feed a = {}, b = {};

	begin(&a, schedule, 1);
	begin(&b, schedule, 1);
	tick(&a, 1100);
	tick(&b, 1100);
	tick(&a, 1200);
	KUNIT_EXPECT_EQ(test, schedule->ready, 0);
	tick(&b, 1300);
	KUNIT_EXPECT_EQ(test, schedule->ready, 2);

	/* A CPU that is a whole batch late, and then stops. */
	tick(&a, 1400);
	tick(&a, 1600);
	KUNIT_EXPECT_EQ(test, schedule->ready, 4);
	pmutap_feed_pause(&b.feed, 1650);
	/* It missed 2, 4 and 5, and its final sample has number 6. */
	KUNIT_EXPECT_EQ(test, b.unit.missed, 3);
	KUNIT_EXPECT_EQ(test, schedule->ready, 6);
}

static void feed_that_leaves_does_not_stand_in_for_another(struct kunit *test)
{
	struct pmutap_schedule *schedule = make_schedule(test, 1);
	struct test_feed a = {}, b = {};

	begin(&a, schedule, 1);
	begin(&b, schedule, 1);
	tick(&a, 1100);
	pmutap_feed_pause(&a.feed, 1110);
	KUNIT_EXPECT_EQ(test, schedule->ready, 0);
	tick(&b, 1120);
	KUNIT_EXPECT_EQ(test, schedule->ready, 1);
}

static struct kunit_case feed_tests[] = {
	KUNIT_CASE(feed_counts_missed_deadlines),
	KUNIT_CASE(feed_keeps_to_its_step),
	KUNIT_CASE(feed_wakes_when_all_have_published),
	KUNIT_CASE(feed_that_leaves_does_not_stand_in_for_another),
	{}
};

static struct kunit_suite feed_suite = { .name = "pmutap-feed", .test_cases = feed_tests };

kunit_test_suite(feed_suite);
