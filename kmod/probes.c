// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps each scheduler tracepoint hooked only while a measurement needs it. The
 * tracepoints are not exported, so they are found by name.
 */
#include <linux/sched.h>
#include <linux/tracepoint.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "probes.h"
#include "request.h"
#include "task.h"

enum {
	PROBE_SWITCH,
	PROBE_MIGRATE,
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
	[PROBE_NEW] = { "task_newtask", pmutap_task_new },
	[PROBE_EXEC] = { "sched_process_exec", pmutap_task_exec },
	[PROBE_EXIT] = { "sched_process_exit", pmutap_task_exit },
};

static unsigned long probes_needed(const struct pmutap_measurement *m)
{
	u32 by_switch = BIT(PMUTAP_KIND_SWITCHES) | BIT(PMUTAP_KIND_FAULTS) |
			BIT(PMUTAP_KIND_MINOR_FAULTS) | BIT(PMUTAP_KIND_MAJOR_FAULTS);

	if (m->flags & PMUTAP_START_TASKS)
		return BIT(PROBE_SWITCH) | BIT(PROBE_NEW) | BIT(PROBE_EXEC) | BIT(PROBE_EXIT);
	return (m->kinds & by_switch ? BIT(PROBE_SWITCH) : 0) |
	       (m->kinds & BIT(PMUTAP_KIND_MIGRATIONS) ? BIT(PROBE_MIGRATE) : 0);
}

/* After a failure, pmutap_probes_put() gives back whatever was taken. */
int pmutap_probes_get(struct pmutap_measurement *m, struct pmutap_error *error)
{
	unsigned long needed = probes_needed(m);
	unsigned int i;

	lockdep_assert_held(&pmutap_lock);
	for_each_set_bit(i, &needed, NR_PROBES) {
		struct probe *probe = &probes[i];

		if (!probe->tracepoint)
			return pmutap_request_refuse(error, PMUTAP_REASON_NO_TRACEPOINTS, NULL);
		if (!probe->users) {
			int ret = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);

			if (ret)
				return ret;
		}
		probe->users++;
		m->probes |= BIT(i);
	}
	return 0;
}

/* A grant outlives the stop, and needs to hear of forks for as long as it lasts. */
void pmutap_probes_put(struct pmutap_measurement *m, bool keep_grant)
{
	unsigned long dropped = m->probes & ~(keep_grant && m->grant.mm ? BIT(PROBE_NEW) : 0);
	unsigned int i;

	lockdep_assert_held(&pmutap_lock);
	for_each_set_bit(i, &dropped, NR_PROBES)
		if (!--probes[i].users)
			tracepoint_probe_unregister(probes[i].tracepoint, probes[i].function, NULL);
	m->probes &= ~dropped;
}

static void probes_match(struct tracepoint *tracepoint, void *unused)
{
	unsigned int i;

	for (i = 0; i < NR_PROBES; i++)
		if (!strcmp(tracepoint->name, probes[i].name))
			probes[i].tracepoint = tracepoint;
}

void pmutap_probes_init(void)
{
	/* Registration is untyped; these fail to compile if a prototype has changed. */
	check_trace_callback_type_sched_switch(pmutap_task_switch);
	check_trace_callback_type_sched_migrate_task(pmutap_task_migrate);
	check_trace_callback_type_task_newtask(pmutap_task_new);
	check_trace_callback_type_sched_process_exec(pmutap_task_exec);
	check_trace_callback_type_sched_process_exit(pmutap_task_exit);

	for_each_kernel_tracepoint(probes_match, NULL);
}

void pmutap_probes_exit(void)
{
	tracepoint_synchronize_unregister();
}
