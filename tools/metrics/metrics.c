// SPDX-License-Identifier: MIT
/*
 * Codes and masks are from Intel's event files. Each core gets the fewest load events
 * from which all hits and misses follow, because they all compete for counters 0 to 3.
 */
#include <stdio.h>

#include "metrics/metrics.h"
#include "events/design.h"
#include "events/offcore.h"
#include "events/util.h"

#define DESIGNS(from, to)	.first = PMUTAP_CORE_##from, .last = PMUTAP_CORE_##to
#define DESIGN(core)		DESIGNS(core, core)
#define EVERY_DESIGN		DESIGNS(SANDYBRIDGE, SKYMONT)

enum market { ANY, CLIENT, SERVER, XEON_D };

#define EVENT(event, umask)	.config = (umask) << 8 | (event)
#define OFFCORE(mask)		.offcore = (mask)
#define UMASK2(umask)		((uint64_t)(umask) << 32)

static const char offcore_loads[] =
	"The load events of Sandy Bridge are wrong beyond the L1, so demand requests are counted.";
static const char unlisted_prefetches[] =
	"Intel lists no prefetch requests for this core, so its reads may leave them out.";
static const char unlisted_mask[] =
	"Intel lists no offcore events for Xeon D; those of Broadwell-EP are used.";
static const char no_l3_prefetches[] =
	"Core reads leave out lines that were prefetched into the L3 only.";

