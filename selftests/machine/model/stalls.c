// SPDX-License-Identifier: GPL-2.0
/*
 * The cycles of a core with pipeline=1, and the events that look at them.
 *
 * The core runs at its full width, with one micro-operation for each instruction, until
 * something stalls it for a fixed number of cycles. Stalls never overlap. So each cycle is in
 * one of a few phases, and an event adds a fixed amount in each cycle of a phase. That is all
 * that a counter mask, its inversion and edge detection need.
 */
#include "model.h"

enum phase {
	BUSY, L2_WAIT, L3_WAIT, MEMORY_WAIT, RESULT_WAIT, WRONG_PATH, RECOVERY, RESTEER, PHASES
};

static const struct {
	unsigned int cycles;
	enum phase before;
	bool last;	/* the core is busy again after it */
} phases[PHASES] = {
	[L2_WAIT] = { 6, BUSY, true },
	[L3_WAIT] = { 20, BUSY, true },
	[MEMORY_WAIT] = { 60, BUSY, true },
	[RESULT_WAIT] = { 4, BUSY, true },
	[WRONG_PATH] = { 24, BUSY, false },
	[RECOVERY] = { 4, WRONG_PATH, false },
	[RESTEER] = { 12, RECOVERY, true },
};

/* Slots in a cycle. */
static const unsigned int widths[] = {
	[SANDY_BRIDGE] = 4, [HASWELL] = 4, [BROADWELL] = 4, [SKYLAKE] = 4, [SUNNY_COVE] = 5,
	[GOLDEN_COVE] = 6, [LION_COVE] = 8,
	[GRACEMONT] = 5, [CRESTMONT] = 6, [SKYMONT] = 8, [DARKMONT] = 8,
};

/* Sets of phases. */
#define ALWAYS		(BIT(PHASES) - 1)
#define ISSUING		(BIT(BUSY) | BIT(WRONG_PATH))
#define STALLED		(ALWAYS & ~ISSUING)
#define L3_MISSED	BIT(MEMORY_WAIT)
#define L2_MISSED	(BIT(L3_WAIT) | L3_MISSED)
#define LOADING		(BIT(L2_WAIT) | L2_MISSED)
#define BACK_END	(LOADING | BIT(RESULT_WAIT))
#define SPECULATING	(BIT(WRONG_PATH) | BIT(RECOVERY))

/* An amount that is one for each slot. */
#define WIDTH		0

#define UP_TO_ICE_LAKE	SPAN(SANDY_BRIDGE, SUNNY_COVE)
#define NEW_BIG_CORES	SPAN(GOLDEN_COVE, LION_COVE)
#define NEW_SMALL_CORES	SPAN(SKYMONT, DARKMONT)

