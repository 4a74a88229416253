// SPDX-License-Identifier: GPL-2.0
/*
 * Switches prefetchers off, machine-wide. SMT siblings share the MSR, and the
 * E-cores of a module share part of it, so every CPU's bits are saved before any
 * is written. Other bits of the MSR do unrelated things and are left alone.
 */
#include <linux/bitfield.h>
#include <linux/cpu.h>
#include <linux/topology.h>

#include "compat/compat.h"
#include "core/pmu.h"
#include "core/prefetch.h"

/* The E-cores of a module share their L2, and so every switch but those of the L1. */
#define MODULE_BITS	(PMUTAP_PREFETCH_ALL & \
			 ~(PMUTAP_PREFETCH_L1_NEXT_LINE | PMUTAP_PREFETCH_L1_STRIDE | \
			   PMUTAP_PREFETCH_L1_NEXT_PAGE | PMUTAP_PREFETCH_L1_POINTERS))

u32 pmutap_prefetch_off __read_mostly;
static unsigned int users;
static bool settling;	/* a neighbour may have restored bits that this CPU shares */
static struct cpumask saved_cpus;
static DEFINE_PER_CPU(u32, saved_bits);
static DEFINE_PER_CPU(u32, saved_l2);	/* the same for CPUs that share an L2 cache */

/* Older kernels do not export the CPUs of a cluster. */
static u32 prefetch_l2_id(void)
{
	u32 eax, ebx, ecx, edx, sharers;

	cpuid_count(4, 2, &eax, &ebx, &ecx, &edx);
	sharers = FIELD_GET(GENMASK(25, 14), eax) + 1;
	cpuid_count(0xb, 0, &eax, &ebx, &ecx, &edx);
	return edx >> get_count_order(sharers);
}

static u32 prefetch_bits(unsigned int cpu)
{
	unsigned int type = per_cpu(pmutap_pmu_type, cpu);

	if (type == PMUTAP_NO_TYPE)
		return 0;
	return pmutap_pmu.type[type].model.prefetchers & pmutap_prefetch_setting();
}

static bool prefetch_write(u32 bits)
{
	u64 mask = prefetch_bits(smp_processor_id()), value;

	return !mask || (!rdmsrq_safe(PMUTAP_MSR_PREFETCH, &value) &&
			 !wrmsrq_safe(PMUTAP_MSR_PREFETCH, (value & ~mask) | bits) &&
			 !rdmsrq_safe(PMUTAP_MSR_PREFETCH, &value) && (value & mask) == bits);
}

static void prefetch_save(void *failed)
{
	unsigned int cpu = smp_processor_id();
	u64 value = 0;

	if (prefetch_bits(cpu) && rdmsrq_safe(PMUTAP_MSR_PREFETCH, &value))
		WRITE_ONCE(*(bool *)failed, true);
	this_cpu_write(saved_bits, value & prefetch_bits(cpu));
	this_cpu_write(saved_l2, prefetch_l2_id());
	cpumask_set_cpu(cpu, &saved_cpus);
}

static void prefetch_apply(void *failed)
{
	if (!prefetch_write(prefetch_bits(smp_processor_id())))
		WRITE_ONCE(*(bool *)failed, true);
}

static void prefetch_restore(void *unused)
{
	if (cpumask_test_cpu(smp_processor_id(), &saved_cpus))
		prefetch_write(this_cpu_read(saved_bits));
}

/* On the current CPU, with interrupts off. Meaningful only to a user of the setting. */
bool pmutap_prefetch_intact(void)
{
	u32 off = prefetch_bits(smp_processor_id());
	u64 value;

	return !off || (!rdmsrq_safe(PMUTAP_MSR_PREFETCH, &value) && (value & off) == off) ||
	       READ_ONCE(settling);
}

static void prefetch_check(void *failed)
{
	if (cpumask_test_cpu(smp_processor_id(), &saved_cpus) && !pmutap_prefetch_intact())
		WRITE_ONCE(*(bool *)failed, true);
}

bool pmutap_prefetch_intact_everywhere(void)
{
	bool failed = false;

	if (users)
		on_each_cpu(prefetch_check, &failed, true);
	return !failed;
}

static bool prefetch_begin(void)
{
	bool failed = false;

	cpumask_clear(&saved_cpus);
	on_each_cpu(prefetch_save, &failed, true);
	if (failed)
		cpumask_clear(&saved_cpus);
	else
		on_each_cpu(prefetch_apply, &failed, true);
	return !failed;
}

/* Whether two settings differ in a prefetcher that this machine has. */
bool pmutap_prefetch_differs(u32 a, u32 b)
{
	unsigned int type = pmutap_pmu_nr_types();

	while (type--)
		if ((a ^ b) & pmutap_pmu.type[type].model.prefetchers)
			return true;
	return false;
}

/* The settings of all users at one time must not differ. The first user's stays in force. */
enum pmutap_reason pmutap_prefetch_get(u32 off)
{
	if (users++)
		return PMUTAP_REASON_NONE;
	WRITE_ONCE(pmutap_prefetch_off, off);
	if (prefetch_begin())
		return PMUTAP_REASON_NONE;
	pmutap_prefetch_put();
	return PMUTAP_REASON_NO_PREFETCH_CONTROL;
}

void pmutap_prefetch_put(void)
{
	if (users == 1) {
		pmutap_prefetch_suspend();
		WRITE_ONCE(pmutap_prefetch_off, 0);
	}
	users--;
}

void pmutap_prefetch_suspend(void)
{
	if (users)
		on_each_cpu(prefetch_restore, NULL, true);
	cpumask_clear(&saved_cpus);
}

bool pmutap_prefetch_resume(void)
{
	return !users || prefetch_begin();
}

/* A CPU that arrives late may see bits that we changed through a neighbour. */
static void prefetch_save_late(unsigned int cpu, bool *failed)
{
	unsigned int other = cpumask_first_and(topology_sibling_cpumask(cpu), &saved_cpus);
	u32 shared = ~0U, *bits = per_cpu_ptr(&saved_bits, cpu);

	if (other >= nr_cpu_ids) {
		for_each_cpu(other, &saved_cpus)
			if (per_cpu(saved_l2, other) == prefetch_l2_id())
				break;
		shared = MODULE_BITS;
	}
	prefetch_save(failed);
	if (other < nr_cpu_ids)
		*bits = (*bits & ~shared) | (per_cpu(saved_bits, other) & shared);
}

bool pmutap_prefetch_online(void)
{
	bool failed = false, changed = false;

	if (!users)
		return true;
	/* Applying the setting here would hide a change to the bits that a neighbour shares. */
	smp_call_function(prefetch_check, &changed, true);
	if (!cpumask_test_cpu(smp_processor_id(), &saved_cpus))
		prefetch_save_late(smp_processor_id(), &failed);
	if (!failed)
		prefetch_apply(&failed);
	return !failed && !changed;
}

/* The CPU may never come back, so it is restored; then its neighbours put back what they share. */
void pmutap_prefetch_offline(void)
{
	bool failed;

	if (!users)
		return;
	preempt_disable();
	WRITE_ONCE(settling, true);
	/* WRMSR serialises, so whoever sees the restored bits also sees the flag. */
	prefetch_restore(NULL);
	smp_call_function(prefetch_apply, &failed, true);
	WRITE_ONCE(settling, false);
	preempt_enable();
}
