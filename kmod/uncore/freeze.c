// SPDX-License-Identifier: GPL-2.0
/*
 * LIKWID freezes the whole uncore of a server when it stops, and leaves it so. Like PCM,
 * we lift the freeze at every start: before Sapphire Rapids its state cannot be read.
 * That changes nothing for counters that are running.
 */
#include <linux/smp.h>
#include <linux/tick.h>
#include <linux/topology.h>

#include "compat/compat.h"
#include "uncore/freeze.h"

struct freeze_call {
	const struct pmutap_freeze *freeze;
	int error;
};

static void freeze_lift_here(void *argument)
{
	struct freeze_call *call = argument;

	call->error = wrmsrq_safe(call->freeze->msr, call->freeze->lift);
}

/* Returns nr_cpu_ids if no CPU of @die may be interrupted. */
static unsigned int freeze_choose_cpu(const struct cpumask *die)
{
	unsigned int cpu = smp_processor_id();

	if (cpumask_test_cpu(cpu, die))
		return cpu;
	for_each_cpu(cpu, die)
		if (!tick_nohz_full_cpu(cpu))
			return cpu;
	return nr_cpu_ids;
}

/**
 * pmutap_freeze_lift() - let the boxes of a package count
 * @freeze: the package's global control, of which each die has its own
 * @package: its physical id
 *
 * Context: interrupts on.
 * Return: false if the package may still be frozen, because the MSR faults or no CPU
 * there can write it.
 */
bool pmutap_freeze_lift(const struct pmutap_freeze *freeze, int package)
{
	struct freeze_call call = { .freeze = freeze };
	unsigned int first, nr_dies = 0, nr_lifted = 0;

	if (!freeze->msr)
		return true;
	preempt_disable();
	for_each_online_cpu(first) {
		const struct cpumask *die = topology_die_cpumask(first);
		unsigned int cpu;

		if (topology_physical_package_id(first) != package || first != cpumask_first(die))
			continue;
		nr_dies++;
		cpu = freeze_choose_cpu(die);
		if (cpu < nr_cpu_ids && !smp_call_function_single(cpu, freeze_lift_here, &call, true) &&
		    !call.error)
			nr_lifted++;
	}
	preempt_enable();
	return nr_dies && nr_lifted == nr_dies;
}
