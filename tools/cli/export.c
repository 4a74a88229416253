// SPDX-License-Identifier: MIT
/* pmutap export: keeps a file of Prometheus metrics current. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/export.h"
#include "cli/options.h"
#include "events/parse.h"
#include "lib/error.h"

#define DEFAULT_INTERVAL	(5 * NSEC_PER_SEC)

enum { OPTION_TEXTFILE = OPTION_OWN };

struct exporter {
	struct measure_options options;
	const char *path;
	struct export_totals totals;
};

static bool take_option(void *data, int key, char *argument)
{
	struct exporter *exporter = data;

	if (key == OPTION_TEXTFILE)
		exporter->path = argument;
	else
		exporter->options.run.aggregation = RUN_PER_CPU;
	return true;
}

static const struct option_syntax syntax = {
	.usage = "Usage: pmutap export --textfile PATH [OPTION]...\n"
		 "Keep a file of Prometheus metrics current, every 5 seconds unless -I is given.\n",
	.shared = OPTIONS_INTERVAL | OPTIONS_PRIVILEGE,
	.own = (const struct option_row[]) {
		{ OPTION_TEXTFILE, "textfile", "PATH", "the file; node_exporter reads *.prom" },
		{ 'e', "event", "EVENTS", "count these too, which keeps perf off the counters" },
		{ 'A', "no-aggr", NULL, "give the events per CPU, not per socket" },
		{ 0 }
	},
	.take = take_option,
};

/* The collector reads only *.prom, so it never sees the new file before it is whole. */
static int write_file(const struct exporter *exporter, bool running)
{
	FILE *file = NULL;
	char *temporary;
	int fd, cause = 0;

	if (asprintf(&temporary, "%s.XXXXXX", exporter->path) < 0)
		return pmutap_fail_memory();
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd >= 0 && !fchmod(fd, 0644))
		file = fdopen(fd, "w");
	if (file) {
		export_print(file, &exporter->totals, running);
		if (ferror(file) | fclose(file) || rename(temporary, exporter->path))
			cause = errno ?: EIO;
	} else {
		cause = errno;
		close(fd);
	}
	if (cause && fd >= 0)
		unlink(temporary);
	free(temporary);
	return !cause ? 0 : pmutap_fail(EIO, "cannot write %s: %s; its directory must be writable",
					exporter->path, strerror(cause));
}

/* Aggregates keep their address and their order, but a new one can appear anywhere. */
static struct export_scope *find_scope(struct export_totals *totals, unsigned int index,
				       const struct run_aggregate *aggregate)
{
	struct export_scope *scopes = totals->scopes, fresh = { aggregate, NULL };

	if (index < totals->nr_scopes && scopes[index].aggregate == aggregate)
		return &scopes[index];
	scopes = reallocarray(scopes, totals->nr_scopes + 1, sizeof(*scopes));
	if (!scopes)
		return NULL;
	totals->scopes = scopes;
	fresh.totals = calloc(run_nr_events(totals->run), sizeof(*fresh.totals));
	if (!fresh.totals)
		return NULL;
	memmove(&scopes[index + 1], &scopes[index], (totals->nr_scopes++ - index) * sizeof(*scopes));
	scopes[index] = fresh;
	return &scopes[index];
}

static int interval(void *data, const struct run_report *report)
{
	struct exporter *exporter = data;
	struct export_totals *totals = &exporter->totals;

	totals->time_ns = report->time_ns;
	totals->nr_sockets = report->nr_sockets;
	for (unsigned int i = 0; i < report->nr_sockets; i++) {
		const struct run_socket *socket = &report->socket[i];

		totals->sockets[i].id = socket->id;
		totals->sockets[i].bad_channels |= socket->bad_channels;
		for (int value = 0; value < PMUTAP_IMC_BAD_CHANNELS; value++)
			total_add(&totals->sockets[i].lines[value], socket->lines[value],
				  socket->quality, socket->reason);
	}
	for (unsigned int i = 0; report->nr_events && i < report->nr_aggregates; i++) {
		struct export_scope *scope = find_scope(totals, i, report->aggregate[i]);
		const struct run_value *value = report->aggregate[i]->value;

		if (!scope)
			return pmutap_fail_memory();
		for (unsigned int event = 0; event < report->nr_events; event++, value++)
			if (value->quality != PMUTAP_UNAVAILABLE || value->absence != RUN_ELSEWHERE)
				total_add(&scope->totals[event], value->count, value->quality,
					  value->reason);
	}
	if (report->number == 1 && report->controller_reason)
		warnx("exporting no DRAM traffic: %s", report->controller_reason);
	return write_file(exporter, true);
}

static int begin(void *data, struct run *run)
{
	struct exporter *exporter = data;

	exporter->totals.run = run;
	return write_file(exporter, true);
}

static int total(void *data, const struct run_report *report __attribute__((unused)))
{
	return write_file(data, false);
}

/* The collector refuses two series with the same labels. */
static int add_events(const struct exporter *exporter, struct run *run)
{
	int result = options_add_events(&exporter->options, run);

	if (result)
		return result;
	for (unsigned int i = 0; i < run_nr_events(run); i++)
		for (unsigned int j = 0; j < i; j++)
			if (!strcmp(run_event(run, i)->label, run_event(run, j)->label))
				return pmutap_fail(EINVAL, "two events are called %s; leave one out",
						   run_event(run, i)->label);
	run_print_warnings(run);
	return 0;
}

static void free_totals(struct export_totals *totals)
{
	for (unsigned int i = 0; i < totals->nr_scopes; i++) {
		for (unsigned int event = 0; event < run_nr_events(totals->run); event++)
			free(totals->scopes[i].totals[event].reason);
		free(totals->scopes[i].totals);
	}
	free(totals->scopes);
	for (unsigned int i = 0; i < totals->nr_sockets; i++)
		for (int value = 0; value < PMUTAP_IMC_BAD_CHANNELS; value++)
			free(totals->sockets[i].lines[value].reason);
}

int cmd_export(int argc, char **argv)
{
	struct exporter exporter = {
		.options.run = {
			.aggregation = RUN_PER_SOCKET,
			.interval_ns = DEFAULT_INTERVAL,
			.overflow = RUN_REFUSE,
		},
	};
	const struct run_hooks hooks = {
		&exporter, .begin = begin, .interval = interval, .total = total
	};
	struct run *run = NULL;
	int result, status = 0;
	struct stat file;

	options_parse(argc, argv, &syntax, &exporter, &exporter.options);
	if (!exporter.path || !*exporter.path)
		errx(EXIT_USAGE, "name the file to write, as in 'pmutap export --textfile pmutap.prom'");
	if (!exporter.options.run.interval_ns)
		errx(EXIT_USAGE, "with -I 0 the file would never get a count; give 1 or more");
	if (!lstat(exporter.path, &file) && !S_ISREG(file.st_mode))
		errx(EXIT_USAGE, "%s is not a plain file, and would be replaced by one; name another",
		     exporter.path);
	exporter.options.run.controller = exporter.options.nr_lists ? RUN_CONTROLLER_WANTED :
					  RUN_CONTROLLER_NEEDED;
	result = run_open(&run, &exporter.options.run) ?: add_events(&exporter, run) ?:
		 run_measure(run, &hooks, &status);
	status = options_exit_status(result, status);
	free_totals(&exporter.totals);
	run_close(run);
	free(exporter.options.events);
	return status;
}
