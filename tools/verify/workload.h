/* SPDX-License-Identifier: MIT */
/*
 * Workloads with known answers. Each touches one word of every line of a buffer that
 * fits one cache and overflows the one before, or that has been flushed from them all.
 */
#ifndef PMUTAP_VERIFY_WORKLOAD_H
#define PMUTAP_VERIFY_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "run/topology.h"

/* Where an access finds its line. */
enum verify_supplier {
	AT_L1,
	AT_L2,
	AT_L3,
	AT_PEER,	/* modified, in another core's cache */
	AT_LOCAL,	/* DRAM of this node */
	AT_CLUSTER,	/* DRAM of another node of this socket */
	AT_REMOTE,	/* DRAM of another socket */
	NR_SUPPLIERS
};

enum verify_pattern {
	PATTERN_LOOP,	/* instructions, half of them branches, and no memory access */
	PATTERN_CHASE,	/* dependent loads in random order */
	PATTERN_STREAM,	/* loads in ascending order */
	PATTERN_WIDE,	/* the same, of 256 bits each */
	PATTERN_WRITE,	/* stores in ascending order */
};

/* A @large workload has a buffer of its own, and runs only beside a cache that CPUID omits. */
struct verify_workload {
	const char *name;
	enum verify_pattern pattern;
	enum verify_supplier supplier;
	bool large;
};

#define VERIFY_LOOP	0
#define NR_WORKLOADS	22
extern const struct verify_workload verify_workloads[NR_WORKLOADS];

/* A buffer that is meant for DRAM is this many times as large as a memory-side cache. */
#define VERIFY_OVERFLOW	4

/* The chain of a chase is in the first word of each line; stores go to the second. */
struct verify_buffer {
	char *lines;		/* NULL if there is none */
	size_t size;
	void *mapping;
};

/**
 * struct verify_stage - the buffers for one CPU
 * @cpu: the CPU that the calling thread is pinned to
 * @peer: a CPU of another core of its socket, or -1
 * @cache: the sizes of its L1, L2 and L3 in bytes; 0 if unknown
 * @outer_l1: the size of a second level of its L1, or 0
 * @system_cache: the size of the memory-side cache; 0 if there is none or the size is unknown
 * @buffers: for each supplier that this machine has, and that can be reached
 * @large: likewise, for the large workloads
 */
struct verify_stage {
	int cpu;
	int peer;
	size_t cache[AT_L3 + 1];
	size_t outer_l1;
	size_t system_cache;
	struct verify_buffer buffers[NR_SUPPLIERS];
	struct verify_buffer large[NR_SUPPLIERS];
};

/* These restrict the calling thread to one CPU, or to several. */
bool verify_pin(int cpu);
bool verify_confine(const struct cpu_mask *cpus);

/* Makes a buffer that is paged in on @node. False if this process cannot get memory there. */
bool verify_buffer_make(struct verify_buffer *buffer, size_t size, int node);
void verify_buffer_free(struct verify_buffer *buffer);
void verify_buffer_flush(const struct verify_buffer *buffer);
void verify_buffer_read(const struct verify_buffer *buffer, uint64_t passes);
void verify_buffer_write(const struct verify_buffer *buffer, uint64_t passes);

/*
 * The caller has set @cpu, @outer_l1 and @system_cache, and zeroed the rest. It is pinned to that
 * CPU, and may use those in @allowed.
 */
void verify_stage_set_up(struct verify_stage *stage, const struct cpu_mask *allowed);
void verify_stage_tear_down(struct verify_stage *stage);

/* The instructions or accesses of one run, or 0 if the stage lacks the buffer. */
uint64_t verify_workload_size(const struct verify_stage *stage,
			      const struct verify_workload *workload);

/* Moves the workload's lines into the cache, or out to the DRAM, that is to supply them. */
void verify_workload_prepare(const struct verify_stage *stage,
			     const struct verify_workload *workload);

/* False if it could not be run. */
bool verify_workload_run(const struct verify_stage *stage, const struct verify_workload *workload);

#endif