/* The first row that matches counts. One with neither event nor mask has only a reason. */
static const struct row {
	enum metric_term term;
	enum pmutap_core first, last;
	enum market market;
	uint64_t config, offcore;
	const char *text;
} rows[] = {
	{ METRIC_INSTRUCTIONS, PMUTAP_CORE_UNKNOWN, PMUTAP_CORE_SKYMONT, EVENT(0xc0, 0x00) },

	/* Lion Cove's L1 has two levels. */
	{ METRIC_L1_HITS, DESIGN(LIONCOVE), EVENT(0xd1, UMASK2(0x01) | 0x01) },
	{ METRIC_L1_HITS, EVERY_DESIGN, EVENT(0xd1, 0x01) },

	{ METRIC_L1_MISSES, DESIGNS(SKYLAKE, LIONCOVE), EVENT(0xd1, 0x08) },
	{ METRIC_L1_MISSES, DESIGNS(CRESTMONT, SKYMONT), EVENT(0xd1, 0x40) },

	{ METRIC_L2_HITS, DESIGN(SANDYBRIDGE), EVENT(0x24, 0x01), .text = offcore_loads },
	{ METRIC_L2_HITS, DESIGNS(IVYBRIDGE, BROADWELL), EVENT(0xd1, 0x02) },
	{ METRIC_L2_HITS, DESIGN(GRACEMONT), EVENT(0xd1, 0x02) },

	{ METRIC_L2_MISSES, DESIGNS(IVYBRIDGE, LIONCOVE), EVENT(0xd1, 0x10) },
	{ METRIC_L2_MISSES, DESIGNS(CRESTMONT, SKYMONT), EVENT(0xd1, 0x80) },

	{ METRIC_L3_HITS, DESIGN(SANDYBRIDGE), OFFCORE(0x3f803c0001), offcore_loads },
	{ METRIC_L3_HITS, DESIGNS(IVYBRIDGE, BROADWELL), EVENT(0xd1, 0x04) },
	{ METRIC_L3_HITS, DESIGN(GRACEMONT), EVENT(0xd1, 0x04) },
	{ METRIC_L3_HITS, DESIGNS(CRESTMONT, SKYMONT), EVENT(0xd1, 0x1c) },

	/* XSNP_MISS, XSNP_HIT and XSNP_HITM on one counter. */
	{ METRIC_L3_SNOOPED_HITS, DESIGNS(IVYBRIDGE, BROADWELL), EVENT(0xd2, 0x07) },

	{ METRIC_L3_MISSES, DESIGN(SANDYBRIDGE), CLIENT, OFFCORE(0x300400001), offcore_loads },
	{ METRIC_L3_MISSES, DESIGN(SANDYBRIDGE), SERVER, OFFCORE(0x3fffc20001), offcore_loads },
	{ METRIC_L3_MISSES, DESIGN(BROADWELL), XEON_D,
	  .text = "the L3 miss events of Xeon D are wrong" },
	{ METRIC_L3_MISSES, DESIGNS(IVYBRIDGE, LIONCOVE), EVENT(0xd1, 0x20) },
	{ METRIC_L3_MISSES, DESIGN(GRACEMONT), EVENT(0xd1, 0x80) },

	{ METRIC_DRAM_READS, DESIGNS(SANDYBRIDGE, IVYBRIDGE), CLIENT, OFFCORE(0x3004003f7) },
	{ METRIC_DRAM_READS, DESIGN(HASWELL), CLIENT, OFFCORE(0x1004007f7) },
	{ METRIC_DRAM_READS, DESIGN(BROADWELL), CLIENT, OFFCORE(0x7840007f7) },
	{ METRIC_DRAM_READS, DESIGN(SKYLAKE), CLIENT, OFFCORE(0x7840007f7), unlisted_prefetches },
	{ METRIC_DRAM_READS, DESIGN(SUNNYCOVE), CLIENT, OFFCORE(0x184000477), no_l3_prefetches },
	{ METRIC_DRAM_READS, DESIGNS(GOLDENCOVE, REDWOODCOVE), CLIENT, OFFCORE(0x184004477),
	  unlisted_prefetches },
	{ METRIC_DRAM_READS, DESIGN(LIONCOVE), CLIENT, OFFCORE(0x1e780004477),
	  unlisted_prefetches },
	{ METRIC_DRAM_READS, DESIGN(GRACEMONT), CLIENT, OFFCORE(0x784000477), unlisted_prefetches },
	{ METRIC_DRAM_READS, DESIGN(CRESTMONT), CLIENT, OFFCORE(0x184000477), unlisted_prefetches },
	{ METRIC_DRAM_READS, DESIGN(SKYMONT), CLIENT, OFFCORE(0x1fbc000477), unlisted_prefetches },

	{ METRIC_DRAM_READS, DESIGNS(SANDYBRIDGE, IVYBRIDGE), SERVER, OFFCORE(0x67fc003f7) },
	{ METRIC_DRAM_READS, DESIGN(BROADWELL), XEON_D, OFFCORE(0x6040007f7), unlisted_mask },
	{ METRIC_DRAM_READS, DESIGNS(HASWELL, BROADWELL), SERVER, OFFCORE(0x63fc007f7) },
	{ METRIC_DRAM_READS, DESIGN(SKYLAKE), SERVER, OFFCORE(0x63f8007f7) },
	{ METRIC_DRAM_READS, DESIGN(SUNNYCOVE), SERVER, OFFCORE(0x73c000477), no_l3_prefetches },
	{ METRIC_DRAM_READS, DESIGNS(GOLDENCOVE, REDWOODCOVE), SERVER, OFFCORE(0x73c004477),
	  no_l3_prefetches },
	{ METRIC_DRAM_READS, DESIGN(CRESTMONT), SERVER, OFFCORE(0x7bc000477), unlisted_prefetches },

	{ METRIC_LOCAL_READS, DESIGNS(SANDYBRIDGE, IVYBRIDGE), SERVER, OFFCORE(0x6004003f7) },
	{ METRIC_LOCAL_READS, DESIGN(HASWELL), SERVER, OFFCORE(0x6004007f7) },
	{ METRIC_LOCAL_READS, DESIGN(BROADWELL), XEON_D, OFFCORE(0x6040007f7), unlisted_mask },
	{ METRIC_LOCAL_READS, DESIGNS(BROADWELL, SKYLAKE), SERVER, OFFCORE(0x6040007f7) },
	{ METRIC_LOCAL_READS, DESIGN(SUNNYCOVE), SERVER, OFFCORE(0x104000477), no_l3_prefetches },
	{ METRIC_LOCAL_READS, DESIGNS(GOLDENCOVE, REDWOODCOVE), SERVER, OFFCORE(0x104004477),
	  no_l3_prefetches },
	{ METRIC_LOCAL_READS, DESIGN(CRESTMONT), SERVER, OFFCORE(0x184000477),
	  unlisted_prefetches },

	{ METRIC_CLUSTER_READS, DESIGN(SUNNYCOVE), SERVER, OFFCORE(0x708000477) },
	{ METRIC_CLUSTER_READS, DESIGNS(GOLDENCOVE, REDWOODCOVE), SERVER, OFFCORE(0x708004477) },
	{ METRIC_CLUSTER_READS, DESIGN(CRESTMONT), SERVER, OFFCORE(0x708000477) },

	{ METRIC_REMOTE_READS, DESIGNS(SANDYBRIDGE, IVYBRIDGE), SERVER, OFFCORE(0x67f8003f7) },
	{ METRIC_REMOTE_READS, DESIGN(HASWELL), SERVER, OFFCORE(0x63f8007f7) },
	{ METRIC_REMOTE_READS, DESIGN(BROADWELL), SERVER, OFFCORE(0x63bc007f7) },
	{ METRIC_REMOTE_READS, DESIGN(SKYLAKE), SERVER, OFFCORE(0x63b8007f7) },
	{ METRIC_REMOTE_READS, DESIGN(SUNNYCOVE), SERVER, OFFCORE(0x730000477) },
	{ METRIC_REMOTE_READS, DESIGNS(GOLDENCOVE, REDWOODCOVE), SERVER, OFFCORE(0x730004477) },
	{ METRIC_REMOTE_READS, DESIGN(CRESTMONT), SERVER, OFFCORE(0x730000477) },
};

