/* SPDX-License-Identifier: MIT */
/*
 * The core designs, one DESIGN() each, at the end of this file. cpus.h explains the fields.
 * cpus.c and kmod/core/model.c both include this file, each with its own definition of DESIGN().
 *
 * A row must give every field or it does not compile, and the module's three fields come first.
 * Before the rows come the tables that they refer to, which several may share. A design has a
 * second row where a chip changes more about it than its offcore events.
 *
 * perf's generic events, the valid bits and the limits on counters are those of Linux 7.3.
 * The other codes and masks are from Intel's event lists.
 */

#define NONE	0

#define OFFCORE_CODES(msr_0, msr_1)			{ msr_0, msr_1 }
#define VALID_BITS(offcore_0, offcore_1, frontend)	{ offcore_0, offcore_1, frontend }

/* The module tries each of these switches, and keeps those that the core accepts. */
#define CORE_PREFETCHERS	(PMUTAP_PREFETCH_L2_STREAM | PMUTAP_PREFETCH_L2_ADJACENT | \
				 PMUTAP_PREFETCH_L1_NEXT_LINE | PMUTAP_PREFETCH_L1_STRIDE)
#define TREMONT_PREFETCHERS	(PMUTAP_PREFETCH_L2_STREAM | PMUTAP_PREFETCH_L1_NEXT_LINE)
#define GRACEMONT_PREFETCHERS	(TREMONT_PREFETCHERS | PMUTAP_PREFETCH_L1_STRIDE | \
				 PMUTAP_PREFETCH_L1_NEXT_PAGE | PMUTAP_PREFETCH_L2_ADAPTIVE)
#define METEOR_LAKE_PREFETCHERS	(PMUTAP_PREFETCH_ALL & ~PMUTAP_PREFETCH_L2_DYNAMIC)

/* The module needs none of these tables. */
#ifndef __KERNEL__

#define FIXED_0_TO_2	(PMUTAP_FIXED(0) | PMUTAP_FIXED(1) | PMUTAP_FIXED(2))
#define FIXED_0_TO_3	(FIXED_0_TO_2 | PMUTAP_FIXED(3))
#define FIXED_4_TO_6	(PMUTAP_FIXED(4) | PMUTAP_FIXED(5) | PMUTAP_FIXED(6))
#define VERSION_6_BITS	(PMUTAP_CONFIG_EQUAL | PMUTAP_CONFIG_UMASK2)
#define UNKNOWN_WIDTH	10	/* more than that of any known core */

/*
 * The general counters of events that cannot use them all. These limits hold for raw codes
 * too, so they are narrowed where Intel's lists allow fewer counters than Linux does.
 */

CODE_RULES(sandy_bridge_limits,
	{ CODE_EVENT(0x48), 0x4 },
	{ CODE_WITH(0xa3, 0x02), 0x4 },
	{ CODE_UMASK(0x79, 0x02), 0xf },
	{ CODE_UMASK(0x3c, 0x02), 0xf },
	{ CODE_UMASK(0xc4, 0x04), 0xf },
	{ CODE_UMASK(0xc5, 0x04), 0xf },
	{ CODE_UMASK(0xca, 0x1e), 0xf },
	{ CODE_EVENT(0xa3), 0xf },
	{ CODE_EVENT(0x9c), 0xf },
	{ CODE_UMASK(0xc0, 0x01), 0x2 },
	{ CODE_RANGE(0xb7, 0xbc), 0xf },
	{ CODE_EVENT(0xc6), 0xf },
	{ CODE_RANGE(0xd0, 0xd3), 0xf });

CODE_RULES(ivy_bridge_limits,
	{ CODE_UMASK(0x48, 0x01), 0x4 },
	{ CODE_WITH(0xa3, 0x08), 0x4 },
	{ CODE_UMASK(0x79, 0x02), 0xf },
	{ CODE_UMASK(0x3c, 0x02), 0xf },
	{ CODE_UMASK(0xc4, 0x04), 0xf },
	{ CODE_UMASK(0xc5, 0x04), 0xf },
	{ CODE_UMASK(0xca, 0x1e), 0xf },
	{ CODE_EVENT(0xa3), 0xf },
	{ CODE_EVENT(0x9c), 0xf },
	{ CODE_UMASK(0xc0, 0x01), 0x2 },
	{ CODE_RANGE(0xb7, 0xbc), 0xf },
	{ CODE_EVENT(0xc6), 0xf },
	{ CODE_RANGE(0xd0, 0xd3), 0xf });

CODE_RULES(haswell_limits,
	{ CODE_UMASK(0x48, 0x01), 0x4 },
	{ CODE_WITH(0xa3, 0x08), 0x4 },
	{ CODE_EVENT(0xc9), 0xf },
	{ CODE_UMASK(0x79, 0x02), 0xf },
	{ CODE_UMASK(0x3c, 0x02), 0xf },
	{ CODE_UMASK(0xc4, 0x04), 0xf },
	{ CODE_UMASK(0xc5, 0x04), 0xf },
	{ CODE_UMASK(0xca, 0x1e), 0xf },
	{ CODE_EVENT(0xa3), 0xf },
	{ CODE_EVENT(0x9c), 0xf },
	{ CODE_UMASK(0xc0, 0x01), 0x2 },
	{ CODE_RANGE(0xb7, 0xbc), 0xf },
	{ CODE_EVENT(0xc6), 0xf },
	{ CODE_RANGE(0xd0, 0xd3), 0xf });

CODE_RULES(broadwell_limits,
	{ CODE_UMASK(0x48, 0x01), 0x4 },
	{ CODE_WITH(0xa3, 0x08), 0x4 },
	{ CODE_EVENT(0xa3), 0xf },
	{ CODE_EVENT(0x9c), 0xf },
	{ CODE_UMASK(0xc0, 0x01), 0x2 },
	{ CODE_RANGE(0xb7, 0xbc), 0xf },
	{ CODE_EVENT(0xc6), 0xf },
	{ CODE_RANGE(0xd0, 0xd3), 0xf });

CODE_RULES(skylake_limits,
	{ CODE_UMASK(0xc0, 0x01), 0x2 },
	{ CODE_RANGE(0xb7, 0xbc), 0xf },
	{ CODE_EVENT(0xc6), 0xf },
	{ CODE_RANGE(0xd0, 0xd3), 0xf });

CODE_RULES(sunny_cove_limits,
	{ CODE_UMASK(0xa3, 0x04), 0xff },
	{ CODE_UMASK(0xa3, 0x10), 0xff },
	{ CODE_UMASK(0xa3, 0x14), 0xff },
	{ CODE_EVENT(0xa3), 0xf },
	{ CODE_RANGE(0x03, 0x0a), 0xf },
	{ CODE_RANGE(0x1f, 0x28), 0xf },
	{ CODE_EVENT(0x32), 0xf },
	{ CODE_RANGE(0x48, 0x56), 0xf },
	{ CODE_RANGE(0x60, 0x8b), 0xf },
	{ CODE_RANGE(0xa8, 0xb0), 0xf },
	{ CODE_RANGE(0xb7, 0xbd), 0xf },
	{ CODE_RANGE(0xd0, 0xe6), 0xf },
	{ CODE_RANGE(0xef, 0xf4), 0xf });

CODE_RULES(golden_cove_limits,
	{ CODE_EVENT(0x2e), 0xff },
	{ CODE_EVENT(0x3c), 0xff },
	{ CODE_RANGE(0x01, 0x8f), 0xf },
	{ CODE_UMASK(0xa3, 0x01), 0xf },
	{ CODE_UMASK(0xa3, 0x02), 0xf },
	{ CODE_UMASK(0xa3, 0x05), 0xf },
	{ CODE_UMASK(0xa3, 0x06), 0xf },
	{ CODE_UMASK(0xa3, 0x08), 0xf },
	{ CODE_UMASK(0xa3, 0x0c), 0xf },
	{ CODE_UMASK(0xa4, 0x04), 0x1 },
	{ CODE_UMASK(0xa4, 0x08), 0x1 },
	{ CODE_EVENT(0xce), 0x1 },
	{ CODE_RANGE(0xd0, 0xdf), 0xf });

