// SPDX-License-Identifier: MIT
/* pmutap record: drains the module's history rings into a file. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "saved/recording.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/record.h"
#include "lib/error.h"

#define DEFAULT_FILE	"pmutap.rec"
#define DEFAULT_PERIOD	NSEC_PER_MSEC
/* How much a kill can take with it, and how long the recorder may stall without loss. */
#define DRAIN_NS	(100 * NSEC_PER_MSEC)
#define RING_NS		NSEC_PER_SEC
#define MIN_RING	16
/* Over all CPUs. With eight events, that is about a quarter of PMUTAP_MAX_MAPPED. */
#define MAX_RING_ENTRIES (1U << 21)
/* Samples are copied through a buffer that stays in the L2 cache. */
#define BUFFER_SIZE	(32U << 10)

/* @saved_ns is the time of the last sample in the file. */
struct follower {
	struct pmutap_cursor cursor;
	uint64_t saved_ns;
	uint64_t saved_lost;
};

struct recorder {
	struct options options;
	const char *path;
	struct record_term terms[METRIC_NR_TERMS];

	const struct pmutap_header *pages;
	int fd;
	bool occupied;
	char *description;
	struct recording_writer *writer;
	struct follower *followers;
	unsigned int nr_units;
	uint64_t samples;
	bool failed;
	uint64_t buffer[BUFFER_SIZE / sizeof(uint64_t)];
};

static bool parse_period(const char *text, uint64_t *period_ns)
{
	char *unit;
	double number = strtod(text, &unit);
	double ns = number * (!strcmp(unit, "us") ? NSEC_PER_USEC : !strcmp(unit, "ms") ?
			      NSEC_PER_MSEC : !strcmp(unit, "s") ? NSEC_PER_SEC : 0) + 0.5;

	if (!(ns >= PMUTAP_MIN_PERIOD && ns < PMUTAP_MAX_PERIOD + 1)) {
		warnx("--period takes 100us to 3600s, with the unit us, ms or s, not '%s'", text);
		return false;
	}
	*period_ns = ns;
	return true;
}

static void size_rings(struct run_options *options)
{
	uint64_t limit = MAX_RING_ENTRIES / MAX(sysconf(_SC_NPROCESSORS_CONF), 1);

	options->ring_size = MIN_RING;
	while (options->ring_size * options->period_ns < RING_NS && options->ring_size * 2 <= limit)
		options->ring_size *= 2;
	options->batch = MAX(MIN(DRAIN_NS / options->period_ns, options->ring_size / 4), 1);
}

