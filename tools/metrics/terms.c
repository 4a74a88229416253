// SPDX-License-Identifier: MIT
#include <string.h>

#include "metrics/terms.h"

/* Write-backs, streaming stores and "other" fetch no line. */
#define REQUESTS_WITHOUT_READ	(BIT(3) | BIT(11) | BIT(15))
#define SUPPLIER_NONE		BIT(17)
#define SUPPLIERS_BEYOND_L3	UINT64_C(0x7fc00000)
#define SNOOPS_CLEAN		UINT64_C(0x0300000000)
#define SNOOPS_NOT_DRAM		UINT64_C(0x3800000000)

/* Three umasks together, which Intel gives no name. */
#define ALL_SNOOPED_HITS	0x07d2

/* Families of names. */
#define OLD	(NAMES_SANDY_BRIDGE | NAMES_IVY_BRIDGE)
#define UOPS	NAMES_HASWELL
#define NEW	(NAMES_SKYLAKE | NAMES_GOLDEN_COVE)
#define MONTS	NAMES_CRESTMONT

/* If a family has several names for a term, the first is the one to suggest. */
static const struct {
	enum term term;
	unsigned int families;
	const char *name;
} names[] = {
	{ TERM_INSTRUCTIONS, NAMES_ALL, "instructions" },
	{ TERM_CYCLES, NAMES_ALL, "cycles" },
	{ TERM_BRANCHES, NAMES_ALL, "branches" },
	{ TERM_BRANCH_MISSES, NAMES_ALL, "branch-misses" },
	{ TERM_LLC_REFERENCES, NAMES_ALL, "cache-references" },
	{ TERM_LLC_MISSES, NAMES_ALL, "cache-misses" },

	{ TERM_STORES, OLD | UOPS | NAMES_E_CORES, "MEM_UOPS_RETIRED.ALL_STORES" },
	{ TERM_STORES, NEW, "MEM_INST_RETIRED.ALL_STORES" },
	{ TERM_LOADS, OLD | UOPS | NAMES_E_CORES, "MEM_UOPS_RETIRED.ALL_LOADS" },
	{ TERM_LOADS, NEW, "MEM_INST_RETIRED.ALL_LOADS" },
	{ TERM_L1_HIT, OLD | UOPS | MONTS, "MEM_LOAD_UOPS_RETIRED.L1_HIT" },
	{ TERM_L1_HIT, NEW, "MEM_LOAD_RETIRED.L1_HIT" },
	{ TERM_L1_MISS, NAMES_IVY_BRIDGE | UOPS | MONTS, "MEM_LOAD_UOPS_RETIRED.L1_MISS" },
	{ TERM_L1_MISS, NEW, "MEM_LOAD_RETIRED.L1_MISS" },
	{ TERM_FB_HIT, OLD | UOPS, "MEM_LOAD_UOPS_RETIRED.HIT_LFB" },
	{ TERM_FB_HIT, NEW, "MEM_LOAD_RETIRED.FB_HIT" },
	{ TERM_L2_HIT, OLD | UOPS | NAMES_E_CORES, "MEM_LOAD_UOPS_RETIRED.L2_HIT" },
	{ TERM_L2_HIT, NEW, "MEM_LOAD_RETIRED.L2_HIT" },
	{ TERM_L2_MISS, NAMES_IVY_BRIDGE | UOPS | MONTS, "MEM_LOAD_UOPS_RETIRED.L2_MISS" },
	{ TERM_L2_MISS, NEW, "MEM_LOAD_RETIRED.L2_MISS" },
	{ TERM_L3_HIT, OLD, "MEM_LOAD_UOPS_RETIRED.LLC_HIT" },
	{ TERM_L3_HIT, UOPS | NAMES_E_CORES, "MEM_LOAD_UOPS_RETIRED.L3_HIT" },
	{ TERM_L3_HIT, NEW, "MEM_LOAD_RETIRED.L3_HIT" },
	{ TERM_L3_MISS, OLD, "MEM_LOAD_UOPS_RETIRED.LLC_MISS" },
	{ TERM_L3_MISS, UOPS, "MEM_LOAD_UOPS_RETIRED.L3_MISS" },
	{ TERM_L3_MISS, NEW, "MEM_LOAD_RETIRED.L3_MISS" },
	{ TERM_L3_MISS, NAMES_GRACEMONT, "MEM_LOAD_UOPS_RETIRED.DRAM_HIT" },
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
	{ TERM_REMOTE_HITM, NAMES_IVY_BRIDGE, "MEM_LOAD_UOPS_LLC_MISS_RETIRED.REMOTE_HITM" },
	{ TERM_REMOTE_HITM, UOPS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_HITM" },
	{ TERM_REMOTE_HITM, NEW, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM" },
	{ TERM_REMOTE_FORWARD, NAMES_IVY_BRIDGE, "MEM_LOAD_UOPS_LLC_MISS_RETIRED.REMOTE_FWD" },
	{ TERM_REMOTE_FORWARD, UOPS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD" },
	{ TERM_REMOTE_FORWARD, NEW, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_FWD" },

	{ TERM_L1_FILLS, NAMES_P_CORES, "L1D.REPLACEMENT" },
	{ TERM_L2_FILLS, NAMES_P_CORES, "L2_LINES_IN.ALL" },
	{ TERM_L2_REQUESTS, UOPS | NEW, "L2_RQSTS.REFERENCES" },
	{ TERM_L2_REQUESTS, NAMES_GOLDEN_COVE | NAMES_E_CORES, "L2_REQUEST.ALL" },
	{ TERM_L2_REQUEST_MISSES, UOPS | NEW, "L2_RQSTS.MISS" },
	{ TERM_L2_REQUEST_MISSES, NAMES_GOLDEN_COVE | NAMES_E_CORES, "L2_REQUEST.MISS" },
	{ TERM_L2_DEMAND, UOPS | NEW, "L2_RQSTS.ALL_DEMAND_REFERENCES" },
	{ TERM_L2_DEMAND_MISSES, UOPS | NEW, "L2_RQSTS.ALL_DEMAND_MISS" },
	{ TERM_L2_READS, NAMES_P_CORES, "L2_RQSTS.ALL_DEMAND_DATA_RD" },
	{ TERM_L2_READ_HITS, NAMES_P_CORES, "L2_RQSTS.DEMAND_DATA_RD_HIT" },
	{ TERM_L2_READ_MISSES, UOPS | NEW, "L2_RQSTS.DEMAND_DATA_RD_MISS" },
	{ TERM_L2_RFOS, NAMES_P_CORES, "L2_RQSTS.ALL_RFO" },
	{ TERM_L2_RFO_HITS, NAMES_P_CORES, "L2_RQSTS.RFO_HIT" },
	{ TERM_L2_RFO_MISSES, NAMES_P_CORES, "L2_RQSTS.RFO_MISS" },
	{ TERM_UNCORE_READS, OLD | UOPS | NAMES_SKYLAKE, "OFFCORE_REQUESTS.ALL_DATA_RD" },
	{ TERM_UNCORE_READS, NAMES_GOLDEN_COVE, "OFFCORE_REQUESTS.DATA_RD" },
	{ TERM_UNCORE_DEMAND_READS, NAMES_P_CORES, "OFFCORE_REQUESTS.DEMAND_DATA_RD" },
};

const char *term_name(enum term term, const struct pmutap_design *design)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].term == term && (names[i].families & design->names))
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

static enum term named_term(const char *name, const struct pmutap_design *design)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(names); i++)
		if ((names[i].families & design->names) && !strcmp(names[i].name, name))
			return names[i].term;
	return TERM_NONE;
}

