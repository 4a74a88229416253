// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/prandom.h>

#include "core/alloc.c"
#include "haswell.h"

#define ROOM	9

struct request {
	struct pmutap_claim claim;
	struct pmutap_event events[ROOM];
	struct pmutap_place place[ROOM];
	struct pmutap_program program[2];
};

struct fixture {
	struct pmutap_type type;
	struct pmutap_pool pool;
	struct request a, b;
};

static void request_reset(struct fixture *f, struct request *r)
{
	memset(r, 0, sizeof(*r));
	r->claim.type = &f->type;
	r->claim.events = r->events;
	r->claim.place = r->place;
	r->claim.program = r->program;
}

static int alloc_test_init(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	if (!f)
		return -ENOMEM;
	describe_haswell(&f->type);
	request_reset(f, &f->a);
	request_reset(f, &f->b);
	test->priv = f;
	return 0;
}

static void want(struct request *r, u32 set, u16 code, u32 counters, u64 offcore)
{
	struct pmutap_event *event = &r->events[r->claim.nr_events++];

	event->set = set;
	event->on[0] = (struct pmutap_encoding){ code | PMUTAP_CONFIG_USER, offcore, counters,
						 offcore ? PMUTAP_EXTRA_OFFCORE : 0 };
	if (set != PMUTAP_SET_ALWAYS)
		r->claim.nr_sets = max(r->claim.nr_sets, set + 1);
}

static enum pmutap_reason take(struct fixture *f, struct request *r)
{
	return pmutap_alloc_take(&f->pool, &r->claim, 0, ~0U);
}

/* Hall's theorem: they fit if every subset may use at least as many counters as it has events. */
static bool can_fit(const struct request *r, u32 usable)
{
	unsigned long subset;
	unsigned int i;

	for (subset = 1; subset < BIT(r->claim.nr_events); subset++) {
		u32 counters = 0;

		for_each_set_bit(i, &subset, ROOM)
			counters |= r->events[i].on[0].counters;
		if (hweight32(counters & usable) < hweight32(subset))
			return false;
	}
	return true;
}

static void alloc_fits_whatever_can(struct kunit *test)
{
	unsigned int round, i, fitted = 0;
	struct fixture *f = test->priv;
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	for (round = 0; round < 400; round++) {
		u32 avoid = BIT(prandom_u32_state(&random) % 12), used = 0;
		bool fits;

		request_reset(f, &f->a);
		for (i = prandom_u32_state(&random) % ROOM + 1; i; i--) {
			u32 bits = prandom_u32_state(&random);

			want(&f->a, PMUTAP_SET_ALWAYS, i, (bits & (bits >> 8) & 0xff) ?: 1, 0);
		}
		fits = can_fit(&f->a, ~avoid);
		fitted += fits;
		KUNIT_ASSERT_EQ(test, !pmutap_alloc_take(&f->pool, &f->a.claim, avoid, ~0U), fits);
		for (i = 0; fits && i < f->a.claim.nr_events; i++) {
			u32 counter = BIT(f->a.place[i].counter);

			KUNIT_ASSERT_TRUE(test, counter & f->a.events[i].on[0].counters &
						~used & ~avoid);
			used |= counter;
		}
		KUNIT_ASSERT_EQ(test, f->pool.program.counters, used);
		pmutap_alloc_release(&f->pool, &f->a.claim);
	}
	KUNIT_EXPECT_TRUE(test, fitted > 100 && fitted < 350);
}

static void alloc_shares_equal_encodings(struct kunit *test)
{
	struct fixture *f = test->priv;

	want(&f->a, PMUTAP_SET_ALWAYS, 0x1b7, 0x1, 0x10001);
	want(&f->a, PMUTAP_SET_ALWAYS, 0x1b7, 0xf, 0x10001);
	want(&f->b, PMUTAP_SET_ALWAYS, 0x1b7, 0xf, 0x10001);
	KUNIT_ASSERT_EQ(test, take(f, &f->a), PMUTAP_REASON_NONE);
	KUNIT_ASSERT_EQ(test, take(f, &f->b), PMUTAP_REASON_NONE);
	pmutap_alloc_release(&f->pool, &f->a.claim);
	KUNIT_EXPECT_EQ(test, f->pool.program.counters, 0x1);
	KUNIT_EXPECT_EQ(test, f->pool.program.extras, 0x1);
	KUNIT_EXPECT_EQ(test, f->pool.program.control[0], 0x4101b7);
	pmutap_alloc_release(&f->pool, &f->b.claim);
	KUNIT_EXPECT_EQ(test, f->pool.program.counters | f->pool.program.extras, 0);
}

static void alloc_is_all_or_nothing(struct kunit *test)
{
	struct fixture *f = test->priv;

	want(&f->a, PMUTAP_SET_ALWAYS, 0x1b7, 0x1, 0x10001);
	want(&f->b, PMUTAP_SET_ALWAYS, 0x1b7, 0xf, 0x10002);
	want(&f->b, PMUTAP_SET_ALWAYS, 0x1b7, 0xf, 0x10004);
	KUNIT_ASSERT_EQ(test, take(f, &f->a), PMUTAP_REASON_NONE);
	KUNIT_EXPECT_EQ(test, take(f, &f->b), PMUTAP_REASON_EXTRA_HELD);
	KUNIT_EXPECT_EQ(test, f->b.claim.failed, 1);
	KUNIT_EXPECT_EQ(test, f->pool.program.counters, 0x1);
	KUNIT_EXPECT_EQ(test, f->pool.program.extras, 0x1);
}

static void alloc_keeps_rotating_counters_private(struct kunit *test)
{
	struct fixture *f = test->priv;

	want(&f->a, 0, 0x1b7, 0x3, 0x10001);
	want(&f->a, 0, 0x0c4, 0x3, 0);
	want(&f->a, 1, 0x1b7, 0xf, 0x10002);
	want(&f->b, PMUTAP_SET_ALWAYS, 0x0c4, 0x3, 0);
	KUNIT_ASSERT_EQ(test, take(f, &f->a), PMUTAP_REASON_NONE);
	KUNIT_EXPECT_EQ(test, f->pool.program.counters, 0x3);
	KUNIT_EXPECT_EQ(test, f->pool.program.extras, 0x1);
	KUNIT_EXPECT_EQ(test, take(f, &f->b), PMUTAP_REASON_COUNTERS_HELD);

	pmutap_alloc_write_programs(&f->pool, &f->a.claim);
	KUNIT_EXPECT_EQ(test, f->a.program[0].extra_value[0], 0x10001);
	KUNIT_EXPECT_EQ(test, f->a.program[1].extra_value[0], 0x10002);
	KUNIT_EXPECT_EQ(test, f->a.program[1].counters, 0x3);
	KUNIT_EXPECT_EQ(test, f->a.program[1].control[0] + f->a.program[1].control[1], 0x4101b7);
}

static struct kunit_case alloc_tests[] = {
	KUNIT_CASE(alloc_fits_whatever_can),
	KUNIT_CASE(alloc_shares_equal_encodings),
	KUNIT_CASE(alloc_is_all_or_nothing),
	KUNIT_CASE(alloc_keeps_rotating_counters_private),
	{}
};

static struct kunit_suite alloc_suite = {
	.name = "pmutap-alloc",
	.init = alloc_test_init,
	.test_cases = alloc_tests,
};

kunit_test_suite(alloc_suite);
