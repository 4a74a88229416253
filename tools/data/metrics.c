// SPDX-License-Identifier: MIT
/*
 * The pmutap.* events are in each core design's row. A design has only the fewest load events
 * from which all hits and misses follow, because they compete for counters 0 to 3.
 */
#include <stddef.h>

#include "data/metrics.h"

#define METRIC(its_name, its_kind, its_unit, its_formula, ...)				\
	{ .name = its_name, .kind = METRIC_##its_kind, .unit = its_unit,		\
	  .formula = its_formula, __VA_ARGS__ }

const struct metric metric_table[] = {
	METRIC("instructions", COUNT, "instructions", "instructions"),
	METRIC("ipc", RATIO, "insn per cycle", "instructions / cycles"),

	/* Retired loads, by the level at which they found their line. */
	METRIC("l1-hits", COUNT, "loads", "pmutap.l1_hits"),
	METRIC("l1-misses", COUNT, "loads",
	       "pmutap.l1_misses if has_event(pmutap.l1_misses) else l2_hits + l2_misses"),
	METRIC("l2-hits", COUNT, "loads",
	       "pmutap.l2_hits if has_event(pmutap.l2_hits) else pmutap.l1_misses - l2_misses"),
	METRIC("l2-misses", COUNT, "loads",
	       "pmutap.l2_misses if has_event(pmutap.l2_misses) else pmutap.l3_hits + pmutap.l3_misses"),
	METRIC("l3-hits", COUNT, "loads",
	       "pmutap.l3_hits + pmutap.l3_snooped_hits if has_event(pmutap.l3_snooped_hits) else pmutap.l3_hits if has_event(pmutap.l3_hits) else pmutap.l2_misses - pmutap.l3_misses",
	       .of_l3 = true),
	METRIC("l3-misses", COUNT, "loads", "memory_loads", .of_l3 = true),
	/* These missed the L3 or, on a core that has none, the L2. */
	METRIC("memory-loads", COUNT, "loads",
	       "pmutap.l3_misses if has_event(pmutap.l3_misses) | #xeon_d else pmutap.l2_misses - pmutap.l3_hits",
	       .notes = REASON(PREFETCHES_HIT)),
	METRIC("l1-miss-share", SHARE, "%", "100 * l1_misses / (l1_hits + l1_misses)"),
	METRIC("l2-miss-share", SHARE, "%", "100 * l2_misses / (l2_hits + l2_misses)"),
	METRIC("l3-miss-share", SHARE, "%", "100 * l3_misses / (l3_hits + l3_misses)"),
	METRIC("l1-mpki", RATIO, "MPKI", "1000 * l1_misses / instructions"),
	METRIC("l2-mpki", RATIO, "MPKI", "1000 * l2_misses / instructions"),
	METRIC("l3-mpki", RATIO, "MPKI", "1000 * l3_misses / instructions"),
	METRIC("l3-occupancy-bytes", SIZE, "bytes", "resctrl.occupancy"),
	METRIC("l3-allocated-bytes", SIZE, "bytes", "resctrl.allocation"),

	/* Lines that the cores got from DRAM. All DRAM of a client is local. */
	METRIC("core-reads", COUNT, "lines", "pmutap.dram_reads",
	       .notes = REASON(SIDE_CACHE_HITS), .notes_if = "#hidden_side_cache"),
	METRIC("local-reads", COUNT, "lines", "pmutap.local_reads if #server else core_reads",
	       .notes = REASON(SIDE_CACHE_HITS), .notes_if = "#hidden_side_cache"),
	METRIC("cluster-reads", COUNT, "lines",
	       "pmutap.cluster_reads if #clusters else 0 * local_reads"),
	METRIC("remote-reads", COUNT, "lines", "pmutap.remote_reads if #server else 0 * core_reads",
	       .notes = REASON(CLUSTERS_REMOTE),
	       .notes_if = "#clusters > has_event(pmutap.cluster_reads)"),
	METRIC("remote-rfos", COUNT, "lines", "pmutap.remote_rfos if #server else 0 * core_reads"),
	METRIC("remote-share", SHARE, "%",
	       "100 * remote_reads / (local_reads + (cluster_reads if #clusters & has_event(pmutap.cluster_reads) else 0) + remote_reads)"),
	METRIC("core-read-bytes", AMOUNT, "bytes", "64 * core_reads"),
	METRIC("remote-read-bytes", AMOUNT, "bytes", "64 * remote_reads"),
	METRIC("load-miss-bytes", AMOUNT, "bytes", "64 * memory_loads"),

	/* Traffic at the memory controller. */
	METRIC("dram-read-bytes", AMOUNT, "bytes", "64 * uncore_imc@data_reads@"),
	METRIC("dram-write-bytes", AMOUNT, "bytes", "64 * uncore_imc@data_writes@"),
	METRIC("channel-read-bytes", AMOUNT, "bytes", "dram_read_bytes"),
	METRIC("channel-write-bytes", AMOUNT, "bytes", "dram_write_bytes"),
	METRIC("gt-bytes", AMOUNT, "bytes", "64 * uncore_imc@gt_requests@"),
	METRIC("ia-bytes", AMOUNT, "bytes", "64 * uncore_imc@ia_requests@"),
	METRIC("io-bytes", AMOUNT, "bytes", "64 * uncore_imc@io_requests@"),

	/* A socket's DRAM serves its own cores' local reads and the other socket's remote ones. */
	METRIC("served-read-bytes", AMOUNT, "bytes",
	       "core_read_bytes - remote_read_bytes + other_socket(remote_read_bytes) if #num_packages > 1 else core_read_bytes"),
	METRIC("other-read-bytes", AMOUNT, "bytes", "dram_read_bytes - served_read_bytes",
	       .remainder = true),

	/* What a command adds to the traffic of the idle machine. */
	METRIC("extra-dram-reads", AMOUNT, "lines",
	       "uncore_imc@data_reads@ - idle.dram_reads * duration_time"),
	METRIC("extra-dram-reads-pki", RATIO, "lines per 1000 instructions",
	       "1000 * extra_dram_reads / instructions"),
	{}
};

