// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "events/util.h"

#define MAX_OWN_OPTIONS	32
#define MAX_MS		UINT32_MAX
#define MAX_REPEATS	1000000

enum {
	KEY_PER_CORE = 2 * OPTION_OWN,
	KEY_PER_DIE,
	KEY_PER_SOCKET,
	KEY_PER_NODE,
	KEY_PER_THREAD,
	KEY_INTERVAL_COUNT,
	KEY_TIMEOUT,
	KEY_PASSES,
	KEY_SUMMARY,
	KEY_ALL_USER,
	KEY_ALL_KERNEL,
	KEY_APPEND,
	KEY_LOG_FD,
	KEY_NAME,
	KEY_PREFETCH,
};

static const struct {
	unsigned int group;	/* 0: every subcommand */
	struct option_row row;
} shared[] = {
	{ OPTIONS_CPUS, { 'a', "all-cpus", NULL, "count on all CPUs" } },
	{ OPTIONS_CPUS, { 'C', "cpu", "LIST", "count on these CPUs, such as 0,2-3" } },
	{ OPTIONS_TASKS, { 'p', "pid", "LIST", "count these running processes" } },
	{ OPTIONS_TASKS, { 't', "tid", "LIST", "count these running threads" } },
	{ OPTIONS_TASKS, { 'i', "no-inherit", NULL, "leave out threads and children made later" } },
	{ OPTIONS_AGGREGATION, { 'A', "no-aggr", NULL, "show each CPU" } },
	{ OPTIONS_AGGREGATION, { KEY_PER_CORE, "per-core", NULL, "show each core" } },
	{ OPTIONS_AGGREGATION, { KEY_PER_DIE, "per-die", NULL, "show each die" } },
	{ OPTIONS_AGGREGATION, { KEY_PER_SOCKET, "per-socket", NULL, "show each socket" } },
	{ OPTIONS_AGGREGATION, { KEY_PER_NODE, "per-node", NULL, "show each NUMA node" } },
	{ OPTIONS_AGGREGATION, { KEY_PER_THREAD, "per-thread", NULL, "show each thread" } },
	{ OPTIONS_INTERVAL, { 'I', "interval-print", "MS", "report every MS milliseconds" } },
	{ OPTIONS_INTERVAL, { KEY_INTERVAL_COUNT, "interval-count", "N", "end after N intervals" } },
	{ OPTIONS_COMMAND, { KEY_TIMEOUT, "timeout", "MS", "end after MS milliseconds" } },
	{ OPTIONS_RUNS, { KEY_SUMMARY, "summary", NULL, "print the total after the intervals" } },
	{ OPTIONS_RUNS, { 'D', "delay", "MS", "leave out the first MS milliseconds" } },
	{ OPTIONS_RUNS, { 'r', "repeat", "N", "show the mean of N runs (0: each run, forever)" } },
	{ OPTIONS_RUNS, { KEY_PASSES, "passes", NULL,
			  "run the command once per set of events, for exact counts" } },
	{ OPTIONS_PRIVILEGE, { KEY_ALL_USER, "all-user", NULL, "count user mode only" } },
	{ OPTIONS_PRIVILEGE, { KEY_ALL_KERNEL, "all-kernel", NULL, "count kernel mode only" } },
	{ OPTIONS_JSON, { 'j', "json", NULL, "print one JSON object a line" } },
	{ OPTIONS_JSON, { 'j', "json-output", NULL, NULL } },
	{ OPTIONS_OUTPUT, { 'x', "field-separator", "SEP", "print CSV" } },
	{ OPTIONS_OUTPUT, { 'o', "output", "FILE", "write the results to FILE" } },
	{ OPTIONS_OUTPUT, { KEY_APPEND, "append", NULL, "add to that file" } },
	{ OPTIONS_OUTPUT, { KEY_LOG_FD, "log-fd", "FD", "write the results to a descriptor" } },
	{ 0, { KEY_NAME, "name", "NAME", "let other processes poll the counts by this name" } },
	{ 0, { KEY_PREFETCH, "prefetch", "off|LIST", "switch all or some prefetchers off" } },
	{ 0, { 'h', "help", NULL, "show this help" } },
};