/* The request bits of an offcore mask for demand, L2 and L3 prefetch RFOs. */
#define RFO_REQUESTS	UINT64_C(0x0122)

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

static bool sold_in(const struct pmutap_model *model, enum market market)
{
	if (market == XEON_D)
		return model->flags & PMUTAP_MODEL_XEON_D;
	return market == ANY || (market == SERVER) == !!(model->flags & PMUTAP_MODEL_SERVER);
}

static const struct row *find_row(const struct pmutap_machine *machine, unsigned int type,
				  enum metric_term term)
{
	enum pmutap_core core = machine->core[type];

	if (term == METRIC_REMOTE_RFOS)
		term = METRIC_REMOTE_READS;
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++)
		if (row->term == term && row->first <= core && core <= row->last &&
		    sold_in(machine->model, row->market))
			return row;
	return NULL;
}

static bool counts(const struct row *row)
{
	return row && (row->config || row->offcore);
}

static const char *why_not(const struct pmutap_machine *machine, unsigned int type,
			   const struct row *row)
{
	if (row)
		return row->text;
	return machine->core[type] == PMUTAP_CORE_UNKNOWN ?
	       "pmutap does not know the events of this CPU model" : not_counted;
}

const char *metrics_event(const struct pmutap_machine *machine, unsigned int type,
			  enum metric_term term, struct metric_event *event)
{
	const struct row *row = find_row(machine, type, term);
	const char *role = pmutap_role_name(machine->role[type]);
	bool hybrid = machine->role[type] != PMUTAP_ROLE_ONLY;
	unsigned long long mask;
	char code[64];

	if (!counts(row))
		return why_not(machine, type, row);
	mask = row->offcore;
	if (term == METRIC_REMOTE_RFOS)
		mask &= ~PMUTAP_OFFCORE_REQUESTS | RFO_REQUESTS;
	if (mask)
		snprintf(code, sizeof(code), "config=%#x,offcore_rsp=%#llx",
			 pmutap_design(machine->core[type])->offcore[0], mask);
	else
		snprintf(code, sizeof(code), "config=%#llx", (unsigned long long)row->config);
	snprintf(event->text, sizeof(event->text), "%s/%s,name=%s%s%s/", role, code,
		 metrics_term_name(term), hybrid ? "." : "", hybrid ? role : "");
	event->caveat = row->text;
	event->offcore = mask;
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
	const struct row *row = find_row(machine, type, part.term);

	if (counts(row)) {
		formula->part[formula->nr_parts++] = part;
		if (part.term == METRIC_L3_HITS && find_row(machine, type, METRIC_L3_SNOOPED_HITS))
			formula->part[formula->nr_parts++] =
				(struct metric_part){ METRIC_L3_SNOOPED_HITS, part.sign };
		return NULL;
	}
	if (row || machine->core[type] == PMUTAP_CORE_UNKNOWN)
		return why_not(machine, type, row);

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
	if (machine->core[type] != PMUTAP_CORE_UNKNOWN && sold_in(machine->model, CLIENT)) {
		if (term == METRIC_REMOTE_READS || term == METRIC_REMOTE_RFOS)
			return NULL;
		if (term == METRIC_LOCAL_READS)
			term = METRIC_DRAM_READS;
	}
	return expand(machine, type, (struct metric_part){ term, 1 }, formula);
}