CODE_RULES(lion_cove_limits,
	{ CODE_EVENT(0x20), 0xf },
	{ CODE_UMASK(0x48, 0x01), 0x4 },
	{ CODE_UMASK(0x75, 0x01), 0x4 },
	{ CODE_WITH(0xa3, 0x08), 0x4 },
	{ CODE_UMASK(0xa4, 0x04), 0x1 },
	{ CODE_UMASK(0xa4, 0x08), 0x1 },
	{ CODE_UMASK(0xa4, 0x10), 0x8 },
	{ CODE_UMASK(0xb1, 0x01), 0x8 },
	{ CODE_UMASK(0xd0, 0x87), 0x3ff },
	{ CODE_RANGE(0xd0, 0xdf), 0xf });

CODE_RULES(panther_cove_limits,
	{ CODE_EVENT(0x20), 0xf },
	{ CODE_UMASK(0x46, 0x04), 0xf },
	{ CODE_UMASK(0x46, 0x08), 0xf },
	{ CODE_UMASK(0x47, 0x08), 0xf },
	{ CODE_UMASK(0x48, 0x01), 0xf },
	{ CODE_UMASK(0x75, 0x02), 0xf },
	{ CODE_UMASK(0x76, 0x01), 0xf },
	{ CODE_EVENT(0x79), 0xf },
	{ CODE_UMASK(0xa4, 0x04), 0x1 },
	{ CODE_UMASK(0xa4, 0x08), 0x1 },
	{ CODE_UMASK(0xa4, 0x10), 0x8 },
	{ CODE_UMASK(0xb1, 0x01), 0x8 },
	{ CODE_UMASK(0xb2, 0x01), 0xf },
	{ CODE_UMASK(0xb2, 0x02), 0xf },
	{ CODE_EVENT(0xce), 0x1 },
	{ CODE_RANGE(0xd0, 0xd1), 0xf },
	{ CODE_EVENT(0xd4), 0xf },
	{ CODE_EVENT(0xdf), 0xf });

CODE_RULES(arctic_wolf_limits,
	{ CODE_UMASK(0x75, 0x01), 0x1 },
	{ CODE_UMASK(0x75, 0x02), 0x2 },
	{ CODE_UMASK(0xd3, 0x21), 0x1 },
	{ CODE_UMASK(0xd3, 0x22), 0x1 });

/* Events that a fixed counter counts too. */

CODE_RULES(reference_cycles_fixed,
	{ CODE_UMASK(0x3c, 0x01), PMUTAP_FIXED(2) });

CODE_RULES(skymont_fixed,
	{ CODE_UMASK(0x3c, 0x01), PMUTAP_FIXED(2) },
	{ CODE_UMASK(0x73, 0x00), PMUTAP_FIXED(4) },
	{ CODE_UMASK(0x9c, 0x01), PMUTAP_FIXED(5) },
	{ CODE_UMASK(0xc2, 0x02), PMUTAP_FIXED(6) });

/* Events that need a filter in another MSR. */

CODE_RULES(sandy_bridge_filters,
	{ CODE_EVENT(0xcd), PMUTAP_ADDRESS_LATENCY });

CODE_RULES(skylake_filters,
	{ CODE_EVENT(0xcd), PMUTAP_ADDRESS_LATENCY },
	{ CODE_UMASK(0xc6, 0x01), PMUTAP_ADDRESS_FRONTEND });

CODE_RULES(golden_cove_filters,
	{ CODE_EVENT(0xcd), PMUTAP_ADDRESS_LATENCY },
	{ CODE_UMASK(0xc6, 0x01), PMUTAP_ADDRESS_FRONTEND },
	{ CODE_UMASK(0xad, 0x40), PMUTAP_ADDRESS_FRONTEND },
	{ CODE_UMASK(0xc2, 0x04), PMUTAP_ADDRESS_FRONTEND });

CODE_RULES(redwood_cove_filters,
	{ CODE_EVENT(0xcd), PMUTAP_ADDRESS_LATENCY },
	{ CODE_WITH(0xc6, 0x02), PMUTAP_ADDRESS_FRONTEND },
	{ CODE_UMASK(0xad, 0x40), PMUTAP_ADDRESS_FRONTEND },
	{ CODE_UMASK(0xc2, 0x04), PMUTAP_ADDRESS_FRONTEND });

CODE_RULES(gracemont_filters,
	{ CODE_UMASK(0xd0, 0x05), PMUTAP_ADDRESS_LATENCY });

CODE_RULES(crestmont_filters,
	{ CODE_UMASK(0xd0, 0x05), PMUTAP_ADDRESS_LATENCY },
	{ CODE_UMASK(0x27, 0x01), 0x1328 },
	{ CODE_UMASK(0x27, 0x02), 0x1329 });

CODE_RULES(panther_cove_filters,
	{ CODE_EVENT(0x2a), PMUTAP_ADDRESS_OFF_MODULE },
	{ CODE_EVENT(0x4f), PMUTAP_ADDRESS_OFF_MODULE },
	{ CODE_EVENT(0xd6), PMUTAP_ADDRESS_OFF_MODULE },
	{ CODE_EVENT(0xcd), PMUTAP_ADDRESS_LATENCY },
	{ CODE_WITH(0xc6, 0x02), PMUTAP_ADDRESS_FRONTEND },
	{ CODE_UMASK(0xad, 0x40), PMUTAP_ADDRESS_FRONTEND },
	{ CODE_UMASK(0xc2, 0x04), PMUTAP_ADDRESS_FRONTEND });

CODE_RULES(arctic_wolf_filters,
	{ CODE_EVENT(0xb7), PMUTAP_ADDRESS_OFF_MODULE },
	{ CODE_UMASK(0xd0, 0x05), PMUTAP_ADDRESS_LATENCY },
	{ CODE_UMASK(0x27, 0x01), 0x1328 },
	{ CODE_UMASK(0x27, 0x02), 0x1329 });

/* These codes need a mask on every core that has them. */
CODE_RULES(unknown_filters,
	{ CODE_RANGE(0x2a, 0x2b), PMUTAP_ADDRESS_OFFCORE },
	{ CODE_EVENT(0xb7), PMUTAP_ADDRESS_OFFCORE },
	{ CODE_EVENT(0xbb), PMUTAP_ADDRESS_OFFCORE });

/*
 * perf's generic events. CYCLES() takes ref-cycles, the two stalled-cycles events and slots.
 * Each cache takes loads and load misses, then stores, store misses, prefetches and prefetch
 * misses if perf has names for these.
 */

GENERIC(sandy_bridge_generic,
	CYCLES(0x300, 0x180010e, 0x18001b1, NONE),
	L1D(0xf1d0, 0x151, 0xf2d0, 0x851, NONE, 0x24e),
	L1I(NONE, 0x280),
	DTLB(0x81d0, 0x108, 0x82d0, 0x149, NONE, NONE),
	ITLB(0x1085, 0x185),
	BRANCH(0xc4, 0xc5));

GENERIC(ivy_bridge_generic,
	CYCLES(0x300, 0x180010e, NONE, NONE),
	L1D(0xf1d0, 0x151, 0xf2d0, 0x851, NONE, 0x24e),
	L1I(NONE, 0x280),
	DTLB(0x81d0, 0x8108, 0x82d0, 0x149, NONE, NONE),
	ITLB(0x1085, 0x185),
	BRANCH(0xc4, 0xc5));

GENERIC(haswell_generic,
	CYCLES(0x300, NONE, NONE, NONE),
	L1D(0x81d0, 0x151, 0x82d0, NONE, NONE, NONE),
	L1I(NONE, 0x280),
	DTLB(0x81d0, 0x108, 0x82d0, 0x149, NONE, NONE),
	ITLB(0x6085, 0x185),
	BRANCH(0xc4, 0xc5));

