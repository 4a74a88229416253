// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "core/encoding.c"
#include "haswell.h"

static enum pmutap_reason accept(u64 config, u32 counters, u32 extra, u64 extra_value)
{
	struct pmutap_encoding encoding = { config, extra_value, counters, extra };
	struct pmutap_type type;

	describe_haswell(&type);
	return pmutap_encoding_accept(&type, &encoding);
}

/* The manual's PERFEVTSEL: 19 is pin control, 20 interrupt, 21 AnyThread, 22 enable. */
static void encoding_allows_only_listed_bits(struct kunit *test)
{
	unsigned int bit;

	for (bit = 0; bit < 64; bit++) {
		bool allowed = bit <= 18 || (bit >= 23 && bit <= 31);

		KUNIT_EXPECT_EQ_MSG(test, accept(BIT_ULL(bit) | BIT(16), 0xf, 0, 0),
				    allowed ? PMUTAP_REASON_NONE : PMUTAP_REASON_BAD_CONFIG,
				    "bit %u", bit);
	}
	KUNIT_EXPECT_EQ(test, accept(0xc0, 0xf, 0, 0), PMUTAP_REASON_BAD_CONFIG);
}

static void encoding_checks_counters(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, accept(0x100c0, BIT(8), 0, 0), PMUTAP_REASON_NO_SUCH_COUNTER);
	KUNIT_EXPECT_EQ(test, accept(0x100c0, BIT(24), 0, 0), PMUTAP_REASON_BAD_EVENT);
	KUNIT_EXPECT_EQ(test, accept(0x10100c0, PMUTAP_FIXED(0), 0, 0), PMUTAP_REASON_BAD_EVENT);
}

static void encoding_checks_extras(struct kunit *test)
{
	u32 offcore = PMUTAP_EXTRA_OFFCORE;

	KUNIT_EXPECT_EQ(test, accept(0x101b7, 0xf, offcore, 0x3fffc00091), PMUTAP_REASON_NONE);
	KUNIT_EXPECT_EQ(test, accept(0x101b7, 0xf, offcore, BIT(14)), PMUTAP_REASON_BAD_EXTRA);
	KUNIT_EXPECT_EQ(test, accept(0x101bb, 0xf, 0, 0), PMUTAP_REASON_BAD_EXTRA);
	KUNIT_EXPECT_EQ(test, accept(0x100c0, 0xf, offcore, 1), PMUTAP_REASON_BAD_EXTRA);
	KUNIT_EXPECT_EQ(test, accept(0x101c6, 0xf, PMUTAP_EXTRA_FRONTEND, 0x11),
			PMUTAP_REASON_NO_EXTRA_MSR);
}

static void encoding_builds_controls(struct kunit *test)
{
	struct pmutap_encoding offcore = { 0x101bb, 0x10001, 0xf, PMUTAP_EXTRA_OFFCORE };
	struct pmutap_encoding kernel = { 0x200c0, 0, PMUTAP_FIXED(0) };
	struct pmutap_type type;

	describe_haswell(&type);
	KUNIT_ASSERT_EQ(test, pmutap_encoding_accept(&type, &offcore), PMUTAP_REASON_NONE);
	KUNIT_EXPECT_EQ(test, offcore.config, 0x101b7);
	KUNIT_EXPECT_EQ(test, pmutap_encoding_control(&type, &offcore, 0, 0), 0x4101b7);
	KUNIT_EXPECT_EQ(test, pmutap_encoding_control(&type, &offcore, 0, 1), 0x4101bb);
	KUNIT_EXPECT_EQ(test, pmutap_encoding_control(&type, &kernel, PMUTAP_NR_GENERAL, 0), 1);
}

static struct kunit_case encoding_tests[] = {
	KUNIT_CASE(encoding_allows_only_listed_bits),
	KUNIT_CASE(encoding_checks_counters),
	KUNIT_CASE(encoding_checks_extras),
	KUNIT_CASE(encoding_builds_controls),
	{}
};

static struct kunit_suite encoding_suite = {
	.name = "pmutap-encoding",
	.test_cases = encoding_tests,
};

kunit_test_suite(encoding_suite);
