// SPDX-License-Identifier: MIT
/* The metric tables, on every CPU model: against the parser, the planner and Intel's names. */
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

/* Sandy Bridge's hits are counted by an offcore mask with every snoop bit. */
static bool snoops_apart(const struct pmutap_model *model)
{
	return model->generation >= PMUTAP_GEN_IVYBRIDGE &&
	       model->generation <= PMUTAP_GEN_BROADWELL;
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

	if (model->flags & PMUTAP_MODEL_SERVER && !xeon_d)
		tap_equal(mask_of(&machine, METRIC_DRAM_READS),
			  mask_of(&machine, METRIC_LOCAL_READS) |
			  mask_of(&machine, METRIC_CLUSTER_READS) |
			  mask_of(&machine, METRIC_REMOTE_READS),
			  "%s: DRAM is local, cluster and remote", cpu);
}

#define SAME(cpu, role, term, name)	{ cpu, PMUTAP_ROLE_##role, METRIC_##term, name, false }
#define RESPONSE(cpu, role, term, name)	{ cpu, PMUTAP_ROLE_##role, METRIC_##term, name, true }

/* Intel's event for a term. Where it lists only demand reads, the responses must agree. */
static const struct {
	const char *cpu;
	enum pmutap_role role;
	enum metric_term term;
	const char *name;
	bool response_only;
} listed[] = {
	SAME("6-2A", ONLY, L2_HITS, "L2_RQSTS.DEMAND_DATA_RD_HIT"),
	SAME("6-2A", ONLY, L3_HITS, "OCR.DEMAND_DATA_RD.LLC_HIT.ANY_RESPONSE"),
	SAME("6-2A", ONLY, L3_MISSES, "OCR.DEMAND_DATA_RD.LLC_MISS.DRAM"),
	SAME("6-2A", ONLY, DRAM_READS, "OCR.ALL_READS.LLC_MISS.DRAM"),
	SAME("6-2D", ONLY, L3_MISSES, "OCR.DEMAND_DATA_RD.LLC_MISS.ANY_RESPONSE"),
	RESPONSE("6-2D", ONLY, REMOTE_READS, "OCR.DEMAND_DATA_RD.LLC_MISS.REMOTE_DRAM"),
	SAME("6-3E", ONLY, LOCAL_READS, "OCR.ALL_READS.LLC_MISS.LOCAL_DRAM"),
	SAME("6-3A", ONLY, L2_MISSES, "MEM_LOAD_UOPS_RETIRED.L2_MISS"),
	SAME("6-3C", ONLY, L1_HITS, "MEM_LOAD_UOPS_RETIRED.L1_HIT"),
	SAME("6-3C", ONLY, L2_HITS, "MEM_LOAD_UOPS_RETIRED.L2_HIT"),
	SAME("6-3C", ONLY, L3_HITS, "MEM_LOAD_UOPS_RETIRED.L3_HIT"),
	SAME("6-3C", ONLY, L3_MISSES, "MEM_LOAD_UOPS_RETIRED.L3_MISS"),
	SAME("6-3C", ONLY, DRAM_READS, "OCR.ALL_READS.L3_MISS.LOCAL_DRAM"),
	SAME("6-3F", ONLY, LOCAL_READS, "OCR.ALL_READS.LLC_MISS.LOCAL_DRAM"),
	SAME("6-3F", ONLY, REMOTE_READS, "OCR.ALL_READS.LLC_MISS.REMOTE_DRAM"),
	SAME("6-4F", ONLY, LOCAL_READS, "OCR.ALL_READS.LLC_MISS.LOCAL_DRAM"),
	SAME("6-4F", ONLY, REMOTE_READS, "OCR.ALL_READS.LLC_MISS.REMOTE_DRAM"),
	SAME("6-55-4", ONLY, L1_MISSES, "MEM_LOAD_RETIRED.L1_MISS"),
	SAME("6-55-7", ONLY, LOCAL_READS, "OCR.ALL_READS.L3_MISS_LOCAL_DRAM.SNOOP_MISS_OR_NO_FWD"),
	SAME("6-55-7", ONLY, REMOTE_READS,
	     "OCR.ALL_READS.L3_MISS_REMOTE_DRAM.SNOOP_MISS_OR_NO_FWD"),
	RESPONSE("6-7E", ONLY, DRAM_READS, "OCR.DEMAND_DATA_RD.DRAM"),
	SAME("6-6A", ONLY, DRAM_READS, "OCR.READS_TO_CORE.DRAM"),
	SAME("6-6A", ONLY, LOCAL_READS, "OCR.READS_TO_CORE.LOCAL_DRAM"),
	SAME("6-6A", ONLY, CLUSTER_READS, "OCR.READS_TO_CORE.SNC_DRAM"),
	SAME("6-6A", ONLY, REMOTE_READS, "OCR.READS_TO_CORE.REMOTE_DRAM"),
	SAME("6-8F", ONLY, LOCAL_READS, "OCR.READS_TO_CORE.LOCAL_DRAM"),
	SAME("6-8F", ONLY, CLUSTER_READS, "OCR.READS_TO_CORE.SNC_DRAM"),
	SAME("6-8F", ONLY, REMOTE_READS, "OCR.READS_TO_CORE.REMOTE_DRAM"),
	SAME("6-AD", ONLY, DRAM_READS, "OCR.READS_TO_CORE.DRAM"),
	SAME("6-AF", ONLY, L1_MISSES, "MEM_LOAD_UOPS_RETIRED.L1_MISS"),
	SAME("6-AF", ONLY, L2_MISSES, "MEM_LOAD_UOPS_RETIRED.L2_MISS"),
	SAME("6-AF", ONLY, L3_HITS, "MEM_LOAD_UOPS_RETIRED.L3_HIT"),
	SAME("6-97", ATOM, L2_HITS, "MEM_LOAD_UOPS_RETIRED.L2_HIT"),
	SAME("6-97", ATOM, L3_HITS, "MEM_LOAD_UOPS_RETIRED.L3_HIT"),
	SAME("6-97", ATOM, L3_MISSES, "MEM_LOAD_UOPS_RETIRED.DRAM_HIT"),
	RESPONSE("6-97", CORE, DRAM_READS, "OCR.DEMAND_DATA_RD.DRAM"),
	RESPONSE("6-AA", ATOM, DRAM_READS, "OCR.DEMAND_DATA_RD.DRAM"),
	RESPONSE("6-BD", CORE, DRAM_READS, "OCR.DEMAND_DATA_RD.DRAM"),
	RESPONSE("6-BD", ATOM, DRAM_READS, "OCR.DEMAND_DATA_RD.DRAM"),
};

static void test_listed(size_t row)
{
	struct pmutap_machine machine;
	struct pmutap_list list = { .machine = &machine };
	unsigned int type = 0, shift = listed[row].response_only ? 16 : 0;
	struct metric_event event;
	bool same;

	open_machine(&machine, listed[row].cpu);
	while (machine.role[type] != listed[row].role)
		tap_require(++type < machine.info.nr_types);
	same = !metrics_event(&machine, type, listed[row].term, &event) &&
	       parse(&list, event.text) && parse(&list, listed[row].name) &&
	       list.events[0].on[type].config == list.events[1].on[type].config &&
	       list.events[0].on[type].extra_value >> shift ==
	       list.events[1].on[type].extra_value >> shift;
	tap_ok(same, "%s: %s is %s", listed[row].cpu, metrics_term_name(listed[row].term),
	       listed[row].name);
	pmutap_list_free(&list);
}

int main(void)
{
	for (size_t i = 0; pmutap_model_at(i); i++)
		test_model(pmutap_model_at(i));
	for (size_t i = 0; i < ARRAY_SIZE(listed); i++)
		test_listed(i);
	return tap_done();
}
