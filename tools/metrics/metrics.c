// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "metrics/metrics.h"
#include "events/generic.h"
#include "events/util.h"

static const char * const events[METRIC_NR_TERMS] = {
	[METRIC_INSTRUCTIONS] = "instructions",
	[METRIC_L1_HITS] = "pmutap.l1_hits",
	[METRIC_L1_MISSES] = "pmutap.l1_misses",
	[METRIC_L2_HITS] = "pmutap.l2_hits",
	[METRIC_L2_MISSES] = "pmutap.l2_misses",
	[METRIC_L3_HITS] = "pmutap.l3_hits",
	[METRIC_L3_SNOOPED_HITS] = "pmutap.l3_snooped_hits",
	[METRIC_L3_MISSES] = "pmutap.l3_misses",
	[METRIC_DRAM_READS] = "pmutap.dram_reads",
	[METRIC_LOCAL_READS] = "pmutap.local_reads",
	[METRIC_CLUSTER_READS] = "pmutap.cluster_reads",
	[METRIC_REMOTE_READS] = "pmutap.remote_reads",
	[METRIC_REMOTE_RFOS] = "pmutap.remote_rfos",
};

static const char not_counted[] = "this CPU has no event for it";

const char *metrics_term_name(enum metric_term term)
{
	static const char * const names[METRIC_NR_TERMS] = {
		[METRIC_INSTRUCTIONS] = "instructions",
		[METRIC_L1_HITS] = "l1-hits",
		[METRIC_L1_MISSES] = "l1-misses",
		[METRIC_L2_HITS] = "l2-hits",
		[METRIC_L2_MISSES] = "l2-misses",
		[METRIC_L3_HITS] = "l3-hits",
		[METRIC_L3_SNOOPED_HITS] = "l3-snooped-hits",
		[METRIC_L3_MISSES] = "l3-misses",
		[METRIC_DRAM_READS] = "core-reads",
		[METRIC_LOCAL_READS] = "local-reads",
		[METRIC_CLUSTER_READS] = "cluster-reads",
		[METRIC_REMOTE_READS] = "remote-reads",
		[METRIC_REMOTE_RFOS] = "remote-rfos",
	};

	return names[term];
}

const char *metrics_event(const struct pmutap_machine *machine, unsigned int type,
			  enum metric_term term, struct metric_event *event)
{
	const char *role = pmutap_role_name(machine->role[type]);
	bool hybrid = machine->role[type] != PMUTAP_ROLE_ONLY;
	struct pmutap_origin origin = {};
	char code[64];

	if (!pmutap_generic_encode(pmutap_generic_find(events[term]), machine, type, &origin))
		return origin.unsupported;
	if (origin.msr_value)
		snprintf(code, sizeof(code), "config=%#llx,offcore_rsp=%#llx", origin.config,
			 origin.msr_value);
	else
		snprintf(code, sizeof(code), "config=%#llx", origin.config);
	snprintf(event->text, sizeof(event->text), "%s/%s,name=%s%s%s/", role, code,
		 metrics_term_name(term), hybrid ? "." : "", hybrid ? role : "");
	event->caveat = origin.notes ? pmutap_reasons[pmutap_reasons_gravest(origin.notes)].text :
				       NULL;
	event->offcore = origin.msr_value;
	return NULL;
}

/* How a term without an event of its own is made of two others. */
static const struct identity {
	enum metric_term term, left, right;
	int sign;
} identities[] = {
	{ METRIC_L1_MISSES, METRIC_L2_HITS, METRIC_L2_MISSES, 1 },
	{ METRIC_L2_HITS, METRIC_L1_MISSES, METRIC_L2_MISSES, -1 },
	{ METRIC_L2_MISSES, METRIC_L3_HITS, METRIC_L3_MISSES, 1 },
	{ METRIC_L3_HITS, METRIC_L2_MISSES, METRIC_L3_MISSES, -1 },
	{ METRIC_L3_MISSES, METRIC_L2_MISSES, METRIC_L3_HITS, -1 },
};

/* A core with any load event has enough of them to end the recursion. */
static const char *expand(const struct pmutap_machine *machine, unsigned int type,
			  struct metric_part part, struct metric_formula *formula)
{
	struct metric_event event;
	const char *why = metrics_event(machine, type, part.term, &event);

	if (!why) {
		formula->part[formula->nr_parts++] = part;
		if (part.term == METRIC_L3_HITS &&
		    !metrics_event(machine, type, METRIC_L3_SNOOPED_HITS, &event))
			formula->part[formula->nr_parts++] =
				(struct metric_part){ METRIC_L3_SNOOPED_HITS, part.sign };
		return NULL;
	}
	if (!pmutap_design_is_complete(machine->design[type]) ||
	    (part.term == METRIC_L3_MISSES && machine->design[type]->loads[EVENT_L3_MISSES].wrong))
		return why;

	for (size_t i = 0; i < ARRAY_SIZE(identities); i++) {
		struct metric_part left = { identities[i].left, part.sign };
		struct metric_part right = { identities[i].right, part.sign * identities[i].sign };

		if (identities[i].term == part.term)
			return expand(machine, type, left, formula) ?:
			       expand(machine, type, right, formula);
	}
	return not_counted;
}

const char *metrics_formula(const struct pmutap_machine *machine, unsigned int type,
			    enum metric_term term, struct metric_formula *formula)
{
	formula->nr_parts = 0;

	/* All DRAM of a client is local. */
	if (machine->model->generation && !(machine->model->flags & PMUTAP_MODEL_SERVER)) {
		if (term == METRIC_REMOTE_READS || term == METRIC_REMOTE_RFOS)
			return NULL;
		if (term == METRIC_LOCAL_READS)
			term = METRIC_DRAM_READS;
	}
	return expand(machine, type, (struct metric_part){ term, 1 }, formula);
}
