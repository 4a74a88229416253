// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "measure/batch.c"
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

static const struct pmutap_schedule deadlines = { .start_ns = START, .period_ns = PERIOD };

static void begin(struct test_feed *t, u32 step)
{
	pmutap_feed_init(&t->feed, &deadlines);
	t->feed.publisher = (struct pmutap_publisher){ &t->unit, t->latest, t->ring[0], 4, RING };
	t->feed.step = step;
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

	begin(&t, 1);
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

	begin(&t, 3);
	KUNIT_EXPECT_EQ(test, t.feed.deadline_ns, 1300);
	KUNIT_EXPECT_EQ(test, tick(&t, 1850), 6);
	KUNIT_EXPECT_EQ(test, t.unit.missed, 1);
	KUNIT_EXPECT_EQ(test, t.feed.deadline_ns, 1900);
}

static void feed_misses_nothing_while_paused(struct kunit *test)
{
	struct test_feed t = {};

	begin(&t, 1);
	tick(&t, 1100);
	pmutap_feed_pause(&t.feed, 1110);
	pmutap_feed_resume(&t.feed, 1950);
	KUNIT_EXPECT_EQ(test, tick(&t, 2000), 10);
	KUNIT_EXPECT_EQ(test, t.unit.missed, 0);
}

/* The timer and the queue are left out; the tests choose the times of the looks. */
static void begin_two(struct pmutap_batches *batches, u32 size, struct test_feed *a,
		      struct test_feed *b)
{
	*batches = (struct pmutap_batches){ .schedule = &deadlines, .size = size, .step = 1 };
	begin(a, 1);
	begin(b, 1);
	pmutap_batches_await(batches, &a->feed);
	pmutap_batches_await(batches, &b->feed);
}

static u64 look(struct pmutap_batches *batches, u64 now)
{
	batches_update(batches, now);
	return batches->ready;
}

static void batch_is_ready_when_all_have_published(struct kunit *test)
{
	struct test_feed a = {}, b = {};
	struct pmutap_batches batches;

	begin_two(&batches, 2, &a, &b);
	tick(&a, 1100);
	tick(&b, 1100);
	KUNIT_EXPECT_EQ(test, look(&batches, 1110), 0);
	tick(&a, 1200);
	KUNIT_EXPECT_EQ(test, look(&batches, 1210), 0);
	tick(&b, 1300);
	KUNIT_EXPECT_EQ(test, look(&batches, 1310), 2);

	/* A CPU that is a whole batch late, and then stops. */
	tick(&a, 1400);
	KUNIT_EXPECT_EQ(test, look(&batches, 1410), 2);
	tick(&a, 1600);
	KUNIT_EXPECT_EQ(test, look(&batches, 1610), 4);
	pmutap_feed_pause(&b.feed, 1650);
	/* It missed 2, 4 and 5, and its final sample has number 6. */
	KUNIT_EXPECT_EQ(test, b.unit.missed, 3);
	KUNIT_EXPECT_EQ(test, look(&batches, 1660), 6);
}

static void feed_that_leaves_does_not_stand_in_for_another(struct kunit *test)
{
	struct test_feed a = {}, b = {};
	struct pmutap_batches batches;

	begin_two(&batches, 1, &a, &b);
	tick(&a, 1100);
	pmutap_feed_pause(&a.feed, 1110);
	KUNIT_EXPECT_EQ(test, look(&batches, 1115), 0);
	tick(&b, 1120);
	KUNIT_EXPECT_EQ(test, look(&batches, 1125), 1);

	/* With every CPU quiet, batches go by the clock. */
	pmutap_feed_pause(&b.feed, 1130);
	KUNIT_EXPECT_EQ(test, look(&batches, 1350), 3);
}

static struct kunit_case feed_tests[] = {
	KUNIT_CASE(feed_counts_missed_deadlines),
	KUNIT_CASE(feed_keeps_to_its_step),
	KUNIT_CASE(feed_misses_nothing_while_paused),
	KUNIT_CASE(batch_is_ready_when_all_have_published),
	KUNIT_CASE(feed_that_leaves_does_not_stand_in_for_another),
	{}
};

static struct kunit_suite feed_suite = { .name = "pmutap-feed", .test_cases = feed_tests };

kunit_test_suite(feed_suite);
