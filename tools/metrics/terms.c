// SPDX-License-Identifier: MIT
#include <string.h>

#include "metrics/terms.h"

/* Write-backs, streaming stores and "other" fetch no line. */
#define REQUESTS_WITHOUT_READ	(BIT(3) | BIT(11) | BIT(15))
#define SUPPLIER_NONE		BIT(17)
#define SUPPLIERS_L3		UINT64_C(0x003c0000)
#define SUPPLIERS_BEYOND_L3	UINT64_C(0x7fc00000)
#define SUPPLIERS_REMOTE	UINT64_C(0x30000000)
#define SNOOPS_ALL		UINT64_C(0x1f00000000)
#define SNOOPS_CLEAN		UINT64_C(0x0300000000)
#define SNOOPS_NOT_DRAM		UINT64_C(0x3800000000)
#define LION_COVE_DRAM		UINT64_C(0x1e780000000)
#define LION_COVE_L3		UINT64_C(0x01800000000)

/* Three umasks together, which Intel gives no name. */
#define ALL_SNOOPED_HITS	0x07d2

#define OLD	PMUTAP_CORES(SANDYBRIDGE, IVYBRIDGE)
#define UOPS	PMUTAP_CORES(HASWELL, BROADWELL)
#define NEW	PMUTAP_CORES(SKYLAKE, LIONCOVE)
#define MONTS	PMUTAP_CORES(CRESTMONT, SKYMONT)

