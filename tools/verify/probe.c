// SPDX-License-Identifier: MIT
/* Which events are tested, and what each of them should count. */
#include <stdio.h>
#include <string.h>

#include "events/design.h"
#include "events/generic.h"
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

/* The events that the consistency rules and perf's generic names use. */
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

struct chooser {
	struct verify_trial *trial;
	const struct pmutap_machine *machine;
	unsigned int type;
};

static bool is_chosen(const struct verify_trial *trial, const struct pmutap_encoding *encoding)
{
	for (unsigned int i = PROBE_MEMORY; i < trial->nr_probes; i++)
		if (trial->probes[i].encoding.config == encoding->config &&
		    trial->probes[i].encoding.extra_value == encoding->extra_value)
			return true;
	return false;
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

/*
 * A memory event that is @optional is left out if this core lacks it. Any other gets a row
 * that says why it is untested.
 */
static struct verify_probe *add(const struct chooser *chooser, const char *text,
				enum verify_kind kind, bool optional)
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
	if (kind == PROBE_MEMORY && *probe->obstacle && optional)
		return NULL;
	if (kind == PROBE_MEMORY && !*probe->obstacle && is_chosen(trial, &probe->encoding))
		return NULL;
	trial->nr_probes++;
	return probe;
}

void verify_choose_probes(struct verify_trial *trial, const struct pmutap_machine *machine,
			  unsigned int type, bool has_l3)
{
	static const char * const basic[PROBE_MEMORY] = {
		[PROBE_INSTRUCTIONS] = "instructions",
		[PROBE_BOTH_MODES] = "instructions",
		[PROBE_CYCLES] = "cycles",
		[PROBE_REF_CYCLES] = "ref-cycles",
		[PROBE_BRANCHES] = "branches",
	};
	struct chooser chooser = { trial, machine, type };
	struct verify_probe *probe;

	_Static_assert(PROBE_MEMORY + ARRAY_SIZE(of_views) + ARRAY_SIZE(others) <=
			       VERIFY_MAX_PROBES,
		       "the probes fit");
	for (enum verify_kind kind = 0; kind < PROBE_MEMORY; kind++)
		add(&chooser, basic[kind], kind, false);
	for (size_t i = 0; i < ARRAY_SIZE(of_views); i++) {
		if (!pmutap_generic_exists(machine, type, of_views[i].event))
			continue;
		probe = add(&chooser, of_views[i].event, PROBE_MEMORY, false);
		if (!probe)
			continue;
		probe->metric = of_views[i].metric;
		probe->loads = of_views[i].loads;
		probe->stores = of_views[i].stores;
		/* Before Ice Lake, no mask tells a far cluster from another socket. */
		probe->knows_clusters = probe->encoding.extra == PMUTAP_EXTRA_OFFCORE &&
					pmutap_generic_exists(machine, type,
							      "pmutap.cluster_reads");
	}
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		const char *name = term_name(others[i].term, machine->design[type]);

		/* Without an L3, "the last level" is another cache. */
		if (!name || (!has_l3 && (BIT(others[i].term) & TERMS_ARCHITECTURAL)))
			continue;
		probe = add(&chooser, name, PROBE_MEMORY, true);
		if (!probe)
			continue;
		probe->loads = others[i].loads;
		probe->stores = others[i].stores;
	}
}

bool verify_applies(const struct verify_trial *trial, const struct verify_probe *probe,
		    unsigned int index)
{
	const struct verify_workload *workload = &verify_workloads[index];

	if (!trial->sizes[index] || (probe->kind == PROBE_MEMORY) == (index == VERIFY_LOOP))
		return false;
	if (workload->supplier == AT_PEER)
		return probe->loads & BIT(AT_PEER);
	if (workload->supplier == AT_CLUSTER)
		return probe->knows_clusters;
	return workload->pattern != PATTERN_WRITE || probe->stores;
}
