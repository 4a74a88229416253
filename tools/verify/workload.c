// SPDX-License-Identifier: MIT
/* The loops are in assembly, so that no compiler adds an instruction or an access. */
#include <cpuid.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events/file.h"
#include "events/util.h"
#include "verify/workload.h"

#define LOOP_INSTRUCTIONS	2000000
/* Enough to drown the hundred or so loads that reading the counters takes. */
#define MIN_ACCESSES		32768
#define HUGE_PAGE		(2UL << 20)
#define SMALL_PAGE		4096
/*
 * A chase is random within 64 pages, then moves on. That is more than a prefetcher follows,
 * and few enough for the TLB, whose misses would show in the events that count requests.
 */
#define WINDOW_LINES		(64 * SMALL_PAGE / LINE_BYTES)

const struct verify_workload verify_workloads[NR_WORKLOADS] = {
	[VERIFY_LOOP] = { "loop", PATTERN_LOOP, AT_L1 },
	{ "L1 chase", PATTERN_CHASE, AT_L1 },
	{ "outer L1 chase", PATTERN_CHASE, AT_L1, .large = true },
	{ "L2 chase", PATTERN_CHASE, AT_L2 },
	{ "L3 chase", PATTERN_CHASE, AT_L3 },
	{ "cross-core chase", PATTERN_CHASE, AT_PEER },
	{ "DRAM chase", PATTERN_CHASE, AT_LOCAL },
	{ "long DRAM chase", PATTERN_CHASE, AT_LOCAL, .large = true },
	{ "far-cluster chase", PATTERN_CHASE, AT_CLUSTER },
	{ "remote chase", PATTERN_CHASE, AT_REMOTE },
	{ "L1 stream", PATTERN_STREAM, AT_L1 },
	{ "L2 stream", PATTERN_STREAM, AT_L2 },
	{ "L3 stream", PATTERN_STREAM, AT_L3 },
	{ "DRAM stream", PATTERN_STREAM, AT_LOCAL },
	{ "L1 stores", PATTERN_WRITE, AT_L1 },
	{ "L3 stores", PATTERN_WRITE, AT_L3 },
	{ "DRAM stores", PATTERN_WRITE, AT_LOCAL },
	{ "remote stores", PATTERN_WRITE, AT_REMOTE },
	{ "L1 AVX stream", PATTERN_WIDE, AT_L1 },
	{ "L2 AVX stream", PATTERN_WIDE, AT_L2 },
	{ "L3 AVX stream", PATTERN_WIDE, AT_L3 },
	{ "DRAM AVX stream", PATTERN_WIDE, AT_LOCAL },
};

bool verify_confine(const struct cpu_mask *cpus)
{
	return !sched_setaffinity(0, sizeof(*cpus), (const cpu_set_t *)cpus);
}

bool verify_pin(int cpu)
{
	struct cpu_mask only = {};

	cpu_mask_add(&only, cpu);
	return verify_confine(&only);
}

static bool is_on_node(const struct verify_buffer *buffer, int node)
{
	for (size_t offset = 0; offset < buffer->size; offset += 16 * SMALL_PAGE) {
		int found;

		if (syscall(SYS_get_mempolicy, &found, NULL, 0UL, buffer->lines + offset,
			    MPOL_F_NODE | MPOL_F_ADDR) || found != node)
			return false;
	}
	return true;
}

/* There must be a node besides 0, and no sandbox that forbids memory policies. */
static bool can_choose_node(void)
{
	char nodes[16];

	return pmutap_file_read(nodes, sizeof(nodes), "/sys/devices/system/node/online") > 0 &&
	       strcmp(nodes, "0\n") && !syscall(SYS_get_mempolicy, NULL, NULL, 0UL, NULL, 0UL);
}

