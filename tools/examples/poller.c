// SPDX-License-Identifier: MIT
/*
 * poller NAME [INTERVAL_MS]
 *
 * Follows a named measurement until it stops, and prints what each CPU has counted since the last
 * look. It holds no counter, and reads without a system call.
 */
#include <err.h>
#include <inttypes.h>
#include <pmutap.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const char *state(const struct pmutap_header *pages, const struct pmutap_sample *sample)
{
	static const char * const names[] = {
		[PMUTAP_FRESH] = "fresh", [PMUTAP_STALE] = "stale",
		[PMUTAP_OFFLINE] = "offline", [PMUTAP_STOPPED] = "stopped",
	};
	struct timespec now;

	clock_gettime(pages->clock_id, &now);
	return names[pmutap_sample_freshness(sample, pages->period_ns,
					     now.tv_sec * 1000000000ULL + now.tv_nsec)];
}

/* A sample has only a part of a rotating event's count, so the library makes the value. */
static void print(const struct pmutap_header *pages, const struct pmutap_sample *now,
		  const struct pmutap_sample *old)
{
	printf("CPU%u %llu %s", now->id, now->number, state(pages, now));
	for (unsigned int i = 0; i < pages->shape.nr_events; i++) {
		struct pmutap_count count;

		if (pmutap_pages_count(pages, i, now, old, 1, &count))
			errx(1, "%s", pmutap_errmsg());
		printf(" %s=", pmutap_pages_event(pages, i)->label);
		if (count.quality != PMUTAP_UNAVAILABLE)
			printf("%" PRIu64, count.value);
		if (count.error)
			printf("+-%.0f", count.error);
		if (count.quality != PMUTAP_EXACT)
			printf("[%s]", pmutap_quality_name(count.quality));
	}
	putchar('\n');
}

/* Prints a line for each CPU, and keeps its sample in @old. */
static void look(const struct pmutap_header *pages, struct pmutap_sample *now, void *old)
{
	for (unsigned int cpu = 0; cpu < pages->shape.nr_cpus; cpu++) {
		struct pmutap_sample *before = pmutap_samples_cpu(&pages->shape, old, cpu);

		if (pmutap_pages_read_cpu(pages, cpu, now))
			continue;
		print(pages, now, before);
		memcpy(before, now, pages->shape.cpu_sample_size);
	}
	fflush(stdout);
}

int main(int argc, char **argv)
{
	int interval_ms = argc == 3 ? atoi(argv[2]) : 1000;
	struct pmutap_measurement *measurement;
	const struct pmutap_header *pages;
	void *now, *old;
	bool stopped;

	if (argc < 2 || argc > 3 || interval_ms <= 0)
		errx(2, "usage: poller NAME [INTERVAL_MS]");
	if (pmutap_measurement_watch(&measurement, argv[1]) ||
	    pmutap_measurement_map(measurement, &pages))
		errx(3, "%s", pmutap_errmsg());
	now = malloc(pages->shape.cpu_sample_size);
	/* Samples of all zeros stand for the start of the measurement. */
	old = calloc(1, pmutap_samples_size(&pages->shape));
	if (!now || !old)
		err(1, "cannot allocate the samples");
	do {
		usleep(interval_ms * 1000U);
		stopped = pmutap_pages_stopped(pages);
		look(pages, now, old);
	} while (!stopped);
	free(now);
	free(old);
	pmutap_measurement_close(measurement);
	return 0;
}
