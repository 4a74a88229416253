// SPDX-License-Identifier: MIT
/* The encodings are those of Linux 6.12, so that counts can be compared with perf's. */
#include <stdio.h>
#include <string.h>

#include "events/design.h"
#include "events/generic.h"
#include "events/span.h"
#include "events/text.h"

enum column { SNB, IVB, HSW, BDW, SKL, ICL, GLC, ATOM, NR_COLUMNS };

enum row {
	REF_CYCLES, STALLED_FRONTEND, STALLED_BACKEND, SLOTS,
	L1D_LOADS, L1D_LOAD_MISSES, L1D_STORES, L1D_STORE_MISSES, L1D_PREFETCH_MISSES,
	L1I_LOADS, L1I_LOAD_MISSES,
	DTLB_LOADS, DTLB_LOAD_MISSES, DTLB_STORES, DTLB_STORE_MISSES, ITLB_LOADS, ITLB_LOAD_MISSES,
	BRANCH_LOADS, BRANCH_LOAD_MISSES, NOWHERE,
	FIRST_OFFCORE,
	LLC_LOADS = FIRST_OFFCORE, LLC_LOAD_MISSES, LLC_STORES, LLC_STORE_MISSES,
	LLC_PREFETCHES, LLC_PREFETCH_MISSES,
	NODE_LOADS, NODE_LOAD_MISSES, NODE_STORES, NODE_STORE_MISSES,
	NODE_PREFETCHES, NODE_PREFETCH_MISSES,
	NR_ROWS,
	OWN_L1_HITS = NR_ROWS, OWN_L1_MISSES, OWN_L2_HITS, OWN_L2_MISSES, OWN_L3_HITS,
	OWN_L3_SNOOPED_HITS, OWN_L3_MISSES, OWN_DRAM_READS, OWN_LOCAL_READS, OWN_CLUSTER_READS,
	OWN_REMOTE_READS, OWN_REMOTE_RFOS,
};

