// SPDX-License-Identifier: MIT
#include "data/terms.h"

#define SNB	NAMES_SANDY_BRIDGE
#define IVB	NAMES_IVY_BRIDGE
#define HSW	NAMES_HASWELL
#define SKL	NAMES_SKYLAKE
#define GLC	NAMES_GOLDEN_COVE
#define GRT	NAMES_GRACEMONT
#define CMT	NAMES_CRESTMONT

#define TERM(id, text, ...) \
	[TERM_##id] = { .word = text, .events = { __VA_ARGS__ } }
#define ARCHITECTURAL(id, text, name, umask_event) \
	[TERM_##id] = { .word = text, .events = { { NAMES_ALL, name } }, .code = umask_event }

const struct term_row term_table[NR_TERMS] = {
	ARCHITECTURAL(INSTRUCTIONS, "instructions", "instructions", 0x00c0),
	ARCHITECTURAL(CYCLES, "cycles", "cycles", 0x003c),
	ARCHITECTURAL(BRANCHES, "branches", "branches", 0x00c4),
	ARCHITECTURAL(BRANCH_MISSES, "branch_misses", "branch-misses", 0x00c5),
	ARCHITECTURAL(LLC_REFERENCES, "llc_references", "cache-references", 0x4f2e),
	ARCHITECTURAL(LLC_MISSES, "llc_misses", "cache-misses", 0x412e),

	TERM(STORES, "stores", { SNB | IVB | HSW | GRT | CMT, "MEM_UOPS_RETIRED.ALL_STORES" },
	     { SKL | GLC, "MEM_INST_RETIRED.ALL_STORES" }),
	TERM(LOADS, "loads", { SNB | IVB | HSW | GRT | CMT, "MEM_UOPS_RETIRED.ALL_LOADS" },
	     { SKL | GLC, "MEM_INST_RETIRED.ALL_LOADS" }),
	TERM(L1_HIT, "l1_hit", { SNB | IVB | HSW | CMT, "MEM_LOAD_UOPS_RETIRED.L1_HIT" },
	     { SKL | GLC, "MEM_LOAD_RETIRED.L1_HIT" }),
	TERM(L1_MISS, "l1_miss", { IVB | HSW | CMT, "MEM_LOAD_UOPS_RETIRED.L1_MISS" },
	     { SKL | GLC, "MEM_LOAD_RETIRED.L1_MISS" }),
	TERM(FB_HIT, "fb_hit", { SNB | IVB | HSW, "MEM_LOAD_UOPS_RETIRED.HIT_LFB" },
	     { SKL | GLC, "MEM_LOAD_RETIRED.FB_HIT" }),
	TERM(L2_HIT, "l2_hit", { SNB | IVB | HSW | GRT | CMT, "MEM_LOAD_UOPS_RETIRED.L2_HIT" },
	     { SKL | GLC, "MEM_LOAD_RETIRED.L2_HIT" }),
	TERM(L2_MISS, "l2_miss", { IVB | HSW | CMT, "MEM_LOAD_UOPS_RETIRED.L2_MISS" },
	     { SKL | GLC, "MEM_LOAD_RETIRED.L2_MISS" }),
	TERM(L3_HIT, "l3_hit", { SNB | IVB, "MEM_LOAD_UOPS_RETIRED.LLC_HIT" },
	     { HSW | GRT | CMT, "MEM_LOAD_UOPS_RETIRED.L3_HIT" },
	     { SKL | GLC, "MEM_LOAD_RETIRED.L3_HIT" }),
	TERM(L3_MISS, "l3_miss", { SNB | IVB, "MEM_LOAD_UOPS_RETIRED.LLC_MISS" },
	     { HSW, "MEM_LOAD_UOPS_RETIRED.L3_MISS" },
	     { SKL | GLC, "MEM_LOAD_RETIRED.L3_MISS" },
	     { GRT, "MEM_LOAD_UOPS_RETIRED.DRAM_HIT" }),
	TERM(SNOOP_HIT, "snoop_hit", { SNB | IVB, "MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_HIT" },
	     { HSW, "MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_HIT" }),
	TERM(SNOOP_HITM, "snoop_hitm", { SNB | IVB, "MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_HITM" },
	     { HSW, "MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_HITM" }),
	TERM(SNOOP_MISS, "snoop_miss", { SNB | IVB, "MEM_LOAD_UOPS_LLC_HIT_RETIRED.XSNP_MISS" },
	     { HSW, "MEM_LOAD_UOPS_L3_HIT_RETIRED.XSNP_MISS" }),
	/* The three above on one counter. Intel has no name for this. */
	TERM(SNOOPED, "snooped", { SNB | IVB | HSW, "r7d2" }),
	TERM(LOCAL_DRAM, "local_dram", { SNB | IVB, "MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM" },
	     { HSW | CMT, "MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM" },
	     { SKL | GLC, "MEM_LOAD_L3_MISS_RETIRED.LOCAL_DRAM" }),
	TERM(REMOTE_DRAM, "remote_dram",
	     { SNB | IVB, "MEM_LOAD_UOPS_LLC_MISS_RETIRED.REMOTE_DRAM" },
	     { HSW, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM" },
	     { SKL | GLC, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_DRAM" }),
	TERM(REMOTE_HITM, "remote_hitm", { IVB, "MEM_LOAD_UOPS_LLC_MISS_RETIRED.REMOTE_HITM" },
	     { HSW, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_HITM" },
	     { SKL | GLC, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM" }),
	TERM(REMOTE_FORWARD, "remote_forward",
	     { IVB, "MEM_LOAD_UOPS_LLC_MISS_RETIRED.REMOTE_FWD" },
	     { HSW, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD" },
	     { SKL | GLC, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_FWD" }),

	TERM(L1_FILLS, "l1_fills", { NAMES_P_CORES, "L1D.REPLACEMENT" }),
	TERM(L2_FILLS, "l2_fills", { NAMES_P_CORES, "L2_LINES_IN.ALL" }),
	TERM(L2_REQUESTS, "l2_requests", { HSW | SKL | GLC, "L2_RQSTS.REFERENCES" },
	     { GLC | GRT | CMT, "L2_REQUEST.ALL" }),
	TERM(L2_REQUEST_MISSES, "l2_request_misses", { HSW | SKL | GLC, "L2_RQSTS.MISS" },
	     { GLC | GRT | CMT, "L2_REQUEST.MISS" }),
	TERM(L2_DEMAND, "l2_demand", { HSW | SKL | GLC, "L2_RQSTS.ALL_DEMAND_REFERENCES" }),
	TERM(L2_DEMAND_MISSES, "l2_demand_misses", { HSW | SKL | GLC, "L2_RQSTS.ALL_DEMAND_MISS" }),
	TERM(L2_READS, "l2_reads", { NAMES_P_CORES, "L2_RQSTS.ALL_DEMAND_DATA_RD" }),
	TERM(L2_READ_HITS, "l2_read_hits", { NAMES_P_CORES, "L2_RQSTS.DEMAND_DATA_RD_HIT" }),
	TERM(L2_READ_MISSES, "l2_read_misses", { HSW | SKL | GLC, "L2_RQSTS.DEMAND_DATA_RD_MISS" }),
	TERM(L2_RFOS, "l2_rfos", { NAMES_P_CORES, "L2_RQSTS.ALL_RFO" }),
	TERM(L2_RFO_HITS, "l2_rfo_hits", { NAMES_P_CORES, "L2_RQSTS.RFO_HIT" }),
	TERM(L2_RFO_MISSES, "l2_rfo_misses", { NAMES_P_CORES, "L2_RQSTS.RFO_MISS" }),
	TERM(UNCORE_READS, "uncore_reads",
	     { SNB | IVB | HSW | SKL, "OFFCORE_REQUESTS.ALL_DATA_RD" },
	     { GLC, "OFFCORE_REQUESTS.DATA_RD" }),
	TERM(UNCORE_DEMAND_READS, "uncore_demand_reads",
	     { NAMES_P_CORES, "OFFCORE_REQUESTS.DEMAND_DATA_RD" }),

	TERM(OFFCORE, "offcore"),			/* an offcore event with any mask */
	TERM(OFFCORE_MISS, "offcore_miss"),		/* its mask has every L3 miss and no hit */
	TERM(OFFCORE_LOCAL, "offcore_local"),		/* only this socket's DRAM */
	TERM(OFFCORE_REMOTE, "offcore_remote"),		/* only other sockets' DRAM */
	TERM(LINES, "lines"),				/* any event that moves a cache line */
	TERM(FROM_DRAM, "from_dram"),			/* reads that this socket's DRAM served */
	TERM(FROM_ANY_DRAM, "from_any_dram"),		/* reads that some socket's DRAM served */
	TERM(DRAM_READS, "controller_reads"),
	TERM(DRAM_WRITES, "controller_writes"),
	TERM(DRAM, "controller_lines"),			/* either of those two */
	TERM(SECONDS, "seconds"),
	TERM(CPU_SECONDS, "cpu_seconds"),
};
