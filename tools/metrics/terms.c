// SPDX-License-Identifier: MIT
/* Recognises the terms of data/terms.c by the encoding or the name of an event. */
#include <string.h>

#include "metrics/terms.h"

/* Write-backs, streaming stores and "other" fetch no line. */
#define REQUESTS_WITHOUT_READ	(BIT(3) | BIT(11) | BIT(15))
#define SUPPLIER_NONE		BIT(17)
#define SUPPLIERS_BEYOND_L3	UINT64_C(0x7fc00000)
#define SNOOPS_CLEAN		UINT64_C(0x0300000000)
#define SNOOPS_NOT_DRAM		UINT64_C(0x3800000000)

/* The umask and event of TERM_SNOOPED. */
#define ALL_SNOOPED_HITS	0x07d2

#define TERMS_MOVING_LINES	(TERMS(LLC_REFERENCES, LLC_MISSES) | TERMS(L2_HIT, L2_FILLS))

#define for_each_event(event, term)						\
	for (const struct term_event *event = term_table[term].events;		\
	     event < term_table[term].events + TERM_MAX_NAMES && event->name; event++)

const char *term_name(enum term term, const struct pmutap_design *design)
{
	for_each_event(event, term)
		if (event->families & design->names)
			return event->name;
	return NULL;
}

static enum term architectural_term(const struct pmutap_encoding *encoding)
{
	if (encoding->counters & PMUTAP_FIXED(0))
		return TERM_INSTRUCTIONS;
	if (encoding->counters & PMUTAP_FIXED(1))
		return TERM_CYCLES;
	for (enum term term = TERM_INSTRUCTIONS; term_table[term].code; term++)
		if (term_table[term].code == (encoding->config & ~PMUTAP_CONFIG_LEVELS))
			return term;
	return TERM_NONE;
}

static enum term named_term(const char *name, const struct pmutap_design *design)
{
	for (enum term term = 0; name && term < NR_TERMS; term++)
		for_each_event(event, term)
			if (event->families & design->names && !strcmp(event->name, name))
				return term;
	return TERM_NONE;
}

/* Whether @mask accepts no response that pmutap.dram_reads does not. */
static bool is_dram_only(uint64_t mask, const struct pmutap_layout *layout)
{
	return layout && !(mask & ~(PMUTAP_OFFCORE_REQUESTS | layout->reads[EVENT_DRAM_READS] |
				    layout->one_socket_snoops));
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
	const struct pmutap_layout *layout = pmutap_offcore_layout(machine, type);
	bool server = machine->model->flags & PMUTAP_MODEL_SERVER;
	bool reads = true;
	uint64_t terms = 0;
	enum term term;

	if (encoding->config & PMUTAP_CONFIG_FILTERS)
		return 0;
	if (encoding->extra == PMUTAP_EXTRA_OFFCORE) {
		term = response_term(encoding->extra_value, layout);
		reads = !(encoding->extra_value & REQUESTS_WITHOUT_READ);
		terms = BIT(TERM_OFFCORE) | BIT(TERM_LINES);
	} else if ((encoding->config & ~PMUTAP_CONFIG_LEVELS) == ALL_SNOOPED_HITS &&
		   design->snoops_apart) {
		term = TERM_SNOOPED;
	} else {
		term = architectural_term(encoding) ?: named_term(spec->name, design);
	}

	if (BIT(term) & TERMS_MOVING_LINES)
		terms |= BIT(TERM_LINES);
	/* On a server a miss may go to another socket, whose controller the row need not hold. */
	if (reads && (term == TERM_LOCAL_DRAM || term == TERM_OFFCORE_LOCAL ||
		      (!server && (term == TERM_L3_MISS || term == TERM_OFFCORE_MISS))))
		terms |= BIT(TERM_FROM_DRAM);
	else if (reads && server && terms & BIT(TERM_OFFCORE) && term != TERM_OFFCORE_REMOTE &&
		 is_dram_only(encoding->extra_value, layout))
		terms |= BIT(TERM_FROM_ANY_DRAM);
	return term ? terms | BIT(term) : 0;
}

struct meaning term_meaning(const struct pmutap_machine *machine, const struct pmutap_spec *spec)
{
	struct meaning meaning = { .offcore = PMUTAP_OFFCORE_REQUESTS };

	if (spec->unsupported)
		return meaning;
	if (spec->source == SOURCE_CONTROLLER && spec->imc_value == PMUTAP_IMC_READS)
		meaning.terms = BIT(TERM_DRAM_READS) | BIT(TERM_DRAM);
	if (spec->source == SOURCE_CONTROLLER && spec->imc_value == PMUTAP_IMC_WRITES)
		meaning.terms = BIT(TERM_DRAM_WRITES) | BIT(TERM_DRAM);
	if (spec->source != SOURCE_CORE)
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
	if (meaning.terms & TERMS(LOADS, REMOTE_FORWARD))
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