/* A config, or from FIRST_OFFCORE on an offcore mask; 0 where there is no such event. */
static const __u64 encodings[NR_ROWS][NR_COLUMNS] = {
	[REF_CYCLES] = { 0x300, 0x300, 0x300, 0x300, 0x300, 0x300, 0x13c, 0x13c },
	[STALLED_FRONTEND] = { 0x180010e, 0x180010e },
	[STALLED_BACKEND] = { 0x18001b1 },
	[SLOTS] = { [ICL] = 0x400, [GLC] = 0x400 },
	[L1D_LOADS] = { 0xf1d0, 0xf1d0, 0x81d0, 0x81d0, 0x81d0, 0x81d0, 0x81d0, 0x81d0 },
	[L1D_LOAD_MISSES] = { 0x151, 0x151, 0x151, 0x151, 0x151, 0x151, 0xe124 },
	[L1D_STORES] = { 0xf2d0, 0xf2d0, 0x82d0, 0x82d0, 0x82d0, 0x82d0, 0x82d0, 0x82d0 },
	[L1D_STORE_MISSES] = { 0x851, 0x851 },
	[L1D_PREFETCH_MISSES] = { 0x24e, 0x24e },
	[L1I_LOADS] = { [ATOM] = 0x380 },
	[L1I_LOAD_MISSES] = { 0x280, 0x280, 0x280, 0x280, 0x283, 0x283, 0xe424, 0x280 },
	[DTLB_LOADS] = { 0x81d0, 0x81d0, 0x81d0, 0x81d0, 0x81d0, 0x81d0, 0x81d0, 0x81d0 },
	[DTLB_LOAD_MISSES] = { 0x108, 0x8108, 0x108, 0x108, 0xe08, 0xe08, 0xe12, 0xe08 },
	[DTLB_STORES] = { 0x82d0, 0x82d0, 0x82d0, 0x82d0, 0x82d0, 0x82d0, 0x82d0, 0x82d0 },
	[DTLB_STORE_MISSES] = { 0x149, 0x149, 0x149, 0x149, 0xe49, 0xe49, 0xe13, 0xe49 },
	[ITLB_LOADS] = { 0x1085, 0x1085, 0x6085, 0x6085, 0x2085 },
	[ITLB_LOAD_MISSES] = { 0x185, 0x185, 0x185, 0x185, 0xe85, 0xe85, 0xe11, 0x481 },
	[BRANCH_LOADS] = { 0xc4, 0xc4, 0xc4, 0xc4, 0xc4, 0xc4, 0x4c4, 0xc4 },
	[BRANCH_LOAD_MISSES] = { 0xc5, 0xc5, 0xc5, 0xc5, 0xc5, 0xc5, 0x4c5, 0xc5 },
	[LLC_LOADS] = { 0x10081, 0x10081, 0x10001, 0x10001, 0x3fc0010001, 0x3fc0010001, 0x10001,
			0x10001 },
	[LLC_LOAD_MISSES] = { 0x3fffc00081, 0x3fffc00081, 0x3fb8400001, 0x1fbc000001, 0x3ffc020001,
			      0x3ffc020001, 0x3fbfc00001, 0x3f04000001 },
	[LLC_STORES] = { 0x10102, 0x10102, 0x10002, 0x10002, 0x3fc0010002, 0x3fc0010002,
			 0x3f3ffc0002, 0x10002 },
	[LLC_STORE_MISSES] = { 0x3fffc00102, 0x3fffc00102, 0x3fb8400002, 0x1fbc000002, 0x3ffc020002,
			       0x3ffc020002, 0x3f3fc00002, 0x3f04000002 },
	[LLC_PREFETCHES] = { 0x10030, 0x10030 },
	[LLC_PREFETCH_MISSES] = { 0x3fffc00030, 0x3fffc00030 },
	[NODE_LOADS] = { 0x1fffc00081, 0x1fffc00081, 0x1f80400001, 0x1f84000001, 0x1fc4000001,
			 0x1fc4000001, 0x10c000001 },
	[NODE_LOAD_MISSES] = { 0x1fff800081, 0x1fff800081, 0x1fb8000001, 0x1fb8000001, 0x1ff8000001,
			       0x1ff8000001, 0x3fb3000001 },
	[NODE_STORES] = { 0x1fffc00102, 0x1fffc00102, 0x1f80400002, 0x1f84000002, 0x1fc4000002,
			  0x1fc4000002 },
	[NODE_STORE_MISSES] = { 0x1fff800102, 0x1fff800102, 0x1fb8000002, 0x1fb8000002,
				0x1ff8000002, 0x1ff8000002 },
	[NODE_PREFETCHES] = { 0x1fffc00030, 0x1fffc00030 },
	[NODE_PREFETCH_MISSES] = { 0x1fff800030, 0x1fff800030 },
};

static const enum column columns[PMUTAP_NR_CORES] = {
	[PMUTAP_CORE_SANDYBRIDGE] = SNB, [PMUTAP_CORE_IVYBRIDGE] = IVB,
	[PMUTAP_CORE_HASWELL] = HSW, [PMUTAP_CORE_BROADWELL] = BDW,
	[PMUTAP_CORE_SKYLAKE] = SKL, [PMUTAP_CORE_SUNNYCOVE] = ICL,
	[PMUTAP_CORE_GOLDENCOVE] = GLC, [PMUTAP_CORE_REDWOODCOVE] = GLC,
	[PMUTAP_CORE_LIONCOVE] = GLC, [PMUTAP_CORE_GRACEMONT] = ATOM,
	[PMUTAP_CORE_CRESTMONT] = ATOM, [PMUTAP_CORE_SKYMONT] = ATOM,
};

#define DESIGNS(from, to)	.first = PMUTAP_CORE_##from, .last = PMUTAP_CORE_##to
#define DESIGN(core)		DESIGNS(core, core)
#define EVERY_DESIGN		DESIGNS(SANDYBRIDGE, SKYMONT)

enum market { ANY, CLIENT, SERVER, XEON_D };

#define EVENT(event, umask)	.config = (umask) << 8 | (event)
#define OFFCORE(mask)		.offcore = (mask)
#define UMASK2(umask)		((uint64_t)(umask) << 32)