static enum term response_term(uint64_t mask, const struct pmutap_layout *layout)
{
	uint64_t suppliers = mask & SUPPLIERS_BEYOND_L3;

	if (!layout || mask & (PMUTAP_OFFCORE_ANY | layout->l3_suppliers))
		return TERM_OFFCORE;
	if ((mask & layout->every_miss) == layout->every_miss)
		return TERM_OFFCORE_MISS;
	if (!layout->local_supplier || mask & (SUPPLIER_NONE | SNOOPS_NOT_DRAM) ||
	    !(mask & SNOOPS_CLEAN))
		return TERM_OFFCORE;
	if (suppliers == layout->local_supplier)
		return TERM_OFFCORE_LOCAL;
	if (suppliers && !(suppliers & layout->local_supplier))
		return TERM_OFFCORE_REMOTE;
	return TERM_OFFCORE;
}

static uint64_t terms_on_type(const struct pmutap_machine *machine, const struct pmutap_spec *spec,
			      unsigned int type)
{
	const struct pmutap_encoding *encoding = &spec->on[type];
	const struct pmutap_design *design = machine->design[type];
	bool server = machine->model->flags & PMUTAP_MODEL_SERVER;
	bool reads = true;
	uint64_t terms = 0;
	enum term term;

	if (encoding->config & PMUTAP_CONFIG_FILTERS)
		return 0;
	if (encoding->extra == PMUTAP_EXTRA_OFFCORE) {
		term = response_term(encoding->extra_value, pmutap_offcore_layout(machine, type));
		reads = !(encoding->extra_value & REQUESTS_WITHOUT_READ);
		terms = BIT(TERM_OFFCORE) | BIT(TERM_LINES);
	} else if ((encoding->config & ~PMUTAP_CONFIG_LEVELS) == ALL_SNOOPED_HITS &&
		   design->snoops_apart) {
		term = TERM_SNOOPED;
	} else {
		term = architectural_term(encoding) ?: named_term(spec->name, design);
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
