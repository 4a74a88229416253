// SPDX-License-Identifier: MIT
/* The default events: instructions, L3 misses, and reads from DRAM by distance. */
#include "cli/record.h"
#include "lib/error.h"

static int add_term(struct run *run, struct record_term *terms, enum metric_term id,
		    const char *unit, bool offcore_free)
{
	const struct pmutap_machine *machine = run_machine(run);
	struct record_term *term = &terms[id];

	term->name = metrics_term_name(id);
	term->unit = unit;
	for (unsigned int type = 0; type < machine->info.nr_types; type++) {
		struct metric_event event;
		const char *missing = metrics_event(machine, type, id, &event);
		int index;

		if (!missing && event.offcore && !offcore_free)
			missing = "it needs an offcore MSR here, and local and remote reads take both";
		if (machine->info.core_reason)
			missing = pmutap_reason_cause(machine->info.core_reason);
		if (missing) {
			term->missing = missing;
			continue;
		}
		index = run_add_events(run, event.text);
		if (index < 0)
			return index;
		term->event[term->nr_events++] = index;
		term->caveat = event.caveat ?: term->caveat;
	}
	return 0;
}

int record_add_defaults(struct run *run, struct record_term terms[METRIC_NR_TERMS])
{
	const struct pmutap_info *info = run_info(run);
	struct metric_event event;
	bool numa = !metrics_event(run_machine(run), 0, METRIC_REMOTE_READS, &event);
	int err;

	if (info->core_reason && info->imc_reason)
		return pmutap_fail(ENODEV, "there is nothing to record: %s; %s",
				   pmutap_reason_cause(info->core_reason),
				   pmutap_reason_advice(info->core_reason));
	err = add_term(run, terms, METRIC_INSTRUCTIONS, "instructions", true) ?:
	      add_term(run, terms, METRIC_L3_MISSES, "loads", !numa);
	if (!numa)
		return err ?: add_term(run, terms, METRIC_DRAM_READS, "lines", true);
	return err ?: add_term(run, terms, METRIC_LOCAL_READS, "lines", true) ?:
	       add_term(run, terms, METRIC_REMOTE_READS, "lines", true);
}
