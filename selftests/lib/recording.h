/* SPDX-License-Identifier: MIT */
/*
 * Made-up recordings for tests and benchmarks. The CPUs lie on two sockets, even
 * and odd, and have four counters. The sockets are read every fourth period.
 */
#ifndef SELFTESTS_RECORDING_H
#define SELFTESTS_RECORDING_H

#include "saved/recording.h"
#include "events/util.h"
#include "lib/tap.h"

#define MADE_PERIOD	100000
#define MADE_STEP	4
#define MADE_COUNTERS	4
#define MADE_START	UINT64_C(5000000000)

/* The layout of struct pmutap_sample, with room for the values. */
struct made_sample {
	uint64_t number, time_ns, run_ns;
	uint16_t id, flags, set, core_type;
	uint64_t value[MADE_COUNTERS];
};

_Static_assert(offsetof(struct made_sample, value) == sizeof(struct pmutap_sample), "layout");

static inline struct recording_writer *made_writer(int fd, unsigned int nr_cpus)
{
	struct recording_writer *writer;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	tap_require(out);
	fprintf(out, "{'version':1,'period-ns':%d,'cpu':{'counters':['a','b','c','d'],'units':[",
		MADE_PERIOD);
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		fprintf(out, "%s{'id':%u,'socket':%u}", cpu ? "," : "", cpu, cpu % 2);
	fprintf(out, "]},'socket':{'step':%d,'counters':['r','w'],", MADE_STEP);
	fputs("'units':[{'id':0},{'id':1}]},'metrics':[", out);
	for (int i = 0; i < MADE_COUNTERS; i++)
		fprintf(out, "{'name':'%c','source':'cpu','sum':[{'counter':%d}]},", 'a' + i, i);
	fputs("{'name':'share','source':'cpu','sum':[{'counter':3,'factor':100}],", out);
	fputs("'per':[{'counter':2},{'counter':3}]},", out);
	fputs("{'name':'read','source':'socket','sum':[{'counter':0,'factor':64}]},", out);
	fputs("{'name':'write','source':'socket','sum':[{'counter':1,'factor':64}]}]}", out);
	fclose(out);
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	tap_require(!recording_writer_open(&writer, fd, text, MADE_START));
	free(text);
	return writer;
}

/* Moves a sample on to deadline @number, met @late_ns late. */
static inline void made_tick(struct made_sample *sample, uint64_t number, uint64_t late_ns)
{
	uint64_t time_ns = MADE_START + number * MADE_PERIOD + late_ns;
	bool back = sample->flags & PMUTAP_SAMPLE_OFFLINE && number > sample->number;

	/* A CPU comes back half a period before its next sample. */
	sample->run_ns += back ? MADE_PERIOD / 2 : time_ns - (sample->time_ns ?: MADE_START);
	sample->flags &= back ? ~PMUTAP_SAMPLE_OFFLINE : ~0U;
	sample->number = number;
	sample->time_ns = time_ns;
}

static inline uint64_t made_random(uint64_t *state)
{
	*state = *state * UINT64_C(6364136223846793005) + 1;
	return *state >> 33;
}

/*
 * Writes @periods of busy CPUs, the first @silent of them left out, and returns the
 * number of samples. Counter n of a sample gains up to 2^(18 - 3n).
 */
static inline uint64_t made_recording(int fd, unsigned int nr_cpus, unsigned int silent,
				      uint64_t periods)
{
	struct recording_writer *writer = made_writer(fd, nr_cpus);
	struct made_sample *last = calloc(nr_cpus + 2, sizeof(*last));
	static struct made_sample run[RECORDING_MAX_RUN];
	uint64_t state = 1, samples = 0;

	tap_require(last);
	for (uint64_t done = 0; done < periods; done += RECORDING_MAX_RUN) {
		uint64_t end = done + RECORDING_MAX_RUN < periods ? done + RECORDING_MAX_RUN : periods;

		for (unsigned int instance = silent; instance < nr_cpus + 2; instance++) {
			unsigned int step = instance < nr_cpus ? 1 : MADE_STEP, count = 0;

			for (uint64_t number = done + step; number <= end; number += step) {
				made_tick(&last[instance], number, made_random(&state) % 4000);
				for (int i = 0; i < MADE_COUNTERS; i++)
					last[instance].value[i] += made_random(&state) >> (13 + 3 * i);
				run[count++] = last[instance];
			}
			tap_require(!count ||
				    !recording_writer_add(writer, instance, 0, run, count, sizeof(*run)));
			samples += count;
		}
	}
	tap_require(!recording_writer_finish(writer, NULL));
	recording_writer_close(writer);
	free(last);
	return samples;
}

#endif
