// SPDX-License-Identifier: MIT
/*
 * Every encoding that Intel changed between the event lists of Linux 6.12 and those of 7.3,
 * for the supported CPUs, and every one that is wrong in the lists of 7.3. A row applies only
 * where it finds the stale value, so newer lists pass through unchanged.
 */
#include <fnmatch.h>
#include <string.h>

#include "events/generate/generate.h"
#include "events/util.h"

enum field { CONFIG, MSR_VALUE, COUNTERS };

#define ONLY	PMUTAP_ROLE_ONLY
#define CORE	PMUTAP_ROLE_CORE
#define ATOM	PMUTAP_ROLE_ATOM

/* Linux's copies of the lists leave out the second umask of some events whose first is 0. */
#define LOST_UMASK2(cpu, role, events, code, umask2) \
	{ cpu, role, events, CONFIG, code, (code) | (__u64)(umask2) << 40 }

static const struct correction {
	const char *cpu;
	enum pmutap_role role;
	const char *events;	/* a glob */
	enum field field;
	__u64 stale, current;
} corrections[] = {
	{ "alderlake", ATOM, "OCR.DEMAND_DATA_RD.L3_HIT", MSR_VALUE, 0x3f803c0001, 0x1f803c0001 },
	{ "alderlake", ATOM, "OCR.DEMAND_RFO.L3_HIT", MSR_VALUE, 0x3f803c0002, 0x1f803c0002 },
	{ "alderlaken", ONLY, "OCR.DEMAND_DATA_RD.L3_HIT", MSR_VALUE, 0x3f803c0001, 0x1f803c0001 },
	{ "alderlaken", ONLY, "OCR.DEMAND_RFO.L3_HIT", MSR_VALUE, 0x3f803c0002, 0x1f803c0002 },

	/* Intel's lists have the umask of 4_FLOPS. The two that its description names are 0x60. */
	{ "cascadelakex", ONLY, "FP_ARITH_INST_RETIRED.8_FLOPS", CONFIG, 0x18c7, 0x60c7 },
	{ "skylakex", ONLY, "FP_ARITH_INST_RETIRED.8_FLOPS", CONFIG, 0x18c7, 0x60c7 },

	{ "graniterapids", ONLY, "FRONTEND_RETIRED.LATE_SWPF", MSR_VALUE, 0x9, 0xa },

	{ "lunarlake", CORE, "OCR.DEMAND_DATA_RD.L3_MISS", MSR_VALUE,
	  0xfe7f8000001, 0x9e7fa000001 },
	{ "lunarlake", CORE, "OCR.DEMAND_RFO.L3_MISS", MSR_VALUE, 0xfe7f8000002, 0x9e7fa000002 },
	{ "lunarlake", CORE, "OCR.*", COUNTERS, 0xf, 0x3ff },
	{ "lunarlake", CORE, "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_*", COUNTERS, 0x3ff, 0x3fc },
	{ "lunarlake", ATOM, "OCR.DEMAND_DATA_RD.L3_MISS", MSR_VALUE, 0x3fbfc00001, 0x13fbfc00001 },
	{ "lunarlake", ATOM, "OCR.DEMAND_RFO.L3_MISS", MSR_VALUE, 0x3fbfc00002, 0x13fbfc00002 },
	{ "lunarlake", ATOM, "MEM_UOPS_RETIRED.LOAD_LATENCY_GT_*", COUNTERS, 0xff, 0x3 },
	{ "lunarlake", ATOM, "TOPDOWN_BAD_SPECULATION.ALL", CONFIG, 0x73, 0x500 },
	{ "lunarlake", ATOM, "TOPDOWN_BAD_SPECULATION.ALL", COUNTERS, 0xff, PMUTAP_FIXED(4) },

	LOST_UMASK2("arrowlake", CORE, "MEM_LOAD_RETIRED.L1_HIT_L1", 0xd1, 0x01),
	LOST_UMASK2("arrowlake", CORE, "BR_INST_RETIRED.COND_TAKEN_FWD", 0xc4, 0x01),
	LOST_UMASK2("arrowlake", CORE, "BR_MISP_RETIRED.COND_TAKEN_FWD", 0xc5, 0x01),
	LOST_UMASK2("pantherlake", CORE, "MEM_LOAD_RETIRED.L1_HIT_L1", 0xd1, 0x01),
	LOST_UMASK2("pantherlake", CORE, "MEM_LOAD_L3_MISS_RETIRED.MEMSIDE_CACHE", 0xd3, 0x01),
	LOST_UMASK2("pantherlake", CORE, "MEM_STORE_RETIRED.MEMSIDE_CACHE", 0x44, 0x04),
	LOST_UMASK2("pantherlake", CORE, "BR_INST_RETIRED.FAR_BRANCH", 0xc4, 0x01),
	LOST_UMASK2("pantherlake", CORE, "BR_MISP_RETIRED.ALL_BRANCHES_*", 0xc5, 0x80),
	LOST_UMASK2("pantherlake", ATOM, "UOPS_RETIRED.X87", 0xc2, 0x01),
	LOST_UMASK2("novalake", CORE, "MEM_LOAD_RETIRED.L2_MISS", 0xd1, 0x80),
	LOST_UMASK2("novalake", CORE, "BR_INST_RETIRED.FAR_BRANCH", 0xc4, 0x01),
	LOST_UMASK2("novalake", CORE, "BR_MISP_RETIRED.ALL_BRANCHES_TPEBS", 0xc5, 0x80),
	LOST_UMASK2("novalake", ATOM, "UOPS_RETIRED.X87", 0xc2, 0x01),
};

static void correct_entry(const struct correction *row, struct pmutap_entry *entry)
{
	if (row->field == CONFIG && entry->config == row->stale)
		entry->config = row->current;
	else if (row->field == MSR_VALUE && entry->msr_value == row->stale)
		entry->msr_value = row->current;
	else if (row->field == COUNTERS && entry->counters == row->stale)
		entry->counters = row->current;
}

void correct_events(const char *cpu, enum pmutap_role role, struct events *events)
{
	for (size_t i = 0; i < ARRAY_SIZE(corrections); i++) {
		const struct correction *row = &corrections[i];

		if (row->role != role || strcmp(row->cpu, cpu))
			continue;
		for (size_t n = 0; n < events->nr; n++)
			if (!fnmatch(row->events, events->event[n].text[PMUTAP_STRING_NAME], 0))
				correct_entry(row, &events->event[n].entry);
	}
}
