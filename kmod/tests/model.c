// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "core/model.c"

#define HYBRID	BIT(15)

static const struct model_case {
	const char *name;
	u8 model;
	struct pmutap_cpuid cpuid;
	u32 counters;
	u16 second_offcore;
} model_cases[] = {
	{ "Haswell with SMT", 0x3c, { 0x07300403, 0, 0x603 }, 0x07000f, 0x01bb },
	{ "Haswell without", 0x3c, { 0x07300803, 0, 0x603 }, 0x0700ff, 0x01bb },
	{ "Skylake, TSX force-abort", 0x5e, { 0x07300404, 0, 0x603, BIT(13) }, 0x070007, 0x01bb },
	{ "Skylake, RTM always aborts", 0x5e, { 0x07300404, 0, 0x603, BIT(13) | BIT(11) },
	  0x07000f, 0x01bb },
	{ "Sapphire Rapids", 0x8f, { 0x08300805, 0xf, 0x8604 }, 0x0f00ff, 0x012b },
	{ "Alder Lake P-core", 0x97, { 0x07300605, 7, 0x8603, HYBRID, 0x40000001 },
	  0x0f00ff, 0x012b },
	{ "Alder Lake E-core", 0x97, { 0x07300605, 7, 0x8603, HYBRID, 0x20000001 },
	  0x07003f, 0x02b7 },
	{ "Alder Lake, E-cores disabled", 0x97, { 0x08300805, 0xf, 0x8604, HYBRID, 0 },
	  0x0f00ff, 0x012b },
	{ "Lunar Lake E-core, no fixed 3", 0xbd,
	  { 0x0d300806, 7, 0x8603, HYBRID, 0x20000003, 3, 0xff, 0x77 }, 0x7700ff, 0x02b7 },
	{ "Arrow Lake-H low-power E-core", 0xc5,
	  { 0x0d300805, 7, 0x8603, HYBRID, 0x20000002, 0, 0xff, 0x7 }, 0x0700ff, 0x02b7 },
	{ "a guest with one fixed counter", 0x3c, { 0x07300402, 0, 0x601 }, 0x01000f, 0x01bb },
	{ "more counters than the ABI has", 0x01, { 0x0730ff05, ~0U, 0x61f }, 0xffffff, 0 },
};

static void model_reads_cpuid(struct kunit *test)
{
	const struct model_case *c;
	struct pmutap_type type;

	for (c = model_cases; c < model_cases + ARRAY_SIZE(model_cases); c++) {
		pmutap_model_describe(pmutap_model_find(6, c->model, 0), &c->cpuid, &type);
		KUNIT_EXPECT_EQ_MSG(test, type.counters, c->counters, "%s", c->name);
		KUNIT_EXPECT_EQ_MSG(test, type.model.offcore_code[1], c->second_offcore, "%s",
				    c->name);
	}
}

static void model_rows_are_distinct(struct kunit *test)
{
	const struct pmutap_model *row;

	for (row = models; row < models + ARRAY_SIZE(models); row++)
		KUNIT_EXPECT_PTR_EQ(test, row,
				    pmutap_model_find(row->family, row->number, row->first_stepping));
	KUNIT_EXPECT_NULL(test, pmutap_model_find(15, 0x3c, 0));
}

static struct kunit_case model_tests[] = {
	KUNIT_CASE(model_reads_cpuid),
	KUNIT_CASE(model_rows_are_distinct),
	{}
};

static struct kunit_suite model_suite = { .name = "pmutap-model", .test_cases = model_tests };

kunit_test_suite(model_suite);
