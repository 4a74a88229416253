// SPDX-License-Identifier: GPL-2.0
/* The registers here are plain memory, which the tests change as a controller would. */
#include <kunit/test.h>

#include "uncore/channel.c"

struct registers {
	u32 control;
	u32 select[3];
	u64 count[3];
};

static const struct pmutap_imc_model free_running = {
	.bits = 32, .nr_counters = 2, .offset = { 4, 8 },
};

static const struct pmutap_imc_model programmable = {
	.bits = 48, .nr_counters = 2, .event = { 0x400304, 0x400c04 },
	.in_use = BIT(22), .frozen = BIT(8),
};

static struct pmutap_channel channel_at(struct registers *registers)
{
	return (struct pmutap_channel){
		.base = (void __force __iomem *)registers,
		.box = { 0, offsetof(struct registers, select), offsetof(struct registers, count), 3 },
	};
}

static void channel_crosses_a_32_bit_wrap(struct kunit *test)
{
	struct registers r = { .select = { 0xf0000000 } };
	struct pmutap_channel channel = channel_at(&r);
	u64 delta[PMUTAP_CHANNEL_COUNTERS];

	KUNIT_ASSERT_EQ(test, pmutap_channel_take(&channel, &free_running), 0);
	r.select[0] = 0x10000000;
	KUNIT_EXPECT_TRUE(test, pmutap_channel_read(&channel, &free_running, NSEC_PER_SEC, delta));
	KUNIT_EXPECT_EQ(test, delta[0], 536870912);
	KUNIT_EXPECT_FALSE(test, pmutap_channel_read(&channel, &free_running, 5 * NSEC_PER_SEC,
						     delta));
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
	u64 delta[PMUTAP_CHANNEL_COUNTERS];

	KUNIT_ASSERT_EQ(test, pmutap_channel_take(&channel, &programmable), 0);
	r.count[2] = 1000;
	KUNIT_EXPECT_TRUE(test, pmutap_channel_read(&channel, &programmable, 1000, delta));
	KUNIT_EXPECT_EQ(test, delta[0], 1010);

	r.count[2] = 0;
	KUNIT_EXPECT_FALSE(test, pmutap_channel_read(&channel, &programmable, 1000, delta));
	KUNIT_EXPECT_EQ(test, delta[0], 0);

	r.control = BIT(8);
	KUNIT_EXPECT_FALSE(test, pmutap_channel_read(&channel, &programmable, 1000, delta));
	r.control = 0;

	r.select[2] = 0x400001;
	KUNIT_EXPECT_FALSE(test, pmutap_channel_read(&channel, &programmable, 1000, delta));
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
	KUNIT_EXPECT_EQ(test, pmutap_channel_take(&channel, &free_running), -ENODEV);
}

static struct kunit_case channel_tests[] = {
	KUNIT_CASE(channel_crosses_a_32_bit_wrap),
	KUNIT_CASE(channel_takes_only_free_counters),
	KUNIT_CASE(channel_notices_other_users),
	KUNIT_CASE(channel_that_reads_all_ones_is_absent),
	{}
};

static struct kunit_suite channel_suite = { .name = "pmutap-channel", .test_cases = channel_tests };

kunit_test_suite(channel_suite);