static const struct own_row {
	enum row row;
	enum pmutap_core first, last;
	enum market market;
	uint64_t config, offcore, notes;
	const char *text;
} own_rows[] = {
	/* Lion Cove's L1 has two levels. */
	{ OWN_L1_HITS, DESIGN(LIONCOVE), EVENT(0xd1, UMASK2(0x01) | 0x01) },
	{ OWN_L1_HITS, EVERY_DESIGN, EVENT(0xd1, 0x01) },

	{ OWN_L1_MISSES, DESIGNS(SKYLAKE, LIONCOVE), EVENT(0xd1, 0x08) },
	{ OWN_L1_MISSES, DESIGNS(CRESTMONT, SKYMONT), EVENT(0xd1, 0x40) },

	{ OWN_L2_HITS, DESIGN(SANDYBRIDGE), EVENT(0x24, 0x01), .notes = REASON(DEMAND_REQUESTS) },
	{ OWN_L2_HITS, DESIGNS(IVYBRIDGE, BROADWELL), EVENT(0xd1, 0x02) },
	{ OWN_L2_HITS, DESIGN(GRACEMONT), EVENT(0xd1, 0x02) },

	{ OWN_L2_MISSES, DESIGNS(IVYBRIDGE, LIONCOVE), EVENT(0xd1, 0x10) },
	{ OWN_L2_MISSES, DESIGNS(CRESTMONT, SKYMONT), EVENT(0xd1, 0x80) },

	{ OWN_L3_HITS, DESIGN(SANDYBRIDGE), OFFCORE(0x3f803c0001), REASON(DEMAND_REQUESTS) },
	{ OWN_L3_HITS, DESIGNS(IVYBRIDGE, BROADWELL), EVENT(0xd1, 0x04) },
	{ OWN_L3_HITS, DESIGN(GRACEMONT), EVENT(0xd1, 0x04) },
	{ OWN_L3_HITS, DESIGNS(CRESTMONT, SKYMONT), EVENT(0xd1, 0x1c) },

	/* XSNP_MISS, XSNP_HIT and XSNP_HITM on one counter. */
	{ OWN_L3_SNOOPED_HITS, DESIGNS(IVYBRIDGE, BROADWELL), EVENT(0xd2, 0x07) },

	{ OWN_L3_MISSES, DESIGN(SANDYBRIDGE), CLIENT, OFFCORE(0x300400001),
	  REASON(DEMAND_REQUESTS) },
	{ OWN_L3_MISSES, DESIGN(SANDYBRIDGE), SERVER, OFFCORE(0x3fffc20001),
	  REASON(DEMAND_REQUESTS) },
	{ OWN_L3_MISSES, DESIGN(BROADWELL), XEON_D,
	  .text = "the L3 miss events of Xeon D are wrong" },
	{ OWN_L3_MISSES, DESIGNS(IVYBRIDGE, LIONCOVE), EVENT(0xd1, 0x20) },
	{ OWN_L3_MISSES, DESIGN(GRACEMONT), EVENT(0xd1, 0x80) },

	{ OWN_DRAM_READS, DESIGNS(SANDYBRIDGE, IVYBRIDGE), CLIENT, OFFCORE(0x3004003f7) },
	{ OWN_DRAM_READS, DESIGN(HASWELL), CLIENT, OFFCORE(0x1004007f7) },
	{ OWN_DRAM_READS, DESIGN(BROADWELL), CLIENT, OFFCORE(0x7840007f7) },
	{ OWN_DRAM_READS, DESIGN(SKYLAKE), CLIENT, OFFCORE(0x7840007f7),
	  REASON(UNLISTED_PREFETCHES) },
	{ OWN_DRAM_READS, DESIGN(SUNNYCOVE), CLIENT, OFFCORE(0x184000477),
	  REASON(NO_L3_PREFETCHES) },
	{ OWN_DRAM_READS, DESIGNS(GOLDENCOVE, REDWOODCOVE), CLIENT, OFFCORE(0x184004477),
	  REASON(UNLISTED_PREFETCHES) },
	{ OWN_DRAM_READS, DESIGN(LIONCOVE), CLIENT, OFFCORE(0x1e780004477),
	  REASON(UNLISTED_PREFETCHES) },
	{ OWN_DRAM_READS, DESIGN(GRACEMONT), CLIENT, OFFCORE(0x784000477),
	  REASON(UNLISTED_PREFETCHES) },
	{ OWN_DRAM_READS, DESIGN(CRESTMONT), CLIENT, OFFCORE(0x184000477),
	  REASON(UNLISTED_PREFETCHES) },
	{ OWN_DRAM_READS, DESIGN(SKYMONT), CLIENT, OFFCORE(0x1fbc000477),
	  REASON(UNLISTED_PREFETCHES) },

	{ OWN_DRAM_READS, DESIGNS(SANDYBRIDGE, IVYBRIDGE), SERVER, OFFCORE(0x67fc003f7) },
	{ OWN_DRAM_READS, DESIGN(BROADWELL), XEON_D, OFFCORE(0x6040007f7), REASON(UNLISTED_MASK) },
	{ OWN_DRAM_READS, DESIGNS(HASWELL, BROADWELL), SERVER, OFFCORE(0x63fc007f7) },
	{ OWN_DRAM_READS, DESIGN(SKYLAKE), SERVER, OFFCORE(0x63f8007f7) },
	{ OWN_DRAM_READS, DESIGN(SUNNYCOVE), SERVER, OFFCORE(0x73c000477),
	  REASON(NO_L3_PREFETCHES) },
	{ OWN_DRAM_READS, DESIGNS(GOLDENCOVE, REDWOODCOVE), SERVER, OFFCORE(0x73c004477),
	  REASON(NO_L3_PREFETCHES) },
	{ OWN_DRAM_READS, DESIGN(CRESTMONT), SERVER, OFFCORE(0x7bc000477),
	  REASON(UNLISTED_PREFETCHES) },

	{ OWN_LOCAL_READS, DESIGNS(SANDYBRIDGE, IVYBRIDGE), SERVER, OFFCORE(0x6004003f7) },
	{ OWN_LOCAL_READS, DESIGN(HASWELL), SERVER, OFFCORE(0x6004007f7) },
	{ OWN_LOCAL_READS, DESIGN(BROADWELL), XEON_D, OFFCORE(0x6040007f7), REASON(UNLISTED_MASK) },
	{ OWN_LOCAL_READS, DESIGNS(BROADWELL, SKYLAKE), SERVER, OFFCORE(0x6040007f7) },
	{ OWN_LOCAL_READS, DESIGN(SUNNYCOVE), SERVER, OFFCORE(0x104000477),
	  REASON(NO_L3_PREFETCHES) },
	{ OWN_LOCAL_READS, DESIGNS(GOLDENCOVE, REDWOODCOVE), SERVER, OFFCORE(0x104004477),
	  REASON(NO_L3_PREFETCHES) },
	{ OWN_LOCAL_READS, DESIGN(CRESTMONT), SERVER, OFFCORE(0x184000477),
	  REASON(UNLISTED_PREFETCHES) },

	{ OWN_CLUSTER_READS, DESIGN(SUNNYCOVE), SERVER, OFFCORE(0x708000477) },
	{ OWN_CLUSTER_READS, DESIGNS(GOLDENCOVE, REDWOODCOVE), SERVER, OFFCORE(0x708004477) },
	{ OWN_CLUSTER_READS, DESIGN(CRESTMONT), SERVER, OFFCORE(0x708000477) },

	{ OWN_REMOTE_READS, DESIGNS(SANDYBRIDGE, IVYBRIDGE), SERVER, OFFCORE(0x67f8003f7) },
	{ OWN_REMOTE_READS, DESIGN(HASWELL), SERVER, OFFCORE(0x63f8007f7) },
	{ OWN_REMOTE_READS, DESIGN(BROADWELL), SERVER, OFFCORE(0x63bc007f7) },
	{ OWN_REMOTE_READS, DESIGN(SKYLAKE), SERVER, OFFCORE(0x63b8007f7) },
	{ OWN_REMOTE_READS, DESIGN(SUNNYCOVE), SERVER, OFFCORE(0x730000477) },
	{ OWN_REMOTE_READS, DESIGNS(GOLDENCOVE, REDWOODCOVE), SERVER, OFFCORE(0x730004477) },
	{ OWN_REMOTE_READS, DESIGN(CRESTMONT), SERVER, OFFCORE(0x730000477) },
};

