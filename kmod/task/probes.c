// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps each tracepoint hooked only while a measurement needs it. The
 * tracepoints are not exported, so they are found by name.
 *
 * The one for new tasks is the exception, and stays hooked: a fork that began during
 * an RDPMC grant can end at any time after it.
 */
#include <linux/sched.h>
#include <linux/tracepoint.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "api/request.h"
#include "task/probes.h"
#include "task/task.h"

enum {
	PROBE_SWITCH,
	PROBE_MIGRATE,
	PROBE_USER_FAULT,
	PROBE_KERNEL_FAULT,
	PROBE_NEW,
	PROBE_EXEC,
	PROBE_EXIT,
	NR_PROBES
};

static struct probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
	unsigned int users;
} probes[NR_PROBES] = {
	[PROBE_SWITCH] = { "sched_switch", pmutap_task_switch },
	[PROBE_MIGRATE] = { "sched_migrate_task", pmutap_task_migrate },
	[PROBE_USER_FAULT] = { "page_fault_user", pmutap_task_fault },
	[PROBE_KERNEL_FAULT] = { "page_fault_kernel", pmutap_task_fault },
	[PROBE_NEW] = { "task_newtask", pmutap_task_new },
	[PROBE_EXEC] = { "sched_process_exec", pmutap_task_exec },
	[PROBE_EXIT] = { "sched_process_exit", pmutap_task_exit },
};

static unsigned long probes_needed(const struct pmutap_measurement *m)
{
	unsigned long needed = 0;

	if (m->kinds & (BIT(PMUTAP_KIND_SWITCHES) | BIT(PMUTAP_KIND_MINOR_FAULTS) |
			BIT(PMUTAP_KIND_MAJOR_FAULTS)))
		needed |= BIT(PROBE_SWITCH);
	if (m->kinds & BIT(PMUTAP_KIND_FAULTS))
		needed |= BIT(PROBE_USER_FAULT) | BIT(PROBE_KERNEL_FAULT);
	if (m->flags & PMUTAP_START_TASKS)
		needed |= BIT(PROBE_SWITCH) | BIT(PROBE_NEW) | BIT(PROBE_EXEC) | BIT(PROBE_EXIT);
	else if (m->kinds & BIT(PMUTAP_KIND_MIGRATIONS))
		needed |= BIT(PROBE_MIGRATE);
	return needed;
}

static int probe_get(struct probe *probe)
{
	int ret = 0;

	if (!probe->users)
		ret = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
	probe->users += !ret;
	return ret;
}

static void probe_put(struct probe *probe)
{
	if (!--probe->users)
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
}

/* After a failure, pmutap_probes_put() gives back whatever was taken. */
int pmutap_probes_get(struct pmutap_measurement *m, struct pmutap_error *error)
{
	unsigned long needed = probes_needed(m);
	unsigned int i;

	lockdep_assert_held(&pmutap_lock);
	for_each_set_bit(i, &needed, NR_PROBES) {
		int ret;

		if (!probes[i].tracepoint)
			return pmutap_request_refuse(error, PMUTAP_REASON_NO_TRACEPOINTS, NULL);
		ret = probe_get(&probes[i]);
		if (ret)
			return ret;
		m->probes |= BIT(i);
	}
	return 0;
}

void pmutap_probes_put(struct pmutap_measurement *m)
{
	unsigned int i;

	lockdep_assert_held(&pmutap_lock);
	for_each_set_bit(i, &m->probes, NR_PROBES)
		probe_put(&probes[i]);
	m->probes = 0;
}

static void probes_match(struct tracepoint *tracepoint, void *unused)
{
	unsigned int i;

	for (i = 0; i < NR_PROBES; i++)
		if (!strcmp(tracepoint->name, probes[i].name))
			probes[i].tracepoint = tracepoint;
}

int pmutap_probes_init(void)
{
	/* Registration is untyped; these fail to compile if a prototype has changed. */
	check_trace_callback_type_sched_switch(pmutap_task_switch);
	check_trace_callback_type_sched_migrate_task(pmutap_task_migrate);
	check_trace_callback_type_page_fault_user(pmutap_task_fault);
	check_trace_callback_type_page_fault_kernel(pmutap_task_fault);
	check_trace_callback_type_task_newtask(pmutap_task_new);
	check_trace_callback_type_sched_process_exec(pmutap_task_exec);
	check_trace_callback_type_sched_process_exit(pmutap_task_exit);

	for_each_kernel_tracepoint(probes_match, NULL);
	return probes[PROBE_NEW].tracepoint ? probe_get(&probes[PROBE_NEW]) : 0;
}

void pmutap_probes_exit(void)
{
	if (probes[PROBE_NEW].tracepoint)
		probe_put(&probes[PROBE_NEW]);
	tracepoint_synchronize_unregister();
}
