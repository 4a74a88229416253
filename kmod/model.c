// SPDX-License-Identifier: GPL-2.0
/*
 * CPU models as data, and the reading of CPUID. Nothing here touches hardware.
 * The valid bits of the further MSRs are those that Linux's own driver accepts.
 */
#include <linux/bitfield.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "model.h"

#define CORE_PREFETCHERS	(PMUTAP_PREFETCH_L2_STREAM | PMUTAP_PREFETCH_L2_ADJACENT | \
				 PMUTAP_PREFETCH_L1_NEXT_LINE | PMUTAP_PREFETCH_L1_STRIDE)
/* Golden and Raptor Cove only, where CoreFreq has this one at bit 5 and LIKWID at 6. */
#define COVE_PREFETCHERS	(CORE_PREFETCHERS | PMUTAP_PREFETCH_L2_ADAPTIVE)
#define ATOM_PREFETCHERS	(PMUTAP_PREFETCH_ALL & ~PMUTAP_PREFETCH_L2_ADJACENT)

static const struct pmutap_core_model snb = {
	{ 0x01b7, 0x01bb }, CORE_PREFETCHERS, { 0x3f807f8fff, 0x3f807f8fff }
}, snb_ep = {
	{ 0x01b7, 0x01bb }, CORE_PREFETCHERS, { 0x3fffff8fff, 0x3fffff8fff }
}, skl = {
	{ 0x01b7, 0x01bb }, CORE_PREFETCHERS, { 0x3fffff8fff, 0x3fffff8fff, 0x7fff17 }
}, icl = {
	{ 0x01b7, 0x01bb }, CORE_PREFETCHERS, { 0x3fffffbfff, 0x3fffffbfff, 0x7fff17 }
}, golden_cove = {
	{ 0x012a, 0x012b }, COVE_PREFETCHERS, { 0x3fffffffff, 0x3fffffffff, 0x7fff1f }
}, redwood_cove = {
	{ 0x012a, 0x012b }, CORE_PREFETCHERS, { 0x3fffffffff, 0x3fffffffff, 0x7fff1f }
}, lion_cove = {
	{ 0x012a, 0x012b }, CORE_PREFETCHERS, { 0xfffffffffff, 0xfffffffffff, 0x7fff1f }
}, gracemont = {
	{ 0x01b7, 0x02b7 }, ATOM_PREFETCHERS, { 0x3fffffffff, 0x3fffffffff }
}, crestmont = {
	{ 0x01b7, 0x02b7 }, ATOM_PREFETCHERS, { 0x800ff3ffffffffff, 0xff3ffffffffff }
};

static const struct pmutap_model models[] = {
	{ 0x2a, PMUTAP_CONTROLLER_SNB,    &snb },			/* Sandy Bridge */
	{ 0x2d, PMUTAP_CONTROLLER_SNB_EP, &snb_ep },
	{ 0x3a, PMUTAP_CONTROLLER_SNB,    &snb },			/* Ivy Bridge */
	{ 0x3e, PMUTAP_CONTROLLER_IVT,    &snb_ep },
	{ 0x3c, PMUTAP_CONTROLLER_SNB,    &snb_ep },			/* Haswell */
	{ 0x45, PMUTAP_CONTROLLER_SNB,    &snb_ep },
	{ 0x46, PMUTAP_CONTROLLER_SNB,    &snb_ep },
	{ 0x3f, PMUTAP_CONTROLLER_HSX,    &snb_ep },
	{ 0x3d, PMUTAP_CONTROLLER_SNB,    &snb_ep },			/* Broadwell */
	{ 0x47, PMUTAP_CONTROLLER_SNB,    &snb_ep },
	{ 0x4f, PMUTAP_CONTROLLER_BDX,    &snb_ep },
	{ 0x56, PMUTAP_CONTROLLER_BDX,    &snb_ep },			/* Xeon D */
	{ 0x4e, PMUTAP_CONTROLLER_SNB,    &skl },			/* Skylake */
	{ 0x5e, PMUTAP_CONTROLLER_SNB,    &skl },
	{ 0x55, PMUTAP_CONTROLLER_SKX,    &skl },
	{ 0x8e, PMUTAP_CONTROLLER_SNB,    &skl },			/* Kaby Lake */
	{ 0x9e, PMUTAP_CONTROLLER_SNB,    &skl },
	{ 0xa5, PMUTAP_CONTROLLER_SNB,    &skl },			/* Comet Lake */
	{ 0xa6, PMUTAP_CONTROLLER_SNB,    &skl },
	{ 0x7d, PMUTAP_CONTROLLER_SNB,    &icl },			/* Ice Lake */
	{ 0x7e, PMUTAP_CONTROLLER_SNB,    &icl },
	{ 0x6a, PMUTAP_CONTROLLER_ICX,    &icl },
	{ 0x6c, PMUTAP_CONTROLLER_ICX,    &icl },
	{ 0x8c, PMUTAP_CONTROLLER_TGL_L,  &icl },			/* Tiger Lake */
	{ 0x8d, PMUTAP_CONTROLLER_TGL,    &icl },
	{ 0xa7, PMUTAP_CONTROLLER_SNB,    &icl },			/* Rocket Lake */
	{ 0x8f, PMUTAP_CONTROLLER_SPR,    &golden_cove },		/* Sapphire Rapids */
	{ 0xcf, PMUTAP_CONTROLLER_SPR,    &golden_cove },		/* Emerald Rapids */
	{ 0xad, PMUTAP_CONTROLLER_GNR,    &redwood_cove },		/* Granite Rapids */
	{ 0xae, PMUTAP_CONTROLLER_GNR,    &redwood_cove },
	{ 0xaf, PMUTAP_CONTROLLER_GNR,    &crestmont },			/* Sierra Forest */
	{ 0x97, PMUTAP_CONTROLLER_TGL,    &golden_cove, &gracemont },	/* Alder Lake */
	{ 0x9a, PMUTAP_CONTROLLER_TGL,    &golden_cove, &gracemont },
	{ 0xbe, PMUTAP_CONTROLLER_TGL,    &gracemont },
	{ 0xb7, PMUTAP_CONTROLLER_TGL,    &golden_cove, &gracemont },	/* Raptor Lake */
	{ 0xba, PMUTAP_CONTROLLER_TGL,    &golden_cove, &gracemont },
	{ 0xbf, PMUTAP_CONTROLLER_TGL,    &golden_cove, &gracemont },
	{ 0xaa, PMUTAP_CONTROLLER_TGL,    &redwood_cove, &crestmont },	/* Meteor Lake */
	{ 0xac, PMUTAP_CONTROLLER_TGL,    &redwood_cove, &crestmont },
	{ 0xb5, PMUTAP_CONTROLLER_TGL,    &redwood_cove, &crestmont },	/* Arrow Lake */
	{ 0xc5, PMUTAP_CONTROLLER_TGL,    &lion_cove,   &crestmont },
	{ 0xc6, PMUTAP_CONTROLLER_TGL,    &lion_cove,   &crestmont },
	{ 0xbd, PMUTAP_CONTROLLER_TGL,    &lion_cove,   &crestmont },	/* Lunar Lake */
};

