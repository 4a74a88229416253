// SPDX-License-Identifier: MIT
/* What goes into a recording comes out again; a cut file keeps its start; damage is found. */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "saved/timeline.h"
#include "lib/recording.h"

#define CPUS	3
#define SAMPLES	400

static struct made_sample samples[CPUS][SAMPLES];
static uint64_t lost_before[CPUS][SAMPLES];

/* Counts of any size, with missed ticks and lost samples. Returns the file's bytes. */
static char *write_random(uint64_t seed, unsigned int length, size_t *size)
{
	FILE *file = tmpfile();
	struct recording_writer *writer = made_writer(fileno(file), CPUS);
	struct made_sample last[CPUS] = { 0 };
	unsigned int done[CPUS] = { 0 };
	char *bytes;

	memset(lost_before, 0, sizeof(lost_before));
	for (unsigned int left = CPUS * length; left;) {
		unsigned int cpu = made_random(&seed) % CPUS, count = made_random(&seed) % 20 + 1;
		uint64_t lost = made_random(&seed) % 4 ? 0 : made_random(&seed) % 1000;
		struct made_sample *run = &samples[cpu][done[cpu]];

		count = MIN(count, length - done[cpu]);
		if (!count)
			continue;
		lost_before[cpu][done[cpu]] = lost;
		last[cpu].number += lost;
		for (unsigned int i = 0; i < count; i++) {
			made_tick(&last[cpu], last[cpu].number + 1 + !(made_random(&seed) % 9),
				  made_random(&seed) % MADE_PERIOD);
			for (int n = 0; n < MADE_COUNTERS; n++)
				last[cpu].value[n] += made_random(&seed) << 24 >>
						      made_random(&seed) % 60;
			last[cpu].flags |= made_random(&seed) % 200 ? 0 : PMUTAP_SAMPLE_LOST_TASK;
			run[i] = last[cpu];
		}
		tap_require(!recording_writer_add(writer, cpu, lost, run, count, sizeof(*run)));
		done[cpu] += count;
		left -= count;
	}
	tap_require(!recording_writer_finish(writer, NULL));
	recording_writer_close(writer);
	*size = lseek(fileno(file), 0, SEEK_END);
	bytes = malloc(*size);
	tap_require(bytes && pread(fileno(file), bytes, *size, 0) == (ssize_t)*size);
	fclose(file);
	return bytes;
}

static bool matches(const struct recording_interval *interval, unsigned int index)
{
	static const struct made_sample origin = { .time_ns = MADE_START };
	const struct made_sample *now = &samples[interval->instance][index];
	const struct made_sample *before = index ? now - 1 : &origin;
	uint64_t lost = lost_before[interval->instance][index];

	for (int i = 0; i < MADE_COUNTERS; i++)
		if (interval->counts[i] != now->value[i] - before->value[i])
			return false;
	return interval->slot == now->number && interval->flags == now->flags &&
	       interval->end_ns == now->time_ns - MADE_START &&
	       interval->duration_ns == now->time_ns - before->time_ns &&
	       interval->run_ns == now->run_ns - before->run_ns && interval->lost == lost &&
	       interval->missed == now->number - before->number - 1 - lost &&
	       interval->regular == (now->number == before->number + 1);
}

/* Returns the number of samples, or the reader's error. A wrong sample ends the test. */
static int read_back(char *bytes, size_t size, bool *complete)
{
	FILE *file = fmemopen(bytes, size, "r");
	struct recording_reader *reader = NULL;
	const struct recording_interval *row;
	unsigned int seen[CPUS] = { 0 };
	int total = 0, got = recording_reader_open(&reader, file);
	uint64_t last_slot = 0;

	while (reader && (got = recording_reader_next(reader, &row)) > 0) {
		tap_require(row->slot > last_slot);
		last_slot = row->slot;
		for (int i = 0; i < got; i++)
			tap_require(row[i].slot == last_slot && matches(&row[i], seen[row[i].instance]++));
		total += got;
	}
	*complete = reader && recording_reader_complete(reader);
	recording_reader_close(reader);
	fclose(file);
	return got ?: total;
}

