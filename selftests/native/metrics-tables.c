// SPDX-License-Identifier: MIT
/* The metric tables, on every CPU model: against the parser and the planner. */
#include <string.h>

#include "metrics/metrics.h"
#include "events/plan.h"
#include "events/util.h"
#include "lib/tap.h"

#define LOAD_TERMS	(BIT(METRIC_L1_HITS) | BIT(METRIC_L1_MISSES) | BIT(METRIC_L2_HITS) | \
			 BIT(METRIC_L2_MISSES) | BIT(METRIC_L3_HITS) | BIT(METRIC_L3_MISSES))
#define MEM_TERMS	(BIT(METRIC_DRAM_READS) | BIT(METRIC_REMOTE_READS))
#define NUMA_TERMS	(BIT(METRIC_LOCAL_READS) | BIT(METRIC_REMOTE_READS))

static void open_machine(struct pmutap_machine *machine, const char *cpu)
{
	char error[256];

	tap_require(!pmutap_machine_from_text(machine, cpu, error, sizeof(error)));
}

static bool parse(struct pmutap_list *list, const char *text)
{
	struct pmutap_diagnostic error;

	if (pmutap_list_parse(list, text, &error)) {
		printf("# %s: %s\n", text, error.text);
		return false;
	}
	return true;
}

static bool add_sound_event(struct pmutap_list *list, unsigned int type, enum metric_term term)
{
	const struct pmutap_spec *spec;
	struct metric_event event;

	if (metrics_event(list->machine, type, term, &event) || !parse(list, event.text))
		return false;
	spec = &list->events[list->nr_events - 1];
	return spec->on[type].counters && !(spec->faults & ~PMUTAP_FAULT_SMT_LEAK);
}

/* The sets that @terms need, or -1 if one has no formula, or an event that does not work. */
static int count_sets(const struct pmutap_machine *machine, uint64_t terms)
{
	struct pmutap_list list = { .machine = machine };
	struct pmutap_diagnostic error;
	struct pmutap_plan plan = { 0 };
	bool ok = true;
	int sets;

	for (unsigned int type = 0; type < machine->info.nr_types; type++) {
		struct metric_formula formula;
		uint64_t needed = 0;

		for (unsigned int term = 0; term < METRIC_NR_TERMS; term++) {
			if (!(terms & BIT(term)))
				continue;
			ok &= !metrics_formula(machine, type, term, &formula);
			for (unsigned int i = 0; i < formula.nr_parts; i++)
				needed |= BIT(formula.part[i].term);
		}
		for (unsigned int term = 0; ok && term < METRIC_NR_TERMS; term++)
			ok = !(needed & BIT(term)) || add_sound_event(&list, type, term);
	}
	ok = ok && !pmutap_plan_make(&plan, &list, NULL, 0, &error);
	sets = ok ? (int)plan.nr_sets ?: 1 : -1;
	pmutap_plan_free(&plan);
	pmutap_list_free(&list);
	return sets;
}

/* On Sandy and Ivy Bridge, hits are counted by an offcore mask with every snoop bit. */
static bool snoops_apart(const struct pmutap_model *model)
{
	return !strcmp(model->generation, "haswell") || !strcmp(model->generation, "broadwell");
}

/* Of 1,111,111 loads, each level keeps a different number. */
static bool formulas_hold(const struct pmutap_machine *machine, unsigned int type, uint64_t terms)
{
	static const int truth[METRIC_NR_TERMS] = {
		[METRIC_L1_HITS] = 1000000, [METRIC_L1_MISSES] = 111111,
		[METRIC_L2_HITS] = 100000, [METRIC_L2_MISSES] = 11111,
		[METRIC_L3_HITS] = 11000, [METRIC_L3_SNOOPED_HITS] = 1000,
		[METRIC_L3_MISSES] = 111,
	};
	int counted[METRIC_NR_TERMS];

	memcpy(counted, truth, sizeof(counted));
	if (snoops_apart(machine->model))
		counted[METRIC_L3_HITS] -= truth[METRIC_L3_SNOOPED_HITS];
	for (unsigned int term = 0; term < METRIC_NR_TERMS; term++) {
		struct metric_formula formula;
		int sum = 0;

		if (!(terms & BIT(term)))
			continue;
		metrics_formula(machine, type, term, &formula);
		for (unsigned int i = 0; i < formula.nr_parts; i++)
			sum += formula.part[i].sign * counted[formula.part[i].term];
		if (sum != truth[term])
			return false;
	}
	return true;
}

static uint64_t mask_of(const struct pmutap_machine *machine, enum metric_term term)
{
	struct metric_event event;

	if (metrics_event(machine, 0, term, &event))
		return 0;
	return strtoull(strstr(event.text, "offcore_rsp=") + strlen("offcore_rsp="), NULL, 16);
}

static void test_model(const struct pmutap_model *model)
{
	bool xeon_d = model->flags & PMUTAP_MODEL_XEON_D, holds = true;
	uint64_t loads = LOAD_TERMS & ~(xeon_d ? BIT(METRIC_L3_MISSES) : 0), all;
	struct pmutap_machine machine;
	char cpu[32];

	snprintf(cpu, sizeof(cpu), "6-%X-%X", model->number, model->first_stepping);
	open_machine(&machine, cpu);
	all = loads | MEM_TERMS | NUMA_TERMS | BIT(METRIC_INSTRUCTIONS) | BIT(METRIC_REMOTE_RFOS) |
	      (mask_of(&machine, METRIC_CLUSTER_READS) ? BIT(METRIC_CLUSTER_READS) : 0);
	tap_ok(count_sets(&machine, all) > 0, "%s: every event parses and is planned", cpu);
	tap_equal(count_sets(&machine, loads | BIT(METRIC_INSTRUCTIONS)),
		  snoops_apart(model) ? 2 : 1, "%s: the sets of cache", cpu);
	tap_ok(count_sets(&machine, MEM_TERMS) == 1 && count_sets(&machine, NUMA_TERMS) == 1,
	       "%s: mem and numa do not rotate", cpu);

	for (unsigned int type = 0; type < machine.info.nr_types; type++)
		holds &= formulas_hold(&machine, type, loads);
	tap_ok(holds, "%s: the formulas give each level's hits and misses", cpu);
}

int main(void)
{
	for (size_t i = 0; pmutap_model_at(i); i++)
		test_model(pmutap_model_at(i));
	return tap_done();
}