#define NAME(name, aliases, class, value, description) \
	{ name, aliases, PMUTAP_GENERIC_##class, value, description }
#define CACHE(name, row, description)	NAME(name, "", MODEL, row, description)

/* The aliases in capitals are LIKWID's and libpfm's. */
static const struct pmutap_generic names[] = {
	NAME("cycles", "cpu-cycles CPU_CLK_UNHALTED_CORE UNHALTED_CORE_CYCLES", HARDWARE, 0x3c,
	     "Core cycles while the thread is not halted"),
	NAME("instructions", "INSTR_RETIRED_ANY INSTRUCTION_RETIRED INSTRUCTIONS_RETIRED", HARDWARE,
	     0xc0, "Instructions retired"),
	NAME("cache-references", "LLC_REFERENCES", HARDWARE, 0x4f2e,
	     "The core's requests to the last-level cache"),
	NAME("cache-misses", "LLC_MISSES", HARDWARE, 0x412e,
	     "The core's requests that missed the last-level cache"),
	NAME("branches", "branch-instructions", HARDWARE, 0xc4, "Branches retired"),
	NAME("branch-misses", "", HARDWARE, 0xc5, "Mispredicted branches retired"),
	NAME("bus-cycles", "", HARDWARE, 0x13c, "Reference clock ticks while not halted"),
	NAME("ref-cycles", "CPU_CLK_UNHALTED_REF UNHALTED_REFERENCE_CYCLES", MODEL, REF_CYCLES,
	     "Cycles at the time-stamp counter's rate while not halted"),
	NAME("stalled-cycles-frontend", "idle-cycles-frontend", MODEL, STALLED_FRONTEND,
	     "Cycles in which no micro-operation was issued"),
	NAME("stalled-cycles-backend", "idle-cycles-backend", MODEL, STALLED_BACKEND,
	     "Cycles in which no micro-operation was dispatched"),
	NAME("slots", "", MODEL, SLOTS, "Issue slots"),

	CACHE("L1-dcache-loads", L1D_LOADS, "Loads retired"),
	CACHE("L1-dcache-load-misses", L1D_LOAD_MISSES, "Lines read into the L1 data cache"),
	CACHE("L1-dcache-stores", L1D_STORES, "Stores retired"),
	CACHE("L1-dcache-store-misses", L1D_STORE_MISSES, "Modified lines that left L1"),
	CACHE("L1-dcache-prefetches", NOWHERE, "Prefetches into the L1 data cache"),
	CACHE("L1-dcache-prefetch-misses", L1D_PREFETCH_MISSES, "Prefetches that missed L1"),
	CACHE("L1-icache-loads", L1I_LOADS, "Instruction fetches"),
	CACHE("L1-icache-load-misses", L1I_LOAD_MISSES, "Instruction fetches that missed L1"),
	CACHE("LLC-loads", LLC_LOADS, "Demand data reads that reached the last-level cache"),
	CACHE("LLC-load-misses", LLC_LOAD_MISSES, "Demand data reads that missed the last level"),
	CACHE("LLC-stores", LLC_STORES, "Reads for ownership that reached the last-level cache"),
	CACHE("LLC-store-misses", LLC_STORE_MISSES,
	      "Reads for ownership that missed the last level"),
	CACHE("LLC-prefetches", LLC_PREFETCHES, "L2 prefetches that reached the last-level cache"),
	CACHE("LLC-prefetch-misses", LLC_PREFETCH_MISSES,
	      "L2 prefetches that missed the last level"),
	CACHE("dTLB-loads", DTLB_LOADS, "Loads retired"),
	CACHE("dTLB-load-misses", DTLB_LOAD_MISSES, "Page walks for loads"),
	CACHE("dTLB-stores", DTLB_STORES, "Stores retired"),
	CACHE("dTLB-store-misses", DTLB_STORE_MISSES, "Page walks for stores"),
	CACHE("dTLB-prefetches", NOWHERE, "Address translations for prefetches"),
	CACHE("dTLB-prefetch-misses", NOWHERE, "Page walks for prefetches"),
	CACHE("iTLB-loads", ITLB_LOADS, "Instruction TLB misses that hit the second-level TLB"),
	CACHE("iTLB-load-misses", ITLB_LOAD_MISSES, "Page walks for instruction fetches"),
	CACHE("branch-loads", BRANCH_LOADS, "Branches retired"),
	CACHE("branch-load-misses", BRANCH_LOAD_MISSES, "Mispredicted branches retired"),
	CACHE("node-loads", NODE_LOADS, "Demand data reads from memory; from Haswell on, local"),
	CACHE("node-load-misses", NODE_LOAD_MISSES, "Demand data reads from another node"),
	CACHE("node-stores", NODE_STORES,
	      "Reads for ownership from memory; from Haswell on, local"),
	CACHE("node-store-misses", NODE_STORE_MISSES, "Reads for ownership from another node"),
	CACHE("node-prefetches", NODE_PREFETCHES, "L2 prefetches from memory"),
	CACHE("node-prefetch-misses", NODE_PREFETCH_MISSES, "L2 prefetches from another node"),

	NAME("task-clock", "", SOFTWARE, PMUTAP_KIND_TIME, "Time on a CPU, in milliseconds"),
	NAME("cpu-clock", "", SOFTWARE, PMUTAP_KIND_TIME, "Time on a CPU, in milliseconds"),
	NAME("context-switches", "cs", SOFTWARE, PMUTAP_KIND_SWITCHES, "Context switches"),
	NAME("cpu-migrations", "migrations", SOFTWARE, PMUTAP_KIND_MIGRATIONS,
	     "Moves of a task to another CPU"),
	NAME("page-faults", "faults", SOFTWARE, PMUTAP_KIND_FAULTS, "Page faults"),
	NAME("minor-faults", "", SOFTWARE, PMUTAP_KIND_MINOR_FAULTS, "Page faults without I/O"),
	NAME("major-faults", "", SOFTWARE, PMUTAP_KIND_MAJOR_FAULTS, "Page faults that needed I/O"),
	NAME("duration_time", "", DURATION, 0, "Wall time, in nanoseconds"),
	NAME("alignment-faults", "", ABSENT, 0, "Unaligned accesses that the kernel fixed"),
	NAME("emulation-faults", "", ABSENT, 0, "Instructions that the kernel emulated"),
	NAME("user_time", "", ABSENT, 0, "The workload's time in user mode"),
	NAME("system_time", "", ABSENT, 0, "The workload's time in the kernel"),

	NAME("data_reads", "data_read", IMC, PMUTAP_IMC_READS, "DRAM reads by all agents, in MiB"),
	NAME("data_writes", "data_write", IMC, PMUTAP_IMC_WRITES,
	     "DRAM writes by all agents, in MiB"),
	NAME("cas_count_read", "", IMC, PMUTAP_IMC_READS, "DRAM reads by all agents, in MiB"),
	NAME("cas_count_write", "", IMC, PMUTAP_IMC_WRITES, "DRAM writes by all agents, in MiB"),
	NAME("gt_requests", "", IMC, PMUTAP_IMC_GT, "Memory requests by the graphics unit, in MiB"),
	NAME("ia_requests", "", IMC, PMUTAP_IMC_IA, "Memory requests by the cores, in MiB"),
	NAME("io_requests", "", IMC, PMUTAP_IMC_IO,
	     "Memory requests by devices and the display, in MiB"),
};

/* pmutap's own events, from which its metrics are made. They are not listed. */
static const struct pmutap_generic own_names[] = {
	CACHE("pmutap.l1_hits", OWN_L1_HITS, "Loads retired that hit the L1"),
	CACHE("pmutap.l1_misses", OWN_L1_MISSES, "Loads retired that missed the L1"),
	CACHE("pmutap.l2_hits", OWN_L2_HITS, "Loads retired that hit the L2"),
	CACHE("pmutap.l2_misses", OWN_L2_MISSES, "Loads retired that missed the L2"),
	CACHE("pmutap.l3_hits", OWN_L3_HITS,
	      "Loads retired that hit the L3; before Skylake, those that needed no snoop"),
	CACHE("pmutap.l3_snooped_hits", OWN_L3_SNOOPED_HITS,
	      "Loads retired that hit the L3 and needed a snoop"),
	CACHE("pmutap.l3_misses", OWN_L3_MISSES, "Loads retired that missed the L3"),
	CACHE("pmutap.dram_reads", OWN_DRAM_READS, "Lines that the core read from any DRAM"),
	CACHE("pmutap.local_reads", OWN_LOCAL_READS,
	      "Lines that the core read from the DRAM of its own node"),
	CACHE("pmutap.cluster_reads", OWN_CLUSTER_READS,
	      "Lines that the core read from another sub-NUMA cluster of its socket"),
	CACHE("pmutap.remote_reads", OWN_REMOTE_READS,
	      "Lines that the core read from the DRAM of another socket"),
	CACHE("pmutap.remote_rfos", OWN_REMOTE_RFOS,
	      "Lines that the core read from the DRAM of another socket to write to them"),
};

const struct pmutap_generic *pmutap_generic_at(size_t index)
{
	return index < ARRAY_SIZE(names) ? &names[index] : NULL;
}

static const struct pmutap_generic *find_exact(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *aliases = names[i].aliases;
		struct span alias;

		if (!strcasecmp(name, names[i].name))
			return &names[i];
		while (span_next_word(&aliases, &alias))
			if (span_is(alias, name))
				return &names[i];
	}
	return NULL;
}

