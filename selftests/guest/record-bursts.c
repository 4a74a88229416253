// SPDX-License-Identifier: MIT
/*
 * A recording at 10 kHz shows bursts of 100 us, and its samples sum to the exact totals.
 *
 * This program is also the workload. It reads flushed lines in chunks, and logs the time around
 * each. A socket's sample must have the lines of the chunks that lie wholly inside it, and no more
 * than those that touch it and the background. That holds however the workload is stalled.
 * machines: haswell
 */
#include "events/util.h"
#include "lib/children.h"
#include "saved/recording.h"
#include "workloads/kernels.h"

#define PERIOD_NS	100000
#define DRAIN_NS	100000000
#define PAUSE_US	1500
#define BURSTS		20
/* A line takes four instructions of 4 ns, so a chunk takes 2 us and the reading of the clock. */
#define CHUNK_LINES	128
#define BURST_CHUNKS	40
#define NR_CHUNKS	(BURSTS * BURST_CHUNKS)
/* Prefetches stay in their page, and a chunk is whole pages. So they need no tolerance. */
#define CHUNK		(CHUNK_LINES * WORKLOAD_LINE)
/* Besides a line of the log for each chunk: a page of stack, and one for the clock's data. */
#define OWN_LINES	128

/* The module reads the socket on this CPU, so no chunk runs between a sample's time and count. */
#define WORK_CPU	0
#define OTHER_CPU	2
#define GUEST_CPUS	4
#define MAX_SAMPLES	20000
#define FILE_NAME	"/tmp/bursts.rec"

/* Each L3 miss of a core is one read of the controller. */
#define EVENTS		"r412e:k,r412e:u"
enum { KERNEL_MISSES, USER_MISSES };

/* A chunk, or a sample. Times are on CLOCK_MONOTONIC. */
struct span {
	uint64_t begin_ns, end_ns;
	uint64_t lines;
};

/* A CPU's samples have the background's lines, and the socket's, which come last, all of them. */
static struct track {
	struct span samples[MAX_SAMPLES];
	unsigned int nr_samples;
	uint64_t total[RECORDING_MAX_COUNTERS];
	uint64_t gaps;		/* during the bursts */
} tracks[GUEST_CPUS + 1];

static struct span chunks[NR_CHUNKS];

/* Writes a byte when it is ready, waits for its input to end, and at last writes its log. */
static int workload(void)
{
	char *buffer = workload_buffer(NR_CHUNKS * CHUNK, 0);
	struct span *chunk = chunks;

	tap_require(buffer && move_to(WORK_CPU));
	memset(chunks, 0, sizeof(chunks));
	workload_flush(buffer, NR_CHUNKS * CHUNK);
	putchar('\n');
	fflush(stdout);
	getchar();
	for (int i = 0; i < BURSTS; i++) {
		uint64_t time_ns;

		usleep(PAUSE_US);
		time_ns = now_ns();
		for (int j = 0; j < BURST_CHUNKS; j++, chunk++, buffer += CHUNK) {
			workload_read(buffer, CHUNK, 1);
			*chunk = (struct span){ time_ns, now_ns(), CHUNK_LINES };
			time_ns = chunk->end_ns;
		}
	}
	usleep(PAUSE_US);
	return fwrite(chunks, sizeof(chunks), 1, stdout) != 1;
}

static void add(const struct recording_description *description,
		const struct recording_interval *interval, uint64_t start_ns)
{
	enum source_domain domain = description->instances[interval->instance].domain;
	struct track *track = &tracks[interval->instance];
	struct span *sample = &track->samples[track->nr_samples++];

	tap_require(track->nr_samples <= MAX_SAMPLES);
	for (unsigned int i = 0; i < description->domains[domain].layout.nr_events; i++)
		track->total[i] += interval->counts[i];
	sample->end_ns = start_ns + interval->end_ns;
	sample->begin_ns = sample->end_ns - interval->duration_ns;
	if (domain == DOMAIN_SOCKET)
		sample->lines = interval->counts[PMUTAP_IMC_READS];
	else if (interval->instance == WORK_CPU)
		sample->lines = interval->counts[KERNEL_MISSES];
	else
		sample->lines = interval->counts[KERNEL_MISSES] + interval->counts[USER_MISSES];
	if (sample->end_ns > chunks[0].begin_ns && sample->begin_ns < chunks[NR_CHUNKS - 1].end_ns)
		track->gaps += interval->missed + interval->lost;
}

static bool touches(const struct span *a, const struct span *b)
{
	return a->begin_ns <= b->end_ns && b->begin_ns <= a->end_ns;
}

/* A CPU reads its counters after its clock, so a sample can have lines from the next one's time. */
static uint64_t background(const struct span *sample)
{
	uint64_t lines = 0;

	for (const struct track *cpu = tracks; cpu < tracks + GUEST_CPUS; cpu++)
		for (const struct span *at = cpu->samples; at + 1 < cpu->samples + cpu->nr_samples; at++)
			if (touches(at, sample) || touches(at + 1, sample))
				lines += at->lines;
	return lines;
}

static void find_bounds(const struct span *sample, uint64_t *low, uint64_t *high)
{
	*low = 0;
	*high = OWN_LINES + background(sample);
	for (const struct span *chunk = chunks; chunk < chunks + NR_CHUNKS; chunk++) {
		if (chunk->begin_ns > sample->begin_ns && chunk->end_ns < sample->end_ns)
			*low += chunk->lines;
		if (touches(chunk, sample))
			*high += chunk->lines + 1;
	}
}