#define LEAF_A_VERSION		GENMASK(7, 0)
#define LEAF_A_NR_GENERAL	GENMASK(15, 8)
#define LEAF_A_NR_FIXED		GENMASK(4, 0)
#define LEAF_7_RTM_ALWAYS_ABORT	BIT(11)
#define LEAF_7_TSX_FORCE_ABORT	BIT(13)
#define LEAF_7_HYBRID		BIT(15)
#define LEAF_1A_TYPE		GENMASK(31, 24)
#define LEAF_1A_TYPE_ATOM	0x20
#define LEAF_23_UMASK2		BIT(0)
#define LEAF_23_EQUAL		BIT(1)

const struct pmutap_model *pmutap_model_find(unsigned int family, unsigned int number)
{
	size_t i;

	for (i = 0; family == 6 && i < ARRAY_SIZE(models); i++)
		if (models[i].number == number)
			return &models[i];
	return NULL;
}

static u32 model_counters(const struct pmutap_cpuid *cpuid, bool hybrid_p_core)
{
	u32 nr_general = min_t(u32, FIELD_GET(LEAF_A_NR_GENERAL, cpuid->leaf_a_eax),
			       PMUTAP_NR_GENERAL);
	u32 nr_fixed = min_t(u32, FIELD_GET(LEAF_A_NR_FIXED, cpuid->leaf_a_edx), PMUTAP_NR_FIXED);
	u32 general = cpuid->leaf_23_general, fixed = cpuid->leaf_23_fixed;

	if (!general) {
		/* Leaf 0xa has the E-cores' numbers, unless firmware disabled those cores. */
		if (hybrid_p_core && nr_general + 2 <= 8 && nr_fixed + 1 <= 4) {
			nr_general += 2;
			nr_fixed++;
		}
		general = BIT(nr_general) - 1;
		fixed = BIT(nr_fixed) - 1;
		if (FIELD_GET(LEAF_A_VERSION, cpuid->leaf_a_eax) >= 5)
			fixed |= cpuid->leaf_a_ecx;
	}

	/* Counter 3 is unreliable there, unless every RTM transaction is made to abort. */
	if ((cpuid->leaf_7_edx & (LEAF_7_TSX_FORCE_ABORT | LEAF_7_RTM_ALWAYS_ABORT)) ==
	    LEAF_7_TSX_FORCE_ABORT)
		general &= ~PMUTAP_GENERAL(3);

	return (general & PMUTAP_ALL_GENERAL) | (fixed << PMUTAP_NR_GENERAL & PMUTAP_ALL_FIXED);
}

/* A CPU that is not in the table (@model is NULL) gets what is architectural. */
void pmutap_model_describe(const struct pmutap_model *model, const struct pmutap_cpuid *cpuid,
			   struct pmutap_type *type)
{
	bool hybrid = cpuid->leaf_7_edx & LEAF_7_HYBRID;
	bool atom = hybrid && FIELD_GET(LEAF_1A_TYPE, cpuid->leaf_1a_eax) == LEAF_1A_TYPE_ATOM;
	unsigned int msr;

	memset(type, 0, sizeof(*type));
	type->id = hybrid ? cpuid->leaf_1a_eax : 0;
	type->counters = model_counters(cpuid, hybrid && !atom);
	type->config_bits = PMUTAP_CONFIG_EVENT | PMUTAP_CONFIG_UMASK | PMUTAP_CONFIG_USER |
			    PMUTAP_CONFIG_KERNEL | PMUTAP_CONFIG_EDGE | PMUTAP_CONFIG_INVERT |
			    PMUTAP_CONFIG_CMASK;
	if (cpuid->leaf_23_ebx & LEAF_23_UMASK2)
		type->config_bits |= PMUTAP_CONFIG_UMASK2;
	if (cpuid->leaf_23_ebx & LEAF_23_EQUAL)
		type->config_bits |= PMUTAP_CONFIG_EQUAL;

	if (model)
		type->model = atom && model->atom ? *model->atom : *model->core;
	for (msr = 0; msr < PMUTAP_NR_EXTRA_MSRS; msr++)
		if (type->model.extra_bits[msr])
			type->extras |= BIT(msr);
}
