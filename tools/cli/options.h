/* SPDX-License-Identifier: MIT */
/* The options that the measuring subcommands share, and their help. */
#ifndef PMUTAP_CLI_OPTIONS_H
#define PMUTAP_CLI_OPTIONS_H

#include "output/output.h"
#include "run/run.h"

/* --name, --prefetch and --help are always taken. */
enum {
	OPTIONS_CPUS		= 0x001,	/* -a -C */
	OPTIONS_TASKS		= 0x002,	/* -p -t -i */
	OPTIONS_COMMAND		= 0x004,	/* a command after the options, --timeout */
	OPTIONS_AGGREGATION	= 0x008,	/* -A --per-core ... --per-thread */
	OPTIONS_INTERVAL	= 0x010,	/* -I --interval-count */
	OPTIONS_RUNS		= 0x020,	/* -D -r --passes --summary */
	OPTIONS_PRIVILEGE	= 0x040,	/* --all-user --all-kernel */
	OPTIONS_JSON		= 0x080,	/* -j */
	OPTIONS_OUTPUT		= 0x100,	/* -x -o --append --log-fd */
	OPTIONS_ALL		= 0x1ff,
};

/* Keys from here to 0x1ff are for a subcommand's options that have no letter. */
#define OPTION_OWN	0x100

struct option_row {
	int key;		/* the letter, or OPTION_OWN + n */
	const char *name;
	const char *argument;	/* its name in the help, or NULL for a switch */
	const char *help;
};

struct option_syntax {
	const char *usage;		/* the lines of the help above the options */
	unsigned int shared;		/* OPTIONS_* */
	const struct option_row *own;	/* NULL, or rows up to one that is all zero */
	/* Takes one of @own, except -e. Returns false after it has said what is wrong. */
	bool (*take)(void *data, int key, char *argument);
};

struct measure_options {
	struct run_options run;
	struct output output;
	bool summary;		/* print the total after intervals too */
	char **events;		/* the argument of each -e; for the caller to free */
	unsigned int nr_lists;
};

/*
 * Changes what the command line names, so set defaults first. Options end at the first
 * word that is not one. Exits after --help, and with EXIT_USAGE after a mistake.
 */
void options_parse(int argc, char **argv, const struct option_syntax *syntax, void *data,
		   struct measure_options *options);

/* Adds the events of each -e to @run. Returns 0, or as run_add_events(). */
int options_add_events(const struct measure_options *options, struct run *run);

/* A whole number from @min to @max, or false and a message that names @option. */
bool options_number(const char *option, const char *text, uint64_t min, uint64_t max,
		    uint64_t *number);

/*
 * The exit status for the result of a run_*() function, whose message it prints if
 * @result is negative. @status is that of run_measure(), or 0.
 */
int options_exit_status(int result, int status);

#endif
