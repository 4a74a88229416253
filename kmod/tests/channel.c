// SPDX-License-Identifier: GPL-2.0
/* The registers here are plain memory, which the tests change as a controller would. */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "uncore/channel.c"

struct registers {
	u32 control;
	u32 select[3];
	u64 count[3];
};

static const struct pmutap_imc_model client = {
	.kind = PMUTAP_IMC_CLIENT32, .bits = 32, .nr_counters = 5, .offset = { 0, 4, 8, 12, 16 },
	.value = { PMUTAP_IMC_READS, PMUTAP_IMC_WRITES, PMUTAP_IMC_GT, PMUTAP_IMC_IA,
		   PMUTAP_IMC_IO },
};

static const struct pmutap_imc_model programmable = {
	.bits = 48, .nr_counters = 2, .event = { 0x400304, 0x400c04 },
	.in_use = BIT(22), .frozen = BIT(8), .kept = BIT(16),
};

static struct pmutap_channel channel_at(struct registers *registers)
{
	return (struct pmutap_channel){
		.base = (void __force __iomem *)registers,
		.box = { 0, offsetof(struct registers, select), offsetof(struct registers, count), 3 },
	};
}

static u64 delta[PMUTAP_CHANNEL_COUNTERS];

static u16 read_after(struct pmutap_channel *channel, const struct pmutap_imc_model *model,
		      u64 elapsed_ns)
{
	u64 now = ktime_get_ns();

	return pmutap_channel_read(channel, model, now - elapsed_ns, now, delta);
}

/* A client's counters go from @before to @after. */
static u16 client_step(const u32 *before, const u32 *after, u64 elapsed_ns)
{
	struct pmutap_channel channel = { .base = (void __force __iomem *)after };
	unsigned int i;

	for (i = 0; i < client.nr_counters; i++) {
		channel.offset[i] = client.offset[i];
		channel.last[i] = before[i];
	}
	return read_after(&channel, &client, elapsed_ns);
}

static void channel_crosses_a_32_bit_wrap(struct kunit *test)
{
	const u32 before[5] = { 0xf0000000, 7 }, after[5] = { 0x10000000, 7 };

	KUNIT_EXPECT_EQ(test, client_step(before, after, NSEC_PER_SEC), 0);
	KUNIT_EXPECT_EQ(test, delta[0], 536870912);
	KUNIT_EXPECT_EQ(test, client_step(after, after, 5 * NSEC_PER_SEC), PMUTAP_SAMPLE_DISTURBED);
}

/* Of 10,000 resets at random values, with the first @nr_running counters in use. */
static unsigned int resets_that_pass(unsigned int nr_running, u64 elapsed_ns)
{
	unsigned int passed = 0, n, i;
	u32 before[5] = {}, after[5] = {};
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	for (n = 0; n < 10000; n++) {
		for (i = 0; i < nr_running; i++) {
			before[i] = prandom_u32_state(&random);
			after[i] = 100;
		}
		passed += !client_step(before, after, elapsed_ns);
	}
	return passed;
}

/*
 * In units of 2^32, reads and writes seem to be x with density x, and pass up to 0.349 in a
 * second. The sum of k request counters has density x^(k-1) / (k-1)!, and must hit a range
 * of x/4 + 0.007. Integrating gives 0.015% for k = 3, 0.10% for k = 2 and 0.40% for k = 1.
 * The limits are 4 standard deviations above that. The seed is fixed.
 */
static void channel_notices_32_bit_resets(struct kunit *test)
{
	KUNIT_EXPECT_LE(test, resets_that_pass(5, NSEC_PER_SEC), 7);
	KUNIT_EXPECT_LE(test, resets_that_pass(4, NSEC_PER_SEC), 23);
	KUNIT_EXPECT_LE(test, resets_that_pass(3, NSEC_PER_SEC), 66);
	KUNIT_EXPECT_EQ(test, resets_that_pass(5, 10 * NSEC_PER_MSEC), 0);
}

static void channel_accepts_real_traffic(struct kunit *test)
{
	const u32 near_wrap[5] = { -10U, -10U, -10U, -10U, -10U }, low[5] = { 1, 1, 1, 1, 1 };
	/* 85 GB/s for a second, in which every counter wraps. */
	const u32 peak[5] = { 900000000, 428000000, 100000000, 1200000000, 28000000 };
	/* 64 GB/s for 200 ms, with four partial writes to every line that is written. */
	const u32 partial[5] = { 100000000, 100000000, 400000000, 100000000, 1 };
	u32 count[5] = { 1, 1, 1, 1, 1 };
	struct pmutap_channel channel = { .base = (void __force __iomem *)count };
	u64 then;

	KUNIT_EXPECT_EQ(test, client_step(near_wrap, peak, NSEC_PER_SEC), 0);
	KUNIT_EXPECT_EQ(test, client_step(low, partial, 200 * NSEC_PER_MSEC), 0);

	/* An SMI of a second comes between the reads of the time and of the counters. */
	KUNIT_ASSERT_EQ(test, pmutap_channel_take(&channel, &client), 0);
	memcpy(count, peak, sizeof(count));
	then = ktime_get_ns() - NSEC_PER_SEC;
	KUNIT_EXPECT_EQ(test, pmutap_channel_read(&channel, &client, then - 1000, then, delta), 0);
	KUNIT_EXPECT_EQ(test, delta[0], 899999999);
}