static int open_file(struct recorder *recorder)
{
	struct stat file;

	recorder->fd = open(recorder->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	if (recorder->fd < 0 || fstat(recorder->fd, &file))
		return pmutap_fail(EINVAL, "cannot create %s: %s; name another file with -o",
				   recorder->path, strerror(errno));
	if (!S_ISREG(file.st_mode))
		return 0;
	if (flock(recorder->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return pmutap_fail(EINVAL, "%s is being recorded already; name another file with -o",
				   recorder->path);
	recorder->occupied = file.st_size;
	return 0;
}

static int write_failed(struct recorder *recorder)
{
	char cause[256];

	snprintf(cause, sizeof(cause), "%s", pmutap_errmsg());
	recorder->failed = true;
	return pmutap_fail(EIO, "cannot write to %s: %s; %s", recorder->path, cause,
			   recorder->writer ? "what is in it so far can be read" :
			   "name another file with -o");
}

static int write_head(struct recorder *recorder)
{
	if (recorder->occupied && ftruncate(recorder->fd, 0))
		return pmutap_fail(errno, "%m");
	return recording_writer_open(&recorder->writer, recorder->fd, recorder->description,
				     recorder->pages->shape.start_ns);
}

static int begin(void *data, struct run *run)
{
	struct recorder *recorder = data;
	const struct pmutap_header *pages;
	int err = pmutap_measurement_map(run_measurement(run), &pages) ?: open_file(recorder);

	if (err)
		return err;
	recorder->pages = pages;
	recorder->nr_units = pages->shape.nr_cpus + pages->shape.nr_sockets;
	recorder->followers = calloc(recorder->nr_units, sizeof(*recorder->followers));
	if (!recorder->followers)
		return pmutap_fail_memory();
	for (unsigned int i = 0; i < recorder->nr_units; i++)
		recorder->followers[i].cursor = i < pages->shape.nr_cpus ?
			pmutap_cursor_cpu(pages, i) :
			pmutap_cursor_socket(pages, i - pages->shape.nr_cpus);

	recorder->description = record_describe(run, pages,
						recorder->options.nr_lists ? NULL : recorder->terms);
	if (!recorder->description)
		return pmutap_fail_memory();
	/* A mistyped command must not cost the earlier recording, so that waits for a batch. */
	if (recorder->occupied && run_options(run)->scope.command)
		return 0;
	return write_head(recorder) ? write_failed(recorder) : 0;
}

static int save(struct recorder *recorder, unsigned int unit, const void *samples, size_t count)
{
	struct follower *follower = &recorder->followers[unit];
	size_t size = follower->cursor.sample_size;
	const struct pmutap_sample *last = (const void *)((const char *)samples + (count - 1) * size);
	uint64_t lost = follower->cursor.lost - follower->saved_lost;

	follower->saved_lost += lost;
	follower->saved_ns = last->time_ns;
	recorder->samples += count;
	return recording_writer_add(recorder->writer, unit, lost, samples, count, size);
}

/*
 * Going offline changes only the latest sample. The ring is looked at again after
 * reading that, so that no earlier sample can follow it into the file.
 */
static int save_if_offline(struct recorder *recorder, unsigned int unit)
{
	struct follower *follower = &recorder->followers[unit];
	const struct pmutap_cursor *cursor = &follower->cursor;
	struct pmutap_sample *sample = (void *)recorder->buffer;

	if (pmutap_unit_read(cursor->unit, recorder->pages->latest_offset, cursor->sample_size,
			     sample) ||
	    (sample->flags & (PMUTAP_SAMPLE_OFFLINE | PMUTAP_SAMPLE_STOPPED)) != PMUTAP_SAMPLE_OFFLINE ||
	    sample->time_ns <= follower->saved_ns ||
	    pmutap_load_acquire(&cursor->unit->head) != cursor->next)
		return 0;
	return save(recorder, unit, sample, 1);
}

/*
 * Units take turns, and each turn covers the same stretch of time, so that a reader
 * finds the samples of one deadline close together.
 */
static int drain(struct recorder *recorder)
{
	const struct pmutap_shape *shape = &recorder->pages->shape;
	uint64_t step = MAX(recorder->pages->socket_period_ns / recorder->pages->period_ns, 1);
	size_t largest = MAX(shape->cpu_sample_size, shape->socket_sample_size / step);
	size_t periods = MIN(BUFFER_SIZE / largest, RECORDING_MAX_RUN);
	size_t turns = recorder->pages->ring_size / periods + 1;
	bool more = true;
	int err = 0;

	/* A disk that is slower than the samples must not keep the run from ending. */
	while (more && !err && (turns-- || pmutap_pages_stopped(recorder->pages))) {
		more = false;
		for (unsigned int unit = 0; unit < recorder->nr_units && !err; unit++) {
			size_t room = unit < shape->nr_cpus ? periods : MAX(periods / step, 1);
			size_t count = pmutap_cursor_drain(&recorder->followers[unit].cursor,
							   recorder->buffer, room);

			err = count ? save(recorder, unit, recorder->buffer, count) : 0;
			if (count == room)
				more = true;
			else
				err = err ?: save_if_offline(recorder, unit);
		}
	}
	return err ?: recording_writer_flush(recorder->writer);
}

/* A full disk ends the recording, but is no reason to end the user's command. */
static int batch(void *data, struct run *run)
{
	struct recorder *recorder = data;
	int err;

	if (recorder->failed)
		return 0;
	err = recorder->writer ? 0 : write_head(recorder);
	if (!err && !drain(recorder))
		return 0;
	err = write_failed(recorder);
	if (!run_options(run)->scope.command)
		return err;
	warnx("%s", pmutap_errmsg());
	return 0;
}

static int total(void *data, const struct run_report *report)
{
	struct recorder *recorder = data;
	uint64_t missed = 0, lost = 0;

	if (recorder->failed)
		return 0;
	if (recording_writer_finish(recorder->writer))
		return write_failed(recorder);
	/* Some file systems report a failed write only here. */
	if (close(dup(recorder->fd))) {
		pmutap_fail(errno, "%m");
		return write_failed(recorder);
	}
	for (unsigned int i = 0; i < recorder->nr_units; i++) {
		missed += pmutap_cursor_missed(&recorder->followers[i].cursor);
		lost += recorder->followers[i].cursor.lost;
	}
	fprintf(stderr, "%s: %.3f s, %" PRIu64 " samples, %" PRIu64 " missed ticks, %" PRIu64 " lost samples\n",
		recorder->path, (double)report->elapsed_ns / NSEC_PER_SEC, recorder->samples, missed,
		lost);
	return 0;
}

static int add_events(struct recorder *recorder, struct run *run)
{
	int result = recorder->options.nr_lists ? options_add_events(&recorder->options, run) :
						  record_add_defaults(run, recorder->terms);

	if (!result && run_nr_events(run) > RECORDING_MAX_METRICS - PMUTAP_IMC_BAD_CHANNELS)
		return pmutap_fail(E2BIG, "a recording holds at most %d events; leave some out",
				   RECORDING_MAX_METRICS - PMUTAP_IMC_BAD_CHANNELS);
	run_print_warnings(run);
	return result;
}

int cmd_record(int argc, char **argv)
{
	static struct recorder recorder = {
		.options.run = {
			.overflow = RUN_REFUSE,
			.controller = RUN_CONTROLLER_WANTED,
			.period_ns = DEFAULT_PERIOD,
		},
		.path = DEFAULT_FILE,
	};
	const char *period = NULL;
	const struct option_syntax syntax = {
		.usage = "Usage: pmutap record [OPTION]... [--] [COMMAND [ARG]...]\n"
			 "Write each CPU's events and the DRAM traffic of every period to a file.\n",
		.shared = OPTIONS_CPUS | OPTIONS_TASKS | OPTIONS_COMMAND | OPTIONS_PRIVILEGE |
			  OPTIONS_MODULE,
		.own = (const struct option_row[]) {
			{ 'e', "event", "EVENTS",
			  .help = "record these, not misses, DRAM reads and instructions" },
			{ 0, "period", "TIME", "from 100us to 3600s; the default is 1ms",
			  .text = &period },
			{ 'o', "output", "FILE", "write to FILE; the default is " DEFAULT_FILE,
			  .text = &recorder.path },
			{}
		},
	};
	const struct run_hooks hooks = { &recorder, .begin = begin, .batch = batch, .total = total };
	struct run *run = NULL;
	int result, status = 0;

	options_parse(argc, argv, &syntax, &recorder.options);
	if (period && !parse_period(period, &recorder.options.run.period_ns))
		return EXIT_USAGE;
	size_rings(&recorder.options.run);
	result = run_open(&run, &recorder.options.run) ?: add_events(&recorder, run) ?:
		 run_measure(run, &hooks, &status);
	status = options_finish(&recorder.options, result, status);
	run_close(run);
	recording_writer_close(recorder.writer);
	free(recorder.description);
	free(recorder.followers);
	return status ?: recorder.failed ? EXIT_USAGE : 0;
}
