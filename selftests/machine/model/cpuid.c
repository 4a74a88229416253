// SPDX-License-Identifier: GPL-2.0
/* Amends QEMU's CPUID, a plain Haswell's, into the modelled machine's. */
#include "model.h"

static unsigned int round_up_to_power_of_two(unsigned int n)
{
	return n > 1 ? 2u << (31 - __builtin_clz(n - 1)) : 1;
}

static struct plugin_cpuid describe_cache(uint32_t index)
{
	enum { DATA = 1, CODE, UNIFIED };
	static const struct {
		uint32_t type, level, ways, sets;
	} caches[] = {
		{ DATA, 1, PRIVATE_WAYS, L1_SETS },
		{ CODE, 1, PRIVATE_WAYS, L1_SETS },
		{ UNIFIED, 2, PRIVATE_WAYS, L2_SETS },
		{ UNIFIED, 3, L3_WAYS, L3_SETS },
	};
	uint32_t socket_ids = round_up_to_power_of_two(host->cpus / config.sockets);
	bool shared;

	if (index >= ARRAY_SIZE(caches))
		return (struct plugin_cpuid){ 0 };
	shared = caches[index].level == 3;
	return (struct plugin_cpuid){
		.eax = caches[index].type | caches[index].level << 5 | BIT(8) |
		       ((shared ? socket_ids : config.threads) - 1) << 14 |
		       (socket_ids / config.threads - 1) << 26,
		.ebx = (caches[index].ways - 1) << 22 | (BIT(LINE_SHIFT) - 1),
		.ecx = caches[index].sets - 1,
		.edx = shared ? BIT(1) : 0,	/* inclusive */
	};
}

/* On a hybrid, every core reports what both kinds have. */
static struct plugin_cpuid describe_pmu(void)
{
	const struct core_kind *kind = config.small_core ?: config.core;
	uint32_t fixed, events;

	if (!kind)
		return (struct plugin_cpuid){ 0 };
	fixed = kind->fixed & config.core->fixed;
	events = fixed & BIT(3) ? 8 : 7;
	return (struct plugin_cpuid){
		.eax = kind->version | general_counters(kind) << 8 | 48 << 16 | events << 24,
		.ecx = kind->version >= 5 ? fixed : 0,
		.edx = __builtin_popcount(fixed) | (fixed ? 48 << 5 : 0) |
		       (kind->version >= 5 ? BIT(15) : 0),
	};
}

static struct plugin_cpuid describe_counters(const struct core_kind *kind, uint32_t subleaf)
{
	if (subleaf == 0)	/* sub-leaf 1 is valid; UMask2 and EQ exist */
		return (struct plugin_cpuid){ .eax = 0x3, .ebx = 0x3 };
	if (subleaf == 1)
		return (struct plugin_cpuid){ .eax = BIT(kind->counters) - 1, .ebx = kind->fixed };
	return (struct plugin_cpuid){ 0 };
}

static struct plugin_cpuid describe_resctrl(uint32_t leaf, uint32_t subleaf)
{
	const uint32_t last_monitor = RESCTRL_MONITORS - 1;
	const uint32_t last_class = ARRAY_SIZE(state.sockets[0].way_masks) - 1;
	const struct plugin_cpuid answers[2][2] = {
		{ { 0, last_monitor, 0, BIT(1) }, { 0, BIT(LINE_SHIFT), last_monitor, BIT(0) } },
		{ { 0, BIT(1), 0, 0 }, { L3_WAYS - 1, 0, 0, last_class } },
	};

	return subleaf < 2 ? answers[leaf - 0xf][subleaf] : (struct plugin_cpuid){ 0 };
}

void cpuid_amend(unsigned int cpu, uint32_t leaf, uint32_t subleaf, struct plugin_cpuid *regs)
{
	const struct core_kind *kind = kind_of(cpu);
	bool version6 = kind && kind->version >= 6;

	switch (leaf) {
	case 0:
		regs->eax = version6 ? 0x23 : config.small_core ? 0x1a : 0x10;
		break;
	case 1:
		regs->eax = (config.model >> 4) << 16 | 6 << 8 | (config.model & 0xf) << 4 |
			    config.stepping;
		regs->ecx &= ~BIT(31);
		regs->ecx |= (config.hypervisor ? BIT(31) : 0) | (kind ? BIT(15) : 0);
		break;
	case 4:
		*regs = describe_cache(subleaf);
		break;
	case 7:
		if (subleaf == 0) {
			regs->eax = version6;
			regs->ebx |= config.resctrl ? BIT(12) | BIT(15) : 0;
			regs->edx |= config.small_core ? BIT(15) : 0;
		} else if (subleaf == 1 && version6) {
			regs->eax |= BIT(8);
		}
		break;
	case 0xa:
		*regs = describe_pmu();
		break;
	case 0xf:
	case 0x10:
		if (config.resctrl)
			*regs = describe_resctrl(leaf, subleaf);
		break;
	case 0x1a:
		if (config.small_core)
			regs->eax = kind->hybrid_id;
		break;
	case 0x23:
		if (version6)
			*regs = describe_counters(kind, subleaf);
		break;
	case 0x80000007:
		regs->edx |= BIT(8);	/* invariant TSC */
		break;
	}
}
