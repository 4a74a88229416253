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
#include "lib/error.h"

#define MAX_OWN_OPTIONS	32
#define MAX_MS		UINT32_MAX
#define MAX_REPEATS	1000000

/* Keys from here on are for a subcommand's own options that have no letter. */
#define OPTION_OWN	0x100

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
	KEY_MODEL,
};

#define SHARED(its_group, its_key, its_name, its_argument, its_help)				\
	{ OPTIONS_##its_group,									\
	  { .key = its_key, .name = its_name, .argument = its_argument, .help = its_help } }

static const struct {
	unsigned int group;
	struct option_row row;
} shared[] = {
	SHARED(METRICS, 'M', "metrics", "LIST", "count what these metrics need, and show them"),
	SHARED(CPUS, 'a', "all-cpus", NULL, "count on all CPUs"),
	SHARED(CPUS, 'C', "cpu", "LIST", "count on these CPUs, such as 0,2-3"),
	SHARED(TASKS, 'p', "pid", "LIST", "count these running processes"),
	SHARED(TASKS, 't', "tid", "LIST", "count these running threads"),
	SHARED(TASKS, 'i', "no-inherit", NULL, "leave out threads and children made later"),
	SHARED(AGGREGATION, 'A', "no-aggr", NULL, "show each CPU"),
	SHARED(AGGREGATION, KEY_PER_CORE, "per-core", NULL, "show each core"),
	SHARED(AGGREGATION, KEY_PER_DIE, "per-die", NULL, "show each die"),
	SHARED(AGGREGATION, KEY_PER_SOCKET, "per-socket", NULL, "show each socket"),
	SHARED(AGGREGATION, KEY_PER_NODE, "per-node", NULL, "show each NUMA node"),
	SHARED(AGGREGATION, KEY_PER_THREAD, "per-thread", NULL, "show each thread"),
	SHARED(INTERVAL, 'I', "interval-print", "MS", "report every MS milliseconds"),
	SHARED(INTERVAL, KEY_INTERVAL_COUNT, "interval-count", "N", "end after N intervals"),
	SHARED(COMMAND, KEY_TIMEOUT, "timeout", "MS", "end after MS milliseconds"),
	SHARED(RUNS, KEY_SUMMARY, "summary", NULL, "print the total after the intervals"),
	SHARED(RUNS, 'D', "delay", "MS", "leave out the first MS milliseconds"),
	SHARED(RUNS, 'r', "repeat", "N", "show the mean of N runs (0: each run, forever)"),
	SHARED(RUNS, KEY_PASSES, "passes", NULL,
	       "run the command once per set of events, for exact counts"),
	SHARED(PRIVILEGE, KEY_ALL_USER, "all-user", NULL, "count user mode only"),
	SHARED(PRIVILEGE, KEY_ALL_KERNEL, "all-kernel", NULL, "count kernel mode only"),
	SHARED(MODEL, KEY_MODEL, "cpu", "CPU", "a name such as haswellx, or 6-3F or 6-55-7 in hex"),
	SHARED(JSON, 'j', "json", NULL, "print one JSON object a line"),
	SHARED(JSON, 'j', "json-output", NULL, NULL),
	SHARED(OUTPUT, 'x', "field-separator", "SEP", "print CSV"),
	SHARED(OUTPUT, 'o', "output", "FILE", "write the results to FILE"),
	SHARED(OUTPUT, KEY_APPEND, "append", NULL, "add to that file"),
	SHARED(OUTPUT, KEY_LOG_FD, "log-fd", "FD", "write the results to a descriptor"),
	SHARED(MODULE, KEY_NAME, "name", "NAME", "let other processes poll the counts by this name"),
	SHARED(MODULE, KEY_PREFETCH, "prefetch", "off|LIST", "switch all or some prefetchers off"),
	SHARED(HELP, 'h', "help", NULL, "show this help"),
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
	int key = row->key ?: OPTION_OWN + (int)table->nr;

	table->row[table->nr] = row;
	table->longs[table->nr++] = (struct option){ row->name, !!row->argument, NULL, key };
	if (key < OPTION_OWN)
		strcat(table->shorts, (char[]){ row->key, row->argument ? ':' : '\0', '\0' });
}

