// SPDX-License-Identifier: GPL-2.0
/* Gathers what the machine can do and what is in use, for the ioctl and for netlink. */
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/topology.h>
#include <asm/cpufeature.h>

#include "api/info.h"
#include "core/counters.h"
#include "core/owner.h"
#include "core/pmu.h"
#include "core/prefetch.h"
#include "core/watchdog.h"
#include "measure/power.h"
#include "uncore/imc.h"

static void info_types(struct pmutap_info *info)
{
	unsigned int i;

	info->nr_types = pmutap_pmu_nr_types();
	for (i = 0; i < info->nr_types; i++) {
		const struct pmutap_type *type = &pmutap_pmu.type[i];
		struct pmutap_core_type *out = &info->type[i];

		out->id = type->id;
		out->counters = type->counters;
		out->extras = type->extras;
		out->prefetchers = type->model.prefetchers;
		out->config_bits = type->config_bits;
		memcpy(out->extra_bits, type->model.extra_bits, sizeof(out->extra_bits));
		pmutap_counters_describe(i, out);
	}
}

static void info_machine(struct pmutap_info *info)
{
	unsigned int i;

	info->abi_version = PMUTAP_ABI_VERSION;
	info->family = boot_cpu_data.x86;
	info->model = boot_cpu_data.x86_model;
	info->stepping = boot_cpu_data.x86_stepping;
	info->pmu_version = pmutap_pmu.version;
	info->counter_bits = pmutap_pmu.bits;
	info->core_reason = pmutap_pmu.reason;
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR))
		info->flags |= PMUTAP_INFO_GUEST;
	if (pmutap_pmu_exclusive())
		info->flags |= PMUTAP_INFO_EXCLUSIVE;
	if (pmutap_power_smt())
		info->flags |= PMUTAP_INFO_SMT;

	info->imc_reason = pmutap_imc.reason;
	if (pmutap_imc.reason)
		return;
	info->imc_kind = pmutap_imc.model->kind;
	info->nr_sockets = pmutap_imc.nr_sockets;
	for (i = 0; i < info->nr_sockets; i++)
		info->channels[i] = pmutap_imc.socket[i].nr_channels;
}

static void info_measurements(struct pmutap_info *info)
{
	struct pmutap_measurement *m;

	info->prefetch_off = pmutap_prefetch_setting();
	list_for_each_entry(m, &pmutap_measurements, node) {
		info->nr_measurements++;
		if (m->nr_core && atomic_read(&m->cpu_flags) & PMUTAP_SAMPLE_DISTURBED)
			info->flags |= PMUTAP_INFO_DISTURBED;
	}
}

/*
 * Looking for other users of the counters interrupts every CPU and touches perf's
 * reservation, so it is done only for an @admitted caller. Free with kfree().
 */
struct pmutap_info *pmutap_info_create(bool admitted)
{
	struct pmutap_info *info = kzalloc(sizeof(*info), GFP_KERNEL);

	if (!info)
		return ERR_PTR(-ENOMEM);
	if (mutex_lock_killable(&pmutap_lock)) {
		kfree(info);
		return ERR_PTR(-EINTR);
	}
	if (pmutap_watchdog_running())
		info->flags |= PMUTAP_INFO_WATCHDOG;
	if (pmutap_watchdog_paused())
		info->flags |= PMUTAP_INFO_PAUSED;
	if (pmutap_watchdog_may_pause())
		info->flags |= PMUTAP_INFO_MAY_PAUSE;

	cpus_read_lock();
	if (admitted && !pmutap_pmu.reason &&
	    (pmutap_owner_is_perf() || (pmutap_counters_scan() && !pmutap_pmu_exclusive())))
		info->flags |= PMUTAP_INFO_PERF;
	info_machine(info);
	info_types(info);
	info_measurements(info);
	cpus_read_unlock();
	mutex_unlock(&pmutap_lock);
	return info;
}