bool verify_buffer_make(struct verify_buffer *buffer, size_t size, int node)
{
	size_t span = roundup(size, HUGE_PAGE);
	unsigned long nodes[16] = {};
	bool numa = can_choose_node();

	*buffer = (struct verify_buffer){ .size = size };
	if (!size || node < 0 || node >= (int)sizeof(nodes) * 8 - 1)
		return false;
	buffer->mapping = mmap(NULL, span + HUGE_PAGE, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (buffer->mapping == MAP_FAILED)
		return false;
	/* A huge page spreads evenly over the sets of a cache. */
	buffer->lines = (char *)roundup((uintptr_t)buffer->mapping, HUGE_PAGE);
	madvise(buffer->lines, span, MADV_HUGEPAGE);
	/* Binding to a full node would wake the OOM killer, so only prefer it, and check later. */
	nodes[node / 64] = BIT(node % 64);
	if (numa)
		syscall(SYS_mbind, buffer->lines, span, MPOL_PREFERRED, nodes, sizeof(nodes) * 8,
			0);
	for (size_t offset = 0; offset < size; offset += SMALL_PAGE)
		buffer->lines[offset] = 1;
	if (numa && !is_on_node(buffer, node))
		verify_buffer_free(buffer);
	return buffer->lines;
}

void verify_buffer_free(struct verify_buffer *buffer)
{
	if (buffer->lines)
		munmap(buffer->mapping, roundup(buffer->size, HUGE_PAGE) + HUGE_PAGE);
	buffer->lines = NULL;
}

#define EACH_LINE(instruction, buffer, passes)						\
	do {										\
		uint64_t left = (passes);						\
		char *line;								\
											\
		__asm__ volatile("1: mov %2, %0\n"					\
				 "2: " instruction "; add $64, %0; cmp %3, %0; jb 2b\n"	\
				 "dec %1; jnz 1b"					\
				 : "=&r"(line), "+&r"(left)				\
				 : "r"((buffer)->lines), "r"((buffer)->lines + (buffer)->size) \
				 : "rax", "xmm0", "cc", "memory");			\
	} while (0)

void verify_buffer_flush(const struct verify_buffer *buffer)
{
	unsigned int eax, ebx = 0, ecx, edx;

	/* Where CLFLUSHOPT exists, CLFLUSH is ten times slower. */
	__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
	if (ebx & bit_CLFLUSHOPT)
		EACH_LINE("clflushopt (%0)", buffer, 1);
	else
		EACH_LINE("clflush (%0)", buffer, 1);
	__asm__ volatile("mfence" : : : "memory");
}

void verify_buffer_read(const struct verify_buffer *buffer, uint64_t passes)
{
	EACH_LINE("mov (%0), %%rax", buffer, passes);
}

void verify_buffer_write(const struct verify_buffer *buffer, uint64_t passes)
{
	EACH_LINE("mov %0, 8(%0)", buffer, passes);
}

static void read_wide(const struct verify_buffer *buffer, uint64_t passes)
{
	EACH_LINE("vmovaps (%0), %%ymm0", buffer, passes);
	__asm__ volatile("vzeroupper");
}

static void chase(const void *line, uint64_t loads)
{
	__asm__ volatile("1: mov (%0), %0; dec %1; jnz 1b"
			 : "+r"(line), "+r"(loads) : : "cc", "memory");
}

static void loop(uint64_t instructions)
{
	__asm__ volatile("1: sub $2, %0; jg 1b" : "+r"(instructions) : : "cc");
}

/* Links all lines into one cycle for the chase, which starts at the first line. */
static void link_lines(const struct verify_buffer *buffer)
{
	size_t nr_lines = buffer->size / LINE_BYTES;
	unsigned short seed[3] = {};
	uint16_t order[WINDOW_LINES];
	char *last = buffer->lines;

	for (size_t first = 0; first < nr_lines; first += WINDOW_LINES) {
		size_t count = MIN(WINDOW_LINES, nr_lines - first);

		order[0] = 0;
		for (size_t i = 1; i < count; i++) {
			size_t j = 1 + nrand48(seed) % i;

			order[i] = j < i ? order[j] : i;
			order[j] = i;
		}
		for (size_t i = 0; i < count; i++) {
			*(char **)last = buffer->lines + (first + order[i]) * LINE_BYTES;
			last = *(char **)last;
		}
	}
	*(char **)last = buffer->lines;
}

/*
 * The size of a buffer that fits the @outer cache but not the @inner one: eight times @inner, but
 * at most half of @outer. Returns 0 if that is less than 2.5 times @inner, because a clever
 * replacement policy would then keep too much of the buffer in the inner cache.
 */
static size_t size_between(size_t inner, size_t outer)
{
	size_t size = MIN(8 * inner, outer / 2) / SMALL_PAGE * SMALL_PAGE;

	return 2 * size >= 5 * inner ? size : 0;
}

/* Finds a node for each kind of DRAM, and a CPU of another core. */
static void look_around(struct verify_stage *stage, const struct cpu_mask *allowed,
			int nodes[NR_SUPPLIERS])
{
	int socket = topology_socket(stage->cpu);
	int core = topology_core(stage->cpu);
	struct cpu_mask online;

	if (topology_online(&online))
		return;
	for_each_cpu(cpu, &online) {
		int node = topology_node(cpu);

		if (topology_socket(cpu) != socket)
			nodes[AT_REMOTE] = node == nodes[AT_LOCAL] ? -1 : node;
		else if (node != nodes[AT_LOCAL])
			nodes[AT_CLUSTER] = node;
		else if (cpu_mask_has(allowed, cpu) && topology_core(cpu) != core)
			stage->peer = cpu;
	}
}

static void make_linked(struct verify_buffer *buffer, size_t size, int node)
{
	if (verify_buffer_make(buffer, size, node))
		link_lines(buffer);
}

void verify_stage_set_up(struct verify_stage *stage, const struct cpu_mask *allowed)
{
	size_t sizes[NR_SUPPLIERS] = { [AT_LOCAL ... AT_REMOTE] = MIN_ACCESSES * LINE_BYTES };
	int nodes[NR_SUPPLIERS], own_node = topology_node(stage->cpu);
	size_t *cache = stage->cache;

	for (int supplier = 0; supplier < NR_SUPPLIERS; supplier++)
		nodes[supplier] = supplier <= AT_LOCAL ? own_node : -1;
	stage->peer = -1;
	for (int level = AT_L1; level <= AT_L3; level++)
		cache[level] = topology_cache_size(stage->cpu, level + 1);
	look_around(stage, allowed, nodes);
	sizes[AT_L1] = cache[AT_L1] / 4;
	sizes[AT_L2] = size_between(MAX(cache[AT_L1], stage->outer_l1), cache[AT_L2]);
	sizes[AT_L3] = size_between(cache[AT_L2], cache[AT_L3]);
	sizes[AT_PEER] = stage->peer < 0 ? 0 : cache[AT_L2] / 4;
	for (int supplier = 0; supplier < NR_SUPPLIERS; supplier++)
		make_linked(&stage->buffers[supplier], sizes[supplier], nodes[supplier]);
	make_linked(&stage->large[AT_L1], MIN(2 * cache[AT_L1], stage->outer_l1 / 2), own_node);
	make_linked(&stage->large[AT_LOCAL], VERIFY_OVERFLOW * stage->system_cache, own_node);
}

void verify_stage_tear_down(struct verify_stage *stage)
{
	for (int supplier = 0; supplier < NR_SUPPLIERS; supplier++) {
		verify_buffer_free(&stage->buffers[supplier]);
		verify_buffer_free(&stage->large[supplier]);
	}
}

static const struct verify_buffer *buffer_of(const struct verify_stage *stage,
					     const struct verify_workload *workload)
{
	if (workload->large)
		return &stage->large[workload->supplier];
	return &stage->buffers[workload->supplier];
}

static uint64_t lines_of(const struct verify_buffer *buffer)
{
	return buffer->size / LINE_BYTES;
}

static uint64_t passes_of(const struct verify_buffer *buffer)
{
	return howmany(MIN_ACCESSES, lines_of(buffer));
}

uint64_t verify_workload_size(const struct verify_stage *stage,
			      const struct verify_workload *workload)
{
	const struct verify_buffer *buffer = buffer_of(stage, workload);

	if (workload->pattern == PATTERN_LOOP)
		return LOOP_INSTRUCTIONS;
	if (workload->pattern == PATTERN_WIDE && !__builtin_cpu_supports("avx"))
		return 0;
	return buffer->lines ? passes_of(buffer) * lines_of(buffer) : 0;
}

/* Two threads take turns. The writer spins, as a core that sleeps gives up its cache. */
struct relay {
	atomic_uint_fast64_t turn;	/* odd: the reader's */
	const struct verify_stage *stage;
};

static void wait_for(struct relay *relay, uint64_t turn)
{
	while (atomic_load(&relay->turn) != turn)
		__builtin_ia32_pause();
}

static void *write_in_turns(void *data)
{
	struct relay *relay = data;
	const struct verify_buffer *buffer = &relay->stage->buffers[AT_PEER];

	for (uint64_t pass = 0; pass < passes_of(buffer); pass++) {
		verify_buffer_write(buffer, 1);
		relay->turn++;
		wait_for(relay, 2 * pass + 2);
	}
	return NULL;
}

static bool read_in_turns(const struct verify_stage *stage)
{
	const struct verify_buffer *buffer = &stage->buffers[AT_PEER];
	struct relay relay = { .stage = stage };
	struct cpu_mask peer = {};
	pthread_attr_t attributes;
	pthread_t writer;
	bool failed;

	cpu_mask_add(&peer, stage->peer);
	pthread_attr_init(&attributes);
	failed = pthread_attr_setaffinity_np(&attributes, sizeof(peer), (cpu_set_t *)&peer) ||
		 pthread_create(&writer, &attributes, write_in_turns, &relay);
	pthread_attr_destroy(&attributes);
	if (failed)
		return false;
	for (uint64_t pass = 0; pass < passes_of(buffer); pass++) {
		wait_for(&relay, 2 * pass + 1);
		chase(buffer->lines, lines_of(buffer));
		relay.turn++;
	}
	return !pthread_join(writer, NULL);
}

static void touch(const struct verify_buffer *buffer, enum verify_pattern pattern, uint64_t passes)
{
	if (pattern == PATTERN_CHASE)
		chase(buffer->lines, passes * lines_of(buffer));
	else if (pattern == PATTERN_STREAM)
		verify_buffer_read(buffer, passes);
	else if (pattern == PATTERN_WIDE)
		read_wide(buffer, passes);
	else
		verify_buffer_write(buffer, passes);
}

void verify_workload_prepare(const struct verify_stage *stage,
			     const struct verify_workload *workload)
{
	const struct verify_buffer *buffer = buffer_of(stage, workload);

	if (workload->supplier >= AT_LOCAL)
		verify_buffer_flush(buffer);
	else if (workload->pattern != PATTERN_LOOP && workload->supplier != AT_PEER)
		/* An L3 that is filled by evictions from the L2 needs a second pass. */
		touch(buffer, workload->pattern, 2);
}

bool verify_workload_run(const struct verify_stage *stage, const struct verify_workload *workload)
{
	const struct verify_buffer *buffer = buffer_of(stage, workload);

	if (workload->supplier == AT_PEER)
		return read_in_turns(stage);
	if (workload->pattern == PATTERN_LOOP)
		loop(LOOP_INSTRUCTIONS);
	else
		touch(buffer, workload->pattern, passes_of(buffer));
	return true;
}
