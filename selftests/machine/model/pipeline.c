// SPDX-License-Identifier: GPL-2.0
/*
 * The parts of a core that only pipeline=1 has: a branch predictor, a data TLB and a
 * floating-point unit. They add to a CPU's incidents, which stalls.c turns into cycles.
 */
#include "model.h"

#define PREDICTOR_ENTRIES	4096
#define TLB_ENTRIES		1024
#define PAGE_SHIFT		12

/* Like the caches, these are empty when a command starts, so they need not be saved. */
static uint8_t predictors[MAX_CPUS][PREDICTOR_ENTRIES];
static uint32_t tlbs[MAX_CPUS][TLB_ENTRIES];

/* Each branch has a counter from 0 to 3, and is predicted to be taken from 2 on. */
void pipeline_branch(unsigned int cpu, enum plugin_ring ring, uint64_t address, bool taken)
{
	uint8_t *counter = &predictors[cpu][address % PREDICTOR_ENTRIES];

	if ((*counter >= 2) != taken)
		state.cpus[cpu].incidents[ring][MISPREDICTION]++;
	if (taken && *counter < 3)
		++*counter;
	else if (!taken && *counter > 0)
		--*counter;
}

/* The TLB is direct-mapped, and holds physical pages of 4 KiB whatever the page tables say. */
static void translate(unsigned int cpu, enum plugin_ring ring, uint64_t physical,
		      enum incident walk)
{
	uint32_t page = physical >> PAGE_SHIFT;
	uint32_t *entry = &tlbs[cpu][page % TLB_ENTRIES];

	state.cpus[cpu].incidents[ring][walk] += *entry != page;
	*entry = page;
}

void pipeline_load(unsigned int cpu, enum plugin_ring ring, uint64_t physical)
{
	translate(cpu, ring, physical, LOAD_WALK);
	cache_load(cpu, ring, physical);
}

void pipeline_store(unsigned int cpu, enum plugin_ring ring, uint64_t physical)
{
	translate(cpu, ring, physical, STORE_WALK);
	cache_store(cpu, ring, physical);
}

/* Square root, the two reciprocals, add, multiply, subtract, minimum, divide and maximum. */
static bool is_arithmetic(unsigned int opcode)
{
	return (opcode >= 0x51 && opcode <= 0x53) || opcode == 0x58 || opcode == 0x59 ||
	       (opcode >= 0x5c && opcode <= 0x5f);
}

static bool is_fused(unsigned int opcode)
{
	return opcode >= 0x90 && opcode <= 0xbf && opcode % 16 >= 6;
}

void pipeline_vector(unsigned int cpu, enum plugin_ring ring, uint32_t encoding)
{
	uint64_t *incidents = state.cpus[cpu].incidents[ring];
	unsigned int opcode = encoding & 0xff, operations = 1;
	bool scalar, single;
	enum incident kind;

	if ((encoding & VECTOR_0F38) && is_fused(opcode)) {
		scalar = opcode % 16 >= 9 && opcode % 2;
		single = !(encoding & VECTOR_W);
		operations = 2;
	} else if (!(encoding & (VECTOR_0F38 | VECTOR_0F3A)) && is_arithmetic(opcode)) {
		scalar = encoding & (VECTOR_F2 | VECTOR_F3);
		single = !(encoding & (VECTOR_66 | VECTOR_F2));
	} else {
		return;
	}

	if (scalar)
		kind = single ? SCALAR_SINGLE : SCALAR_DOUBLE;
	else if (encoding & VECTOR_L)
		kind = single ? SINGLE_256 : DOUBLE_256;
	else
		kind = single ? SINGLE_128 : DOUBLE_128;
	incidents[kind] += operations;
	incidents[ARITHMETIC]++;
}

