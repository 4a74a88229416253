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
	NR_ROWS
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

const struct pmutap_generic *pmutap_generic_find(const char *name)
{
	/* Separators matter here: LLC_MISSES is libpfm's name, and not perf's LLC-misses. */
	if (strchr(name, '.'))
		return NULL;
	return find_exact(name) ?: strchr(name, '_') ? NULL : find_cache(name);
}

bool pmutap_generic_encode(const struct pmutap_generic *generic, enum pmutap_core core,
			   struct pmutap_origin *origin)
{
	__u64 value = generic->value;

	if (generic->class == PMUTAP_GENERIC_MODEL) {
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
