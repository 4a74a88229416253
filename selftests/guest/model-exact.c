// SPDX-License-Identifier: MIT
/*
 * Through perf_event_open: the model's instruction counts are exact under
 * signals and migration, loads are told apart by snoop result, a 256-bit
 * load is one load, and rdpmc is guarded.
 *
 * machines: haswell
 */
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <x86intrin.h>

#include "lib/tap.h"
#include "workloads/kernels.h"

#define LOOP		20000000
#define LINES		1024
#define SIZE		(LINES * WORKLOAD_LINE)

static volatile sig_atomic_t signals;

static int open_counter(uint64_t config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_RAW, .config = config, .exclude_kernel = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static uint64_t close_counter(int fd)
{
	uint64_t count;

	if (read(fd, &count, sizeof(count)) != sizeof(count))
		err(1, "read");
	close(fd);
	return count;
}

static void move_to(int cpu)
{
	unsigned long mask = 1ul << cpu;

	syscall(SYS_sched_setaffinity, 0, sizeof(mask), &mask);
}

static void hop(int signal)
{
	(void)signal;
	move_to(++signals % 4);
}

static void test_instructions(void)
{
	const struct itimerval often = { { 0, 2000 }, { 0, 2000 } }, never = { 0 };
	uint64_t count;
	int fd;

	move_to(0);
	signal(SIGALRM, hop);
	setitimer(ITIMER_REAL, &often, NULL);
	fd = open_counter(0xc0);
	workload_loop(LOOP);
	count = close_counter(fd);
	setitimer(ITIMER_REAL, &never, NULL);

	tap_between(signals, 20, 1000, "the loop was interrupted and moved");
	tap_between(count, LOOP, LOOP + 50 * signals + 2000, "it counts its instructions");
}

/* Core 0 touches the buffer, then core 1 reads it in an order that is not prefetched. */
static uint64_t snoops(uint64_t config, bool dirty)
{
	void *buffer = workload_buffer(SIZE, WORKLOAD_ANY_NODE);
	int fd;

	move_to(0);
	workload_link(buffer, SIZE);
	if (!dirty) {
		workload_flush(buffer, SIZE);
		workload_chase(buffer, LINES);
	}
	move_to(2);
	fd = open_counter(config);
	workload_chase(buffer, LINES);
	return close_counter(fd);
}

/* Two 256-bit loads read each line. The order is descending, which is not prefetched. */
static uint64_t wide_loads(uint64_t config)
{
	const char *buffer = workload_buffer(SIZE, WORKLOAD_ANY_NODE);
	size_t offset = SIZE;
	int fd;

	workload_flush(buffer, SIZE);
	fd = open_counter(config);
	__asm__ volatile("1: vmovdqa -32(%1, %0), %%ymm0; sub $32, %0; jnz 1b"
			 : "+r"(offset) : "r"(buffer) : "xmm0", "cc", "memory");
	return close_counter(fd);
}

/* Mapping a perf event is what makes the kernel set CR4.PCE. */
static bool rdpmc_faults(int index, bool allowed)
{
	int status;

	if (!fork()) {
		if (allowed)
			mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, open_counter(0xc0), 0);
		__rdpmc(index);
		_exit(0);
	}
	wait(&status);
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

int main(void)
{
	test_instructions();
	tap_between(snoops(0x4d2, true), LINES * 9 / 10, LINES + 50, "dirty lines are HITM");
	tap_between(snoops(0x2d2, false), LINES * 9 / 10, LINES + 50, "clean lines are HIT");
	tap_between(snoops(0x4d1, false), 0, LINES / 10, "L3_HIT leaves them out");
	tap_between(wide_loads(0x81d0), 2 * LINES, 2 * LINES + 100, "a 256-bit load counts once");
	tap_between(wide_loads(0x20d1), LINES, LINES + 50, "and every other one misses");
	tap_ok(rdpmc_faults(0, false), "rdpmc faults without CR4.PCE");
	tap_ok(!rdpmc_faults(0, true), "it works with it");
	tap_ok(rdpmc_faults(4, true), "a missing counter faults");
	return tap_done();
}