/* Configuration space that is mapped is read in halves. */
static void channel_joins_the_halves(struct kunit *test)
{
	struct registers r = { .count = { 0, 0, 0x5fffffff0 } };
	struct pmutap_channel channel = channel_at(&r);

	channel.device = kunit_kzalloc(test, sizeof(*channel.device), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, channel.device);
	KUNIT_ASSERT_EQ(test, pmutap_channel_take(&channel, &programmable), 0);
	r.count[2] = 0x600000010;
	KUNIT_EXPECT_EQ(test, read_after(&channel, &programmable, 1000), 0);
	KUNIT_EXPECT_EQ(test, delta[0], 0x20);
	r.count[2] = 0x700000030;
	KUNIT_EXPECT_EQ(test, read_after(&channel, &programmable, 10 * NSEC_PER_SEC), 0);
	KUNIT_EXPECT_EQ(test, delta[0], 0x100000020);
	r.count[2] = 0x40;
	KUNIT_EXPECT_EQ(test, read_after(&channel, &programmable, NSEC_PER_SEC),
			PMUTAP_SAMPLE_DISTURBED);
}

static void channel_takes_only_free_counters(struct kunit *test)
{
	struct registers r = { .select = { 0x11, 0x400001, 0x22 } };
	struct pmutap_channel channel = channel_at(&r), second = channel;

	KUNIT_ASSERT_EQ(test, pmutap_channel_take(&channel, &programmable), 0);
	KUNIT_EXPECT_EQ(test, r.select[2], 0x400304);
	KUNIT_EXPECT_EQ(test, r.select[1], 0x400001);
	KUNIT_EXPECT_EQ(test, r.select[0], 0x400c04);
	r.select[1] = 0x33;
	KUNIT_EXPECT_EQ(test, pmutap_channel_take(&second, &programmable), -EBUSY);
	KUNIT_EXPECT_EQ(test, r.select[1], 0x33);
	pmutap_channel_release(&channel, &programmable);
	KUNIT_EXPECT_EQ(test, r.select[2], 0x22);
	KUNIT_EXPECT_EQ(test, r.select[0], 0x11);
}

static void channel_notices_other_users(struct kunit *test)
{
	struct registers r = { .count = { 0, 0, GENMASK_ULL(47, 0) - 9 } };
	struct pmutap_channel channel = channel_at(&r);
	unsigned int retries = 1;

	KUNIT_ASSERT_EQ(test, pmutap_channel_take(&channel, &programmable), 0);
	r.count[2] = 1000;
	KUNIT_EXPECT_EQ(test, read_after(&channel, &programmable, 1000), 0);
	KUNIT_EXPECT_EQ(test, delta[0], 1010);

	r.count[2] = 0;
	KUNIT_EXPECT_EQ(test, read_after(&channel, &programmable, 1000), PMUTAP_SAMPLE_DISTURBED);
	KUNIT_EXPECT_EQ(test, delta[0], 0);

	r.control = BIT(16) | BIT(8);
	KUNIT_EXPECT_FALSE(test, pmutap_channel_runs(&channel, &programmable, &retries));
	pmutap_channel_unfreeze(&channel, &programmable);
	KUNIT_EXPECT_EQ(test, r.control, BIT(16));
	KUNIT_EXPECT_TRUE(test, pmutap_channel_runs(&channel, &programmable, &retries));

	r.select[2] = 0x400001;
	KUNIT_EXPECT_EQ(test, read_after(&channel, &programmable, 1000), PMUTAP_SAMPLE_DISTURBED);
	pmutap_channel_release(&channel, &programmable);
	KUNIT_EXPECT_EQ(test, r.select[2], 0x400001);
	KUNIT_EXPECT_EQ(test, r.select[1], 0);
}

static void channel_that_reads_all_ones_is_absent(struct kunit *test)
{
	struct registers r;
	struct pmutap_channel channel = channel_at(&r);

	memset(&r, 0xff, sizeof(r));
	KUNIT_EXPECT_EQ(test, pmutap_channel_take(&channel, &programmable), -ENODEV);
	KUNIT_EXPECT_EQ(test, pmutap_channel_take(&channel, &client), -ENODEV);
}

static struct kunit_case channel_tests[] = {
	KUNIT_CASE(channel_crosses_a_32_bit_wrap),
	KUNIT_CASE(channel_notices_32_bit_resets),
	KUNIT_CASE(channel_accepts_real_traffic),
	KUNIT_CASE(channel_joins_the_halves),
	KUNIT_CASE(channel_takes_only_free_counters),
	KUNIT_CASE(channel_notices_other_users),
	KUNIT_CASE(channel_that_reads_all_ones_is_absent),
	{}
};

static struct kunit_suite channel_suite = { .name = "pmutap-channel", .test_cases = channel_tests };

kunit_test_suite(channel_suite);
