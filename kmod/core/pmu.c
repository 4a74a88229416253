// SPDX-License-Identifier: GPL-2.0
/*
 * What the core PMU really has. CPUID may promise MSRs that fault, so each is
 * read once. No counter is written: at this point perf may own them.
 */
#include <linux/bitfield.h>
#include <linux/bitmap.h>
#include <linux/cpu.h>
#include <asm/cpufeature.h>

#include "compat/compat.h"
#include "core/pmu.h"

#define MSR_SELECT		0x186
#define MSR_GENERAL		0x0c1
#define MSR_GENERAL_FULL	0x4c1
#define MSR_FIXED		0x309
#define MSR_V6_GENERAL		0x1900
#define MSR_V6_SELECT		0x1901
#define MSR_V6_FIXED		0x1980
#define MSR_V6_STEP		4

#define CAPABILITY_FULL_WIDTH	BIT_ULL(13)

struct pmutap_pmu pmutap_pmu __read_mostly;
DEFINE_PER_CPU(unsigned int, pmutap_pmu_type);

const u32 pmutap_pmu_extra_msr[PMUTAP_NR_EXTRA_MSRS] = {
	[PMUTAP_MSR_OFFCORE_0] = MSR_OFFCORE_RSP_0,
	[PMUTAP_MSR_OFFCORE_1] = MSR_OFFCORE_RSP_1,
	[PMUTAP_MSR_FRONTEND] = MSR_PEBS_FRONTEND,
};

u32 pmutap_pmu_select_msr(unsigned int counter)
{
	if (counter >= PMUTAP_NR_GENERAL)
		return MSR_CORE_PERF_FIXED_CTR_CTRL;
	if (pmutap_pmu.version >= 6)
		return MSR_V6_SELECT + MSR_V6_STEP * counter;
	return MSR_SELECT + counter;
}

u32 pmutap_pmu_count_msr(unsigned int counter)
{
	bool fixed = counter >= PMUTAP_NR_GENERAL;
	unsigned int n = counter % PMUTAP_NR_GENERAL;

	if (pmutap_pmu.version >= 6)
		return (fixed ? MSR_V6_FIXED : MSR_V6_GENERAL) + MSR_V6_STEP * n;
	if (fixed)
		return MSR_FIXED + n;
	return (pmutap_pmu.full_width ? MSR_GENERAL_FULL : MSR_GENERAL) + n;
}

u32 pmutap_pmu_common_counters(void)
{
	unsigned int type = pmutap_pmu_nr_types();
	u32 common = pmutap_pmu.type[0].common_counters;

	while (type--)
		common &= pmutap_pmu.type[type].counters;
	return common;
}

static bool pmu_has_msr(u32 msr)
{
	u64 value;

	return !rdmsrq_safe(msr, &value);
}

static void pmu_read_cpuid(struct pmutap_cpuid *cpuid)
{
	u32 last = cpuid_eax(0), eax, ebx, ecx, edx;

	cpuid_count(0xa, 0, &cpuid->leaf_a_eax, &ebx, &cpuid->leaf_a_ecx, &cpuid->leaf_a_edx);
	cpuid_count(7, 0, &eax, &ebx, &ecx, &cpuid->leaf_7_edx);
	if (last >= 0x1a)
		cpuid->leaf_1a_eax = cpuid_eax(0x1a);
	if (last < 0x23)
		return;
	cpuid_count(7, 1, &cpuid->leaf_7_1_eax, &ebx, &ecx, &edx);
	cpuid_count(0x23, 0, &cpuid->leaf_23_eax, &cpuid->leaf_23_ebx, &ecx, &edx);
	cpuid_count(0x23, 1, &cpuid->leaf_23_general, &cpuid->leaf_23_fixed, &ecx, &edx);
}

/*
 * Returns those of the @listed switches that can be set. Intel does not document them for every
 * core and a hypervisor may allow only some, and one that faults must not cost us the others.
 */
static u32 pmu_try_prefetchers(unsigned long listed)
{
	u64 before, value;
	u32 working = 0;
	unsigned int i;

	if (!listed || rdmsrq_safe(PMUTAP_MSR_PREFETCH, &before))
		return 0;
	for_each_set_bit(i, &listed, BITS_PER_TYPE(working))
		if (!wrmsrq_safe(PMUTAP_MSR_PREFETCH, before | BIT(i)) &&
		    !rdmsrq_safe(PMUTAP_MSR_PREFETCH, &value))
			working |= value & BIT(i);
	wrmsrq_safe(PMUTAP_MSR_PREFETCH, before);
	return working;
}

