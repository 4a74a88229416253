// SPDX-License-Identifier: MIT
/* The sums of rotating sets come out of a recording as they went in, and take little room. */
#include <unistd.h>

#include "lib/recording.h"

#define NR_SETS		3
#define NR_SAMPLES	500
#define RUN		25

#define CPUS	"\"counters\":[0,1,2,3],\"units\":[{\"id\":0}]"
#define SETS	"\"sets\":3,\"round-ns\":1,\"events\":[{\"set\":0},{\"set\":1},{\"set\":2}]"
#define METRIC	"{\"name\":\"a\",\"source\":\"cpu\",\"sum\":[{\"counter\":0}]}"

static const char description[] =
	"{\"version\":3,\"period-ns\":100000,\"cpu\":{" CPUS "," SETS "},\"metrics\":[" METRIC "]}";

/* The counters are in set 0, 1, 2 and none. */
struct rotating_sample {
	struct made_sample head;
	struct pmutap_set_sums set[NR_SETS];
	struct pmutap_event_sums event[MADE_COUNTERS];
};

static struct rotating_sample samples[NR_SAMPLES], steps[NR_SAMPLES];

/* Adds a number of either sign and of up to 124 bits. */
static void add_wide(struct pmutap_wide *sum, struct pmutap_wide *step, uint64_t *seed)
{
	__int128 number = made_random(seed), total;

	number = (number << 93 | made_random(seed)) >> made_random(seed) % 124;
	number = made_random(seed) % 2 ? number : -number;
	total = ((__uint128_t)sum->high << 64 | sum->low) + number;
	*step = (struct pmutap_wide){ number, number >> 64 };
	*sum = (struct pmutap_wide){ total, total >> 64 };
}

static void add_plain(__u64 *sum, __u64 *step, uint64_t *seed)
{
	*step = made_random(seed) << 20 >> made_random(seed) % 52;
	*sum += *step;
}

/* A set has no turn, a part of a slice, or slices that end. */
static void make_turn(struct rotating_sample *sum, struct rotating_sample *step, unsigned int set,
		      uint64_t *seed)
{
	unsigned int kind = made_random(seed) % 3;

	if (!kind)
		return;
	step->head.value[set] = made_random(seed);
	sum->head.value[set] += step->head.value[set];
	add_plain(&sum->set[set].run_ns, &step->set[set].run_ns, seed);
	for (unsigned int i = 0; i < PMUTAP_NR_GUIDES; i++)
		add_plain(&sum->set[set].guide[i], &step->set[set].guide[i], seed);
	if (kind == 1)
		return;
	step->set[set].nr_slices = 1 + made_random(seed) % 200;
	sum->set[set].nr_slices += step->set[set].nr_slices;
	for (size_t i = 0; i < ARRAY_SIZE(sum->set[set].products); i++)
		add_wide(&sum->set[set].products[i], &step->set[set].products[i], seed);
	add_wide(&sum->event[set].square, &step->event[set].square, seed);
	for (unsigned int i = 0; i < PMUTAP_NR_GUIDES; i++)
		add_wide(&sum->event[set].products[i], &step->event[set].products[i], seed);
}

/* Returns the size of the file, in which the samples are in blocks of @run. */
static off_t write_samples(FILE *file, bool with_turns, unsigned int run)
{
	struct rotating_sample sum = {};
	struct recording_writer *writer;
	uint64_t seed = 1;

	memset(steps, 0, sizeof(steps));
	for (unsigned int i = 0; i < NR_SAMPLES; i++) {
		made_tick(&sum.head, i + 1, 0);
		for (unsigned int set = 0; with_turns && set < NR_SETS; set++)
			make_turn(&sum, &steps[i], set, &seed);
		samples[i] = sum;
	}
	tap_require(!recording_writer_open(&writer, fileno(file), description, MADE_START));
	for (unsigned int i = 0; i < NR_SAMPLES; i += run)
		tap_require(!recording_writer_add(writer, 0, 0, &samples[i], run, sizeof(sum)));
	tap_require(!recording_writer_finish(writer, NULL));
	recording_writer_close(writer);
	return lseek(fileno(file), 0, SEEK_END) - strlen(description);
}

int main(void)
{
	const size_t size = sizeof(steps[0]) - sizeof(struct pmutap_sample);
	FILE *file = tmpfile(), *idle = tmpfile();
	const struct recording_interval *row;
	struct recording_reader *reader;
	unsigned int same = 0;

	tap_require(file && idle);
	write_samples(file, true, RUN);
	rewind(file);
	tap_require(!recording_reader_open(&reader, file));
	for (unsigned int i = 0; i < NR_SAMPLES && recording_reader_next(reader, &row) == 1; i++)
		same += row->regular && !memcmp(row->counts, steps[i].head.value, size);
	recording_reader_close(reader);
	tap_equal(same, NR_SAMPLES, "every sum comes back, with its sign and all 128 bits");

	/* The magic, three headers, and the two numbers that begin the samples. */
	tap_equal(write_samples(idle, false, NR_SAMPLES),
		  8 + 3 * 16 + 2 + NR_SAMPLES * (3 + MADE_COUNTERS + NR_SETS),
		  "a set without a turn takes one byte");
	return tap_done();
}
