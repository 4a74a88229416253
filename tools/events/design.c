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

#define SNB_SKL			PMUTAP_CORES(SANDYBRIDGE, SKYLAKE)
#define GLC_RWC			PMUTAP_CORES(GOLDENCOVE, REDWOODCOVE)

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
	EVENT(PMUTAP_ALL_CORES, 0x00, 0),

	EVENT(PMUTAP_CORE(SANDYBRIDGE), 0x48, 0x4),
	UMASK(PMUTAP_CORES(IVYBRIDGE, BROADWELL) | PMUTAP_CORE(LIONCOVE), 0x48, 0x01, 0x4),
	UMASK_BIT(PMUTAP_CORE(SANDYBRIDGE), 0xa3, 0x02, 0x4),
	UMASK_BIT(PMUTAP_CORES(IVYBRIDGE, BROADWELL) | PMUTAP_CORE(LIONCOVE), 0xa3, 0x08, 0x4),
	EVENT(PMUTAP_CORES(SANDYBRIDGE, BROADWELL), 0xa3, 0xf),
	UMASK(SNB_SKL, 0xc0, 0x01, 0x2),
	UMASK(PMUTAP_CORES(SANDYBRIDGE, HASWELL), 0x79, 0x02, 0xf),
	EVENT(PMUTAP_CORES(SANDYBRIDGE, BROADWELL), 0x9c, 0xf),
	UMASK(PMUTAP_CORES(SANDYBRIDGE, HASWELL), 0x3c, 0x02, 0xf),
	UMASK(PMUTAP_CORES(SANDYBRIDGE, HASWELL), 0xc4, 0x04, 0xf),
	UMASK(PMUTAP_CORES(SANDYBRIDGE, HASWELL), 0xc5, 0x04, 0xf),
	UMASK(PMUTAP_CORES(SANDYBRIDGE, HASWELL), 0xca, 0x1e, 0xf),
	EVENT(PMUTAP_CORE(HASWELL), 0xc9, 0xf),
	EVENTS(SNB_SKL, 0xb7, 0xbc, 0xf),
	EVENT(SNB_SKL, 0xc6, 0xf),
	EVENTS(SNB_SKL, 0xd0, 0xd3, 0xf),

	UMASK(PMUTAP_CORE(SUNNYCOVE), 0xa3, 0x04, 0xff),
	UMASK(PMUTAP_CORE(SUNNYCOVE), 0xa3, 0x10, 0xff),
	UMASK(PMUTAP_CORE(SUNNYCOVE), 0xa3, 0x14, 0xff),
	EVENT(PMUTAP_CORE(SUNNYCOVE), 0xa3, 0xf),
	EVENTS(PMUTAP_CORE(SUNNYCOVE), 0x03, 0x0a, 0xf),
	EVENTS(PMUTAP_CORE(SUNNYCOVE), 0x1f, 0x28, 0xf),
	EVENT(PMUTAP_CORE(SUNNYCOVE), 0x32, 0xf),
	EVENTS(PMUTAP_CORE(SUNNYCOVE), 0x48, 0x56, 0xf),
	EVENTS(PMUTAP_CORE(SUNNYCOVE), 0x60, 0x8b, 0xf),
	EVENTS(PMUTAP_CORE(SUNNYCOVE), 0xa8, 0xb0, 0xf),
	EVENTS(PMUTAP_CORE(SUNNYCOVE), 0xb7, 0xbd, 0xf),
	EVENTS(PMUTAP_CORE(SUNNYCOVE), 0xd0, 0xe6, 0xf),
	EVENTS(PMUTAP_CORE(SUNNYCOVE), 0xef, 0xf4, 0xf),

	EVENT(GLC_RWC, 0x2e, 0xff),
	EVENT(GLC_RWC, 0x3c, 0xff),
	EVENTS(GLC_RWC, 0x01, 0x8f, 0xf),
	UMASK(GLC_RWC, 0xa3, 0x01, 0xf),
	UMASK(GLC_RWC, 0xa3, 0x02, 0xf),
	UMASK(GLC_RWC, 0xa3, 0x08, 0xf),
	UMASK(GLC_RWC | PMUTAP_CORE(LIONCOVE), 0xa4, 0x04, 0x1),
	UMASK(GLC_RWC | PMUTAP_CORE(LIONCOVE), 0xa4, 0x08, 0x1),
	EVENT(GLC_RWC, 0xce, 0x1),

	EVENT(PMUTAP_CORE(LIONCOVE), 0x20, 0xf),
	EVENTS(PMUTAP_CORE(LIONCOVE), 0x2a, 0x2b, 0xf),
	UMASK(PMUTAP_CORE(LIONCOVE), 0x75, 0x01, 0x4),
	UMASK(PMUTAP_CORE(LIONCOVE), 0xa4, 0x10, 0x8),
	UMASK(PMUTAP_CORE(LIONCOVE), 0xb1, 0x01, 0x8),
	UMASK(PMUTAP_CORE(LIONCOVE), 0xd0, 0x87, 0x3ff),
	UMASK(PMUTAP_CORE(LIONCOVE), 0xe0, 0x00, 0xf),
	EVENTS(GLC_RWC | PMUTAP_CORE(LIONCOVE), 0xd0, 0xdf, 0xf),
};