/* A sample is sharp if it is one period long, and its bounds are within a quarter of a burst. */
static void check_socket(const struct track *socket)
{
	const struct span all = { chunks[0].begin_ns, .end_ns = chunks[NR_CHUNKS - 1].end_ns };
	uint64_t periods = (all.end_ns - all.begin_ns) / PERIOD_NS, sharp_lines = 0;
	unsigned int wrong = 0, sharp = 0;

	for (const struct span *at = socket->samples; at < socket->samples + socket->nr_samples; at++) {
		uint64_t low, high;

		if (!touches(at, &all))
			continue;
		find_bounds(at, &low, &high);
		if (at->lines < low || at->lines > high) {
			printf("# a sample has %llu lines, not %llu to %llu\n",
			       (unsigned long long)at->lines, (unsigned long long)low,
			       (unsigned long long)high);
			wrong++;
		}
		if (at->end_ns - at->begin_ns < PERIOD_NS * 3 / 2 &&
		    high - low < BURST_CHUNKS * CHUNK_LINES / 4) {
			sharp++;
			sharp_lines += low;
		}
	}
	printf("# %u of %llu samples are sharp, with %llu lines\n", sharp, (unsigned long long)periods,
	       (unsigned long long)sharp_lines);
	tap_equal(wrong, 0, "each sample of the socket has the lines that were read in its time");
	tap_between(sharp, periods / 2, periods + 2, "most samples are sharp");
	tap_between(sharp_lines, NR_CHUNKS * CHUNK_LINES / 2, NR_CHUNKS * CHUNK_LINES,
		    "and those have most of the bursts' lines");
}

static unsigned int count_wrong_totals(const struct pmutap_header *pages)
{
	void *samples = malloc(pmutap_samples_size(&pages->shape));
	const struct pmutap_shape *shape = &pages->shape;
	unsigned int wrong = 0;

	tap_require(pmutap_pages_stopped(pages) && !pmutap_pages_read_all(pages, samples));
	for (unsigned int cpu = 0; cpu < shape->nr_cpus; cpu++)
		for (unsigned int i = 0; i < shape->nr_events; i++)
			wrong += tracks[cpu].total[i] != pmutap_samples_cpu(shape, samples, cpu)->value[i];
	for (unsigned int i = 0; i <= PMUTAP_IMC_IO; i++)
		wrong += tracks[GUEST_CPUS].total[i] != pmutap_samples_socket(shape, samples, 0)->value[i];
	free(samples);
	return wrong;
}

static pid_t start_recorder(const char *self, int *input, FILE **output)
{
	int to[2], from[2];
	pid_t pid;

	tap_require(!pipe(to) && !pipe(from));
	pid = fork();
	if (!pid) {
		dup2(to[0], STDIN_FILENO);
		dup2(from[1], STDOUT_FILENO);
		close(to[1]);
		execlp("pmutap", "pmutap", "record", "-a", "--period", "100us", "--name", "bursts",
		       "-e", EVENTS, "-o", FILE_NAME, "--", self, "workload", NULL);
		_exit(127);
	}
	close(from[1]);
	*input = to[1];
	*output = fdopen(from[0], "r");
	return pid;
}

/*
 * Once a second, the kernel's vmstat worker gives each CPU's spare pages back to their zone. It
 * keeps interrupts off for several periods while it does, so ticks really are missed. The sleep
 * waits for the round that is queued already, and for the work that follows the boot.
 */
static void calm_kernel(void)
{
	FILE *interval = fopen("/proc/sys/vm/stat_interval", "w");

	tap_require(interval && fputs("100000", interval) >= 0 && !fclose(interval));
	sleep(20);
}

int main(int argc, char **argv)
{
	const struct recording_description *description;
	const struct recording_interval *row;
	struct pmutap_measurement *watcher;
	const struct pmutap_header *pages;
	struct recording_reader *reader;
	uint64_t gaps = 0;
	int input, size;
	FILE *output;
	pid_t pid;

	if (argc > 1)
		return workload();
	tap_require(move_to(OTHER_CPU));
	calm_kernel();
	pid = start_recorder(argv[0], &input, &output);
	tap_require(getc(output) == '\n');
	tap_require(!pmutap_measurement_watch(&watcher, "bursts"));
	tap_require(!pmutap_measurement_map(watcher, &pages) && pages->shape.nr_cpus == GUEST_CPUS);
	/* The recorder's own work would widen the bounds, so start well after it. */
	usleep((DRAIN_NS - (now_ns() - pages->shape.start_ns) % DRAIN_NS + DRAIN_NS / 3) / 1000);
	close(input);
	tap_require(fread(chunks, sizeof(chunks), 1, output) == 1 && !child_wait(pid));

	tap_require(!recording_reader_open(&reader, fopen(FILE_NAME, "r")));
	description = recording_reader_description(reader);
	while ((size = recording_reader_next(reader, &row)) > 0)
		for (int i = 0; i < size; i++)
			add(description, &row[i], pages->shape.start_ns);
	for (size_t i = 0; i < ARRAY_SIZE(tracks); i++)
		gaps += tracks[i].gaps;
	tap_ok(!size && recording_reader_complete(reader), "the recording is complete");
	tap_equal(gaps, 0, "no tick is missed and no sample lost during the bursts");
	check_socket(&tracks[GUEST_CPUS]);
	tap_equal(count_wrong_totals(pages), 0,
		  "for each CPU, socket and counter, the samples sum to the module's final total");
	return tap_done();
}
