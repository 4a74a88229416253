// SPDX-License-Identifier: MIT
/*
 * poller NAME [INTERVAL_MS]
 *
 * Follows a named measurement until it stops, and prints each CPU's latest totals.
 * It needs only the kernel's header, holds no counter, and reads without a system call.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/pmutap.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const struct pmutap_header *map_by_name(const char *name)
{
	int fd = open(PMUTAP_DEVICE, O_RDONLY | O_CLOEXEC);
	const struct pmutap_header *pages;
	struct pmutap_watch request = {};

	if (fd < 0)
		err(3, "cannot open " PMUTAP_DEVICE);
	snprintf(request.name, sizeof(request.name), "%s", name);
	if (ioctl(fd, PMUTAP_IOC_WATCH, &request))
		err(3, "cannot watch '%s'", name);
	pages = mmap(NULL, request.shape.map_size, PROT_READ, MAP_SHARED, fd, 0);
	if (pages == MAP_FAILED)
		err(3, "cannot map the pages");
	if (pages->magic != PMUTAP_MAGIC || pages->abi_version != PMUTAP_ABI_VERSION)
		errx(3, "the module has another ABI version");
	close(fd);
	return pages;
}

static bool read_latest(const struct pmutap_header *pages, size_t cpu, struct pmutap_sample *sample)
{
	const char *base = (const char *)pages + pages->cpus_offset + cpu * pages->cpu_stride;
	const struct pmutap_unit *unit = (const struct pmutap_unit *)base;

	for (int tries = 0; tries < 10000; tries++) {
		__u32 seq = __atomic_load_n(&unit->seq, __ATOMIC_ACQUIRE);

		memcpy(sample, base + pages->latest_offset, pages->shape.cpu_sample_size);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (!(seq & 1) && __atomic_load_n(&unit->seq, __ATOMIC_RELAXED) == seq)
			return true;
	}
	return false;
}

static const char *state(const struct pmutap_header *pages, const struct pmutap_sample *sample)
{
	struct timespec now;

	if (sample->flags & PMUTAP_SAMPLE_STOPPED)
		return "stopped";
	if (sample->flags & PMUTAP_SAMPLE_OFFLINE)
		return "offline";
	clock_gettime(pages->clock_id, &now);
	if (now.tv_sec * 1000000000ULL + now.tv_nsec > sample->time_ns + 4 * pages->period_ns)
		return "stale";
	return "fresh";
}

static void print(const struct pmutap_header *pages, const struct pmutap_sample *sample)
{
	const char *event = (const char *)pages + pages->events_offset;

	printf("CPU%u %llu %s", sample->id, sample->number, state(pages, sample));
	for (size_t i = 0; i < pages->shape.nr_events; i++, event += pages->event_size)
		printf(" %s=%llu", ((const struct pmutap_event *)event)->label, sample->value[i]);
	/* All other flags are reasons to doubt the values. */
	puts(sample->flags & ~(PMUTAP_SAMPLE_STOPPED | PMUTAP_SAMPLE_OFFLINE) ? " inexact" : "");
}

int main(int argc, char **argv)
{
	int interval_ms = argc == 3 ? atoi(argv[2]) : 1000;
	const struct pmutap_header *pages;
	struct pmutap_sample *sample;
	bool stopped;

	if (argc < 2 || argc > 3 || interval_ms <= 0)
		errx(2, "usage: poller NAME [INTERVAL_MS]");
	pages = map_by_name(argv[1]);
	sample = malloc(pages->shape.cpu_sample_size);
	if (!sample)
		err(1, "cannot allocate a sample");
	do {
		usleep(interval_ms * 1000U);
		stopped = __atomic_load_n(&pages->stopped, __ATOMIC_ACQUIRE);
		for (size_t cpu = 0; cpu < pages->shape.nr_cpus; cpu++)
			if (read_latest(pages, cpu, sample))
				print(pages, sample);
		fflush(stdout);
	} while (!stopped);
	free(sample);
	return 0;
}