/* Moves *@name past a spelling of one of @choices and returns its index; or returns -1. */
static int take(const char **name, const char *const *choices, int nr_choices)
{
	for (int i = 0; i < nr_choices; i++) {
		const char *spellings = choices[i], *rest;
		struct span spelling;
		char words[32];

		while (span_next_word(&spellings, &spelling)) {
			span_copy(words, sizeof(words), spelling);
			rest = pmutap_name_skip(*name, words);
			if (rest) {
				*name = rest;
				return i;
			}
		}
	}
	return -1;
}

/* perf's CACHE[-OPERATION][-RESULT], where each part has several spellings. */
static const struct pmutap_generic *find_cache(const char *name)
{
	static const char *const caches[] = {
		"L1-dcache l1-d l1d L1-data", "L1-icache l1-i l1i L1-instruction", "LLC",
		"dTLB d-tlb Data-TLB", "iTLB i-tlb Instruction-TLB", "branch bpu btb bpc", "node",
	}, *const operations[] = {
		"loads load read", "stores store write",
		"prefetches prefetch speculative-read speculative-load",
	}, *const results[] = { "refs Reference ops access", "misses miss" };
	static const char *const endings[][2] = {
		{ "loads", "load-misses" }, { "stores", "store-misses" },
		{ "prefetches", "prefetch-misses" },
	};
	int cache = take(&name, caches, ARRAY_SIZE(caches));
	int operation = take(&name, operations, ARRAY_SIZE(operations));
	int result = take(&name, results, ARRAY_SIZE(results));
	char canonical[48];

	if (cache < 0 || *name || (operation < 0 && result < 0))
		return NULL;
	snprintf(canonical, sizeof(canonical), "%.*s-%s", (int)strcspn(caches[cache], " "),
		 caches[cache], endings[MAX(operation, 0)][MAX(result, 0)]);
	return find_exact(canonical);
}