#define MAX_OPTIONS	(MAX_OWN_OPTIONS + ARRAY_SIZE(shared))

/* The options of one subcommand, its own first. */
struct table {
	const struct option_row *row[MAX_OPTIONS];
	struct option longs[MAX_OPTIONS + 1];
	char shorts[2 * MAX_OPTIONS + 3];
	unsigned int nr, nr_own;
};

static void add_row(struct table *table, const struct option_row *row)
{
	table->row[table->nr] = row;
	table->longs[table->nr++] = (struct option){ row->name, !!row->argument, NULL, row->key };
	if (row->key < OPTION_OWN)
		strcat(table->shorts, (char[]){ row->key, row->argument ? ':' : '\0', '\0' });
}

static void build_table(struct table *table, const struct option_syntax *syntax)
{
	*table = (struct table){ .shorts = "+:" };
	while (syntax->own && syntax->own[table->nr].key && table->nr < MAX_OWN_OPTIONS)
		add_row(table, &syntax->own[table->nr]);
	table->nr_own = table->nr;
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		if (!shared[i].group || shared[i].group & syntax->shared)
			add_row(table, &shared[i].row);
}

static void print_help(const struct table *table, const char *usage)
{
	printf("%s%s\n", usage, usage[strlen(usage) - 1] == '\n' ? "" : "\n");
	for (unsigned int i = 0; i < table->nr; i++) {
		const struct option_row *row = table->row[i];
		int width;

		if (!row->help)
			continue;
		width = row->key < OPTION_OWN ? printf("  -%c, ", row->key) : printf("%6s", "");
		width += printf("--%s %s", row->name, row->argument ?: "");
		printf("%*s %s\n", MAX(28 - width, 0), "", row->help);
	}
}

bool options_number(const char *option, const char *text, uint64_t min, uint64_t max,
		    uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	if (isdigit((unsigned char)*text) && !*end && !errno && min <= *number && *number <= max)
		return true;
	warnx("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option, min, max,
	      text);
	return false;
}

static uint64_t number(const char *option, uint64_t min, uint64_t max)
{
	uint64_t value;

	if (!options_number(option, optarg, min, max, &value))
		exit(EXIT_USAGE);
	return value;
}

static void set_format(struct output *output, enum output_format format)
{
	if (output->format != OUTPUT_TEXT && output->format != format)
		errx(EXIT_USAGE, "-x asks for CSV and -j for JSON; choose one");
	output->format = format;
}

static void take_output(struct output *output, int key)
{
	switch (key) {
	case 'j':
		set_format(output, OUTPUT_JSON);
		break;
	case 'x':
		if (!*optarg || strlen(optarg) > OUTPUT_MAX_SEPARATOR)
			errx(EXIT_USAGE, "-x takes a separator of 1 to %d bytes, as in -x,",
			     OUTPUT_MAX_SEPARATOR);
		set_format(output, OUTPUT_CSV);
		output->separator = strcmp(optarg, "\\t") ? optarg : "\t";
		break;
	case 'o':
		output->path = strcmp(optarg, "-") ? optarg : NULL;
		break;
	case KEY_APPEND:
		output->append = true;
		break;
	case KEY_LOG_FD:
		output->log_fd = number("--log-fd", 1, INT_MAX);
		break;
	}
	if (output->path && output->log_fd)
		errx(EXIT_USAGE, "-o and --log-fd both say where the results go; choose one");
}

