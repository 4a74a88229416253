// SPDX-License-Identifier: MIT
/*
 * steered CPU cpus|tasks EVENTS: a program on CPU that works only when its input says so. All of
 * its work is in the region "work", and it counts EVENTS with the library, for that CPU or for its
 * own thread. It prints its pid when it is ready, and again after each order:
 *
 *	work N		N rounds; in each, 1,024 loads come from DRAM and 1,024 hit the L1
 *	threads N	N threads that do nothing, and are all alive at once
 *
 * At the end of the input it prints "label|count|quality|reason" for each event.
 */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"
#include "lib/pmutap.h"

#define LOADS		1024
#define SIZE		(LOADS * WORKLOAD_LINE)
#define MAX_EVENTS	8
#define MAX_THREADS	100
#define STACK_SIZE	(32 << 10)

static pthread_barrier_t all_alive;

/* The emulated prefetcher follows only ascending addresses, so it fetches none of these lines. */
static void link_downwards(char *buffer)
{
	for (size_t line = 0; line < SIZE; line += WORKLOAD_LINE)
		*(void **)(buffer + (line + WORKLOAD_LINE) % SIZE) = buffer + line;
}

static void work(const void *buffer, unsigned int rounds)
{
	static const void *ring = &ring;

	while (rounds--) {
		workload_flush(buffer, SIZE);
		workload_chase(buffer, LOADS);
		workload_chase(&ring, LOADS);
	}
}

static void *wait_for_others(void *unused)
{
	pthread_barrier_wait(&all_alive);
	return unused;
}

static void make_threads(unsigned int count)
{
	pthread_t threads[MAX_THREADS];
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_barrier_init(&all_alive, NULL, count);
	for (unsigned int i = 0; i < count; i++)
		if (i == MAX_THREADS || pthread_create(&threads[i], &attributes, wait_for_others, NULL))
			errx(1, "cannot create a thread");
	for (unsigned int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void obey(const void *buffer)
{
	char order[16], argument[256];

	while (dprintf(STDOUT_FILENO, "%d\n", getpid()), scanf("%15s %255s", order, argument) == 2) {
		if (!strcmp(order, "work"))
			work(buffer, atoi(argument));
		else if (!strcmp(order, "threads"))
			make_threads(atoi(argument));
		else
			errx(2, "'%s' is not an order", order);
	}
}

static void print_counts(struct pmutap_counters *counters)
{
	uint64_t counts[MAX_EVENTS];

	if (pmutap_counters_size(counters) > MAX_EVENTS || pmutap_counters_read(counters, counts))
		errx(1, "cannot read the counters: %s", pmutap_errmsg());
	for (unsigned int i = 0; i < pmutap_counters_size(counters); i++) {
		const char *reason;
		enum pmutap_quality quality = pmutap_counters_quality(counters, i, &reason);

		printf("%s|%" PRIu64 "|%s|%s\n", pmutap_counters_label(counters, i), counts[i],
		       pmutap_quality_name(quality), reason ?: "");
	}
}

int main(int argc, char **argv)
{
	struct pmutap_options options = {};
	struct pmutap_counters *counters;
	cpu_set_t cpus;
	void *buffer;

	if (argc != 4)
		errx(2, "usage: see the top of steered.c");
	/* A stat that is interrupted passes the signal on, and the region is still to be reported. */
	signal(SIGTERM, SIG_IGN);
	CPU_ZERO(&cpus);
	CPU_SET(atoi(argv[1]), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot move to CPU %s", argv[1]);
	buffer = workload_buffer(SIZE, WORKLOAD_ANY_NODE);
	if (!buffer)
		err(1, "cannot allocate a buffer");
	link_downwards(buffer);
	if (!strcmp(argv[2], "cpus"))
		options = (struct pmutap_options){ .flags = PMUTAP_COUNT_CPUS, .cpus = &cpus,
						   .cpus_size = sizeof(cpus) };

	/* The first region starts a measurement, which must not count as work. */
	pmutap_region_begin("set-up");
	if (pmutap_counters_open(&counters, argv[3], &options))
		errx(1, "%s", pmutap_errmsg());
	pmutap_region_end("set-up");
	pmutap_region_begin("work");
	obey(buffer);
	pmutap_region_end("work");
	print_counts(counters);
	return 0;
}
