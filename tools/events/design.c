// SPDX-License-Identifier: MIT
/*
 * The limits here hold for raw codes as well as for listed events. They are those
 * of Linux's own driver, narrowed where Intel's lists allow fewer counters.
 */
#include "events/design.h"
#include "events/util.h"

#define FIXED_0_2	(PMUTAP_FIXED(0) | PMUTAP_FIXED(1) | PMUTAP_FIXED(2))
#define FIXED_0_3	(FIXED_0_2 | PMUTAP_FIXED(3))
#define FIXED_SKYMONT	(FIXED_0_2 | PMUTAP_FIXED(4) | PMUTAP_FIXED(5) | PMUTAP_FIXED(6))
#define VERSION_6_BITS	(PMUTAP_CONFIG_EQUAL | PMUTAP_CONFIG_UMASK2)
#define BRIDGE(name, frontend) \
	{ name, 0xf | FIXED_0_2, true, { 0x01b7, 0x01bb }, \
	  { 0x3fffff8fff, 0x3fffff8fff, frontend }, 0 }
#define COVE(name, counters, offcore, config_bits) \
	{ name, (counters) | FIXED_0_3, false, { 0x012a, 0x012b }, \
	  { offcore, offcore, 0x7fff1f }, config_bits }
#define MONT(name, counters, offcore_0, offcore_1, config_bits) \
	{ name, counters, false, { 0x01b7, 0x02b7 }, { offcore_0, offcore_1 }, config_bits }

static const struct pmutap_design designs[PMUTAP_NR_CORES] = {
	[PMUTAP_CORE_UNKNOWN] = { .name = "unknown core", .config_bits = VERSION_6_BITS },
	[PMUTAP_CORE_SANDYBRIDGE] = BRIDGE("Sandy Bridge", 0),
	[PMUTAP_CORE_IVYBRIDGE] = BRIDGE("Ivy Bridge", 0),
	[PMUTAP_CORE_HASWELL] = BRIDGE("Haswell", 0),
	[PMUTAP_CORE_BROADWELL] = BRIDGE("Broadwell", 0),
	[PMUTAP_CORE_SKYLAKE] = BRIDGE("Skylake", 0x7fff17),
	[PMUTAP_CORE_SUNNYCOVE] = { "Sunny Cove", 0xff | FIXED_0_3, false, { 0x01b7, 0x01bb },
				    { 0x3fffffbfff, 0x3fffffbfff, 0x7fff17 }, 0 },
	[PMUTAP_CORE_GOLDENCOVE] = COVE("Golden Cove", 0xff, 0x3fffffffff, 0),
	[PMUTAP_CORE_REDWOODCOVE] = COVE("Redwood Cove", 0xff, 0x3fffffffff, 0),
	[PMUTAP_CORE_LIONCOVE] = COVE("Lion Cove", 0x3ff, 0xfffffffffff, VERSION_6_BITS),
	[PMUTAP_CORE_GRACEMONT] = MONT("Gracemont", 0x3f | FIXED_0_2, 0x3fffffffff, 0x3fffffffff,
				       0),
	[PMUTAP_CORE_CRESTMONT] = MONT("Crestmont", 0xff | FIXED_0_2, 0x800ff3ffffffffff,
				       0xff3ffffffffff, 0),
	[PMUTAP_CORE_SKYMONT] = MONT("Skymont", 0xff | FIXED_SKYMONT, 0x800ff3ffffffffff,
				     0xff3ffffffffff, VERSION_6_BITS),
};

#define ON(core)		(1U << PMUTAP_CORE_##core)
#define FROM_TO(first, last)	(2 * ON(last) - ON(first))
#define SNB_SKL			FROM_TO(SANDYBRIDGE, SKYLAKE)
#define GLC_RWC			FROM_TO(GOLDENCOVE, REDWOODCOVE)
#define ANY_CORE		(~0U)

