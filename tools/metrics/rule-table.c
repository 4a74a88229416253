// SPDX-License-Identifier: MIT
/*
 * The rules. Each follows from Intel's description of its events, or from a formula
 * in Intel's top-down metrics. Where those leave open whether the parts make up the
 * whole, the rule asks only that they fit within it.
 */
#include "metrics/rule.h"

#define MAX_SOCKETS	8

/* Twice the pipeline's width, because a compare and a branch can be fused into one operation. */
static double most_instructions(const struct pmutap_model *model,
				const struct pmutap_design *design)
{
	(void)model;
	return 2 * design->width;
}

static double most_loads(const struct pmutap_model *model, const struct pmutap_design *design)
{
	(void)model;
	return design->loads_per_cycle;
}

static double most_lines(const struct pmutap_model *model, const struct pmutap_design *design)
{
	(void)model;
	(void)design;
	return 2;
}

static double most_cycles(const struct pmutap_model *model, const struct pmutap_design *design)
{
	(void)model;
	(void)design;
	return 7e9;
}

/* Above the fastest memory that each kind of controller takes, on all its channels. */
static double most_traffic(const struct pmutap_model *model, const struct pmutap_design *design)
{
	(void)design;
	if (model->imc_kind == PMUTAP_IMC_CLIENT32)
		return 90e9 / LINE_BYTES;
	if (model->imc_kind == PMUTAP_IMC_CLIENT64)
		return 200e9 / LINE_BYTES;
	return MAX_SOCKETS * (model->imc_kind == PMUTAP_IMC_PCI ? 150e9 : 900e9) / LINE_BYTES;
}

static bool sums_exact(const struct pmutap_design *design)
{
	return design->load_sums == LOAD_SUMS_EXACT;
}

static bool sums_bounded(const struct pmutap_design *design)
{
	return design->load_sums == LOAD_SUMS_BOUNDED;
}

static bool sums_exact_snoops_apart(const struct pmutap_design *design)
{
	return sums_exact(design) && design->snoops_apart;
}

static bool sums_exact_snoops_included(const struct pmutap_design *design)
{
	return sums_exact(design) && !design->snoops_apart;
}

#define LOADS_REASON	"load hits and misses do not add up; run pmutap verify"
#define MISSES_REASON	"more misses than requests; run pmutap verify"
#define OFFCORE_REASON	"a part of the offcore requests exceeds the whole; run pmutap verify"
#define RATE_REASON	"more events than the hardware can produce; run pmutap verify"

static const char snooped_hits[] =
	"A load that misses the L2 hits or misses the L3, but before Skylake the L3 hit event leaves out hits that needed a snoop of another core. The three XSNP events count those.";

#define WITHIN(rule_name, why, rule_reason, ...)					\
	{ .name = rule_name, .relation = RULE_WITHIN,					\
	  .terms = { __VA_ARGS__ }, .meaning = why, .reason = rule_reason }

#define RATE(rule_name, why, rule_limit, rule_flags, ...)				\
	{ .name = rule_name, .relation = RULE_RATE,					\
	  .terms = { __VA_ARGS__ }, .flags = rule_flags, .limit = rule_limit,		\
	  .meaning = why, .reason = RATE_REASON }

#define UNLIKE(rule_name, why, ...)							\
	{ .name = rule_name, .relation = RULE_UNLIKE,					\
	  .terms = { __VA_ARGS__ }, .meaning = why }