static void pmu_drop_missing(struct pmutap_type *type)
{
	unsigned long counters = type->counters, extras = type->extras;
	unsigned int i;

	for_each_set_bit(i, &counters, PMUTAP_NR_COUNTERS)
		if (!pmu_has_msr(pmutap_pmu_select_msr(i)) || !pmu_has_msr(pmutap_pmu_count_msr(i)))
			type->counters &= ~BIT(i);
	for_each_set_bit(i, &extras, PMUTAP_NR_EXTRA_MSRS)
		if (!pmu_has_msr(pmutap_pmu_extra_msr[i]))
			type->extras &= ~BIT(i);
	type->model.prefetchers = pmu_try_prefetchers(type->model.prefetchers);
}

/* Finds the type of the current CPU. Calls must not overlap. */
void pmutap_pmu_identify(void)
{
	struct pmutap_cpuid cpuid = {};
	struct pmutap_type type;
	unsigned int i;

	if (pmutap_pmu.reason)
		return;
	pmu_read_cpuid(&cpuid);
	pmutap_model_describe(pmutap_pmu.model, &cpuid, &type);
	for (i = 0; i < pmutap_pmu.nr_types && pmutap_pmu.type[i].id != type.id; i++)
		;
	this_cpu_write(pmutap_pmu_type, i);
	if (i < pmutap_pmu.nr_types || i == PMUTAP_NO_TYPE)
		return;
	pmu_drop_missing(&type);
	pmutap_pmu.type[i] = type;
	/* Whoever sees the new count also sees the entry. */
	smp_store_release(&pmutap_pmu.nr_types, i + 1);
}

static enum pmutap_reason pmu_examine(void)
{
	struct pmutap_pmu *pmu = &pmutap_pmu;
	u32 eax, ebx, ecx, edx;
	u64 capabilities;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL)
		return PMUTAP_REASON_NOT_INTEL;
	pmu->model = pmutap_model_find(boot_cpu_data.x86, boot_cpu_data.x86_model,
				       boot_cpu_data.x86_stepping);
	if (cpuid_eax(0) < 0xa)
		return PMUTAP_REASON_NO_PMU;
	cpuid_count(0xa, 0, &eax, &ebx, &ecx, &edx);
	pmu->version = FIELD_GET(GENMASK(7, 0), eax);
	if (pmu->version < 2 || !FIELD_GET(GENMASK(15, 8), eax))
		return PMUTAP_REASON_NO_PMU;
	if (!pmu->model && pmu->version < 4)
		return PMUTAP_REASON_OLD_CPU;

	pmu->bits = FIELD_GET(GENMASK(23, 16), eax);
	if (FIELD_GET(GENMASK(4, 0), edx))
		pmu->bits = min_t(u32, pmu->bits, FIELD_GET(GENMASK(12, 5), edx));
	if (pmu->bits < 40 || pmu->bits > 64 || !pmu_has_msr(MSR_CORE_PERF_GLOBAL_CTRL))
		return PMUTAP_REASON_BROKEN_PMU;
	pmu->mask = GENMASK_ULL(pmu->bits - 1, 0);
	pmu->full_width = boot_cpu_has(X86_FEATURE_PDCM) &&
			  !rdmsrq_safe(MSR_IA32_PERF_CAPABILITIES, &capabilities) &&
			  capabilities & CAPABILITY_FULL_WIDTH;

	pmutap_pmu_identify();
	return pmu->type[0].counters ? PMUTAP_REASON_NONE : PMUTAP_REASON_BROKEN_PMU;
}

static void pmu_init_on_cpu(void *unused)
{
	pmutap_pmu.reason = pmu_examine();
	/* Without counters there is still one type, for the software events. */
	pmutap_pmu.nr_types = 1;
}

/* The first online CPU gives type 0, so the order is the same at every load. */
void pmutap_pmu_init(void)
{
	cpus_read_lock();
	smp_call_function_single(cpumask_first(cpu_online_mask), pmu_init_on_cpu, NULL, true);
	cpus_read_unlock();
}
