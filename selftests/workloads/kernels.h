/* SPDX-License-Identifier: MIT */
/*
 * Loops whose counts follow from arithmetic. They are in assembly so that the
 * compiler adds nothing. Preparing a buffer happens in kernel mode, so it does not
 * show in user-mode counts.
 */
#ifndef WORKLOAD_KERNELS_H
#define WORKLOAD_KERNELS_H

#include <linux/mempolicy.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORKLOAD_LINE		64
#define WORKLOAD_HUGE_PAGE	(2ul << 20)
#define WORKLOAD_ANY_NODE	(-1)

/* Retires @instructions, an even number above zero. Half of them are branches. */
static inline void workload_loop(uint64_t instructions)
{
	__asm__ volatile("1: sub $2, %0; jg 1b" : "+r"(instructions) : : "cc");
}

/*
 * Huge pages fill the sets of a cache evenly. Older kernels do not align a mapping for
 * transparent ones, and PREEMPT_RT has only those that vm.nr_overcommit_hugepages allows.
 */
static inline void *workload_map(size_t size)
{
	const int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS;
	char *buffer = mmap(NULL, size + WORKLOAD_HUGE_PAGE, access, flags, -1, 0), *huge;

	if (buffer == MAP_FAILED)
		return buffer;
	buffer += -(uintptr_t)buffer % WORKLOAD_HUGE_PAGE;
	if (!madvise(buffer, size, MADV_HUGEPAGE) || size < WORKLOAD_HUGE_PAGE)
		return buffer;
	huge = mmap(NULL, size, access, flags | MAP_HUGETLB, -1, 0);
	return huge == MAP_FAILED ? buffer : huge;
}

/* @size bytes, paged in, from NUMA node @node, until the exit. NULL with errno set on failure. */
static inline void *workload_buffer(size_t size, int node)
{
	unsigned long nodes = node == WORKLOAD_ANY_NODE ? 0 : 1ul << node;
	void *buffer = workload_map(size);

	if (buffer == MAP_FAILED)
		return NULL;
	if ((nodes && syscall(SYS_mbind, buffer, size, MPOL_BIND, &nodes, 8 * sizeof(nodes), 0)) ||
	    madvise(buffer, size, MADV_POPULATE_WRITE))
		return NULL;
	return buffer;
}

#define WORKLOAD_EACH_LINE(instruction, buffer, size)					\
	do {										\
		const char *line = (buffer);						\
											\
		__asm__ volatile("1: " instruction "; add $64, %0; cmp %1, %0; jb 1b"	\
				 : "+&r"(line) : "r"(line + (size)) : "rax", "cc", "memory");	\
	} while (0)

/* One load and four instructions a line, in ascending order. */
static inline void workload_read(const void *buffer, size_t size, uint64_t passes)
{
	while (passes--)
		WORKLOAD_EACH_LINE("mov (%0), %%rax", buffer, size);
}

/* One store and four instructions a line. */
static inline void workload_write(void *buffer, size_t size, uint64_t passes)
{
	while (passes--)
		WORKLOAD_EACH_LINE("mov %0, (%0)", buffer, size);
}

/* Takes the buffer out of every cache. */
static inline void workload_flush(const void *buffer, size_t size)
{
	WORKLOAD_EACH_LINE("clflush (%0)", buffer, size);
	__asm__ volatile("mfence" : : : "memory");
}

/*
 * Links all lines into one cycle, with one store each and no load. @size is a power of
 * two, which gives this congruential sequence its full period. Prefetchers cannot follow it.
 */
static inline void workload_link(void *buffer, size_t size)
{
	size_t lines = size / WORKLOAD_LINE;
	char *base = buffer;

	for (size_t i = 0; i < lines; i++)
		*(void **)(base + i * WORKLOAD_LINE) =
			base + ((i * 1664525 + 1013904223) & (lines - 1)) * WORKLOAD_LINE;
}

/* @loads dependent loads, three instructions each, around a linked buffer. */
static inline void workload_chase(const void *buffer, uint64_t loads)
{
	__asm__ volatile("1: mov (%0), %0; dec %1; jnz 1b"
			 : "+r"(buffer), "+r"(loads) : : "cc", "memory");
}

/*
 * @rounds times five instructions and two branches. One branch follows the top bit of Knuth's
 * congruential sequence, so any predictor gets half of them wrong.
 */
static inline void workload_branch(uint64_t rounds)
{
	uint64_t random = 1;

	__asm__ volatile("1: imul %2, %0; add %3, %0; js 2f; 2: dec %1; jnz 1b"
			 : "+&r"(random), "+&r"(rounds)
			 : "r"(6364136223846793005ul), "r"(1442695040888963407ul) : "cc");
}

#define WORKLOAD_ROUNDS(instructions, reg, rounds)					\
	do {										\
		uint64_t left = (rounds);						\
											\
		__asm__ volatile("vpxor %%xmm0, %%xmm0, %%xmm0;"			\
				 "1: .irp op, " instructions ";"			\
				 "\\op %%" reg ", %%" reg ", %%" reg "; .endr;"		\
				 "dec %0; jnz 1b; vzeroupper"				\
				 : "+r"(left) : : "xmm0", "cc");			\
	} while (0)

#define WORKLOAD_ARITHMETIC(name, type, reg)						\
	static inline void name(uint64_t rounds, bool fused)				\
	{										\
		if (fused)								\
			WORKLOAD_ROUNDS("vfmadd231" type, reg, rounds);			\
		else									\
			WORKLOAD_ROUNDS("vmul" type ", vadd" type, reg, rounds);	\
	}

/*
 * Each round multiplies and adds every element of one register, and each operation waits for
 * the last. A round has four instructions, or three if the two are @fused.
 */
WORKLOAD_ARITHMETIC(workload_single_1, "ss", "xmm0")
WORKLOAD_ARITHMETIC(workload_single_4, "ps", "xmm0")
WORKLOAD_ARITHMETIC(workload_single_8, "ps", "ymm0")
WORKLOAD_ARITHMETIC(workload_double_1, "sd", "xmm0")
WORKLOAD_ARITHMETIC(workload_double_2, "pd", "xmm0")
WORKLOAD_ARITHMETIC(workload_double_4, "pd", "ymm0")

#endif