static void build_table(struct table *table, const struct option_syntax *syntax)
{
	*table = (struct table){};
	/* Options end where a command begins, but may follow any other operand. */
	strcpy(table->shorts, syntax->shared & OPTIONS_OPERANDS ? ":" : "+:");
	while (syntax->own && syntax->own[table->nr].name && table->nr < MAX_OWN_OPTIONS)
		add_row(table, &syntax->own[table->nr]);
	table->nr_own = table->nr;
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		if (shared[i].group & (syntax->shared | OPTIONS_HELP))
			add_row(table, &shared[i].row);
}

static void print_help(const struct table *table, const struct option_syntax *syntax)
{
	puts(syntax->usage);
	for (unsigned int i = 0; i < table->nr; i++) {
		const struct option_row *row = table->row[i];
		int key = table->longs[i].val, width;

		if (!row->help)
			continue;
		width = key < OPTION_OWN ? printf("  -%c, ", key) : printf("%6s", "");
		width += printf("--%s %s", row->name, row->argument ?: "");
		printf("%*s %s\n", MAX(28 - width, 0), "", row->help);
	}
	if (syntax->notes)
		printf("\n%s", syntax->notes);
}

static uint64_t take_count(const char *option, uint64_t min, uint64_t max)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(optarg, &end, 10);
	if (!isdigit((unsigned char)*optarg) || *end || errno || value < min || value > max)
		errx(EXIT_USAGE, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
		     option, min, max, optarg);
	return value;
}

/* An option that takes a list may be repeated. The result lasts until the program ends. */
static void extend_list(const char **list)
{
	char *joined = optarg;

	if (*list && asprintf(&joined, "%s,%s", *list, optarg) < 0)
		err(EXIT_CANNOT, "cannot read the options");
	*list = joined;
}

static void set_format(struct writer *out, enum writer_format format)
{
	if (out->format != FORMAT_TEXT && out->format != format)
		errx(EXIT_USAGE, "-x asks for CSV and -j for JSON; choose one");
	out->format = format;
}

static void take_output(struct writer *out, int key)
{
	switch (key) {
	case 'j':
		set_format(out, FORMAT_JSON);
		break;
	case 'x':
		if (!*optarg || strlen(optarg) > WRITER_MAX_SEPARATOR)
			errx(EXIT_USAGE, "-x takes a separator of 1 to %d bytes, as in -x,",
			     WRITER_MAX_SEPARATOR);
		set_format(out, FORMAT_CSV);
		out->separator = strcmp(optarg, "\\t") ? optarg : "\t";
		break;
	case 'o':
		out->target.path = strcmp(optarg, "-") ? optarg : NULL;
		break;
	case KEY_APPEND:
		out->target.append = true;
		break;
	case KEY_LOG_FD:
		out->target.log_fd = take_count("--log-fd", 1, INT_MAX);
		break;
	}
	if (out->target.path && out->target.log_fd)
		errx(EXIT_USAGE, "-o and --log-fd both say where the results go; choose one");
}

