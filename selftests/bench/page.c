// SPDX-License-Identifier: MIT
/*
 * Runs on the host: the time to read one page while a thread publishes to it at the
 * shortest period, against a read() of the cheapest perf event that the host has.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/native-pages.h"

#define NR_EVENTS	4
#define WORDS		(NATIVE_HEAD_WORDS + NR_EVENTS)
#define ROUNDS		21
#define ROUND_NS	(10 * NSEC_PER_MSEC)
#define BATCH		1000

static struct native_pages pages;
static uint64_t sample[NATIVE_MAX_WORDS];
static int perf_fd;

static uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static void *publish(void *unused)
{
	uint64_t start = clock_ns(CLOCK_MONOTONIC);

	for (uint64_t number = 1; !pmutap_pages_stopped(pages.header); number++) {
		while (clock_ns(CLOCK_MONOTONIC) < start + number * PMUTAP_MIN_PERIOD)
			;
		native_publish(&pages.unit[0], number);
	}
	return unused;
}

/* A read can fail while the host has preempted the writer; its time still counts. */
static void read_pages(void)
{
	for (int i = 0; i < BATCH; i++)
		while (pmutap_pages_read_cpu(pages.header, 0, (void *)sample))
			;
	if (!native_is_sample(sample, WORDS, sample[0]))
		errx(1, "a sample was torn");
}

static void read_perf(void)
{
	uint64_t before = sample[0];

	for (int i = 0; i < BATCH; i++)
		if (read(perf_fd, sample, sizeof(sample[0])) < 0)
			err(1, "cannot read the perf event");
	if (sample[0] == before)
		errx(1, "the perf event does not count");
}

static int compare(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

/* The median of the rounds, in ns of this thread's time a read. */
static double measure(void (*batch)(void))
{
	double rounds[ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID), spent, reads = 0;

		do {
			for (int i = 0; i < 20; i++, reads += BATCH)
				batch();
			spent = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
		} while (spent < ROUND_NS);
		rounds[round] = (double)spent / reads;
	}
	qsort(rounds, ROUNDS, sizeof(rounds[0]), compare);
	return rounds[ROUNDS / 2];
}

static const char *open_perf(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	FILE *type = fopen("/sys/bus/event_source/devices/msr/type", "re");

	/* Its event 0 is the time-stamp counter. */
	if (type && fscanf(type, "%u", &attr.type) == 1) {
		perf_fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
		if (perf_fd >= 0)
			return "perf read(), msr PMU";
	}
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_TASK_CLOCK;
	attr.exclude_kernel = 1;
	perf_fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	if (perf_fd < 0)
		err(1, "cannot open a perf event; run as root, or lower kernel.perf_event_paranoid");
	return "perf read(), task-clock";
}

int main(void)
{
	const char *peer = open_perf();
	double theirs = measure(read_perf), ours;
	pthread_t writer;

	pages = native_pages_create(NR_EVENTS, 1024);
	if (pthread_create(&writer, NULL, publish, NULL))
		errx(1, "cannot start the writer");
	ours = measure(read_pages);
	pmutap_store_release(&pages.header->stopped, 1);
	pthread_join(writer, NULL);
	if (!sample[0])
		errx(1, "the reader saw no new sample");
	printf("read one page, natively\tns\t%s\t%.1f\t%.1f\t50\n", peer, theirs, ours);
	return 0;
}