/* The events that count incidents. Each incident adds the row's weight. */
static const struct {
	struct code code;
	enum incident incident;
	unsigned int weight;
} rows[] = {
	{ { ANY, 0xc5, EXACT | 0x00 }, MISPREDICTION, 1 },

	/* Walks that begin, up to Skylake, and walks that end at a page of 4 KiB. */
	{ { SPAN(SANDY_BRIDGE, SKYLAKE), 0x08, 0x01 }, LOAD_WALK, 1 },
	{ { SPAN(SANDY_BRIDGE, SKYLAKE), 0x49, 0x01 }, STORE_WALK, 1 },
	{ { SPAN(SANDY_BRIDGE, SUNNY_COVE) | SMALL_CORES, 0x08, 0x02 }, LOAD_WALK, 1 },
	{ { SPAN(SANDY_BRIDGE, SUNNY_COVE) | SMALL_CORES, 0x49, 0x02 }, STORE_WALK, 1 },
	{ { SPAN(GOLDEN_COVE, LION_COVE), 0x12, 0x02 }, LOAD_WALK, 1 },
	{ { SPAN(GOLDEN_COVE, LION_COVE), 0x13, 0x02 }, STORE_WALK, 1 },

	/* FP_COMP_OPS_EXE and SIMD_FP_256. Haswell and Gracemont have no events for arithmetic. */
	{ { BIT(SANDY_BRIDGE), 0x10, 0x80 }, SCALAR_DOUBLE, 1 },
	{ { BIT(SANDY_BRIDGE), 0x10, 0x20 }, SCALAR_SINGLE, 1 },
	{ { BIT(SANDY_BRIDGE), 0x10, 0x10 }, DOUBLE_128, 1 },
	{ { BIT(SANDY_BRIDGE), 0x10, 0x40 }, SINGLE_128, 1 },
	{ { BIT(SANDY_BRIDGE), 0x11, 0x02 }, DOUBLE_256, 1 },
	{ { BIT(SANDY_BRIDGE), 0x11, 0x01 }, SINGLE_256, 1 },

	/* FP_ARITH_INST_RETIRED */
	{ { SPAN(BROADWELL, LION_COVE), 0xc7, 0x01 }, SCALAR_DOUBLE, 1 },
	{ { SPAN(BROADWELL, LION_COVE), 0xc7, 0x02 }, SCALAR_SINGLE, 1 },
	{ { SPAN(BROADWELL, LION_COVE), 0xc7, 0x04 }, DOUBLE_128, 1 },
	{ { SPAN(BROADWELL, LION_COVE), 0xc7, 0x08 }, SINGLE_128, 1 },
	{ { SPAN(BROADWELL, LION_COVE), 0xc7, 0x10 }, DOUBLE_256, 1 },
	{ { SPAN(BROADWELL, LION_COVE), 0xc7, 0x20 }, SINGLE_256, 1 },

	/* FP_FLOPS_RETIRED counts each element of a vector. */
	{ { SPAN(CRESTMONT, DARKMONT), 0xc8, 0x01 }, SCALAR_DOUBLE, 1 },
	{ { SPAN(CRESTMONT, DARKMONT), 0xc8, 0x01 }, DOUBLE_128, 2 },
	{ { SPAN(CRESTMONT, DARKMONT), 0xc8, 0x01 }, DOUBLE_256, 4 },
	{ { SPAN(CRESTMONT, DARKMONT), 0xc8, 0x02 }, SCALAR_SINGLE, 1 },
	{ { SPAN(CRESTMONT, DARKMONT), 0xc8, 0x02 }, SINGLE_128, 4 },
	{ { SPAN(CRESTMONT, DARKMONT), 0xc8, 0x02 }, SINGLE_256, 8 },
};

/* The total of an event on one CPU, which adds to that of its facts. */
uint64_t pipeline_count(unsigned int cpu, enum plugin_ring ring, uint64_t selector)
{
	enum generation generation = kind_of(cpu)->design->generation;
	uint64_t sum = stalls_count(cpu, ring, selector);

	for (size_t i = 0; i < ARRAY_SIZE(rows) && !(selector & PER_CYCLE_BITS); i++)
		if (code_matches(&rows[i].code, generation, selector))
			sum += rows[i].weight * state.cpus[cpu].incidents[ring][rows[i].incident];
	return sum;
}
