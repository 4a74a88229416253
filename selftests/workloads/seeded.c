// SPDX-License-Identifier: MIT
/*
 * seeded SEED: a program whose shape follows from SEED. One to three threads share buffers
 * of every cache's size. Each repeats a few phases: loops, streams, chases, stores, flushes
 * and sleeps, from a few microseconds to many milliseconds long.
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>

#include "events/util.h"
#include "kernels.h"

#define MAX_THREADS	3
#define MAX_PHASES	6
#define TOTAL_LINES	(1 << 21)

enum kind { LOOP, READ, CHASE, WRITE, FLUSH, SLEEP, NR_KINDS };

static const size_t sizes[] = { 8 << 10, 128 << 10, 1 << 20 };
static char *plain[ARRAY_SIZE(sizes)], *linked[ARRAY_SIZE(sizes)];

static struct script {
	unsigned int nr_phases;
	uint64_t lines;
	struct phase {
		enum kind kind;
		unsigned int buffer;
		uint64_t lines;
	} phases[MAX_PHASES];
} scripts[MAX_THREADS];

static void run_phase(const struct phase *phase)
{
	size_t size = MIN(sizes[phase->buffer], phase->lines * WORKLOAD_LINE);
	uint64_t passes = phase->lines * WORKLOAD_LINE / size;
	char *buffer = plain[phase->buffer];

	switch (phase->kind) {
	case LOOP:
		workload_loop(4 * phase->lines);
		break;
	case READ:
		workload_read(buffer, size, passes);
		break;
	case CHASE:
		workload_chase(linked[phase->buffer], phase->lines);
		break;
	case WRITE:
		workload_write(buffer, size, passes);
		break;
	case FLUSH:
		for (passes = (passes + 1) / 2; passes; passes--) {
			workload_flush(buffer, size);
			workload_read(buffer, size, 1);
		}
		break;
	default:
		usleep(phase->lines / 64);
	}
}

static void *run_script(void *data)
{
	const struct script *script = data;

	for (uint64_t done = 0, i = 0; done < script->lines; i = (i + 1) % script->nr_phases) {
		run_phase(&script->phases[i]);
		done += script->phases[i].lines;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MAX_THREADS];
	unsigned int nr_threads;

	if (argc != 2)
		errx(2, "usage: seeded SEED");
	srandom(atoi(argv[1]) + 1);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		plain[i] = workload_buffer(sizes[i], WORKLOAD_ANY_NODE);
		linked[i] = workload_buffer(sizes[i], WORKLOAD_ANY_NODE);
		if (!plain[i] || !linked[i])
			err(1, "no memory");
		workload_link(linked[i], sizes[i]);
	}
	nr_threads = 1 + random() % MAX_THREADS;
	for (struct script *script = scripts; script < scripts + nr_threads; script++) {
		script->nr_phases = 1 + random() % MAX_PHASES;
		script->lines = (TOTAL_LINES >> random() % 4) / nr_threads;
		for (unsigned int i = 0; i < script->nr_phases; i++) {
			script->phases[i].kind = random() % NR_KINDS;
			script->phases[i].buffer = random() % ARRAY_SIZE(sizes);
			script->phases[i].lines = 256 << random() % 11;
		}
	}
	for (unsigned int i = 1; i < nr_threads; i++)
		if (pthread_create(&threads[i], NULL, run_script, &scripts[i]))
			errx(1, "cannot create a thread");
	run_script(scripts);
	for (unsigned int i = 1; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
