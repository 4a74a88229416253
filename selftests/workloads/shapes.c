// SPDX-License-Identifier: MIT
/*
 * Programs of a known shape, for the tests of "pmutap stat". N counts instructions.
 *
 *	tree N COMMAND...	N in the main thread, 2N in another, then COMMAND as a child
 *	threads COUNT N		stops itself once COUNT threads exist; then N in each
 *	hop N CPU...		N on the first CPU, 2N on the second, and so on
 *	regions N		two threads; each has 3 calls of "inner", of N each, in "outer"
 *	steady ROUNDS		every cache level and a loop, finely mixed
 *	phased ROUNDS		the same work, one kind after the other
 *	periodic ROUNDS PERIOD	the same work, one kind after the other in every PERIOD rounds
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "events/util.h"
#include "kernels.h"
#include "lib/pmutap.h"

#define STACK_SIZE	(32 << 10)
#define CHUNK		(16 << 10)

static pthread_barrier_t go;
static uint64_t amount;

static pthread_t spawn(void *(*body)(void *))
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setguardsize(&attributes, 0);
	if (pthread_create(&thread, &attributes, body, NULL))
		errx(1, "cannot create a thread");
	return thread;
}

static void *twice(void *unused)
{
	workload_loop(2 * amount);
	return unused;
}

static void tree(char **command)
{
	workload_loop(amount);
	pthread_join(spawn(twice), NULL);
	if (!fork()) {
		execvp(command[0], command);
		err(1, "%s", command[0]);
	}
	wait(NULL);
}

static void *once_released(void *unused)
{
	pthread_barrier_wait(&go);
	workload_loop(amount);
	return unused;
}

static void threads(unsigned int count)
{
	pthread_barrier_init(&go, NULL, count);
	while (--count)
		spawn(once_released);
	raise(SIGSTOP);
	once_released(NULL);
	/* pthread_exit() would spend millions of instructions on unwinding. */
	syscall(SYS_exit, 0);
}

static void hop(char **cpus)
{
	for (unsigned int i = 0; cpus[i]; i++) {
		cpu_set_t set;

		CPU_ZERO(&set);
		CPU_SET(atoi(cpus[i]), &set);
		if (sched_setaffinity(0, sizeof(set), &set))
			err(1, "cannot move to CPU %s", cpus[i]);
		workload_loop((i + 1) * amount);
	}
}

static void *regions(void *unused)
{
	pmutap_region_begin("=outer, \"all\"");
	for (int call = 0; call < 3; call++) {
		pmutap_region_begin("inner");
		workload_loop(amount);
		pmutap_region_end("inner");
	}
	pmutap_region_end("=outer, \"all\"");
	return unused;
}

/* Each round goes a chunk further through buffers that fit the L1, L2, L3 and no cache. */
static void mix(uint64_t rounds, uint64_t period)
{
	static const size_t sizes[] = { CHUNK, 4 * CHUNK, 32 * CHUNK, CHUNK };
	/* In one huge page the lines meet in the same cache sets in every run. */
	char *page = workload_buffer(WORKLOAD_HUGE_PAGE, WORKLOAD_ANY_NODE);

	if (!page)
		err(1, "cannot allocate a buffer");
	for (uint64_t first = 0; first < rounds; first += period) {
		for (size_t kind = 0; kind < ARRAY_SIZE(sizes); kind++) {
			for (uint64_t round = first; round < first + period; round++) {
				char *chunk = page + kind * WORKLOAD_HUGE_PAGE / 4 +
					      round * CHUNK % sizes[kind];

				if (kind == ARRAY_SIZE(sizes) - 1)
					workload_flush(chunk, CHUNK);
				workload_read(chunk, CHUNK, kind ? 1 : 2);
				if (!kind) {
					workload_write(chunk, CHUNK, 1);
					workload_loop(2000);
				}
			}
		}
	}
}

int main(int argc, char **argv)
{
	const char *shape = argc > 2 ? argv[1] : "";

	amount = argc > 2 ? strtoull(argv[2], NULL, 0) : 0;
	if (!strcmp(shape, "tree") && argc > 3) {
		tree(argv + 3);
	} else if (!strcmp(shape, "threads") && argc == 4) {
		amount = strtoull(argv[3], NULL, 0);
		threads(atoi(argv[2]));
	} else if (!strcmp(shape, "hop")) {
		hop(argv + 3);
	} else if (!strcmp(shape, "regions")) {
		pthread_t other = spawn(regions);

		regions(NULL);
		pthread_join(other, NULL);
	} else if (!strcmp(shape, "steady") || !strcmp(shape, "phased")) {
		mix(amount, shape[0] == 's' ? 1 : amount);
	} else if (!strcmp(shape, "periodic") && argc == 4) {
		mix(amount, atoi(argv[3]));
	} else {
		errx(2, "usage: see the top of shapes.c");
	}
	return 0;
}