static void test_round_trips(void)
{
	unsigned int good = 0;
	bool complete;
	size_t size;

	for (uint64_t seed = 1; seed <= 50; seed++) {
		char *bytes = write_random(seed, SAMPLES, &size);

		good += read_back(bytes, size, &complete) == CPUS * SAMPLES && complete;
		free(bytes);
	}
	tap_equal(good, 50, "random samples come back unchanged, in rows by deadline");
}

static void test_cuts_and_damage(void)
{
	size_t size, head = 8 + 16, missed = 0, wrong = 0;
	char *bytes = write_random(7, 20, &size);
	int last = 0;
	bool complete;

	head += (uint8_t)bytes[12] | (uint8_t)bytes[13] << 8;
	for (size_t cut = 1; cut < size; cut++) {
		int got = read_back(bytes, cut, &complete);

		wrong += cut < head ? got != -EBADMSG : got < last || complete;
		last = MAX(got, 0);
	}
	tap_equal(wrong, 0, "a file cut at any byte gives the samples before the cut");
	tap_equal(last, CPUS * 20, "all of them, if only the end mark is cut");

	for (size_t at = 0; at < size; at++) {
		bytes[at] ^= 1 << at % 8;
		missed += read_back(bytes, size, &complete) != -EBADMSG;
		bytes[at] ^= 1 << at % 8;
	}
	tap_equal(missed, 0, "a flipped bit in any of its %zu bytes is an error", size);
	free(bytes);
}

/*
 * A CPU goes offline at @left and returns at @back, both in tenths of a period, and the file has
 * no sample of that. Returns the missed ticks that are found between deadlines 1 and @next.
 */
static uint64_t missed_around_hotplug(uint64_t left, uint64_t back, uint64_t next)
{
	FILE *file = tmpfile();
	struct recording_writer *writer = made_writer(fileno(file), 1);
	const struct recording_interval *row;
	struct recording_reader *reader;
	struct made_sample run[2] = { 0 };
	uint64_t missed = 0;

	made_tick(&run[0], 1, 0);
	run[1] = run[0];
	made_tick(&run[1], next, 0);
	run[1].run_ns -= (back - left) * MADE_PERIOD / 10;
	run[1].flags = PMUTAP_SAMPLE_HOTPLUG;
	tap_require(!recording_writer_add(writer, 0, 0, run, 2, sizeof(*run)) &&
		    !recording_writer_finish(writer, NULL));
	recording_writer_close(writer);
	rewind(file);
	tap_require(!recording_reader_open(&reader, file));
	while (recording_reader_next(reader, &row) > 0)
		missed += row->missed;
	recording_reader_close(reader);
	fclose(file);
	return missed;
}

static void test_hotplug_between_drains(void)
{
	tap_equal(missed_around_hotplug(18, 52, 6), 0, "deadlines 2 to 5 pass offline, unmissed");
	tap_equal(missed_around_hotplug(18, 22, 3), 0, "so does one in less than a period offline");
	tap_equal(missed_around_hotplug(18, 52, 9), 3, "deadlines 6 to 8, after the return, are missed");
}

/* Reads a recording from a pipe, in a process of its own, and returns its peak memory in KiB. */
static long peak_memory(unsigned int silent, uint64_t periods)
{
	struct rusage usage;
	int ends[2], status;
	pid_t child;

	tap_require(!pipe(ends));
	child = fork();
	if (!child) {
		struct recording_reader *reader;
		struct timeline timeline = { 0 };

		close(ends[1]);
		_exit(recording_reader_open(&reader, fdopen(ends[0], "r")) ||
		      timeline_read(&timeline, reader, 0, 1 << 16) ||
		      timeline.samples != (4 - silent) * periods + 2 * periods / MADE_STEP);
	}
	close(ends[0]);
	made_recording(ends[1], 4, silent, periods);
	close(ends[1]);
	tap_require(wait4(child, &status, 0, &usage) == child && !status);
	return usage.ru_maxrss;
}

int main(void)
{
	long usual = peak_memory(0, 100000);

	tap_between(peak_memory(0, 1000000), 0, usual + 1024,
		    "ten times the samples take no more memory");
	tap_between(peak_memory(1, 1000000), 0, usual + 10240,
		    "a CPU that never reports holds back a bounded part of the file");
	test_round_trips();
	test_cuts_and_damage();
	test_hotplug_between_drains();
	return tap_done();
}