static const struct pmutap_generic *find_own(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(own_names); i++)
		if (!strcasecmp(name, own_names[i].name))
			return &own_names[i];
	return NULL;
}

const struct pmutap_generic *pmutap_generic_find(const char *name)
{
	const struct pmutap_generic *generic;

	if (strchr(name, '.'))
		return find_own(name);
	generic = find_exact(name);
	/* Separators matter here: LLC_MISSES is libpfm's name, and not perf's LLC-misses. */
	if (generic || strchr(name, '_'))
		return generic;
	return find_cache(name);
}

static bool sold_in(const struct pmutap_model *model, enum market market)
{
	if (market == XEON_D)
		return model->flags & PMUTAP_MODEL_XEON_D;
	return market == ANY || (market == SERVER) == !!(model->flags & PMUTAP_MODEL_SERVER);
}

static bool encode_own(enum row wanted, const struct pmutap_machine *machine, unsigned int type,
		       struct pmutap_origin *origin)
{
	enum row term = wanted == OWN_REMOTE_RFOS ? OWN_REMOTE_READS : wanted;
	enum pmutap_core core = machine->core[type];

	origin->unsupported = core ? "this CPU has no event for it" :
				     "pmutap does not know the events of this CPU model";
	for (const struct own_row *row = own_rows; row < own_rows + ARRAY_SIZE(own_rows); row++) {
		if (row->row != term || core < row->first || core > row->last ||
		    !sold_in(machine->model, row->market))
			continue;
		origin->unsupported = row->text;
		origin->notes = row->notes;
		origin->config = row->offcore ? pmutap_design(core)->offcore[0] : row->config;
		origin->msr_value = row->offcore;
		if (wanted == OWN_REMOTE_RFOS)
			origin->msr_value &= ~0xffffULL | 0x122;
		return origin->config;
	}
	return false;
}