static void take_shared(struct options *options, int key)
{
	struct run_options *run = &options->run;
	struct scope *scope = &run->scope;

	switch (key) {
	case 'e':
		options->events = reallocarray(options->events, options->nr_lists + 1, sizeof(optarg));
		if (!options->events)
			err(EXIT_CANNOT, "cannot read the options");
		options->events[options->nr_lists++] = optarg;
		break;
	case 'M':
		extend_list(&options->metrics);
		break;
	case 'a':
		scope->all_cpus = true;
		break;
	case 'C':
		extend_list(&scope->cpus);
		break;
	case 'p':
		extend_list(&scope->pids);
		break;
	case 't':
		extend_list(&scope->tids);
		break;
	case 'i':
		scope->no_inherit = true;
		break;
	case 'A':
		scope->rows = PLACE_CPU;
		break;
	case KEY_PER_CORE ... KEY_PER_THREAD:
		scope->rows = PLACE_CORE + key - KEY_PER_CORE;
		break;
	case 'I':
		run->interval_ns = take_count("-I", 0, MAX_MS) * NSEC_PER_MSEC;
		break;
	case KEY_INTERVAL_COUNT:
		run->interval_count = take_count("--interval-count", 1, UINT64_MAX);
		break;
	case KEY_TIMEOUT:
		run->timeout_ns = take_count("--timeout", 1, MAX_MS) * NSEC_PER_MSEC;
		break;
	case KEY_SUMMARY:
		options->summary = true;
		break;
	case 'D':
		run->delay_ns = take_count("-D", 0, MAX_MS) * NSEC_PER_MSEC;
		break;
	case 'r':
		run->repeats = take_count("-r", 0, MAX_REPEATS) ?: RUN_FOREVER;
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
	case KEY_MODEL:
		options->model = optarg;
		break;
	case KEY_PREFETCH:
		if (pmutap_prefetch_parse(optarg, &run->prefetch_off))
			errx(EXIT_USAGE, "--prefetch: %s", pmutap_errmsg());
		break;
	default:
		take_output(&options->out, key);
	}
}

/* Returns false unless @key is that of an own option with a place for its result. */
static bool take_own(const struct table *table, int key)
{
	for (unsigned int i = 0; i < table->nr_own; i++) {
		const struct option_row *row = table->row[i];

		if (table->longs[i].val != key)
			continue;
		if (row->count)
			++*row->count;
		if (row->text)
			*row->text = optarg;
		return row->count || row->text;
	}
	return false;
}

/* getopt_long() may have moved past the word that it complains of, or past other operands. */
static void __attribute__((noreturn)) refuse(char **argv, int first, int key)
{
	while (argv[first][0] != '-' || !argv[first][1])
		first++;
	errx(EXIT_USAGE, "'%s' %s; 'pmutap %s --help' lists the options", argv[first],
	     key == ':' ? "needs an argument" : "is not an option here", argv[0]);
}

void options_parse(int argc, char **argv, const struct option_syntax *syntax,
		   struct options *options)
{
	struct table table;

	build_table(&table, syntax);
	for (;;) {
		int first = optind, key = getopt_long(argc, argv, table.shorts, table.longs, NULL);

		if (key == -1)
			break;
		if (key == '?' || key == ':')
			refuse(argv, first, key);
		if (key == 'h') {
			print_help(&table, syntax);
			exit(0);
		}
		if (!take_own(&table, key))
			take_shared(options, key);
	}
	options->operands = argv + optind;
	if (optind == argc || syntax->shared & OPTIONS_OPERANDS)
		return;
	if (!(syntax->shared & OPTIONS_COMMAND))
		errx(EXIT_USAGE, "'pmutap %s' runs no command; leave out '%s'", argv[0], argv[optind]);
	options->run.scope.command = argv + optind;
}

void options_machine(const struct options *options, struct pmutap_machine *machine)
{
	if (pmutap_machine_from_text(machine, options->model))
		errx(options->model ? EXIT_USAGE : EXIT_CANNOT, "%s", pmutap_errmsg());
}

int options_add_events(const struct options *options, struct run *run)
{
	int result = 0;

	for (unsigned int i = 0; !result && i < options->nr_lists; i++)
		result = run_add_events(run, options->events[i]);
	return result;
}

int options_survive(struct options *options, int result)
{
	if (!result || !options->run.scope.command)
		return result;
	if (!options->failed)
		warnx("%s", pmutap_errmsg());
	options->failed = true;
	return 0;
}

static int status_of(int result)
{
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

int options_finish(struct options *options, int result, int status)
{
	/* The first failure's message is printed before another can replace it. */
	if (result < 0)
		warnx("%s", pmutap_errmsg());
	if (writer_close(&options->out) && result >= 0) {
		warnx("%s", pmutap_errmsg());
		options->failed = true;
	}
	free(options->events);
	if (status)
		return status;
	if (result < 0)
		return status_of(result);
	return options->failed ? EXIT_USAGE : 0;
}
