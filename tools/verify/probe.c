// SPDX-License-Identifier: MIT
/* Which events are tested, and what each of them should count. */
#include <stdio.h>
#include <string.h>

#include "events/design.h"
#include "events/generic.h"
#include "events/offcore.h"
#include "metrics/terms.h"
#include "verify/probe.h"

#define DRAM		(BIT(AT_LOCAL) | BIT(AT_CLUSTER) | BIT(AT_REMOTE))
#define PAST_L2		(BIT(AT_L3) | DRAM)
#define PAST_L1		(BIT(AT_L2) | PAST_L2)
#define ANYWHERE	(BIT(AT_L1) | PAST_L1)

/* pmutap's own events, and the metric that the views count with each. */
static const struct {
	const char *event, *metric;
	unsigned int loads, stores;
} of_views[] = {
	{ "pmutap.l1_hits", "l1-hits", BIT(AT_L1), 0 },
	{ "pmutap.l1_misses", "l1-misses", PAST_L1, 0 },
	{ "pmutap.l2_hits", "l2-hits", BIT(AT_L2), 0 },
	{ "pmutap.l2_misses", "l2-misses", PAST_L2, 0 },
	{ "pmutap.l3_hits", "l3-hits", BIT(AT_L3), 0 },
	{ "pmutap.l3_snooped_hits", "l3-snooped-hits", BIT(AT_PEER), 0 },
	{ "pmutap.l3_misses", "l3-misses", DRAM, 0 },
	{ "pmutap.dram_reads", "core-reads", DRAM, DRAM },
	{ "pmutap.local_reads", "local-reads", BIT(AT_LOCAL), BIT(AT_LOCAL) },
	{ "pmutap.cluster_reads", "cluster-reads", BIT(AT_CLUSTER), BIT(AT_CLUSTER) },
	{ "pmutap.remote_reads", "remote-reads", BIT(AT_REMOTE), BIT(AT_REMOTE) },
	{ "pmutap.remote_rfos", "remote-rfos", 0, BIT(AT_REMOTE) },
};

/* The events that the consistency rules use. */
static const struct {
	enum term term;
	unsigned int loads, stores;
} others[] = {
	{ TERM_LLC_REFERENCES, PAST_L2, 0 },
	{ TERM_LLC_MISSES, DRAM, 0 },
	{ TERM_LOADS, ANYWHERE, 0 },
	{ TERM_STORES, 0, ANYWHERE },
	{ TERM_L1_MISS, PAST_L1, 0 },
	{ TERM_L2_HIT, BIT(AT_L2), 0 },
	{ TERM_L2_MISS, PAST_L2, 0 },
	{ TERM_L3_HIT, BIT(AT_L3), 0 },
	{ TERM_L3_MISS, DRAM, 0 },
	{ TERM_LOCAL_DRAM, BIT(AT_LOCAL), 0 },
	{ TERM_REMOTE_DRAM, BIT(AT_REMOTE), 0 },
	{ TERM_L1_FILLS, PAST_L1, 0 },
	{ TERM_L2_FILLS, PAST_L2, 0 },
	{ TERM_L2_READ_HITS, BIT(AT_L2), 0 },
	{ TERM_L2_READ_MISSES, PAST_L2, 0 },
	{ TERM_UNCORE_DEMAND_READS, PAST_L2, 0 },
};

/* perf's generic events for caches and nodes, as far as a workload has a known number of them. */
static const struct {
	const char *event;
	unsigned int loads, stores;
} of_perf[] = {
	{ "L1-dcache-loads", ANYWHERE, 0 },
	{ "L1-dcache-load-misses", PAST_L1, 0 },
	{ "L1-dcache-stores", 0, ANYWHERE },
	{ "LLC-loads", PAST_L2, 0 },
	{ "LLC-load-misses", DRAM, 0 },
	{ "LLC-stores", 0, PAST_L2 },
	{ "LLC-store-misses", 0, DRAM },
	{ "node-loads", BIT(AT_LOCAL), 0 },
	{ "node-load-misses", BIT(AT_REMOTE), 0 },
	{ "node-stores", 0, BIT(AT_LOCAL) },
	{ "node-store-misses", 0, BIT(AT_REMOTE) },
};

struct chooser {
	struct verify_trial *trial;
	const struct pmutap_machine *machine;
	unsigned int type;
};

