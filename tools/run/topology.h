/* SPDX-License-Identifier: MIT */
/* Lists of CPUs, and where a CPU sits according to sysfs. */
#ifndef PMUTAP_RUN_TOPOLOGY_H
#define PMUTAP_RUN_TOPOLOGY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TOPOLOGY_MAX_CPUS	8192

/* Laid out as struct pmutap_start wants it. */
struct cpu_mask {
	uint64_t word[TOPOLOGY_MAX_CPUS / 64];
};

static inline bool cpu_mask_has(const struct cpu_mask *mask, unsigned int cpu)
{
	return mask->word[cpu / 64] >> cpu % 64 & 1;
}

static inline void cpu_mask_add(struct cpu_mask *mask, unsigned int cpu)
{
	mask->word[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

/* The first CPU from @cpu on, or TOPOLOGY_MAX_CPUS. */
unsigned int cpu_mask_next(const struct cpu_mask *mask, unsigned int cpu);

#define for_each_cpu(cpu, mask)							\
	for (unsigned int cpu = cpu_mask_next(mask, 0); cpu < TOPOLOGY_MAX_CPUS;	\
	     cpu = cpu_mask_next(mask, cpu + 1))

/* False unless @text is like "0,2-3". */
bool cpu_mask_parse(struct cpu_mask *mask, const char *text);

/* Returns 0, or a negative errno value and sets pmutap_errmsg(). */
int topology_online(struct cpu_mask *mask);

/* 0 if it cannot be read, as for an offline CPU. */
int topology_socket(unsigned int cpu);
int topology_die(unsigned int cpu);
int topology_core(unsigned int cpu);
int topology_node(unsigned int cpu);

/* Whether the SMT siblings of each CPU of @mask are in it too. */
bool topology_whole_cores(const struct cpu_mask *mask);

/* Whether a socket has several NUMA nodes with CPUs. @nr_sockets is 0 if it is not known. */
bool topology_has_clusters(unsigned int nr_sockets);

/* The bytes of the data cache at @level (1 to 3) of @cpu, or 0. */
size_t topology_cache_size(unsigned int cpu, int level);

#endif