const struct rule rule_table[] = {
	{
		.name = "loads", .holds_on = sums_exact,
		.relation = RULE_EQUAL,
		.terms = { TERM_LOADS, TERM_L1_HIT, TERM_L1_MISS, TERM_FB_HIT },
		.meaning = "A load hits the L1, misses it, or finds its line already on the way in a fill buffer, which counts as neither.",
		.reason = LOADS_REASON,
	}, {
		.name = "loads", .holds_on = sums_bounded,
		.relation = RULE_WITHIN,
		.terms = { TERM_LOADS, TERM_L1_HIT, TERM_L1_MISS },
		.meaning = "No load both hits and misses the L1.",
		.reason = LOADS_REASON,
	}, {
		.name = "load-sources", .relation = RULE_WITHIN,
		.terms = { TERM_LOADS, TERM_L2_HIT, TERM_L3_HIT, TERM_L3_MISS, TERM_L1_HIT },
		.unless = TERM_L1_MISS,
		.meaning = "Each load gets its data from one level.",
		.reason = LOADS_REASON,
	}, {
		.name = "l1-misses", .holds_on = sums_exact,
		.relation = RULE_EQUAL,
		.terms = { TERM_L1_MISS, TERM_L2_HIT, TERM_L2_MISS },
		.meaning = "A load that misses the L1 hits or misses the L2.",
		.reason = LOADS_REASON,
	}, {
		.name = "l1-misses", .holds_on = sums_bounded,
		.relation = RULE_WITHIN,
		.terms = { TERM_L1_MISS, TERM_L2_HIT, TERM_L2_MISS },
		.meaning = "Only a load that misses the L1 reaches the L2.",
		.reason = LOADS_REASON,
	}, {
		.name = "l1-miss-sources", .relation = RULE_WITHIN,
		.terms = { TERM_L1_MISS, TERM_L3_HIT, TERM_L3_MISS }, .unless = TERM_L2_MISS,
		.meaning = "Only a load that misses the L1 reaches the L3.",
		.reason = LOADS_REASON,
	}, {
		/* These five are the denominator of tma_l3_hit_latency, less L2_HIT. */
		.name = "l2-misses", .holds_on = sums_exact_snoops_apart,
		.relation = RULE_EQUAL,
		.terms = { TERM_L2_MISS, TERM_L3_HIT, TERM_L3_MISS, TERM_SNOOP_HIT, TERM_SNOOP_HITM,
			   TERM_SNOOP_MISS },
		.unless = TERM_SNOOPED, .flags = RULE_SNOOPS, .meaning = snooped_hits,
		.reason = LOADS_REASON,
	}, {
		.name = "l2-misses", .holds_on = sums_exact_snoops_apart,
		.relation = RULE_EQUAL,
		.terms = { TERM_L2_MISS, TERM_L3_HIT, TERM_L3_MISS, TERM_SNOOPED },
		.only_if = TERM_SNOOPED, .flags = RULE_SNOOPS, .meaning = snooped_hits,
		.reason = LOADS_REASON,
	}, {
		.name = "l2-misses", .holds_on = sums_exact_snoops_included,
		.relation = RULE_EQUAL,
		.terms = { TERM_L2_MISS, TERM_L3_HIT, TERM_L3_MISS },
		.meaning = "A load that misses the L2 hits or misses the L3.",
		.reason = LOADS_REASON,
	}, {
		.name = "l2-misses", .holds_on = sums_bounded,
		.relation = RULE_WITHIN,
		.terms = { TERM_L2_MISS, TERM_L3_HIT, TERM_L3_MISS },
		.meaning = "Only a load that misses the L2 reaches the L3.",
		.reason = LOADS_REASON,
	},
	WITHIN("l3-misses",
	       "A load that misses the L3 is served by local DRAM, remote DRAM, another socket's cache, or a source that has no event.",
	       LOADS_REASON, TERM_L3_MISS, TERM_LOCAL_DRAM, TERM_REMOTE_DRAM, TERM_REMOTE_HITM,
	       TERM_REMOTE_FORWARD),
	{
		.name = "llc-misses", .relation = RULE_WITHIN,
		.terms = { TERM_LLC_REFERENCES, TERM_LLC_MISSES }, .flags = RULE_LLC,
		.meaning = "Each miss of the last-level cache is also a reference to it.",
		.reason = "LLC misses are not below LLC references; run pmutap verify",
	},
	WITHIN("l2-requests", "Each L2 miss is also an L2 request.", MISSES_REASON,
	       TERM_L2_REQUESTS, TERM_L2_REQUEST_MISSES),
	WITHIN("l2-demand", "Each demand miss of the L2 is also a demand request.", MISSES_REASON,
	       TERM_L2_DEMAND, TERM_L2_DEMAND_MISSES),
	WITHIN("l2-demand-misses", "L2 misses are demand misses and prefetch misses.",
	       MISSES_REASON, TERM_L2_REQUEST_MISSES, TERM_L2_DEMAND_MISSES),
	WITHIN("l2-reads", "No demand read both hits and misses the L2.", MISSES_REASON,
	       TERM_L2_READS, TERM_L2_READ_HITS, TERM_L2_READ_MISSES),
	WITHIN("l2-rfos", "No read for ownership both hits and misses the L2.", MISSES_REASON,
	       TERM_L2_RFOS, TERM_L2_RFO_HITS, TERM_L2_RFO_MISSES),
	WITHIN("offcore-reads", "The data reads that leave a core are demand reads and prefetches.",
	       OFFCORE_REASON, TERM_UNCORE_READS, TERM_UNCORE_DEMAND_READS),
	WITHIN("local-and-remote",
	       "L3 misses are served by local DRAM, remote DRAM, or else by another socket's cache or a device.",
	       OFFCORE_REASON, TERM_OFFCORE_MISS, TERM_OFFCORE_LOCAL, TERM_OFFCORE_REMOTE),
	{
		.name = "offcore-masks", .relation = RULE_WITHIN,
		.terms = { TERM_OFFCORE, TERM_OFFCORE }, .flags = RULE_EACH | RULE_MASKS,
		.meaning = "The first offcore mask selects every request and response that the second does.",
		.reason = OFFCORE_REASON,
	}, {
		.name = "loads-within-offcore", .relation = RULE_WITHIN,
		.terms = { TERM_OFFCORE_MISS, TERM_L3_MISS }, .flags = RULE_PREFETCH,
		.meaning = "The offcore event counts requests, with the prefetches in its mask and speculative loads. The load event counts only retired demand loads, and never a prefetch.",
		.reason = "more load misses than offcore requests; run pmutap verify",
	}, {
		.name = "cores-within-controller", .relation = RULE_WITHIN,
		.terms = { TERM_DRAM_READS, TERM_FROM_DRAM }, .flags = RULE_EACH | RULE_CONTROLLER,
		.meaning = "The memory controller counts 64-byte lines for every agent: all cores and their prefetchers, the GPU, the display and devices. A 4K display alone reads 31 million lines a second. 'pmutap mem' shows who reads.",
		.reason = "the cores read more from DRAM than the controller served; run pmutap verify",
	},
	WITHIN("branches", "Each branch is an instruction.",
	       "more branches than instructions; run pmutap verify", TERM_INSTRUCTIONS,
	       TERM_BRANCHES),
	WITHIN("branch-misses", "Each mispredicted branch is a branch.",
	       "more mispredictions than branches; run pmutap verify", TERM_BRANCHES,
	       TERM_BRANCH_MISSES),
	{
		.name = "instructions-per-cycle", .relation = RULE_RATE,
		.terms = { TERM_CYCLES, TERM_INSTRUCTIONS }, .flags = RULE_PROGRESS,
		.limit = most_instructions,
		.meaning = "Instructions take cycles, and a running core retires instructions.",
		.reason = "instructions and cycles do not fit each other; run pmutap verify",
	},
	RATE("loads-per-cycle", "A core has only so many load ports.", most_loads, 0,
	     TERM_CYCLES, TERM_LOADS),
	RATE("lines-per-cycle", "The paths between caches are one line wide at most.", most_lines,
	     RULE_EACH, TERM_CYCLES, TERM_LINES),
	RATE("clock-rate", "No core runs faster.", most_cycles, RULE_EACH,
	     TERM_CPU_SECONDS, TERM_CYCLES),
	RATE("dram-rate", "No memory that this controller takes moves more 64-byte lines.",
	     most_traffic, RULE_EACH, TERM_SECONDS, TERM_DRAM),

	UNLIKE("llc-misses-and-loads",
	       "The first counts requests that miss the L3: for loads, stores and code, speculative ones and some prefetches too. The second counts only retired demand loads.",
	       TERM_LLC_MISSES, TERM_L3_MISS),
	UNLIKE("llc-misses-and-offcore",
	       "The first counts a fixed mix of reads, stores, code and some prefetches, which differs by generation. The second counts the requests in its own mask.",
	       TERM_LLC_MISSES, TERM_OFFCORE_MISS),
	UNLIKE("llc-misses-and-controller",
	       "The first leaves out write-backs and some prefetches, and covers only the counted cores or tasks. The controller sees every core, the GPU, the display and devices.",
	       TERM_LLC_MISSES, TERM_DRAM),
	UNLIKE("llc-references-and-loads",
	       "The first counts requests that reach the L3: for loads, stores and code, and some prefetches. The second counts only retired demand loads.",
	       TERM_LLC_REFERENCES, TERM_L2_MISS),
	UNLIKE("l2-requests-and-loads",
	       "The first counts requests for loads, stores, code and prefetches, speculative ones too. The second counts only retired demand loads.",
	       TERM_L2_REQUEST_MISSES, TERM_L2_MISS),
	UNLIKE("l1-fills-and-load-misses",
	       "The first counts lines brought into the L1, also for stores and prefetches. The second counts retired loads, and not those whose line was already on its way.",
	       TERM_L1_FILLS, TERM_L1_MISS),
	UNLIKE("l1-fills-and-loads",
	       "The first, which perf calls L1-dcache-load-misses, counts lines brought into the L1, also for stores and prefetches. So its ratio to loads is no miss rate, and can pass 100%.",
	       TERM_L1_FILLS, TERM_LOADS),
	UNLIKE("stores-and-controller",
	       "A line is written to DRAM when it leaves the L3: long after the store, once for any number of stores, and for no core in particular.",
	       TERM_STORES, TERM_DRAM_WRITES),
	{}
};