/* The memory probe that has this encoding, or NULL. */
static struct verify_probe *find_chosen(struct verify_trial *trial,
					const struct pmutap_encoding *encoding)
{
	for (unsigned int i = PROBE_MEMORY; i < trial->nr_probes; i++)
		if (trial->probes[i].encoding.config == encoding->config &&
		    trial->probes[i].encoding.extra_value == encoding->extra_value)
			return &trial->probes[i];
	return NULL;
}

/* A memory event gets Intel's name for it on this core type, or else its code. */
static void set_name(struct verify_probe *probe, const struct pmutap_spec *spec, unsigned int type)
{
	unsigned long long code = probe->encoding.config & ~PMUTAP_CONFIG_LEVELS;
	const struct pmutap_origin *origin = &spec->origin[type];

	if (probe->kind != PROBE_MEMORY)
		snprintf(probe->name, sizeof(probe->name), "%s", spec->label);
	else if (origin->exact)
		snprintf(probe->name, sizeof(probe->name), "%s", pmutap_entry_name(origin->entry));
	else if (probe->encoding.extra == PMUTAP_EXTRA_OFFCORE)
		snprintf(probe->name, sizeof(probe->name), "offcore_response:offcore_rsp=%#llx",
			 (unsigned long long)probe->encoding.extra_value);
	else
		snprintf(probe->name, sizeof(probe->name), "r%llx", code);
}

/* Fills in the probe after the last, which is kept only if the caller then counts it. */
static struct verify_probe *fill_next(const struct chooser *chooser, const char *text,
				      enum verify_kind kind)
{
	struct verify_trial *trial = chooser->trial;
	struct verify_probe *probe = &trial->probes[trial->nr_probes];
	struct pmutap_list list = {
		.machine = chooser->machine,
		.flags = PMUTAP_PARSE_NO_FAULTS | PMUTAP_PARSE_LENIENT |
			 (kind == PROBE_BOTH_MODES ? 0 : PMUTAP_PARSE_ALL_USER),
	};
	const char *obstacle;

	*probe = (struct verify_probe){ .kind = kind };
	snprintf(probe->name, sizeof(probe->name), "%s", text);
	if (pmutap_list_parse(&list, text)) {
		obstacle = pmutap_errmsg();
	} else {
		probe->encoding = list.events->on[chooser->type];
		obstacle = list.events->origin[chooser->type].unsupported;
		if (!obstacle) {
			set_name(probe, list.events, chooser->type);
			obstacle = "";
		} else {
			snprintf(probe->name, sizeof(probe->name), "%s", list.events->label);
		}
	}
	snprintf(probe->obstacle, sizeof(probe->obstacle), "%.255s", obstacle);
	pmutap_list_free(&list);
	return probe;
}

/*
 * An event that is @optional is left out if this core lacks it. Any other gets a row that says why
 * it is untested. One that was added before keeps the suppliers that it got then.
 */
static struct verify_probe *add_memory(const struct chooser *chooser, const char *text,
				       unsigned int loads, unsigned int stores, bool optional)
{
	struct verify_trial *trial = chooser->trial;
	struct verify_probe *probe = fill_next(chooser, text, PROBE_MEMORY), *earlier;

	if (*probe->obstacle && optional)
		return NULL;
	earlier = *probe->obstacle ? NULL : find_chosen(trial, &probe->encoding);
	if (earlier)
		return earlier;
	probe->loads = loads;
	probe->stores = stores;
	/* An event that is meant for one node's DRAM must ask who supplied the line. */
	probe->dram_only = (loads | stores) == BIT(AT_LOCAL);
	trial->nr_probes++;
	return probe;
}

static void choose_of_views(const struct chooser *chooser)
{
	const struct pmutap_machine *machine = chooser->machine;

	for (size_t i = 0; i < ARRAY_SIZE(of_views); i++) {
		struct verify_probe *probe;

		if (!pmutap_generic_exists(machine, chooser->type, of_views[i].event))
			continue;
		probe = add_memory(chooser, of_views[i].event, of_views[i].loads,
				   of_views[i].stores, false);
		if (probe->metric)
			continue;
		probe->metric = of_views[i].metric;
		probe->dram_only = pmutap_generic_find(of_views[i].event)->class ==
				   PMUTAP_GENERIC_READS;
		/* Before Ice Lake, no mask tells a far cluster from another socket. */
		probe->knows_clusters = probe->encoding.extra == PMUTAP_EXTRA_OFFCORE &&
					pmutap_generic_exists(machine, chooser->type,
							      "pmutap.cluster_reads");
	}
}