/* A range of event codes, where the bits @umask_bits of the umask equal @umask. */
struct rule {
	__u32 cores;
	__u8 first, last;
	__u8 umask_bits, umask;
	__u32 value;
};

#define EVENTS(cores, first, last, value)	{ cores, first, last, 0, 0, value }
#define EVENT(cores, event, value)		EVENTS(cores, event, event, value)
#define UMASK(cores, event, umask, value)	{ cores, event, event, 0xff, umask, value }
#define UMASK_BIT(cores, event, bit, value)	{ cores, event, event, bit, bit, value }

/* General counters. The first match decides; without one, any will do. */
static const struct rule general_rules[] = {
	EVENT(ANY_CORE, 0x00, 0),

	EVENT(ON(SANDYBRIDGE), 0x48, 0x4),
	UMASK(FROM_TO(IVYBRIDGE, BROADWELL) | ON(LIONCOVE), 0x48, 0x01, 0x4),
	UMASK_BIT(ON(SANDYBRIDGE), 0xa3, 0x02, 0x4),
	UMASK_BIT(FROM_TO(IVYBRIDGE, BROADWELL) | ON(LIONCOVE), 0xa3, 0x08, 0x4),
	EVENT(FROM_TO(SANDYBRIDGE, BROADWELL), 0xa3, 0xf),
	UMASK(SNB_SKL, 0xc0, 0x01, 0x2),
	UMASK(ON(IVYBRIDGE), 0x79, 0x02, 0xf),
	EVENT(FROM_TO(SANDYBRIDGE, BROADWELL), 0x9c, 0xf),
	EVENTS(SNB_SKL, 0xb7, 0xbc, 0xf),
	EVENT(SNB_SKL, 0xc6, 0xf),
	EVENTS(SNB_SKL, 0xd0, 0xd3, 0xf),

	UMASK(ON(SUNNYCOVE), 0xa3, 0x04, 0xff),
	UMASK(ON(SUNNYCOVE), 0xa3, 0x10, 0xff),
	UMASK(ON(SUNNYCOVE), 0xa3, 0x14, 0xff),
	EVENT(ON(SUNNYCOVE), 0xa3, 0xf),
	EVENTS(ON(SUNNYCOVE), 0x03, 0x0a, 0xf),
	EVENTS(ON(SUNNYCOVE), 0x1f, 0x28, 0xf),
	EVENT(ON(SUNNYCOVE), 0x32, 0xf),
	EVENTS(ON(SUNNYCOVE), 0x48, 0x56, 0xf),
	EVENTS(ON(SUNNYCOVE), 0x60, 0x8b, 0xf),
	EVENTS(ON(SUNNYCOVE), 0xa8, 0xb0, 0xf),
	EVENTS(ON(SUNNYCOVE), 0xb7, 0xbd, 0xf),
	EVENTS(ON(SUNNYCOVE), 0xd0, 0xe6, 0xf),
	EVENTS(ON(SUNNYCOVE), 0xef, 0xf4, 0xf),

	EVENT(GLC_RWC, 0x2e, 0xff),
	EVENT(GLC_RWC, 0x3c, 0xff),
	EVENTS(GLC_RWC, 0x01, 0x8f, 0xf),
	UMASK(GLC_RWC, 0xa3, 0x01, 0xf),
	UMASK(GLC_RWC, 0xa3, 0x02, 0xf),
	UMASK(GLC_RWC, 0xa3, 0x08, 0xf),
	UMASK(GLC_RWC | ON(LIONCOVE), 0xa4, 0x04, 0x1),
	UMASK(GLC_RWC | ON(LIONCOVE), 0xa4, 0x08, 0x1),
	EVENT(GLC_RWC, 0xce, 0x1),

	EVENT(ON(LIONCOVE), 0x20, 0xf),
	EVENTS(ON(LIONCOVE), 0x2a, 0x2b, 0xf),
	UMASK(ON(LIONCOVE), 0x75, 0x01, 0x4),
	UMASK(ON(LIONCOVE), 0xa4, 0x10, 0x8),
	UMASK(ON(LIONCOVE), 0xb1, 0x01, 0x8),
	UMASK(ON(LIONCOVE), 0xd0, 0x87, 0x3ff),
	UMASK(ON(LIONCOVE), 0xe0, 0x00, 0xf),
	EVENTS(GLC_RWC | ON(LIONCOVE), 0xd0, 0xdf, 0xf),
};