/* In each cycle of these phases, the event adds this amount. Matching rows add up. */
static const struct {
	struct code code;
	unsigned int phases, amount;
} rows[] = {
	{ { ANY, 0x3c, EXACT | 0x00 }, ALWAYS, 1 },
	{ { SPAN(SUNNY_COVE, GOLDEN_COVE), 0xec, 0x02 }, ALWAYS, 1 },

	/* Micro-operations that are delivered, not delivered, issued, executed and retired. */
	{ { BIG_CORES, 0x79, 0x08 }, BIT(BUSY), WIDTH },
	{ { BIG_CORES, 0x79, 0x04 }, BIT(WRONG_PATH), WIDTH },
	{ { BIG_CORES | NEW_SMALL_CORES, 0x9c, 0x01 }, BIT(RESTEER), WIDTH },
	{ { BIT(LION_COVE), 0x9c, 0x04 }, BIT(RESTEER), 1 },
	{ { UP_TO_ICE_LAKE, 0x0e, 0x01 }, ISSUING, WIDTH },
	{ { NEW_BIG_CORES, 0xae, 0x01 }, ISSUING, WIDTH },
	{ { BIG_CORES, 0xb1, 0x01 }, ISSUING, WIDTH },
	{ { BIG_CORES, 0xb1, 0x02 }, ISSUING, WIDTH },
	{ { BIG_CORES | NEW_SMALL_CORES, 0xc2, 0x02 }, BIT(BUSY), WIDTH },

	/* INT_MISC and RS_EVENTS */
	{ { UP_TO_ICE_LAKE, 0x0d, 0x01 }, BIT(RECOVERY), 1 },
	{ { NEW_BIG_CORES, 0xad, 0x01 }, BIT(RECOVERY), 1 },
	{ { SPAN(SKYLAKE, SUNNY_COVE), 0x0d, 0x80 }, BIT(RESTEER), 1 },
	{ { NEW_BIG_CORES, 0xad, 0x80 }, BIT(RESTEER), 1 },
	{ { UP_TO_ICE_LAKE, 0x5e, 0x01 }, BIT(RECOVERY) | BIT(RESTEER), 1 },

	/*
	 * CYCLE_ACTIVITY and MEMORY_ACTIVITY. Each bit of the umask adds its own value, so a
	 * counter mask equal to the umask counts the cycles in which all conditions hold.
	 */
	{ { BIG_CORES, 0xa3, 0x01 }, L2_MISSED, 1 },
	{ { SPAN(SANDY_BRIDGE, BROADWELL), 0xa3, 0x02 }, LOADING, 2 },
	{ { SPAN(SKYLAKE, GOLDEN_COVE), 0xa3, 0x02 }, L3_MISSED, 2 },
	{ { BIG_CORES, 0xa3, 0x04 }, STALLED, 4 },
	{ { SPAN(HASWELL, GOLDEN_COVE), 0xa3, 0x08 }, LOADING, 8 },
	{ { SPAN(SKYLAKE, LION_COVE), 0xa3, 0x10 }, LOADING, 16 },
	{ { BIT(GOLDEN_COVE), 0x47, 0x01 }, STALLED, 1 },
	{ { BIT(GOLDEN_COVE), 0x47, 0x02 }, LOADING, 2 },
	{ { BIT(GOLDEN_COVE), 0x47, 0x04 }, L2_MISSED, 4 },
	{ { BIT(GOLDEN_COVE), 0x47, 0x08 }, L3_MISSED, 8 },

	/* MEMORY_STALLS */
	{ { BIT(LION_COVE), 0x46, 0x02 }, BIT(L2_WAIT), 1 },
	{ { BIT(LION_COVE), 0x46, 0x04 }, BIT(L3_WAIT), 1 },
	{ { BIT(LION_COVE), 0x46, 0x08 }, BIT(MEMORY_WAIT), 1 },

	/* EXE_ACTIVITY.EXE_BOUND_0_PORTS, and BOUND_ON_LOADS with its counter mask of 5. */
	{ { BIT(SKYLAKE), 0xa6, 0x01 }, BIT(RESULT_WAIT), 1 },
	{ { SPAN(SUNNY_COVE, LION_COVE), 0xa6, 0x80 }, BIT(RESULT_WAIT), 1 },
	{ { NEW_BIG_CORES, 0xa6, 0x21 }, LOADING, 5 },

	/* TOPDOWN */
	{ { SPAN(SUNNY_COVE, LION_COVE), 0xa4, EXACT | 0x01 }, ALWAYS, WIDTH },
	{ { SPAN(SUNNY_COVE, LION_COVE) | NEW_SMALL_CORES, 0xa4, EXACT | 0x02 }, BACK_END, WIDTH },
	{ { NEW_BIG_CORES, 0xa4, EXACT | 0x04 }, SPECULATING, WIDTH },
	{ { NEW_BIG_CORES, 0xa4, EXACT | 0x08 }, SPECULATING, WIDTH },
	{ { NEW_BIG_CORES, 0xa4, EXACT | 0x10 }, LOADING, WIDTH },

	/* The E-cores' TOPDOWN_FE_BOUND, _RETIRING, _BAD_SPECULATION and _BE_BOUND. */
	{ { SPAN(GRACEMONT, SKYMONT), 0x71, EXACT | 0x00 }, BIT(RESTEER), WIDTH },
	{ { SMALL_CORES, 0x71, 0x40 }, BIT(RESTEER), WIDTH },
	{ { SMALL_CORES, 0xc2, EXACT | 0x00 }, BIT(BUSY), WIDTH },
	{ { SPAN(CRESTMONT, SKYMONT), 0x72, EXACT | 0x00 }, BIT(BUSY), WIDTH },
	{ { SMALL_CORES, 0x73, EXACT | 0x00 }, SPECULATING, WIDTH },
	{ { SMALL_CORES, 0x73, 0x04 }, SPECULATING, WIDTH },
	{ { SPAN(GRACEMONT, SKYMONT), 0x74, EXACT | 0x00 }, BACK_END, WIDTH },
	{ { SMALL_CORES, 0x74, 0x02 }, LOADING, WIDTH },
	{ { SMALL_CORES, 0x74, 0x08 }, BIT(RESULT_WAIT), WIDTH },
};