GENERIC(skylake_generic,
	CYCLES(0x300, NONE, NONE, NONE),
	L1D(0x81d0, 0x151, 0x82d0, NONE, NONE, NONE),
	L1I(NONE, 0x283),
	DTLB(0x81d0, 0xe08, 0x82d0, 0xe49, NONE, NONE),
	ITLB(0x2085, 0xe85),
	BRANCH(0xc4, 0xc5));

GENERIC(sunny_cove_generic,
	CYCLES(0x300, NONE, NONE, 0x400),
	L1D(0x81d0, 0x151, 0x82d0, NONE, NONE, NONE),
	L1I(NONE, 0x283),
	DTLB(0x81d0, 0xe08, 0x82d0, 0xe49, NONE, NONE),
	ITLB(NONE, 0xe85),
	BRANCH(0xc4, 0xc5));

GENERIC(golden_cove_generic,
	CYCLES(0x13c, NONE, NONE, 0x400),
	L1D(0x81d0, 0xe124, 0x82d0, NONE, NONE, NONE),
	L1I(NONE, 0xe424),
	DTLB(0x81d0, 0xe12, 0x82d0, 0xe13, NONE, NONE),
	ITLB(NONE, 0xe11),
	BRANCH(0x4c4, 0x4c5));

/* Linux keeps umask 4 for the branches, which here selects only those that are not taken. */
GENERIC(cougar_cove_generic,
	CYCLES(0x13c, NONE, NONE, 0x400),
	L1D(0x81d0, 0xe124, 0x82d0, NONE, NONE, NONE),
	L1I(NONE, 0xe424),
	DTLB(0x81d0, 0xe12, 0x82d0, 0xe13, NONE, NONE),
	ITLB(NONE, 0xe11),
	BRANCH(0xc4, 0xc5));

GENERIC(gracemont_generic,
	CYCLES(0x13c, NONE, NONE, NONE),
	L1D(0x81d0, NONE, 0x82d0, NONE, NONE, NONE),
	L1I(0x380, 0x280),
	DTLB(0x81d0, 0xe08, 0x82d0, 0xe49, NONE, NONE),
	ITLB(NONE, 0x481),
	BRANCH(0xc4, 0xc5));

GENERIC(unknown_generic,
	CYCLES(0x300, NONE, NONE, NONE),
	L1D(NONE, NONE, NONE, NONE, NONE, NONE),
	L1I(NONE, NONE),
	DTLB(NONE, NONE, NONE, NONE, NONE, NONE),
	ITLB(NONE, NONE),
	BRANCH(NONE, NONE));

/*
 * pmutap's load events: the hits and misses of each level, and between those of the L3 the hits
 * that needed a snoop. A design has only the fewest events from which all hits and misses
 * follow, because they compete for counters 0 to 3.
 */

/* Beyond the L1, the load events of Sandy and Ivy Bridge lose 256-bit loads. */
LOADS(sandy_bridge_loads,
	L1(EVENT(0x01d1), NO_EVENT),
	L2(DEMAND_EVENT(0x0124), NO_EVENT),
	L3(DEMAND_OFFCORE(0x3f803c0001), NO_EVENT, DEMAND_OFFCORE(0x300400001)));

LOADS(sandy_bridge_ep_loads,
	L1(EVENT(0x01d1), NO_EVENT),
	L2(DEMAND_EVENT(0x0124), NO_EVENT),
	L3(DEMAND_OFFCORE(0x3f803c0001), NO_EVENT, DEMAND_OFFCORE(0x3fffc20001)));

/* 0x07d2 is XSNP_MISS, XSNP_HIT and XSNP_HITM on one counter. */
LOADS(haswell_loads,
	L1(EVENT(0x01d1), NO_EVENT),
	L2(EVENT(0x02d1), EVENT(0x10d1)),
	L3(EVENT(0x04d1), EVENT(0x07d2), EVENT(0x20d1)));

LOADS(broadwell_de_loads,
	L1(EVENT(0x01d1), NO_EVENT),
	L2(EVENT(0x02d1), EVENT(0x10d1)),
	L3(EVENT(0x04d1), EVENT(0x07d2), WRONG("the L3 miss events of Xeon D are wrong")));

LOADS(skylake_loads,
	L1(EVENT(0x01d1), EVENT(0x08d1)),
	L2(NO_EVENT, EVENT(0x10d1)),
	L3(NO_EVENT, NO_EVENT, EVENT(0x20d1)));

/* Lion Cove's L1 has two levels. The second umask selects the outer one. */
LOADS(lion_cove_loads,
	L1(EVENT(0x100000001d1), EVENT(0x08d1)),
	L2(NO_EVENT, EVENT(0x10d1)),
	L3(NO_EVENT, NO_EVENT, EVENT(0x20d1)));

LOADS(gracemont_loads,
	L1(EVENT(0x01d1), NO_EVENT),
	L2(EVENT(0x02d1), NO_EVENT),
	L3(EVENT(0x04d1), NO_EVENT, EVENT(0x80d1)));

LOADS(crestmont_loads,
	L1(EVENT(0x01d1), EVENT(0x40d1)),
	L2(NO_EVENT, EVENT(0x80d1)),
	L3(EVENT(0x1cd1), NO_EVENT, NO_EVENT));

LOADS(unknown_loads,
	L1(NO_EVENT, NO_EVENT),
	L2(NO_EVENT, NO_EVENT),
	L3(NO_EVENT, NO_EVENT, NO_EVENT));

/*
 * Floating-point arithmetic. SINGLES() and DOUBLES() take scalar instructions and those of 128, 256
 * and 512 bits. LANES() takes the events that add up both precisions, which perf's metrics use.
 */

/* These count each time that an instruction is executed, and one that waits for a load is retried. */
FP(sandy_bridge_fp,
	SINGLES(EXECUTED_EVENT(0x2010), EXECUTED_EVENT(0x4010), EXECUTED_EVENT(0x0111), NO_EVENT),
	DOUBLES(EXECUTED_EVENT(0x8010), EXECUTED_EVENT(0x1010), EXECUTED_EVENT(0x0211), NO_EVENT),
	LANES(NO_EVENT, NO_EVENT, NO_EVENT),
	OPERATIONS(NO_EVENT, NO_EVENT));

FP(broadwell_fp,
	SINGLES(EVENT(0x02c7), EVENT(0x08c7), EVENT(0x20c7), NO_EVENT),
	DOUBLES(EVENT(0x01c7), EVENT(0x04c7), EVENT(0x10c7), NO_EVENT),
	LANES(EVENT(0x03c7), EVENT(0x18c7), NO_EVENT),
	OPERATIONS(NO_EVENT, NO_EVENT));

FP(skylake_fp,
	SINGLES(EVENT(0x02c7), EVENT(0x08c7), EVENT(0x20c7), SERVER_EVENT(0x80c7)),
	DOUBLES(EVENT(0x01c7), EVENT(0x04c7), EVENT(0x10c7), SERVER_EVENT(0x40c7)),
	LANES(EVENT(0x03c7), EVENT(0x18c7), SERVER_EVENT(0x60c7)),
	OPERATIONS(NO_EVENT, NO_EVENT));

FP(sunny_cove_fp,
	SINGLES(EVENT(0x02c7), EVENT(0x08c7), EVENT(0x20c7), EVENT(0x80c7)),
	DOUBLES(EVENT(0x01c7), EVENT(0x04c7), EVENT(0x10c7), EVENT(0x40c7)),
	LANES(EVENT(0x03c7), EVENT(0x18c7), EVENT(0x60c7)),
	OPERATIONS(NO_EVENT, NO_EVENT));

/* FP_INST_RETIRED counts by the type of an instruction's sources, and not only arithmetic. */
FP(crestmont_fp,
	SINGLES(NO_EVENT, NO_EVENT, NO_EVENT, NO_EVENT),
	DOUBLES(NO_EVENT, NO_EVENT, NO_EVENT, NO_EVENT),
	LANES(NO_EVENT, NO_EVENT, NO_EVENT),
	OPERATIONS(EVENT(0x02c8), EVENT(0x01c8)));