/* Event 0 is a convention: its umask is one more than the number of a fixed counter. */
static const struct rule fixed_rules[] = {
	UMASK(ANY_CORE, 0xc0, 0x00, PMUTAP_FIXED(0)),
	UMASK(ANY_CORE, 0x3c, 0x00, PMUTAP_FIXED(1)),
	UMASK(FROM_TO(GOLDENCOVE, SKYMONT), 0x3c, 0x01, PMUTAP_FIXED(2)),
	UMASK(ON(SKYMONT), 0x73, 0x00, PMUTAP_FIXED(4)),
	UMASK(ON(SKYMONT), 0x9c, 0x01, PMUTAP_FIXED(5)),
	UMASK(ON(SKYMONT), 0xc2, 0x02, PMUTAP_FIXED(6)),
};

static const struct rule msr_rules[] = {
	EVENT(FROM_TO(SANDYBRIDGE, LIONCOVE), 0xcd, PMUTAP_ADDRESS_LATENCY),
	UMASK(FROM_TO(GRACEMONT, SKYMONT), 0xd0, 0x05, PMUTAP_ADDRESS_LATENCY),
	UMASK(FROM_TO(SKYLAKE, GOLDENCOVE), 0xc6, 0x01, PMUTAP_ADDRESS_FRONTEND),
	UMASK_BIT(FROM_TO(REDWOODCOVE, LIONCOVE), 0xc6, 0x02, PMUTAP_ADDRESS_FRONTEND),
	UMASK(FROM_TO(GOLDENCOVE, LIONCOVE), 0xad, 0x40, PMUTAP_ADDRESS_FRONTEND),
	UMASK(FROM_TO(GOLDENCOVE, LIONCOVE), 0xc2, 0x04, PMUTAP_ADDRESS_FRONTEND),
	UMASK(FROM_TO(CRESTMONT, SKYMONT), 0x27, 0x01, 0x1328),
	UMASK(FROM_TO(CRESTMONT, SKYMONT), 0x27, 0x02, 0x1329),
};

static __u32 apply(const struct rule *rule, size_t nr_rules, enum pmutap_core core, __u64 config,
		   __u32 otherwise)
{
	__u8 event = config, umask = config >> 8;

	for (; nr_rules--; rule++)
		if (rule->cores & BIT(core) && rule->first <= event && event <= rule->last &&
		    (umask & rule->umask_bits) == rule->umask)
			return rule->value;
	return otherwise;
}

const struct pmutap_design *pmutap_design(enum pmutap_core core)
{
	return &designs[core];
}

__u32 pmutap_design_counters(enum pmutap_core core, __u64 config)
{
	__u32 general = apply(general_rules, ARRAY_SIZE(general_rules), core, config,
			      PMUTAP_ALL_GENERAL);
	__u8 umask = config >> 8;

	if (config & ~PMUTAP_CONFIG_CODE)
		return general;
	if (!(config & PMUTAP_CONFIG_EVENT) && umask && umask <= PMUTAP_NR_FIXED)
		return PMUTAP_FIXED(umask - 1);
	return general | apply(fixed_rules, ARRAY_SIZE(fixed_rules), core, config, 0);
}

__u32 pmutap_design_msr(enum pmutap_core core, __u64 config)
{
	const __u16 *offcore = designs[core].offcore;
	__u16 code = config & PMUTAP_CONFIG_CODE;

	if (code && (code == offcore[0] || code == offcore[1]))
		return PMUTAP_ADDRESS_OFFCORE;
	return apply(msr_rules, ARRAY_SIZE(msr_rules), core, config, 0);
}
