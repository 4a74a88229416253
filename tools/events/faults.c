// SPDX-License-Identifier: MIT
/* Hardware faults that are known to make a count wrong. Intel's lists do not mark them all. */
#include "events/design.h"
#include "events/parser.h"

#define UPPER_COUNTERS	0xf0U
#define SNB_TO_HSW	PMUTAP_CORES(SANDYBRIDGE, HASWELL)
#define SNB		PMUTAP_CORE(SANDYBRIDGE)
#define BDW		PMUTAP_CORE(BROADWELL)

/* A range of events, if their umask has one of @umask_bits, on models with all of @flags. */
static const struct fault {
	uint64_t fault;
	unsigned int cores;
	unsigned int flags;
	__u8 first, last, umask_bits;
} faults[] = {
	{ REASON(SMT_LEAK), SNB_TO_HSW, 0, 0xd0, 0xd3, 0xff },
	{ REASON(UNDERCOUNT), SNB, PMUTAP_MODEL_SERVER, 0xd1, 0xd1, 0x24 },
	{ REASON(UNDERCOUNT), SNB, PMUTAP_MODEL_SERVER, 0xd2, 0xd3, 0xff },
	{ REASON(LLC_MISS), BDW, PMUTAP_MODEL_XEON_D, 0x2e, 0x2e, 0xff },
	{ REASON(LLC_MISS), BDW, PMUTAP_MODEL_XEON_D, 0xd1, 0xd1, 0x20 },
	{ REASON(LLC_MISS), BDW, PMUTAP_MODEL_XEON_D, 0xd3, 0xd3, 0xff },
};

#define LLC_REFERENCES	0x4f2e	/* the one umask of event 0x2e that is right on Xeon D */

const char *pmutap_fault_text(unsigned int mask)
{
	if (mask & PMUTAP_FAULT_UPPER_COUNTER)
		return "Broadwell's counters 4 to 7 read zero when they count user mode only";
	if (mask & PMUTAP_FAULT_LLC_MISS)
		return "on Xeon D every L3 access looks like a miss; use the memory controller";
	if (mask & PMUTAP_FAULT_UNDERCOUNT)
		return "Sandy Bridge-EP undercounts loads served by L3 or DRAM; use offcore events";
	if (mask & PMUTAP_FAULT_SMT_LEAK)
		return "with SMT on, this event leaks counts between the two threads of a core";
	return NULL;
}

unsigned int pmutap_fault_mask(uint64_t reasons)
{
	return (reasons & REASON(SMT_LEAK) ? PMUTAP_FAULT_SMT_LEAK : 0) |
	       (reasons & REASON(LLC_MISS) ? PMUTAP_FAULT_LLC_MISS : 0) |
	       (reasons & REASON(UPPER_COUNTER) ? PMUTAP_FAULT_UPPER_COUNTER : 0) |
	       (reasons & REASON(UNDERCOUNT) ? PMUTAP_FAULT_UNDERCOUNT : 0);
}

static bool fears_upper_counters(const struct pmutap_machine *machine, unsigned int type,
				 const struct pmutap_encoding *encoding)
{
	return machine->core[type] == PMUTAP_CORE_BROADWELL &&
	       !(encoding->config & PMUTAP_CONFIG_KERNEL);
}

void pmutap_faults_avoid(const struct pmutap_machine *machine, unsigned int type,
			 struct pmutap_encoding *encoding)
{
	if (fears_upper_counters(machine, type, encoding) && encoding->counters & ~UPPER_COUNTERS)
		encoding->counters &= ~UPPER_COUNTERS;
}

uint64_t pmutap_faults_of(const struct pmutap_machine *machine, unsigned int type,
			  const struct pmutap_encoding *encoding)
{
	__u8 event = encoding->config, umask = encoding->config >> 8;
	uint64_t mask = 0;

	for (const struct fault *row = faults; row < faults + ARRAY_SIZE(faults); row++)
		if (row->cores & BIT(machine->core[type]) &&
		    !(row->flags & ~machine->model->flags) && row->first <= event &&
		    event <= row->last && umask & row->umask_bits)
			mask |= row->fault;
	if ((encoding->config & PMUTAP_CONFIG_CODE) == LLC_REFERENCES)
		mask &= ~REASON(LLC_MISS);
	if (fears_upper_counters(machine, type, encoding) && encoding->counters & UPPER_COUNTERS)
		mask |= REASON(UPPER_COUNTER);
	return mask;
}
