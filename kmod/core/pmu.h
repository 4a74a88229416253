/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_PMU_H
#define PMUTAP_PMU_H

#include <linux/percpu.h>

#include "core/model.h"

#define PMUTAP_MSR_PREFETCH	0x1a4
#define PMUTAP_NO_TYPE		PMUTAP_MAX_TYPES

/**
 * struct pmutap_pmu - the core PMU of this machine
 * @model: NULL if the CPU is not in the table
 * @reason: why there are no counters, or PMUTAP_REASON_NONE
 * @version: from CPUID
 * @bits: the width of the narrowest counter
 * @mask: that width as a mask
 * @full_width: general counters have an alias that takes all bits
 * @nr_types: at least 1; grows only in a CPU's online callback
 * @type: never changes below @nr_types
 */
struct pmutap_pmu {
	const struct pmutap_model *model;
	enum pmutap_reason reason;
	unsigned int version;
	unsigned int bits;
	u64 mask;
	bool full_width;
	unsigned int nr_types;
	struct pmutap_type type[PMUTAP_MAX_TYPES];
};

extern struct pmutap_pmu pmutap_pmu;
extern const u32 pmutap_pmu_extra_msr[PMUTAP_NR_EXTRA_MSRS];

/* Index into pmutap_pmu.type, or PMUTAP_NO_TYPE. Valid once the CPU was online. */
DECLARE_PER_CPU(unsigned int, pmutap_pmu_type);

/* Whether the kernel's reservation keeps perf out; it ignores version 6's addresses. */
static inline bool pmutap_pmu_exclusive(void)
{
	return pmutap_pmu.version < 6;
}

static inline unsigned int pmutap_pmu_nr_types(void)
{
	/* Pairs with the release in pmutap_pmu_identify(). */
	return smp_load_acquire(&pmutap_pmu.nr_types);
}

void pmutap_pmu_init(void);
void pmutap_pmu_identify(void);
u32 pmutap_pmu_common_counters(void);
u32 pmutap_pmu_select_msr(unsigned int counter);
u32 pmutap_pmu_count_msr(unsigned int counter);

#endif
