// SPDX-License-Identifier: GPL-2.0
/*
 * The clocks of a CPU: TSC, APERF and MPERF. They have 64 bits, need no set-up and are
 * never written, so reading them takes nothing from perf or from cpufreq.
 */
#include <linux/preempt.h>
#include <asm/cpufeature.h>
#include <asm/tsc.h>

#include "compat/compat.h"
#include "core/clocks.h"

/* A clock may advance in steps, so it gets this many reads to show that it runs. */
#define PROBE_READS	256

static bool has_aperf_mperf __ro_after_init;

u64 pmutap_clock_read(enum pmutap_kind clock)
{
	u64 value;

	if (clock == PMUTAP_KIND_TSC)
		return rdtsc_ordered();
	if (rdmsrq_safe(clock == PMUTAP_KIND_APERF ? MSR_IA32_APERF : MSR_IA32_MPERF, &value))
		return PMUTAP_CLOCK_FAULT;
	return value;
}

/* A hypervisor may list the MSRs in CPUID, and still make them fault or read as a constant. */
static bool __init clock_runs(enum pmutap_kind clock)
{
	u64 first = pmutap_clock_read(clock);
	unsigned int i;

	for (i = 0; i < PROBE_READS; i++)
		if (pmutap_clock_read(clock) != first)
			return true;
	return false;
}

void __init pmutap_clocks_init(void)
{
	preempt_disable();
	has_aperf_mperf = boot_cpu_has(X86_FEATURE_APERFMPERF) && clock_runs(PMUTAP_KIND_APERF) &&
			  clock_runs(PMUTAP_KIND_MPERF);
	preempt_enable();
}

bool pmutap_clock_works(enum pmutap_kind clock)
{
	return clock == PMUTAP_KIND_TSC || has_aperf_mperf;
}