static void take_shared(struct measure_options *options, int key)
{
	struct run_options *run = &options->run;

	switch (key) {
	case 'e':
		options->events = reallocarray(options->events, options->nr_lists + 1, sizeof(optarg));
		if (!options->events)
			err(EXIT_CANNOT, "cannot read the options");
		options->events[options->nr_lists++] = optarg;
		break;
	case 'a':
		run->all_cpus = true;
		break;
	case 'C':
		run->cpus = optarg;
		break;
	case 'p':
		run->pids = optarg;
		break;
	case 't':
		run->tids = optarg;
		break;
	case 'i':
		run->no_inherit = true;
		break;
	case 'A':
		run->aggregation = RUN_PER_CPU;
		break;
	case KEY_PER_CORE ... KEY_PER_THREAD:
		run->aggregation = RUN_PER_CORE + key - KEY_PER_CORE;
		break;
	case 'I':
		run->interval_ns = number("-I", 0, MAX_MS) * NSEC_PER_MSEC;
		break;
	case KEY_INTERVAL_COUNT:
		run->interval_count = number("--interval-count", 1, UINT64_MAX);
		break;
	case KEY_TIMEOUT:
		run->timeout_ns = number("--timeout", 1, MAX_MS) * NSEC_PER_MSEC;
		break;
	case KEY_SUMMARY:
		options->summary = true;
		break;
	case 'D':
		run->delay_ns = number("-D", 0, MAX_MS) * NSEC_PER_MSEC;
		break;
	case 'r':
		run->repeats = number("-r", 0, MAX_REPEATS) ?: RUN_FOREVER;
		break;
	case KEY_PASSES:
		run->overflow = RUN_PASSES;
		break;
	case KEY_ALL_USER:
		run->all_user = true;
		break;
	case KEY_ALL_KERNEL:
		run->all_kernel = true;
		break;
	case KEY_NAME:
		run->name = optarg;
		break;
	case KEY_PREFETCH:
		if (pmutap_prefetch_parse(optarg, &run->prefetch_off))
			errx(EXIT_USAGE, "--prefetch: %s", pmutap_errmsg());
		break;
	default:
		take_output(&options->output, key);
	}
}

static bool is_own(const struct table *table, int key)
{
	for (unsigned int i = 0; i < table->nr_own; i++)
		if (table->row[i]->key == key)
			return true;
	return false;
}

void options_parse(int argc, char **argv, const struct option_syntax *syntax, void *data,
		   struct measure_options *options)
{
	struct table table;

	build_table(&table, syntax);
	for (;;) {
		const char *word = argv[optind];
		int key = getopt_long(argc, argv, table.shorts, table.longs, NULL);

		if (key == -1)
			break;
		if (key == '?' || key == ':')
			errx(EXIT_USAGE, "'%s' %s; 'pmutap %s --help' lists the options", word,
			     key == ':' ? "needs an argument" : "is not an option here", argv[0]);
		if (key == 'h') {
			print_help(&table, syntax->usage);
			exit(0);
		}
		if (key == 'e' || !is_own(&table, key))
			take_shared(options, key);
		else if (!syntax->take(data, key, optarg))
			exit(EXIT_USAGE);
	}
	if (optind == argc)
		return;
	if (!(syntax->shared & OPTIONS_COMMAND))
		errx(EXIT_USAGE, "'pmutap %s' runs no command; leave out '%s'", argv[0], argv[optind]);
	options->run.command = argv + optind;
}

int options_add_events(const struct measure_options *options, struct run *run)
{
	int result = 0;

	for (unsigned int i = 0; result >= 0 && i < options->nr_lists; i++)
		result = run_add_events(run, options->events[i]);
	return MIN(result, 0);
}

int options_exit_status(int result, int status)
{
	if (result >= 0)
		return status;
	warnx("%s", pmutap_errmsg());
	if (status)
		return status;
	switch (-result) {
	case EINVAL:
	case ENOENT:
	case E2BIG:
	case ESRCH:
	case EEXIST:
	case EIO:
		return EXIT_USAGE;
	default:
		return EXIT_CANNOT;
	}
}