bool pmutap_generic_encode(const struct pmutap_generic *generic,
			   const struct pmutap_machine *machine, unsigned int type,
			   struct pmutap_origin *origin)
{
	enum pmutap_core core = machine->core[type];
	__u64 value = generic->value;

	if (generic->class == PMUTAP_GENERIC_MODEL) {
		if (generic->value >= NR_ROWS)
			return encode_own(generic->value, machine, type, origin);
		/* Of a core that is not in the table, only the fixed counter is known. */
		if (core == PMUTAP_CORE_UNKNOWN && generic->value != REF_CYCLES)
			return false;
		value = encodings[generic->value][columns[core]];
		if (generic->value >= FIRST_OFFCORE && value) {
			origin->msr_value = value;
			value = pmutap_design(core)->offcore[0];
		}
	}
	origin->config = value;
	return value;
}

bool pmutap_generic_exists(const struct pmutap_machine *machine, unsigned int type,
			   const char *name)
{
	const struct pmutap_generic *generic = pmutap_generic_find(name);
	struct pmutap_origin origin = {};

	if (!generic || generic->class == PMUTAP_GENERIC_ABSENT)
		return false;
	return !pmutap_generic_is_core(generic) ||
	       pmutap_generic_encode(generic, machine, type, &origin);
}