/* Event 0 is a convention: its umask is one more than the number of a fixed counter. */
static const struct rule fixed_rules[] = {
	UMASK(PMUTAP_ALL_CORES, 0xc0, 0x00, PMUTAP_FIXED(0)),
	UMASK(PMUTAP_ALL_CORES, 0x3c, 0x00, PMUTAP_FIXED(1)),
	UMASK(PMUTAP_CORES(GOLDENCOVE, SKYMONT), 0x3c, 0x01, PMUTAP_FIXED(2)),
	UMASK(PMUTAP_CORE(SKYMONT), 0x73, 0x00, PMUTAP_FIXED(4)),
	UMASK(PMUTAP_CORE(SKYMONT), 0x9c, 0x01, PMUTAP_FIXED(5)),
	UMASK(PMUTAP_CORE(SKYMONT), 0xc2, 0x02, PMUTAP_FIXED(6)),
};

static const struct rule msr_rules[] = {
	EVENT(PMUTAP_P_CORES, 0xcd, PMUTAP_ADDRESS_LATENCY),
	UMASK(PMUTAP_E_CORES, 0xd0, 0x05, PMUTAP_ADDRESS_LATENCY),
	UMASK(PMUTAP_CORES(SKYLAKE, GOLDENCOVE), 0xc6, 0x01, PMUTAP_ADDRESS_FRONTEND),
	UMASK_BIT(PMUTAP_CORES(REDWOODCOVE, LIONCOVE), 0xc6, 0x02, PMUTAP_ADDRESS_FRONTEND),
	UMASK(PMUTAP_CORES(GOLDENCOVE, LIONCOVE), 0xad, 0x40, PMUTAP_ADDRESS_FRONTEND),
	UMASK(PMUTAP_CORES(GOLDENCOVE, LIONCOVE), 0xc2, 0x04, PMUTAP_ADDRESS_FRONTEND),
	UMASK(PMUTAP_CORES(CRESTMONT, SKYMONT), 0x27, 0x01, 0x1328),
	UMASK(PMUTAP_CORES(CRESTMONT, SKYMONT), 0x27, 0x02, 0x1329),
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

__u32 pmutap_design_counters(enum pmutap_core core, __u64 config, const struct pmutap_entry *entry)
{
	__u32 listed = entry ? entry->counters & PMUTAP_ALL_GENERAL : 0;
	__u32 general = apply(general_rules, ARRAY_SIZE(general_rules), core, config,
			      PMUTAP_ALL_GENERAL);
	__u8 umask = config >> 8;

	/* A list that is silent about SMT off means "any counter" by 0 to 3. */
	if (listed && designs[core].doubles)
		listed = entry->counters_no_smt ?: listed == 0xf ? 0xff : listed;
	if (listed & general)
		general &= listed;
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
