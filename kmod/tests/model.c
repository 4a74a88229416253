// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "core/model.c"
#include "tests/real-cpus.h"

#define LEAF_23(general, fixed) \
	.leaf_7_1_eax = BIT(8), .leaf_23_eax = 0x3, .leaf_23_general = general, .leaf_23_fixed = fixed

/* These figures are made up, for cases that real-cpus.h lacks. */
static const struct model_case {
	const char *name;
	u8 family;
	u8 model;
	struct pmutap_cpuid cpuid;
	u32 counters;
	u16 second_offcore;
} model_cases[] = {
	{ "Skylake, RTM always aborts", 6, 0x5e, { 0x07300404, 0, 0x603, BIT(13) | BIT(11) },
	  0x07000f, 0x01bb },
	{ "a guest that hides leaf 0x23", 6, 0xad,
	  { 0x08300805, 0xf, 0x8604, .leaf_23_eax = 0x3, .leaf_23_general = 0x1 }, 0x0f00ff, 0x012b },
	{ "Clearwater Forest", 6, 0xdd, { 0x0d300806, 7, 0x8603, LEAF_23(0xff, 0x77) },
	  0x7700ff, 0x02b7 },
	{ "Diamond Rapids", 19, 0x01, { 0x0d300806, 7, 0x8603, LEAF_23(0xff, 0xf) }, 0x0f00ff, 0 },
	{ "a later family", 20, 0x3c, { 0x0d300806, 7, 0x8603, LEAF_23(0xfff, 0xf) }, 0x0f0fff, 0 },
	{ "a guest with one fixed counter", 6, 0x3c, { 0x07300402, 0, 0x601 }, 0x01000f, 0x01bb },
	{ "more counters than the ABI has", 6, 0x01, { 0x0730ff05, ~0U, 0x61f }, 0xffffff, 0 },
};

static void model_reads_cpuid(struct kunit *test)
{
	const struct model_case *c;
	struct pmutap_type type;

	for (c = model_cases; c < model_cases + ARRAY_SIZE(model_cases); c++) {
		pmutap_model_describe(pmutap_model_find(c->family, c->model, 0), &c->cpuid, &type);
		KUNIT_EXPECT_EQ_MSG(test, type.counters, c->counters, "%s", c->name);
		KUNIT_EXPECT_EQ_MSG(test, type.model.offcore_code[1], c->second_offcore, "%s",
				    c->name);
	}
}

static u32 real_counters(const struct real_core *core)
{
	return core->general | core->fixed << PMUTAP_NR_GENERAL;
}

static void describe_real(const struct real_cpu *cpu, const struct real_core *core,
			  struct pmutap_type *type)
{
	const struct pmutap_cpuid cpuid = {
		.leaf_a_eax = core->cpuid.leaf_a_eax,
		.leaf_a_ecx = core->cpuid.leaf_a_ecx,
		.leaf_a_edx = core->cpuid.leaf_a_edx,
		.leaf_7_edx = core->cpuid.leaf_7_edx,
		.leaf_7_1_eax = core->cpuid.leaf_7_1_eax,
		.leaf_1a_eax = core->cpuid.leaf_1a_eax,
		.leaf_23_eax = core->cpuid.leaf_23_eax,
		.leaf_23_ebx = core->cpuid.leaf_23_ebx,
		.leaf_23_general = core->cpuid.leaf_23_1_eax,
		.leaf_23_fixed = core->cpuid.leaf_23_1_ebx,
	};

	pmutap_model_describe(pmutap_model_find(6, cpu->model, cpu->stepping), &cpuid, type);
}

static void expect_real_core(struct kunit *test, const struct real_cpu *cpu,
			     const struct real_core *core, u32 common)
{
	const struct real_design *design = core->design;
	struct pmutap_type type;
	char name[64];

	snprintf(name, sizeof(name), "%s (6-%X), %s", cpu->brand, cpu->model, design->name);
	describe_real(cpu, core, &type);
	KUNIT_EXPECT_EQ_MSG(test, type.id, core->id, "%s", name);
	KUNIT_EXPECT_EQ_MSG(test, type.counters, real_counters(core), "%s", name);
	KUNIT_EXPECT_EQ_MSG(test, type.common_counters, common, "%s", name);
	KUNIT_EXPECT_EQ_MSG(test, type.config_bits & REAL_NEW_FIELDS, design->new_fields, "%s", name);
	KUNIT_EXPECT_EQ_MSG(test, type.model.offcore_code[1], design->second_offcore, "%s", name);
	KUNIT_EXPECT_EQ_MSG(test, type.model.prefetchers, design->prefetchers, "%s", name);
}

static void model_knows_real_cpus(struct kunit *test)
{
	const struct real_core *core;
	const struct real_cpu *cpu;

	for (cpu = real_cpus; cpu < real_cpus + ARRAY_SIZE(real_cpus); cpu++) {
		u32 common = ~0U;

		for_each_real_core(core, cpu)
			common &= real_counters(core);
		for_each_real_core(core, cpu)
			expect_real_core(test, cpu, core, common);
	}
}

static void model_knows_the_switches_that_firmware_sets(struct kunit *test)
{
	const struct real_core *core;
	const struct real_cpu *cpu;
	struct pmutap_type type;

	for (cpu = real_cpus; cpu < real_cpus + ARRAY_SIZE(real_cpus); cpu++) {
		u32 unknown = cpu->off_at_boot;

		for_each_real_core(core, cpu) {
			describe_real(cpu, core, &type);
			unknown &= ~type.model.prefetchers;
		}
		KUNIT_EXPECT_EQ_MSG(test, unknown, 0, "%s", cpu->brand);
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
	KUNIT_CASE(model_knows_real_cpus),
	KUNIT_CASE(model_knows_the_switches_that_firmware_sets),
	KUNIT_CASE(model_rows_are_distinct),
	{}
};

static struct kunit_suite model_suite = { .name = "pmutap-model", .test_cases = model_tests };

kunit_test_suite(model_suite);