/* The counters that can count @config tell whether it equals a fixed counter's event. */
static bool same_event(enum pmutap_core core, __u64 a, __u64 b)
{
	if (a == b)
		return true;
	if (a & PMUTAP_CONFIG_EVENT && b & PMUTAP_CONFIG_EVENT)
		return false;
	return pmutap_design_counters(core, a, NULL) & pmutap_design_counters(core, b, NULL) &
	       PMUTAP_ALL_FIXED;
}

static bool same_core_event(const struct pmutap_machine *machine, const struct pmutap_spec *spec,
			    const struct pmutap_generic *generic)
{
	bool found = false;

	for (unsigned int type = 0; type < machine->info.nr_types; type++) {
		const struct pmutap_origin *origin = &spec->origin[type];
		struct pmutap_origin wanted = {};

		if (!origin->known)
			continue;
		if (!pmutap_generic_encode(generic, machine, type, &wanted) ||
		    wanted.msr_value != origin->msr_value ||
		    !same_event(machine->core[type], wanted.config, origin->config))
			return false;
		found = true;
	}
	return found;
}

bool pmutap_spec_is_generic(const struct pmutap_machine *machine, const struct pmutap_spec *spec,
			    const struct pmutap_generic *generic)
{
	switch (generic->class) {
	case PMUTAP_GENERIC_HARDWARE:
	case PMUTAP_GENERIC_MODEL:
		return same_core_event(machine, spec, generic);
	case PMUTAP_GENERIC_SOFTWARE:
		return spec->source == PMUTAP_SOURCE_CPU && spec->kind == generic->value;
	case PMUTAP_GENERIC_IMC:
		return spec->source == PMUTAP_SOURCE_IMC && spec->imc_value == generic->value;
	case PMUTAP_GENERIC_DURATION:
		return spec->source == PMUTAP_SOURCE_DURATION;
	default:
		return false;
	}
}

bool pmutap_spec_is(const struct pmutap_machine *machine, const struct pmutap_spec *spec,
		    const char *generic_name)
{
	const struct pmutap_generic *generic = pmutap_generic_find(generic_name);

	return generic && pmutap_spec_is_generic(machine, spec, generic);
}
