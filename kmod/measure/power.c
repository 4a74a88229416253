// SPDX-License-Identifier: GPL-2.0
/*
 * CPU hotplug, system sleep and reboot. Before a CPU goes, its counts are folded
 * and its registers restored; when it is back, it is programmed afresh.
 *
 * The boot CPU gets no hotplug callback during a sleep, and suspend-to-idle
 * takes no CPU down. So the PM notifier does all CPUs, and the hotplug callbacks
 * do nothing in between.
 */
#include <linux/cpu.h>
#include <linux/reboot.h>
#include <linux/suspend.h>
#include <linux/topology.h>

#include "api/netlink.h"
#include "core/counters.h"
#include "core/hw.h"
#include "core/pmu.h"
#include "core/prefetch.h"
#include "measure/cpu.h"
#include "measure/power.h"
#include "measure/snapshot.h"
#include "uncore/imc.h"

static enum cpuhp_state hotplug_state;
static bool asleep;

bool pmutap_power_asleep(void)
{
	return asleep;
}

/* Returns whether some core runs two threads. */
bool pmutap_power_smt(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		if (cpumask_weight(topology_sibling_cpumask(cpu)) > 1)
			return true;
	return false;
}

/*
 * Counts leak from a sibling's enabled counters, so this must come before a new CPU is
 * programmed. The scheduler gives that CPU no tasks until the hotplug callbacks are done.
 */
static void power_flag_smt(void)
{
	struct pmutap_measurement *m;

	list_for_each_entry(m, &pmutap_measurements, node) {
		if (!m->watch_smt || !pmutap_power_smt())
			continue;
		m->watch_smt = false;
		pmutap_measurement_flag(m, PMUTAP_SAMPLE_SMT);
		pmutap_snapshot_slots(m);
	}
}

/* A task moves on to another CPU, so only a measurement of whole CPUs has a gap. */
static void power_flag_hotplug(unsigned int cpu)
{
	struct pmutap_measurement *m;

	list_for_each_entry(m, &pmutap_measurements, node)
		if (m->views[cpu] && !m->views[cpu]->tasks)
			pmutap_view_flag(m->views[cpu], PMUTAP_SAMPLE_HOTPLUG);
}

static void power_cpu_up(void *unused)
{
	int ret = pmutap_counters_load();
	struct pmutap_measurement *m;

	/* The counters may have lost their power, and with it perf's traces. */
	pmutap_rdpmc_soiled();
	list_for_each_entry(m, &pmutap_measurements, node) {
		struct pmutap_view *view = m->views[smp_processor_id()];

		if (!view)
			continue;
		if (ret && m->nr_core)
			pmutap_view_flag(view, PMUTAP_SAMPLE_FAILED);
		else
			pmutap_cpu_activate(view);
		if (!view->active) {
			pmutap_view_report(view, ktime_get_ns(), 0);
			pmutap_feed_announce(&view->feed, view->sample);
		}
	}
}

static void power_cpu_down(void *unused)
{
	struct pmutap_view *view, *next;

	list_for_each_entry_safe(view, next, &this_cpu_ptr(&pmutap_cpu)->views, node)
		pmutap_cpu_deactivate(view, PMUTAP_SAMPLE_OFFLINE);
	pmutap_hw_unload();
}

static void power_prefetch_failed(void)
{
	struct pmutap_measurement *m;

	list_for_each_entry(m, &pmutap_measurements, node)
		if (m->prefetch_off)
			pmutap_measurement_flag(m, PMUTAP_SAMPLE_DISTURBED);
}

/* Never fails: a CPU that cannot be programmed is flagged, not kept offline. */
static int power_cpu_online(unsigned int cpu)
{
	pmutap_pmu_identify();
	if (asleep)
		return 0;
	pmutap_rdpmc_online();
	if (!pmutap_prefetch_online())
		power_prefetch_failed();
	power_flag_smt();
	local_irq_disable();
	power_flag_hotplug(cpu);
	power_cpu_up(NULL);
	local_irq_enable();
	return 0;
}

static int power_cpu_offline(unsigned int cpu)
{
	if (asleep || list_empty(&pmutap_measurements))
		return 0;
	/* The setting is about to be written again, which would hide a change. */
	if (!pmutap_prefetch_intact_everywhere())
		power_prefetch_failed();
	local_irq_disable();
	power_flag_hotplug(cpu);
	power_cpu_down(NULL);
	local_irq_enable();
	pmutap_prefetch_offline();
	pmutap_netlink_cpu_gone(cpu);
	return 0;
}

static void power_sleep(void)
{
	struct pmutap_measurement *m;

	list_for_each_entry(m, &pmutap_measurements, node)
		pmutap_measurement_flag(m, PMUTAP_SAMPLE_SUSPENDED);
	if (!pmutap_prefetch_intact_everywhere())
		power_prefetch_failed();
	on_each_cpu(power_cpu_down, NULL, true);
	pmutap_prefetch_suspend();
	pmutap_imc_suspend();
}

static void power_wake(void)
{
	pmutap_imc_resume();
	if (!pmutap_prefetch_resume())
		power_prefetch_failed();
	power_flag_smt();
	on_each_cpu(power_cpu_up, NULL, true);
}

static int power_set(bool sleep)
{
	mutex_lock(&pmutap_lock);
	cpus_read_lock();
	if (asleep != sleep) {
		asleep = sleep;
		if (sleep)
			power_sleep();
		else
			power_wake();
	}
	cpus_read_unlock();
	mutex_unlock(&pmutap_lock);
	return NOTIFY_OK;
}

static int power_pm_event(struct notifier_block *block, unsigned long event, void *unused)
{
	switch (event) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
	case PM_RESTORE_PREPARE:
		return power_set(true);
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		return power_set(false);
	}
	return NOTIFY_DONE;
}

/* After kexec, the next kernel would blame firmware for enabled counters. */
static int power_reboot_event(struct notifier_block *block, unsigned long event, void *unused)
{
	return power_set(true);
}

static struct notifier_block pm_notifier = { .notifier_call = power_pm_event };
static struct notifier_block reboot_notifier = { .notifier_call = power_reboot_event };

int pmutap_power_init(void)
{
	int ret;

	ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "x86/pmutap:online", power_cpu_online,
				power_cpu_offline);
	if (ret < 0)
		return ret;
	hotplug_state = ret;
	ret = register_pm_notifier(&pm_notifier);
	if (ret)
		goto remove_state;
	ret = register_reboot_notifier(&reboot_notifier);
	if (!ret)
		return 0;

	unregister_pm_notifier(&pm_notifier);
remove_state:
	cpuhp_remove_state_nocalls(hotplug_state);
	return ret;
}

void pmutap_power_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&pm_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
}