#define FIGURE(event, kind, its_decimals, unit, formula)	\
	METRIC(event, kind, unit, formula, .decimals = its_decimals)

/* The units are perf's. task-clock counts nanoseconds. */
const struct metric figure_table[] = {
	FIGURE("task-clock", RATIO, 3, "CPUs utilized", "this / 1e9 / duration_time"),
	FIGURE("cycles", RATIO, 3, "GHz", "this / task\\-clock"),
	FIGURE("instructions", RATIO, 2, "insn per cycle", "ipc"),
	FIGURE("branch-misses", SHARE, 2, "of all branches", "100 * this / branches"),
	FIGURE("cache-misses", SHARE, 2, "of all cache refs", "100 * this / cache\\-references"),
	FIGURE("stalled-cycles-frontend", SHARE, 2, "frontend cycles idle", "100 * this / cycles"),
	FIGURE("stalled-cycles-backend", SHARE, 2, "backend cycles idle", "100 * this / cycles"),
	FIGURE("L1-dcache-load-misses", SHARE, 2, "of all L1-dcache accesses",
	       "100 * this / L1\\-dcache\\-loads"),
	FIGURE("L1-icache-load-misses", SHARE, 2, "of all L1-icache accesses",
	       "100 * this / L1\\-icache\\-loads"),
	FIGURE("LLC-load-misses", SHARE, 2, "of all LL-cache accesses", "100 * this / LLC\\-loads"),
	FIGURE("dTLB-load-misses", SHARE, 2, "of all dTLB cache accesses", "100 * this / dTLB\\-loads"),
	FIGURE("iTLB-load-misses", SHARE, 2, "of all iTLB cache accesses", "100 * this / iTLB\\-loads"),
	FIGURE("core", RATE, 3, "/sec", "1e9 * this / task\\-clock"),
	FIGURE("software", RATE, 3, "/sec", "1e9 * this / task\\-clock"),
	FIGURE("msr", RATE, 3, "/sec", "1e9 * this / task\\-clock"),
	FIGURE("controller", RATE, 3, "B/sec", "64 * this / duration_time"),
	{}
};
