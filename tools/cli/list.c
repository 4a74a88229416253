// SPDX-License-Identifier: MIT
/* pmutap list: finds events by name or, failing that, by description. */
#include <err.h>
#include <errno.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "output/events.h"

/* Without Intel's events the generic ones are still listed, unless the catalogue is damaged. */
static void open_tables(const struct pmutap_machine *machine, struct pmutap_table *tables)
{
	int error = pmutap_machine_tables(machine, tables);

	if (error == -ENOENT)
		warnx("the catalogue has no events for %s; build a newer one with 'make EVENT_DATA=DIR'",
		      machine->model->title);
	else if (pmutap_catalogue()->missing)
		warnx("%s", pmutap_catalogue()->problem);
	else if (error)
		errx(EXIT_USAGE, "%s", pmutap_catalogue()->problem);
}

int cmd_list(int argc, char **argv)
{
	static const struct option_syntax syntax = {
		.usage = "Usage: pmutap list [OPTION]... [PATTERN]\n"
			 "Lists the events whose names hold PATTERN or, if it has * ? or [, match it. If there\n"
			 "are none, it searches the descriptions. Case does not matter.\n",
		.shared = OPTIONS_MODEL | OPTIONS_JSON | OPTIONS_OPERANDS,
	};
	struct pmutap_table tables[PMUTAP_MAX_TYPES];
	struct pmutap_machine machine;
	struct options options = {};
	struct writer *out = &options.out;
	struct search search;
	int result;

	options_parse(argc, argv, &syntax, &options);
	options_machine(&options, &machine);
	if (options.operands[0] && options.operands[1])
		errx(EXIT_USAGE, "list takes one pattern; put quotes round one with spaces or *");
	if (!search_init(&search, options.operands[0] ?: ""))
		errx(EXIT_USAGE, "the pattern is longer than the limit of %d bytes",
		     PMUTAP_MAX_EVENT_TEXT);
	open_tables(&machine, tables);

	result = writer_open(out, STDOUT_FILENO);
	if (!result && !list_print(out, &machine, tables, &search)) {
		search.by_description = true;
		if (!list_print(out, &machine, tables, &search))
			errx(EXIT_USAGE,
			     "no name or description on %s matches the pattern; try a shorter one",
			     machine.model->title);
	}
	return options_finish(&options, result ?: writer_flush(out), 0);
}