static void choose_of_rules(const struct chooser *chooser, bool knows_llc)
{
	const struct pmutap_design *design = chooser->machine->design[chooser->type];

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		enum term term = others[i].term;
		const char *name = term_name(term, design);
		bool of_llc = BIT(term) & TERMS_ARCHITECTURAL;
		unsigned int loads = others[i].loads;
		struct verify_probe *probe;

		/* With two levels in the L1, Intel's event counts a fill of each. */
		if (!name || (of_llc && !knows_llc) || (term == TERM_L1_FILLS && design->outer_l1))
			continue;
		if (term == TERM_LLC_REFERENCES && chooser->trial->lacks_l3)
			loads = PAST_L1;
		probe = add_memory(chooser, name, loads, others[i].stores, true);
		if (probe && of_llc)
			probe->generic = name;
	}
}

/* Before Haswell, perf's node-loads and node-stores count the reads from every node. */
static bool node_is_any(const struct chooser *chooser)
{
	const struct pmutap_layout *layout = pmutap_offcore_layout(chooser->machine, chooser->type);

	return layout && layout->generic[EVENT_NODE_LOAD_MISSES] &&
	       !(layout->generic[EVENT_NODE_LOAD_MISSES] & ~layout->generic[EVENT_NODE_LOADS]);
}

static void choose_of_perf(const struct chooser *chooser)
{
	bool server = chooser->machine->model->flags & PMUTAP_MODEL_SERVER;

	for (size_t i = 0; i < ARRAY_SIZE(of_perf); i++) {
		unsigned int loads = of_perf[i].loads, stores = of_perf[i].stores;
		struct verify_probe *probe;

		if ((loads | stores) == BIT(AT_REMOTE) && !server)
			continue;
		if ((loads | stores) == BIT(AT_LOCAL) && node_is_any(chooser)) {
			loads = loads ? DRAM : 0;
			stores = stores ? DRAM : 0;
		}
		probe = add_memory(chooser, of_perf[i].event, loads, stores, true);
		if (probe)
			probe->generic = of_perf[i].event;
	}
}

void verify_choose_probes(struct verify_trial *trial, const struct pmutap_machine *machine,
			  unsigned int type, bool knows_llc)
{
	static const char * const basic[PROBE_MEMORY] = {
		[PROBE_INSTRUCTIONS] = "instructions",
		[PROBE_BOTH_MODES] = "instructions",
		[PROBE_CYCLES] = "cycles",
		[PROBE_REF_CYCLES] = "ref-cycles",
		[PROBE_BRANCHES] = "branches",
	};
	const struct chooser chooser = { trial, machine, type };

	_Static_assert(PROBE_MEMORY + ARRAY_SIZE(of_views) + ARRAY_SIZE(others) +
		       ARRAY_SIZE(of_perf) <= VERIFY_MAX_PROBES, "the probes fit");
	for (enum verify_kind kind = 0; kind < PROBE_MEMORY; kind++) {
		fill_next(&chooser, basic[kind], kind)->generic = basic[kind];
		trial->nr_probes++;
	}
	choose_of_views(&chooser);
	choose_of_rules(&chooser, knows_llc);
	choose_of_perf(&chooser);
}

bool verify_applies(const struct verify_trial *trial, const struct verify_probe *probe,
		    unsigned int index)
{
	const struct verify_workload *workload = &verify_workloads[index];
	bool counts_loads = probe->loads & BIT(workload->supplier);

	if (!trial->sizes[index] || (probe->kind == PROBE_MEMORY) == (index == VERIFY_LOOP))
		return false;
	/* The second half of a 256-bit load may count as a hit elsewhere, so zero is not known. */
	if (workload->supplier == AT_PEER || workload->pattern == PATTERN_WIDE)
		return counts_loads;
	if (workload->supplier == AT_CLUSTER)
		return probe->knows_clusters;
	if (workload->supplier == AT_LOCAL && workload->large)
		return counts_loads && probe->dram_only;
	return workload->pattern != PATTERN_WRITE || probe->stores;
}