/* Haswell's AVX_INSTS.ALL counts loads, stores and shuffles too, and no scalar or SSE instruction. */
FP(no_fp,
	SINGLES(NO_EVENT, NO_EVENT, NO_EVENT, NO_EVENT),
	DOUBLES(NO_EVENT, NO_EVENT, NO_EVENT, NO_EVENT),
	LANES(NO_EVENT, NO_EVENT, NO_EVENT),
	OPERATIONS(NO_EVENT, NO_EVENT));

/*
 * LINES() takes the fills of the L1 data cache and of the L2. WALKS() takes the completed page walks
 * for loads, stores and code. perf's generic events count walks that begin on some cores, and
 * first-level misses on others.
 */

FILLS(sandy_bridge_fills,
	LINES(EVENT(0x0151), EVENT(0x07f1)),
	WALKS(EVENT(0x0208), EVENT(0x0249), EVENT(0x0285)));

FILLS(ivy_bridge_fills,
	LINES(EVENT(0x0151), EVENT(0x07f1)),
	WALKS(EVENT(0x8208), EVENT(0x0249), EVENT(0x0285)));

FILLS(haswell_fills,
	LINES(EVENT(0x0151), EVENT(0x07f1)),
	WALKS(EVENT(0x0e08), EVENT(0x0e49), EVENT(0x0e85)));

FILLS(skylake_fills,
	LINES(EVENT(0x0151), EVENT(0x1ff1)),
	WALKS(EVENT(0x0e08), EVENT(0x0e49), EVENT(0x0e85)));

FILLS(golden_cove_fills,
	LINES(EVENT(0x0151), EVENT(0x1f25)),
	WALKS(EVENT(0x0e12), EVENT(0x0e13), EVENT(0x0e11)));

/* Lines from the L2 fill the outer level of the L1. */
FILLS(lion_cove_fills,
	LINES(EVENT(0x0451), EVENT(0x1f25)),
	WALKS(EVENT(0x0e12), EVENT(0x0e13), EVENT(0x0e11)));

FILLS(gracemont_fills,
	LINES(NO_EVENT, NO_EVENT),
	WALKS(EVENT(0x0e08), EVENT(0x0e49), EVENT(0x0e85)));

/* 0x1e25 is L2_LINES_IN in the states S, E, M and F on one counter. */
FILLS(crestmont_fills,
	LINES(NO_EVENT, EVENT(0x1e25)),
	WALKS(EVENT(0x0e08), EVENT(0x0e49), EVENT(0x0e85)));

/* Skymont adds the state I. */
FILLS(skymont_fills,
	LINES(NO_EVENT, EVENT(0x1f25)),
	WALKS(EVENT(0x0e08), EVENT(0x0e49), EVENT(0x0e85)));

FILLS(unknown_fills,
	LINES(NO_EVENT, NO_EVENT),
	WALKS(NO_EVENT, NO_EVENT, NO_EVENT));

/*
 * Offcore events. RESPONSES() takes L3 hit, L3 miss, local DRAM and remote DRAM. LLC() and
 * NODE() are generic events, as above. READS() takes the reads from any DRAM, from the local
 * node, from another cluster of the socket, and from another socket.
 */