static uint64_t loads_from(const uint64_t *facts, enum source first, enum source last)
{
	uint64_t sum = 0;

	for (enum source source = first; source <= last; source++)
		sum += facts[DEMAND_READ * SOURCES + source];
	return sum;
}

/* How often a stall has begun. */
static uint64_t entries(unsigned int cpu, enum plugin_ring ring, enum phase phase)
{
	const uint64_t *facts = state.cpus[cpu].facts[ring];

	switch (phase) {
	case L2_WAIT:
		return loads_from(facts, FROM_L2, FROM_L2);
	case L3_WAIT:
		return loads_from(facts, FROM_L3, FROM_L3_SNOOP_HITM);
	case MEMORY_WAIT:
		return loads_from(facts, FROM_MEMORY_CACHE, FROM_REMOTE_CACHE);
	case RESULT_WAIT:
		return state.cpus[cpu].incidents[ring][ARITHMETIC];
	default:
		return state.cpus[cpu].incidents[ring][MISPREDICTION];
	}
}

static unsigned int width_of(unsigned int cpu)
{
	return widths[kind_of(cpu)->design->generation];
}

static uint64_t slots_in(unsigned int cpu, enum plugin_ring ring, enum phase phase)
{
	if (phase == BUSY)
		return host->tally(cpu)->steps[ring];
	return entries(cpu, ring, phase) * phases[phase].cycles * width_of(cpu);
}

static uint64_t count_edges(unsigned int cpu, enum plugin_ring ring, const unsigned int *amounts)
{
	uint64_t sum = 0;

	for (enum phase phase = BUSY + 1; phase < PHASES; phase++) {
		bool begins = amounts[phase] && !amounts[phases[phase].before];
		bool follows = phases[phase].last && !amounts[phase] && amounts[BUSY];

		if (begins || follows)
			sum += entries(cpu, ring, phase);
	}
	return sum;
}

uint64_t stalls_count(unsigned int cpu, enum plugin_ring ring, uint64_t selector)
{
	enum generation generation = kind_of(cpu)->design->generation;
	unsigned int amounts[PHASES] = { 0 }, mask = selector >> 24 & 0xff;
	bool known = false;
	uint64_t sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!code_matches(&rows[i].code, generation, selector))
			continue;
		known = true;
		for (enum phase phase = 0; phase < PHASES; phase++)
			if (rows[i].phases & BIT(phase))
				amounts[phase] += rows[i].amount ?: width_of(cpu);
	}
	if (!known || (selector & SELECT_EQUAL))
		return 0;

	/* Without a counter mask, the hardware ignores the inversion. */
	for (enum phase phase = 0; mask && phase < PHASES; phase++)
		amounts[phase] = (amounts[phase] >= mask) != !!(selector & SELECT_INVERT);
	if (selector & SELECT_EDGE)
		return count_edges(cpu, ring, amounts);
	for (enum phase phase = 0; phase < PHASES; phase++)
		sum += amounts[phase] * slots_in(cpu, ring, phase);
	return sum / width_of(cpu);
}

/* The slots that a byte of PERF_METRICS stands for. */
uint64_t stalls_metric_slots(unsigned int cpu, enum plugin_ring ring, unsigned int byte)
{
	static const unsigned int sets[METRIC_BYTES] = {
		BIT(BUSY), SPECULATING, BIT(RESTEER), BACK_END,
		0, SPECULATING, BIT(RESTEER), LOADING,
	};
	uint64_t sum = 0;

	if (byte >= LEVEL_1_BYTES && kind_of(cpu)->design->generation < GOLDEN_COVE)
		return 0;
	for (enum phase phase = 0; phase < PHASES; phase++)
		if (sets[byte] & BIT(phase))
			sum += slots_in(cpu, ring, phase);
	return sum;
}
