// SPDX-License-Identifier: MIT
/*
 * A recording at 10 kHz shows bursts of 500 us, and its samples sum to the exact totals.
 * This program is also the workload.
 * machines: haswell
 */
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "saved/recording.h"
#include "events/util.h"
#include "lib/tap.h"
#include "workloads/kernels.h"

#define BURSTS		20
#define BURST_NS	500000
#define PAUSE_US	1500
#define PERIOD_NS	100000
#define DRAIN_NS	100000000
#define STALL_NS	70000
#define MAX_TRIES	30
#define CHUNK		8192
#define BUFFER		(32 << 20)
#define FILE_NAME	"/tmp/bursts.rec"

struct tally {
	uint64_t total[8][RECORDING_MAX_COUNTERS];
	unsigned int bursts, shortest, longest, length;
	uint64_t lines, gaps;
	uint64_t run_lines, least_lines;
	uint64_t from_ns, to_ns;
};

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/*
 * Waits for its input to end. Then prints how many lines it read in all, the time, and the
 * longest that it took for one chunk.
 */
static int workload(void)
{
	char *buffer = workload_buffer(BUFFER, 0), *at = buffer;
	uint64_t end_ns, time_ns, slowest_ns = 0;

	workload_flush(buffer, BUFFER);
	puts("ready");
	fflush(stdout);
	getchar();
	/* On PREEMPT_RT, a kernel thread would otherwise cut a burst short. */
	tap_require(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 99 }));
	for (int i = 0; i < BURSTS; i++) {
		usleep(PAUSE_US);
		time_ns = now_ns();
		for (end_ns = time_ns + BURST_NS; time_ns < end_ns; at += CHUNK) {
			uint64_t before_ns = time_ns;

			workload_read(at, CHUNK, 1);
			time_ns = now_ns();
			slowest_ns = MAX(slowest_ns, time_ns - before_ns);
		}
	}
	usleep(PAUSE_US);
	end_ns = now_ns();
	printf("%td %llu %llu\n", (at - buffer) / 64, (unsigned long long)end_ns,
	       (unsigned long long)slowest_ns);
	return 0;
}

/*
 * A burst is a run of samples in which the controller read more than idle work does.
 * Kernel threads make short runs of their own, with a small part of a burst's lines.
 */
static void add(struct tally *tally, const struct recording_description *description,
		const struct recording_interval *interval)
{
	enum source_domain domain = description->instances[interval->instance].domain;

	for (unsigned int i = 0; i < description->domains[domain].layout.nr_events; i++)
		tally->total[interval->instance][i] += interval->counts[i];
	if (domain != DOMAIN_SOCKET || interval->end_ns < tally->from_ns ||
	    interval->end_ns > tally->to_ns)
		return;
	tally->gaps += interval->missed + interval->lost;
	if (interval->counts[PMUTAP_IMC_READS] > 400) {
		tally->length++;
		tally->run_lines += interval->counts[PMUTAP_IMC_READS];
		return;
	}
	if (tally->run_lines >= tally->least_lines) {
		tally->bursts++;
		tally->lines += tally->run_lines;
		tally->shortest = MIN(tally->shortest, tally->length);
		tally->longest = MAX(tally->longest, tally->length);
	}
	tally->length = 0;
	tally->run_lines = 0;
}

static unsigned int count_wrong_totals(const struct pmutap_header *pages, const struct tally *tally)
{
	void *samples = malloc(pmutap_samples_size(&pages->shape));
	const struct pmutap_shape *shape = &pages->shape;
	unsigned int wrong = 0;

	tap_require(pmutap_pages_stopped(pages) && !pmutap_pages_read_all(pages, samples));
	for (unsigned int cpu = 0; cpu < shape->nr_cpus; cpu++)
		for (unsigned int i = 0; i < shape->nr_events; i++)
			wrong += tally->total[cpu][i] != pmutap_samples_cpu(shape, samples, cpu)->value[i];
	for (unsigned int i = 0; i <= PMUTAP_IMC_IO; i++)
		wrong += tally->total[shape->nr_cpus][i] !=
			 pmutap_samples_socket(shape, samples, 0)->value[i];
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
		       "-o", FILE_NAME, "--", self, "workload", NULL);
		_exit(127);
	}
	close(from[1]);
	*input = to[1];
	*output = fdopen(from[0], "r");
	return pid;
}

/*
 * The emulated CPUs share one clock, so the kernel's work on other CPUs can stall the workload.
 * A burst may then really have a hole, and the test needs another run. Up to half of the runs do.
 */
static void start_again(const char *self)
{
	int tries = atoi(getenv("BURSTS_TRIES") ?: "1");
	char next[16];

	tap_require(tries < MAX_TRIES);
	snprintf(next, sizeof(next), "%d", tries + 1);
	tap_require(!setenv("BURSTS_TRIES", next, 1) && !execlp(self, self, NULL));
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
	static struct tally tally = { .shortest = UINT32_MAX };
	const struct recording_description *description;
	const struct recording_interval *row;
	struct pmutap_measurement *watcher;
	const struct pmutap_header *pages;
	struct recording_reader *reader;
	int input, status, size;
	char line[64], *rest;
	uint64_t lines;
	FILE *output;
	pid_t pid;

	if (argc > 1)
		return workload();
	if (!getenv("BURSTS_TRIES"))
		calm_kernel();
	pid = start_recorder(argv[0], &input, &output);
	tap_require(fgets(line, sizeof(line), output));
	tap_require(!pmutap_measurement_watch(&watcher, "bursts"));
	tap_require(!pmutap_measurement_map(watcher, &pages));
	/* The recorder's own work would look like a burst, so start well after it. */
	usleep((DRAIN_NS - (now_ns() - pages->shape.start_ns) % DRAIN_NS + DRAIN_NS / 3) / 1000);
	tally.from_ns = now_ns() - pages->shape.start_ns + PAUSE_US * NSEC_PER_USEC / 2;
	close(input);
	tap_require(waitpid(pid, &status, 0) == pid && !status && fgets(line, sizeof(line), output));
	lines = strtoull(line, &rest, 10);
	tally.least_lines = lines / BURSTS / 2;
	tally.to_ns = strtoull(rest, &rest, 10) - pages->shape.start_ns;
	if (strtoull(rest, NULL, 10) > STALL_NS)
		start_again(argv[0]);

	tap_require(!recording_reader_open(&reader, fopen(FILE_NAME, "r")));
	description = recording_reader_description(reader);
	while ((size = recording_reader_next(reader, &row)) > 0)
		for (int i = 0; i < size; i++)
			add(&tally, description, &row[i]);
	tap_ok(!size && recording_reader_complete(reader), "the recording is complete");
	tap_equal(tally.gaps, 0, "no tick is missed and no sample lost during the bursts");
	tap_equal(tally.bursts, BURSTS, "every burst shows");
	tap_between(tally.shortest, BURST_NS / PERIOD_NS, BURST_NS / PERIOD_NS + 1,
		    "the shortest spans five or six samples");
	tap_between(tally.longest, BURST_NS / PERIOD_NS, BURST_NS / PERIOD_NS + 1,
		    "and so does the longest");
	tap_between(tally.lines, lines * 0.95, lines * 1.05, "they hold the %llu lines that were read",
		    (unsigned long long)lines);
	tap_equal(count_wrong_totals(pages, &tally), 0,
		  "for each CPU, socket and counter, the samples sum to the module's final total");
	return tap_done();
}