OFFCORE(sandy_bridge_offcore,
	.family = BITS_SNB,
	.snoops = 0x3f80000000,
	.all_reads = 0x3f7,
	.responses = RESPONSES(0x3f803c0000, 0x300400000, 0x300400000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f00400000,
	.local_supplier = BIT(22),
	LLC(0x10081, 0x3fffc00081, 0x10102, 0x3fffc00102, 0x10030, 0x3fffc00030),
	NODE(0x1fffc00081, 0x1fff800081, 0x1fffc00102, 0x1fff800102, 0x1fffc00030, 0x1fff800030),
	.reads = READS(0x3004003f7, NONE, NONE, NONE),
	.read_notes = NONE,
	.one_socket_snoops = NONE);

OFFCORE(sandy_bridge_ep_offcore,
	.family = BITS_SNB,
	.snoops = 0x3f80000000,
	.all_reads = 0x3f7,
	.responses = RESPONSES(0x3f803c0000, 0x3fffc20000, 0x600400000, 0x67f800000),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f30400000,
	.local_supplier = BIT(22),
	LLC(0x10081, 0x3fffc00081, 0x10102, 0x3fffc00102, 0x10030, 0x3fffc00030),
	NODE(0x1fffc00081, 0x1fff800081, 0x1fffc00102, 0x1fff800102, 0x1fffc00030, 0x1fff800030),
	.reads = READS(0x67fc003f7, 0x6004003f7, NONE, 0x67f8003f7),
	.read_notes = NONE,
	.one_socket_snoops = 0x180000000);

OFFCORE(haswell_offcore,
	.family = BITS_SNB,
	.snoops = 0x3f80000000,
	.all_reads = 0x7f7,
	.responses = RESPONSES(0x3f803c0000, 0x3fffc00000, 0x100400000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f00400000,
	.local_supplier = BIT(22),
	LLC(0x10001, 0x3fb8400001, 0x10002, 0x3fb8400002, NONE, NONE),
	NODE(0x1f80400001, 0x1fb8000001, 0x1f80400002, 0x1fb8000002, NONE, NONE),
	.reads = READS(0x1004007f7, NONE, NONE, NONE),
	.read_notes = NONE,
	.one_socket_snoops = NONE);

OFFCORE(haswell_ep_offcore,
	.family = BITS_SNB,
	.snoops = 0x3f80000000,
	.all_reads = 0x7f7,
	.responses = RESPONSES(0x3f803c0000, 0x3fbfc00000, 0x600400000, 0x63f800000),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f30400000,
	.local_supplier = BIT(22),
	LLC(0x10001, 0x3fb8400001, 0x10002, 0x3fb8400002, NONE, NONE),
	NODE(0x1f80400001, 0x1fb8000001, 0x1f80400002, 0x1fb8000002, NONE, NONE),
	.reads = READS(0x63fc007f7, 0x6004007f7, NONE, 0x63f8007f7),
	.read_notes = NONE,
	.one_socket_snoops = 0x180000000);

OFFCORE(broadwell_offcore,
	.family = BITS_BDW,
	.snoops = 0x3f80000000,
	.all_reads = 0x7f7,
	.responses = RESPONSES(0x3f803c0000, 0x3fbc000000, 0x3f84000000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f04000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x1fbc000001, 0x10002, 0x1fbc000002, NONE, NONE),
	NODE(0x1f84000001, 0x1fb8000001, 0x1f84000002, 0x1fb8000002, NONE, NONE),
	.reads = READS(0x7840007f7, NONE, NONE, NONE),
	.read_notes = NONE,
	.one_socket_snoops = NONE);

OFFCORE(broadwell_ep_offcore,
	.family = BITS_BDW,
	.snoops = 0x3f80000000,
	.all_reads = 0x7f7,
	.responses = RESPONSES(0x3f803c0000, 0x3fbfc00000, 0x604000000, 0x63bc00000),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f34000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x1fbc000001, 0x10002, 0x1fbc000002, NONE, NONE),
	NODE(0x1f84000001, 0x1fb8000001, 0x1f84000002, 0x1fb8000002, NONE, NONE),
	.reads = READS(0x63fc007f7, 0x6040007f7, NONE, 0x63bc007f7),
	.read_notes = NONE,
	.one_socket_snoops = 0x180000000);

/* Xeon D has one socket, so its reads accept a response for which no snoop was sent. */
OFFCORE(broadwell_de_offcore,
	.family = BITS_BDW,
	.snoops = 0x3f80000000,
	.all_reads = 0x7f7,
	.responses = RESPONSES(0x3f803c0000, 0x3fbc000000, 0x3f84000000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f34000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x1fbc000001, 0x10002, 0x1fbc000002, NONE, NONE),
	NODE(0x1f84000001, 0x1fb8000001, 0x1f84000002, 0x1fb8000002, NONE, NONE),
	.reads = READS(0x7840007f7, 0x7840007f7, NONE, 0x63bc007f7),
	.read_notes = REASON(UNLISTED_MASK),
	.one_socket_snoops = NONE);

OFFCORE(skylake_offcore,
	.family = BITS_SKL,
	.snoops = 0x3fc0000000,
	.all_reads = NONE,
	.responses = RESPONSES(0x3fc01c0000, 0x3ffc400000, 0x3fc4000000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f04000000,
	.local_supplier = BIT(26),
	LLC(0x3fc0010001, 0x3ffc020001, 0x3fc0010002, 0x3ffc020002, NONE, NONE),
	NODE(0x1fc4000001, 0x1ff8000001, 0x1fc4000002, 0x1ff8000002, NONE, NONE),
	.reads = READS(0x7840007f7, NONE, NONE, NONE),
	.read_notes = REASON(UNLISTED_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(skylake_sp_offcore,
	.family = BITS_SKX,
	.snoops = 0x3f80000000,
	.all_reads = 0x7f7,
	.responses = RESPONSES(0x3f803c0000, 0x3fbc000000, 0x604000000, 0x63b800000),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f34000000,
	.local_supplier = BIT(26),
	LLC(0x3fc0010001, 0x3ffc020001, 0x3fc0010002, 0x3ffc020002, NONE, NONE),
	NODE(0x1fc4000001, 0x1ff8000001, 0x1fc4000002, 0x1ff8000002, NONE, NONE),
	.reads = READS(0x63f8007f7, 0x6040007f7, NONE, 0x63b8007f7),
	.read_notes = NONE,
	.one_socket_snoops = 0x180000000);

OFFCORE(ice_lake_offcore,
	.family = BITS_ICL,
	.snoops = 0x3f80000000,
	.all_reads = NONE,
	.responses = RESPONSES(0x3fc03c0000, 0x3fffc00000, 0x184000000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f04000000,
	.local_supplier = BIT(26),
	LLC(0x3fc0010001, 0x3ffc020001, 0x3fc0010002, 0x3ffc020002, NONE, NONE),
	NODE(0x1fc4000001, 0x1ff8000001, 0x1fc4000002, 0x1ff8000002, NONE, NONE),
	.reads = READS(0x184000477, NONE, NONE, NONE),
	.read_notes = REASON(NO_L3_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(ice_lake_sp_offcore,
	.family = BITS_ICX,
	.snoops = 0x3f80000000,
	.all_reads = 0x477,
	.responses = RESPONSES(0x3f803c0000, 0x3f3fc00000, 0x104000000, 0x730000000),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f34000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x3fbfc00001, 0x3f3ffc0002, 0x3f3fc00002, NONE, NONE),
	NODE(0x104000001, 0x730000001, 0x104000002, 0x730000002, NONE, NONE),
	.reads = READS(0x73c000477, 0x104000477, 0x708000477, 0x730000477),
	.read_notes = REASON(NO_L3_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(alder_lake_offcore,
	.family = BITS_GLC,
	.snoops = 0x3f80000000,
	.all_reads = NONE,
	.responses = RESPONSES(0x3f803c0000, 0x3fbfc00000, 0x184000000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f04000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x3fbfc00001, 0x10002, 0x3fbfc00002, NONE, NONE),
	NODE(NONE, NONE, NONE, NONE, NONE, NONE),
	.reads = READS(0x184004477, NONE, NONE, NONE),
	.read_notes = REASON(UNLISTED_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(sapphire_rapids_offcore,
	.family = BITS_SPR,
	.snoops = 0x3f80000000,
	.all_reads = 0x4477,
	.responses = RESPONSES(0x3f803c0000, 0x3f3fc00000, 0x104000000, 0x730000000),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f34000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x3fbfc00001, 0x3f3ffc0002, 0x3f3fc00002, NONE, NONE),
	NODE(0x104000001, 0x730000001, NONE, NONE, NONE, NONE),
	.reads = READS(0x73c004477, 0x104004477, 0x708004477, 0x730004477),
	.read_notes = REASON(NO_L3_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(lunar_lake_offcore,
	.family = BITS_LNC,
	.snoops = NONE,
	.all_reads = NONE,
	.responses = RESPONSES(NONE, 0x9e7fa000000, 0x1e780000000, NONE),
	.l3_suppliers = 0x18003c0000,
	.every_miss = 0x1e780000000,
	.local_supplier = NONE,
	LLC(0x10001, 0x9e7fa000001, 0x10002, 0x9e7fa000002, NONE, NONE),
	NODE(NONE, NONE, NONE, NONE, NONE, NONE),
	.reads = READS(0x1e780004477, NONE, NONE, NONE),
	.read_notes = REASON(UNLISTED_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(arrow_lake_offcore,
	.family = BITS_LNC,
	.snoops = NONE,
	.all_reads = NONE,
	.responses = RESPONSES(NONE, 0xfe7f8000000, 0x1e780000000, NONE),
	.l3_suppliers = 0x18003c0000,
	.every_miss = 0x1e780000000,
	.local_supplier = NONE,
	LLC(0x10001, 0xfe7f8000001, 0x10002, 0xfe7f8000002, NONE, NONE),
	NODE(NONE, NONE, NONE, NONE, NONE, NONE),
	.reads = READS(0x1e780004477, NONE, NONE, NONE),
	.read_notes = REASON(UNLISTED_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(gracemont_offcore,
	.family = BITS_GRT,
	.snoops = 0x3f80000000,
	.all_reads = NONE,
	.responses = RESPONSES(0x1f803c0000, 0x3f84400000, 0x784000000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f04000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x3f84400001, 0x10002, 0x3f84400002, NONE, NONE),
	NODE(NONE, NONE, NONE, NONE, NONE, NONE),
	.reads = READS(0x784000477, NONE, NONE, NONE),
	.read_notes = REASON(UNLISTED_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(crestmont_offcore,
	.family = BITS_GRT,
	.snoops = 0x3f80000000,
	.all_reads = NONE,
	.responses = RESPONSES(0x3f803c0000, 0x3fbfc00000, 0x184000000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f04000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x3fbfc00001, 0x10002, 0x3fbfc00002, NONE, NONE),
	NODE(NONE, NONE, NONE, NONE, NONE, NONE),
	.reads = READS(0x184000477, NONE, NONE, NONE),
	.read_notes = REASON(UNLISTED_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(sierra_forest_offcore,
	.family = BITS_SRF,
	.snoops = 0x3f80000000,
	.all_reads = NONE,
	.responses = RESPONSES(0x3f803c0000, 0x3fbfc00000, 0x184000000, 0x730000000),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f34000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x3fbfc00001, 0x10002, 0x3fbfc00002, NONE, NONE),
	NODE(NONE, NONE, NONE, NONE, NONE, NONE),
	.reads = READS(0x7bc000477, 0x184000477, 0x708000477, 0x730000477),
	.read_notes = REASON(UNLISTED_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(skymont_offcore,
	.family = BITS_SKT,
	.snoops = NONE,
	.all_reads = NONE,
	.responses = RESPONSES(NONE, 0x13fbfc00000, 0x1fbc000000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f04000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x13fbfc00001, 0x10002, 0x13fbfc00002, NONE, NONE),
	NODE(NONE, NONE, NONE, NONE, NONE, NONE),
	.reads = READS(0x1fbc000477, NONE, NONE, NONE),
	.read_notes = REASON(UNLISTED_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(darkmont_offcore,
	.family = BITS_SKT,
	.snoops = NONE,
	.all_reads = NONE,
	.responses = RESPONSES(NONE, 0x13fbfc00000, 0x7bc000000, NONE),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f04000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x13fbfc00001, 0x10002, 0x13fbfc00002, NONE, NONE),
	NODE(NONE, NONE, NONE, NONE, NONE, NONE),
	.reads = READS(0x7bc000477, NONE, NONE, NONE),
	.read_notes = REASON(UNLISTED_PREFETCHES),
	.one_socket_snoops = NONE);

OFFCORE(clearwater_forest_offcore,
	.family = BITS_SRF,
	.snoops = NONE,
	.all_reads = NONE,
	.responses = RESPONSES(NONE, 0x33fbfc00000, 0x784000000, 0x730000000),
	.l3_suppliers = 0x3c0000,
	.every_miss = 0x1f34000000,
	.local_supplier = BIT(26),
	LLC(0x10001, 0x33fbfc00001, 0x10002, 0x33fbfc00002, NONE, NONE),
	NODE(NONE, NONE, NONE, NONE, NONE, NONE),
	.reads = READS(0x7bc000477, 0x784000477, 0x708000477, 0x730000477),
	.read_notes = REASON(UNLISTED_PREFETCHES),
	.one_socket_snoops = NONE);

#endif /* __KERNEL__ */

DESIGN(sandy_bridge,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x01bb),
	.extra_bits = VALID_BITS(0x3f807f8fff, 0x3f807f8fff, NONE),
	.prefetchers = CORE_PREFETCHERS,
	.name = "Sandy Bridge",
	.hidden_prefetchers = false,
	.counters = 0xf | FIXED_0_TO_2,
	.counters_no_smt = 0xf0,
	.config_bits = NONE,
	.limits = sandy_bridge_limits,
	.fixed_events = NONE,
	.filter_msrs = sandy_bridge_filters,
	.width = 4,
	.loads_per_cycle = 2,
	.outer_l1 = NONE,
	.generic = sandy_bridge_generic,
	.loads = sandy_bridge_loads,
	.fp = sandy_bridge_fp,
	.fills = sandy_bridge_fills,
	.load_sums = LOAD_SUMS_NONE,
	.snoops_apart = true,
	.names = NAMES_SANDY_BRIDGE,
	.client = &sandy_bridge_offcore,
	.server = NONE,
	.errata = ERRATUM(BJ122));

DESIGN(sandy_bridge_ep,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x01bb),
	.extra_bits = VALID_BITS(0x3fffff8fff, 0x3fffff8fff, NONE),
	.prefetchers = CORE_PREFETCHERS,
	.name = "Sandy Bridge",
	.hidden_prefetchers = false,
	.counters = 0xf | FIXED_0_TO_2,
	.counters_no_smt = 0xf0,
	.config_bits = NONE,
	.limits = sandy_bridge_limits,
	.fixed_events = NONE,
	.filter_msrs = sandy_bridge_filters,
	.width = 4,
	.loads_per_cycle = 2,
	.outer_l1 = NONE,
	.generic = sandy_bridge_generic,
	.loads = sandy_bridge_ep_loads,
	.fp = sandy_bridge_fp,
	.fills = sandy_bridge_fills,
	.load_sums = LOAD_SUMS_NONE,
	.snoops_apart = true,
	.names = NAMES_SANDY_BRIDGE,
	.client = NONE,
	.server = &sandy_bridge_ep_offcore,
	.errata = ERRATUM(BJ122) | ERRATUM(BT241));

DESIGN(ivy_bridge,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x01bb),
	.extra_bits = VALID_BITS(0x3f807f8fff, 0x3f807f8fff, NONE),
	.prefetchers = CORE_PREFETCHERS,
	.name = "Ivy Bridge",
	.hidden_prefetchers = false,
	.counters = 0xf | FIXED_0_TO_2,
	.counters_no_smt = 0xf0,
	.config_bits = NONE,
	.limits = ivy_bridge_limits,
	.fixed_events = NONE,
	.filter_msrs = sandy_bridge_filters,
	.width = 4,
	.loads_per_cycle = 2,
	.outer_l1 = NONE,
	.generic = ivy_bridge_generic,
	.loads = sandy_bridge_loads,
	.fp = sandy_bridge_fp,
	.fills = ivy_bridge_fills,
	.load_sums = LOAD_SUMS_EXACT,
	.snoops_apart = true,
	.names = NAMES_IVY_BRIDGE,
	.client = &sandy_bridge_offcore,
	.server = NONE,
	.errata = ERRATUM(BV98));

DESIGN(ivy_bridge_ep,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x01bb),
	.extra_bits = VALID_BITS(0x3fffff8fff, 0x3fffff8fff, NONE),
	.prefetchers = CORE_PREFETCHERS,
	.name = "Ivy Bridge",
	.hidden_prefetchers = false,
	.counters = 0xf | FIXED_0_TO_2,
	.counters_no_smt = 0xf0,
	.config_bits = NONE,
	.limits = ivy_bridge_limits,
	.fixed_events = NONE,
	.filter_msrs = sandy_bridge_filters,
	.width = 4,
	.loads_per_cycle = 2,
	.outer_l1 = NONE,
	.generic = ivy_bridge_generic,
	.loads = sandy_bridge_ep_loads,
	.fp = sandy_bridge_fp,
	.fills = ivy_bridge_fills,
	.load_sums = LOAD_SUMS_EXACT,
	.snoops_apart = true,
	.names = NAMES_IVY_BRIDGE,
	.client = NONE,
	.server = &sandy_bridge_ep_offcore,
	.errata = ERRATUM(BV98));

DESIGN(haswell,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x01bb),
	.extra_bits = VALID_BITS(0x3fffff8fff, 0x3fffff8fff, NONE),
	.prefetchers = CORE_PREFETCHERS,
	.name = "Haswell",
	.hidden_prefetchers = false,
	.counters = 0xf | FIXED_0_TO_2,
	.counters_no_smt = 0xf0,
	.config_bits = NONE,
	.limits = haswell_limits,
	.fixed_events = NONE,
	.filter_msrs = sandy_bridge_filters,
	.width = 4,
	.loads_per_cycle = 2,
	.outer_l1 = NONE,
	.generic = haswell_generic,
	.loads = haswell_loads,
	.fp = no_fp,
	.fills = haswell_fills,
	.load_sums = LOAD_SUMS_EXACT,
	.snoops_apart = true,
	.names = NAMES_HASWELL,
	.client = &haswell_offcore,
	.server = &haswell_ep_offcore,
	.errata = ERRATUM(HSD29) | ERRATUM(HSD25) | ERRATUM(HSD74) |
		  ERRATUM(HSD76) | ERRATUM(HSD78) | ERRATUM(HSD61));

DESIGN(broadwell,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x01bb),
	.extra_bits = VALID_BITS(0x3fffff8fff, 0x3fffff8fff, NONE),
	.prefetchers = CORE_PREFETCHERS,
	.name = "Broadwell",
	.hidden_prefetchers = false,
	.counters = 0xf | FIXED_0_TO_2,
	.counters_no_smt = 0xf0,
	.config_bits = NONE,
	.limits = broadwell_limits,
	.fixed_events = NONE,
	.filter_msrs = sandy_bridge_filters,
	.width = 4,
	.loads_per_cycle = 2,
	.outer_l1 = NONE,
	.generic = haswell_generic,
	.loads = haswell_loads,
	.fp = broadwell_fp,
	.fills = haswell_fills,
	.load_sums = LOAD_SUMS_EXACT,
	.snoops_apart = true,
	.names = NAMES_HASWELL,
	.client = &broadwell_offcore,
	.server = &broadwell_ep_offcore,
	.errata = ERRATUM(UPPER_COUNTERS) | ERRATUM(BDM100) | ERRATUM(BDM35) |
		  ERRATUM(BDM76));

DESIGN(broadwell_de,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x01bb),
	.extra_bits = VALID_BITS(0x3fffff8fff, 0x3fffff8fff, NONE),
	.prefetchers = CORE_PREFETCHERS,
	.name = "Broadwell",
	.hidden_prefetchers = false,
	.counters = 0xf | FIXED_0_TO_2,
	.counters_no_smt = 0xf0,
	.config_bits = NONE,
	.limits = broadwell_limits,
	.fixed_events = NONE,
	.filter_msrs = sandy_bridge_filters,
	.width = 4,
	.loads_per_cycle = 2,
	.outer_l1 = NONE,
	.generic = haswell_generic,
	.loads = broadwell_de_loads,
	.fp = broadwell_fp,
	.fills = haswell_fills,
	.load_sums = LOAD_SUMS_EXACT,
	.snoops_apart = true,
	.names = NAMES_HASWELL,
	.client = NONE,
	.server = &broadwell_de_offcore,
	.errata = ERRATUM(UPPER_COUNTERS) | ERRATUM(BDM100) | ERRATUM(BDM35) |
		  ERRATUM(BDM76) | ERRATUM(BDE70));

DESIGN(skylake,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x01bb),
	.extra_bits = VALID_BITS(0x3fffff8fff, 0x3fffff8fff, 0x7fff17),
	.prefetchers = CORE_PREFETCHERS,
	.name = "Skylake",
	.hidden_prefetchers = true,
	.counters = 0xf | FIXED_0_TO_2,
	.counters_no_smt = 0xf0,
	.config_bits = NONE,
	.limits = skylake_limits,
	.fixed_events = NONE,
	.filter_msrs = skylake_filters,
	.width = 4,
	.loads_per_cycle = 2,
	.outer_l1 = NONE,
	.generic = skylake_generic,
	.loads = skylake_loads,
	.fp = skylake_fp,
	.fills = skylake_fills,
	.load_sums = LOAD_SUMS_EXACT,
	.snoops_apart = false,
	.names = NAMES_SKYLAKE,
	.client = &skylake_offcore,
	.server = &skylake_sp_offcore,
	.errata = ERRATUM(SKL057));

/* From here on a load can be served by renaming, so the load ports are no limit. */
DESIGN(sunny_cove,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x01bb),
	.extra_bits = VALID_BITS(0x3fffffbfff, 0x3fffffbfff, 0x7fff17),
	.prefetchers = CORE_PREFETCHERS,
	.name = "Sunny Cove",
	.hidden_prefetchers = true,
	.counters = 0xff | FIXED_0_TO_3,
	.counters_no_smt = NONE,
	.config_bits = NONE,
	.limits = sunny_cove_limits,
	.fixed_events = NONE,
	.filter_msrs = skylake_filters,
	.width = 5,
	.loads_per_cycle = 5,
	.outer_l1 = NONE,
	.generic = sunny_cove_generic,
	.loads = skylake_loads,
	.fp = sunny_cove_fp,
	.fills = skylake_fills,
	.load_sums = LOAD_SUMS_EXACT,
	.snoops_apart = false,
	.names = NAMES_SKYLAKE,
	.client = &ice_lake_offcore,
	.server = &ice_lake_sp_offcore,
	.errata = NONE);

/* Also Raptor Cove. CoreFreq has the adaptive prefetcher's switch at bit 5, and LIKWID at 6. */
DESIGN(golden_cove,
	.offcore_code = OFFCORE_CODES(0x012a, 0x012b),
	.extra_bits = VALID_BITS(0x3fffffffff, 0x3fffffffff, 0x7fff1f),
	.prefetchers = CORE_PREFETCHERS | PMUTAP_PREFETCH_L2_ADAPTIVE,
	.name = "Golden Cove",
	.hidden_prefetchers = true,
	.counters = 0xff | FIXED_0_TO_3,
	.counters_no_smt = NONE,
	.config_bits = NONE,
	.limits = golden_cove_limits,
	.fixed_events = reference_cycles_fixed,
	.filter_msrs = golden_cove_filters,
	.width = 6,
	.loads_per_cycle = 6,
	.outer_l1 = NONE,
	.generic = golden_cove_generic,
	.loads = skylake_loads,
	.fp = skylake_fp,
	.fills = golden_cove_fills,
	.load_sums = LOAD_SUMS_EXACT,
	.snoops_apart = false,
	.names = NAMES_GOLDEN_COVE,
	.client = &alder_lake_offcore,
	.server = &sapphire_rapids_offcore,
	.errata = ERRATUM(ADL038));

DESIGN(redwood_cove,
	.offcore_code = OFFCORE_CODES(0x012a, 0x012b),
	.extra_bits = VALID_BITS(0x3fffffffff, 0x3fffffffff, 0x7fff1f),
	.prefetchers = METEOR_LAKE_PREFETCHERS,
	.name = "Redwood Cove",
	.hidden_prefetchers = true,
	.counters = 0xff | FIXED_0_TO_3,
	.counters_no_smt = NONE,
	.config_bits = NONE,
	.limits = golden_cove_limits,
	.fixed_events = reference_cycles_fixed,
	.filter_msrs = redwood_cove_filters,
	.width = 6,
	.loads_per_cycle = 6,
	.outer_l1 = NONE,
	.generic = golden_cove_generic,
	.loads = skylake_loads,
	.fp = skylake_fp,
	.fills = golden_cove_fills,
	.load_sums = LOAD_SUMS_EXACT,
	.snoops_apart = false,
	.names = NAMES_GOLDEN_COVE,
	.client = &alder_lake_offcore,
	.server = &sapphire_rapids_offcore,
	.errata = NONE);

DESIGN(lion_cove_lunar,
	.offcore_code = OFFCORE_CODES(0x012a, 0x012b),
	.extra_bits = VALID_BITS(0xfffffffffff, 0xfffffffffff, 0x7fff1f),
	.prefetchers = METEOR_LAKE_PREFETCHERS,
	.name = "Lion Cove",
	.hidden_prefetchers = true,
	.counters = 0x3ff | FIXED_0_TO_3,
	.counters_no_smt = NONE,
	.config_bits = VERSION_6_BITS,
	.limits = lion_cove_limits,
	.fixed_events = reference_cycles_fixed,
	.filter_msrs = redwood_cove_filters,
	.width = 8,
	.loads_per_cycle = 8,
	.outer_l1 = 192 << 10,
	.generic = golden_cove_generic,
	.loads = lion_cove_loads,
	.fp = broadwell_fp,
	.fills = lion_cove_fills,
	.load_sums = LOAD_SUMS_BOUNDED,
	.snoops_apart = false,
	.names = NAMES_GOLDEN_COVE,
	.client = &lunar_lake_offcore,
	.server = NONE,
	.errata = NONE);

DESIGN(lion_cove_arrow,
	.offcore_code = OFFCORE_CODES(0x012a, 0x012b),
	.extra_bits = VALID_BITS(0xfffffffffff, 0xfffffffffff, 0x7fff1f),
	.prefetchers = METEOR_LAKE_PREFETCHERS,
	.name = "Lion Cove",
	.hidden_prefetchers = true,
	.counters = 0x3ff | FIXED_0_TO_3,
	.counters_no_smt = NONE,
	.config_bits = VERSION_6_BITS,
	.limits = lion_cove_limits,
	.fixed_events = reference_cycles_fixed,
	.filter_msrs = redwood_cove_filters,
	.width = 8,
	.loads_per_cycle = 8,
	.outer_l1 = 192 << 10,
	.generic = golden_cove_generic,
	.loads = lion_cove_loads,
	.fp = broadwell_fp,
	.fills = lion_cove_fills,
	.load_sums = LOAD_SUMS_BOUNDED,
	.snoops_apart = false,
	.names = NAMES_GOLDEN_COVE,
	.client = &arrow_lake_offcore,
	.server = NONE,
	.errata = NONE);

DESIGN(cougar_cove,
	.offcore_code = OFFCORE_CODES(0x012a, 0x012b),
	.extra_bits = VALID_BITS(0xfffffffffff, 0xfffffffffff, 0x7fff1f),
	.prefetchers = METEOR_LAKE_PREFETCHERS,
	.name = "Cougar Cove",
	.hidden_prefetchers = true,
	.counters = 0x3ff | FIXED_0_TO_3,
	.counters_no_smt = NONE,
	.config_bits = VERSION_6_BITS,
	.limits = lion_cove_limits,
	.fixed_events = reference_cycles_fixed,
	.filter_msrs = redwood_cove_filters,
	.width = 8,
	.loads_per_cycle = 8,
	.outer_l1 = 192 << 10,
	.generic = cougar_cove_generic,
	.loads = lion_cove_loads,
	.fp = broadwell_fp,
	.fills = lion_cove_fills,
	.load_sums = LOAD_SUMS_BOUNDED,
	.snoops_apart = false,
	.names = NAMES_GOLDEN_COVE,
	.client = &lunar_lake_offcore,
	.server = NONE,
	.errata = NONE);

DESIGN(gracemont,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x02b7),
	.extra_bits = VALID_BITS(0x8003f03fffffffff, 0x3f03fffffffff, NONE),
	.prefetchers = GRACEMONT_PREFETCHERS,
	.name = "Gracemont",
	.hidden_prefetchers = true,
	.counters = 0x3f | FIXED_0_TO_2,
	.counters_no_smt = NONE,
	.config_bits = NONE,
	.limits = NONE,
	.fixed_events = reference_cycles_fixed,
	.filter_msrs = gracemont_filters,
	.width = 5,
	.loads_per_cycle = 5,
	.outer_l1 = NONE,
	.generic = gracemont_generic,
	.loads = gracemont_loads,
	.fp = no_fp,
	.fills = gracemont_fills,
	.load_sums = LOAD_SUMS_BOUNDED,
	.snoops_apart = false,
	.names = NAMES_GRACEMONT,
	.client = &gracemont_offcore,
	.server = NONE,
	.errata = NONE);

DESIGN(crestmont,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x02b7),
	.extra_bits = VALID_BITS(0x800ff3ffffffffff, 0xff3ffffffffff, NONE),
	.prefetchers = METEOR_LAKE_PREFETCHERS,
	.name = "Crestmont",
	.hidden_prefetchers = true,
	.counters = 0xff | FIXED_0_TO_2,
	.counters_no_smt = NONE,
	.config_bits = NONE,
	.limits = NONE,
	.fixed_events = reference_cycles_fixed,
	.filter_msrs = crestmont_filters,
	.width = 6,
	.loads_per_cycle = 6,
	.outer_l1 = NONE,
	.generic = gracemont_generic,
	.loads = crestmont_loads,
	.fp = crestmont_fp,
	.fills = crestmont_fills,
	.load_sums = LOAD_SUMS_BOUNDED,
	.snoops_apart = false,
	.names = NAMES_CRESTMONT,
	.client = &crestmont_offcore,
	.server = &sierra_forest_offcore,
	.errata = NONE);

DESIGN(skymont,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x02b7),
	.extra_bits = VALID_BITS(0x800ff3ffffffffff, 0xff3ffffffffff, NONE),
	.prefetchers = METEOR_LAKE_PREFETCHERS,
	.name = "Skymont",
	.hidden_prefetchers = true,
	.counters = 0xff | FIXED_0_TO_2 | FIXED_4_TO_6,
	.counters_no_smt = NONE,
	.config_bits = VERSION_6_BITS,
	.limits = NONE,
	.fixed_events = skymont_fixed,
	.filter_msrs = crestmont_filters,
	.width = 8,
	.loads_per_cycle = 8,
	.outer_l1 = NONE,
	.generic = gracemont_generic,
	.loads = crestmont_loads,
	.fp = crestmont_fp,
	.fills = skymont_fills,
	.load_sums = LOAD_SUMS_BOUNDED,
	.snoops_apart = false,
	.names = NAMES_CRESTMONT,
	.client = &skymont_offcore,
	.server = NONE,
	.errata = NONE);

DESIGN(darkmont,
	.offcore_code = OFFCORE_CODES(0x01b7, 0x02b7),
	.extra_bits = VALID_BITS(0x800ff3ffffffffff, 0xff3ffffffffff, NONE),
	.prefetchers = PMUTAP_PREFETCH_ALL,
	.name = "Darkmont",
	.hidden_prefetchers = true,
	.counters = 0xff | FIXED_0_TO_2 | FIXED_4_TO_6,
	.counters_no_smt = NONE,
	.config_bits = VERSION_6_BITS,
	.limits = NONE,
	.fixed_events = skymont_fixed,
	.filter_msrs = crestmont_filters,
	.width = 8,
	.loads_per_cycle = 8,
	.outer_l1 = NONE,
	.generic = gracemont_generic,
	.loads = crestmont_loads,
	.fp = crestmont_fp,
	.fills = gracemont_fills,
	.load_sums = LOAD_SUMS_BOUNDED,
	.snoops_apart = false,
	.names = NAMES_CRESTMONT,
	.client = &darkmont_offcore,
	.server = &clearwater_forest_offcore,
	.errata = NONE);

/*
 * Designs of which pmutap does not know the offcore and load events, or the width. They count
 * generic, raw and listed events.
 */
#define BASIC_DESIGN(id, title, switches, frontend_bits, all_counters, fields, counter_limits,	\
		     fixed, filters, generic_events)						\
	DESIGN(id,										\
		.offcore_code = OFFCORE_CODES(NONE, NONE),					\
		.extra_bits = VALID_BITS(NONE, NONE, frontend_bits),				\
		.prefetchers = (switches),							\
		.name = (title),								\
		.hidden_prefetchers = true,							\
		.counters = (all_counters),							\
		.counters_no_smt = NONE,							\
		.config_bits = (fields),							\
		.limits = (counter_limits),							\
		.fixed_events = (fixed),							\
		.filter_msrs = (filters),							\
		.width = UNKNOWN_WIDTH,								\
		.loads_per_cycle = UNKNOWN_WIDTH,						\
		.outer_l1 = NONE,								\
		.generic = (generic_events),							\
		.loads = unknown_loads,								\
		.fp = no_fp,									\
		.fills = unknown_fills,								\
		.load_sums = LOAD_SUMS_NONE,							\
		.snoops_apart = false,								\
		.names = NAMES_UNKNOWN,								\
		.client = NONE,									\
		.server = NONE,									\
		.errata = NONE)

BASIC_DESIGN(palm_cove, "Palm Cove", CORE_PREFETCHERS, NONE,
	     0xf | FIXED_0_TO_2, NONE,
	     NONE, NONE, unknown_filters, unknown_generic);

/* Lakefield gives its P-core only the counters that its E-cores have. */
BASIC_DESIGN(sunny_cove_lakefield, "Sunny Cove", CORE_PREFETCHERS, NONE,
	     0xf | FIXED_0_TO_2, NONE,
	     NONE, NONE, unknown_filters, unknown_generic);

BASIC_DESIGN(tremont, "Tremont", TREMONT_PREFETCHERS, NONE,
	     0xf | FIXED_0_TO_2, NONE,
	     NONE, NONE, unknown_filters, unknown_generic);

BASIC_DESIGN(panther_cove, "Panther Cove",
	     PMUTAP_PREFETCH_ALL & ~(PMUTAP_PREFETCH_L1_POINTERS | PMUTAP_PREFETCH_L2_CODE),
	     0x7fff1f, 0xff | FIXED_0_TO_3, VERSION_6_BITS,
	     panther_cove_limits, reference_cycles_fixed, panther_cove_filters, cougar_cove_generic);

BASIC_DESIGN(coyote_cove, "Coyote Cove", METEOR_LAKE_PREFETCHERS, 0x7fff1f,
	     0xff | FIXED_0_TO_3, VERSION_6_BITS,
	     panther_cove_limits, reference_cycles_fixed, panther_cove_filters, cougar_cove_generic);

BASIC_DESIGN(arctic_wolf, "Arctic Wolf", PMUTAP_PREFETCH_ALL, NONE,
	     0xff | FIXED_0_TO_2 | FIXED_4_TO_6, VERSION_6_BITS,
	     arctic_wolf_limits, skymont_fixed, arctic_wolf_filters, gracemont_generic);