/* The first name for a term and core is the one to suggest. */
static const struct {
	enum term term;
	unsigned int cores;
	const char *name;
} names[] = {
	{ TERM_INSTRUCTIONS, PMUTAP_ALL_CORES, "instructions" },
	{ TERM_CYCLES, PMUTAP_ALL_CORES, "cycles" },
	{ TERM_BRANCHES, PMUTAP_ALL_CORES, "branches" },
	{ TERM_BRANCH_MISSES, PMUTAP_ALL_CORES, "branch-misses" },
	{ TERM_LLC_REFERENCES, PMUTAP_ALL_CORES, "cache-references" },
	{ TERM_LLC_MISSES, PMUTAP_ALL_CORES, "cache-misses" },

	{ TERM_STORES, OLD | UOPS | PMUTAP_E_CORES, "MEM_UOPS_RETIRED.ALL_STORES" },
	{ TERM_STORES, NEW, "MEM_INST_RETIRED.ALL_STORES" },
	{ TERM_LOADS, OLD | UOPS | PMUTAP_E_CORES, "MEM_UOPS_RETIRED.ALL_LOADS" },
	{ TERM_LOADS, NEW, "MEM_INST_RETIRED.ALL_LOADS" },
	{ TERM_L1_HIT, OLD | UOPS | MONTS, "MEM_LOAD_UOPS_RETIRED.L1_HIT" },
	{ TERM_L1_HIT, NEW, "MEM_LOAD_RETIRED.L1_HIT" },
	{ TERM_L1_MISS, PMUTAP_CORE(IVYBRIDGE) | UOPS | MONTS, "MEM_LOAD_UOPS_RETIRED.L1_MISS" },
	{ TERM_L1_MISS, NEW, "MEM_LOAD_RETIRED.L1_MISS" },
	{ TERM_FB_HIT, OLD | UOPS, "MEM_LOAD_UOPS_RETIRED.HIT_LFB" },
	{ TERM_FB_HIT, NEW, "MEM_LOAD_RETIRED.FB_HIT" },
	{ TERM_L2_HIT, OLD | UOPS | PMUTAP_E_CORES, "MEM_LOAD_UOPS_RETIRED.L2_HIT" },
	{ TERM_L2_HIT, NEW, "MEM_LOAD_RETIRED.L2_HIT" },
	{ TERM_L2_MISS, PMUTAP_CORE(IVYBRIDGE) | UOPS | MONTS, "MEM_LOAD_UOPS_RETIRED.L2_MISS" },
	{ TERM_L2_MISS, NEW, "MEM_LOAD_RETIRED.L2_MISS" },
	{ TERM_L3_HIT, OLD, "MEM_LOAD_UOPS_RETIRED.LLC_HIT" },
	{ TERM_L3_HIT, UOPS | PMUTAP_E_CORES, "MEM_LOAD_UOPS_RETIRED.L3_HIT" },
	{ TERM_L3_HIT, NEW, "MEM_LOAD_RETIRED.L3_HIT" },
	{ TERM_L3_MISS, OLD, "MEM_LOAD_UOPS_RETIRED.LLC_MISS" },
	{ TERM_L3_MISS, UOPS, "MEM_LOAD_UOPS_RETIRED.L3_MISS" },
	{ TERM_L3_MISS, NEW, "MEM_LOAD_RETIRED.L3_MISS" },
	{ TERM_L3_MISS, PMUTAP_CORE(GRACEMONT), "MEM_LOAD_UOPS_RETIRED.DRAM_HIT" },
	{ TERM_SNOOP_HIT, OLD, "MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_HIT" },
	{ TERM_SNOOP_HIT, UOPS, "MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_HIT" },
	{ TERM_SNOOP_HITM, OLD, "MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_HITM" },
	{ TERM_SNOOP_HITM, UOPS, "MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_HITM" },
	{ TERM_SNOOP_MISS, OLD, "MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_MISS" },
	{ TERM_SNOOP_MISS, UOPS, "MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_MISS" },
	{ TERM_SNOOPED, OLD | UOPS, "r7d2" },
	{ TERM_LOCAL_DRAM, OLD, "MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM" },
	{ TERM_LOCAL_DRAM, UOPS | MONTS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM" },
	{ TERM_LOCAL_DRAM, NEW, "MEM_LOAD_L3_MISS_RETIRED.LOCAL_DRAM" },
	{ TERM_REMOTE_DRAM, OLD, "MEM_LOAD_UOPS_LLC_MISS_RETIRED.REMOTE_DRAM" },
	{ TERM_REMOTE_DRAM, UOPS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM" },
	{ TERM_REMOTE_DRAM, NEW, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_DRAM" },
	{ TERM_REMOTE_HITM, PMUTAP_CORE(IVYBRIDGE), "MEM_LOAD_UOPS_LLC_MISS_RETIRED.REMOTE_HITM" },
	{ TERM_REMOTE_HITM, UOPS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_HITM" },
	{ TERM_REMOTE_HITM, NEW, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM" },
	{ TERM_REMOTE_FORWARD, PMUTAP_CORE(IVYBRIDGE), "MEM_LOAD_UOPS_LLC_MISS_RETIRED.REMOTE_FWD" },
	{ TERM_REMOTE_FORWARD, UOPS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD" },
	{ TERM_REMOTE_FORWARD, NEW, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_FWD" },

	{ TERM_L1_FILLS, PMUTAP_P_CORES, "L1D.REPLACEMENT" },
	{ TERM_L2_FILLS, PMUTAP_P_CORES, "L2_LINES_IN.ALL" },
	{ TERM_L2_REQUESTS, UOPS | NEW, "L2_RQSTS.REFERENCES" },
	{ TERM_L2_REQUESTS, PMUTAP_CORES(GOLDENCOVE, SKYMONT), "L2_REQUEST.ALL" },
	{ TERM_L2_REQUEST_MISSES, UOPS | NEW, "L2_RQSTS.MISS" },
	{ TERM_L2_REQUEST_MISSES, PMUTAP_CORES(GOLDENCOVE, SKYMONT), "L2_REQUEST.MISS" },
	{ TERM_L2_DEMAND, UOPS | NEW, "L2_RQSTS.ALL_DEMAND_REFERENCES" },
	{ TERM_L2_DEMAND_MISSES, UOPS | NEW, "L2_RQSTS.ALL_DEMAND_MISS" },
	{ TERM_L2_READS, PMUTAP_P_CORES, "L2_RQSTS.ALL_DEMAND_DATA_RD" },
	{ TERM_L2_READ_HITS, PMUTAP_P_CORES, "L2_RQSTS.DEMAND_DATA_RD_HIT" },
	{ TERM_L2_READ_MISSES, UOPS | NEW, "L2_RQSTS.DEMAND_DATA_RD_MISS" },
	{ TERM_L2_RFOS, PMUTAP_P_CORES, "L2_RQSTS.ALL_RFO" },
	{ TERM_L2_RFO_HITS, PMUTAP_P_CORES, "L2_RQSTS.RFO_HIT" },
	{ TERM_L2_RFO_MISSES, PMUTAP_P_CORES, "L2_RQSTS.RFO_MISS" },
	{ TERM_UNCORE_READS, PMUTAP_CORES(SANDYBRIDGE, SUNNYCOVE), "OFFCORE_REQUESTS.ALL_DATA_RD" },
	{ TERM_UNCORE_READS, PMUTAP_CORES(GOLDENCOVE, LIONCOVE), "OFFCORE_REQUESTS.DATA_RD" },
	{ TERM_UNCORE_DEMAND_READS, PMUTAP_P_CORES, "OFFCORE_REQUESTS.DEMAND_DATA_RD" },
};

const char *term_name(enum term term, enum pmutap_core core)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].term == term && (names[i].cores & BIT(core)))
			return names[i].name;
	return NULL;
}

static enum term architectural_term(const struct pmutap_encoding *encoding)
{
	if (encoding->counters & PMUTAP_FIXED(0))
		return TERM_INSTRUCTIONS;
	if (encoding->counters & PMUTAP_FIXED(1))
		return TERM_CYCLES;
	switch (encoding->config & ~PMUTAP_CONFIG_LEVELS) {
	case 0x00c0:
		return TERM_INSTRUCTIONS;
	case 0x003c:
		return TERM_CYCLES;
	case 0x00c4:
		return TERM_BRANCHES;
	case 0x00c5:
		return TERM_BRANCH_MISSES;
	case 0x4f2e:
		return TERM_LLC_REFERENCES;
	case 0x412e:
		return TERM_LLC_MISSES;
	}
	return TERM_NONE;
}

static enum term named_term(const char *name, enum pmutap_core core)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(names); i++)
		if ((names[i].cores & BIT(core)) && !strcmp(names[i].name, name))
			return names[i].term;
	return TERM_NONE;
}

static enum term response_term(uint64_t mask, enum pmutap_core core, bool server)
{
	uint64_t local = BIT(core <= PMUTAP_CORE_HASWELL ? 22 : 26);
	uint64_t suppliers = mask & SUPPLIERS_BEYOND_L3;
	uint64_t every_miss = local | SNOOPS_ALL | (server ? SUPPLIERS_REMOTE : 0);

	if (mask & (PMUTAP_OFFCORE_ANY | SUPPLIERS_L3) || core == PMUTAP_CORE_UNKNOWN)
		return TERM_OFFCORE;
	if (core == PMUTAP_CORE_LIONCOVE)
		return (mask & (LION_COVE_DRAM | LION_COVE_L3)) == LION_COVE_DRAM ?
		       TERM_OFFCORE_MISS : TERM_OFFCORE;
	if ((mask & every_miss) == every_miss)
		return TERM_OFFCORE_MISS;
	if (mask & (SUPPLIER_NONE | SNOOPS_NOT_DRAM) || !(mask & SNOOPS_CLEAN))
		return TERM_OFFCORE;
	if (suppliers == local)
		return TERM_OFFCORE_LOCAL;
	return suppliers && !(suppliers & local) ? TERM_OFFCORE_REMOTE : TERM_OFFCORE;
}

static uint64_t terms_on_type(const struct pmutap_machine *machine, const struct pmutap_spec *spec,
			      unsigned int type)
{
	const struct pmutap_encoding *encoding = &spec->on[type];
	bool server = machine->model->flags & PMUTAP_MODEL_SERVER;
	bool reads = true;
	uint64_t terms = 0;
	enum term term;

	if (encoding->config & PMUTAP_CONFIG_FILTERS)
		return 0;
	if (encoding->extra == PMUTAP_EXTRA_OFFCORE) {
		term = response_term(encoding->extra_value, machine->core[type], server);
		reads = !(encoding->extra_value & REQUESTS_WITHOUT_READ);
		terms = BIT(TERM_OFFCORE) | BIT(TERM_LINES);
	} else if ((encoding->config & ~PMUTAP_CONFIG_LEVELS) == ALL_SNOOPED_HITS &&
		   (BIT(machine->core[type]) & (OLD | UOPS))) {
		term = TERM_SNOOPED;
	} else {
		term = architectural_term(encoding) ?: named_term(spec->name, machine->core[type]);
	}

	if (term == TERM_LLC_REFERENCES || term == TERM_LLC_MISSES || term == TERM_L1_FILLS ||
	    term == TERM_L2_FILLS || (term >= TERM_L2_HIT && term <= TERM_REMOTE_FORWARD))
		terms |= BIT(TERM_LINES);
	/* On a server a miss may go to another socket, which the row need not cover. */
	if (reads && (term == TERM_LOCAL_DRAM || term == TERM_OFFCORE_LOCAL ||
		      (!server && (term == TERM_L3_MISS || term == TERM_OFFCORE_MISS))))
		terms |= BIT(TERM_FROM_DRAM);
	return term ? terms | BIT(term) : 0;
}

struct meaning term_meaning(const struct pmutap_machine *machine, const struct pmutap_spec *spec)
{
	struct meaning meaning = { .offcore = PMUTAP_OFFCORE_REQUESTS };

	if (spec->unsupported)
		return meaning;
	if (spec->source == PMUTAP_SOURCE_IMC && spec->imc_value == PMUTAP_IMC_READS)
		meaning.terms = BIT(TERM_DRAM_READS) | BIT(TERM_DRAM);
	if (spec->source == PMUTAP_SOURCE_IMC && spec->imc_value == PMUTAP_IMC_WRITES)
		meaning.terms = BIT(TERM_DRAM_WRITES) | BIT(TERM_DRAM);
	if (spec->source != PMUTAP_SOURCE_CPU || spec->kind != PMUTAP_KIND_CORE)
		return meaning;

	for (unsigned int type = 0; type < machine->info.nr_types; type++) {
		const struct pmutap_encoding *encoding = &spec->on[type];
		uint64_t terms;

		if (!encoding->counters)
			continue;
		terms = terms_on_type(machine, spec, type);
		if (meaning.types) {
			meaning.terms &= terms;
			/* Masks that differ between types cannot be compared bit by bit. */
			if (encoding->extra_value != meaning.offcore)
				meaning.terms &= ~BIT(TERM_OFFCORE);
		} else {
			meaning.terms = terms;
			if (encoding->extra == PMUTAP_EXTRA_OFFCORE)
				meaning.offcore = encoding->extra_value;
		}
		meaning.modes = encoding->config & PMUTAP_CONFIG_LEVELS;
		meaning.types |= BIT(type);
		meaning.cores |= BIT(machine->core[type]);
	}
	if (meaning.terms & (BIT(TERM_REMOTE_FORWARD + 1) - BIT(TERM_LOADS)))
		meaning.offcore = PMUTAP_OFFCORE_DEMAND_READ;
	return meaning;
}

bool term_offcore_covers(const struct meaning *outer, const struct meaning *inner)
{
	uint64_t beyond = inner->offcore & ~outer->offcore;

	if (outer->offcore & PMUTAP_OFFCORE_ANY)
		beyond &= PMUTAP_OFFCORE_REQUESTS;
	return !beyond;
}
