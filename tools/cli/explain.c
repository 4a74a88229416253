// SPDX-License-Identifier: MIT
/* pmutap explain: from a name to its bits and back, and what the count means. */
#include <err.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "output/events.h"

int cmd_explain(int argc, char **argv)
{
	static const struct option_syntax syntax = {
		.usage = "Usage: pmutap explain [OPTION]... EVENT...\n"
			 "Says what an event counts and leaves out, and gives its register values. EVENT is\n"
			 "anything that 'pmutap stat -e' takes, or an offcore mask such as 0x600400001.\n",
		.shared = OPTIONS_MODEL | OPTIONS_JSON | OPTIONS_OPERANDS,
	};
	struct pmutap_machine machine;
	struct pmutap_list list = { .machine = &machine };
	struct options options = {};
	int result;

	options_parse(argc, argv, &syntax, &options);
	options_machine(&options, &machine);
	if (!options.operands[0])
		errx(EXIT_USAGE, "explain needs an event; 'pmutap list' finds them");
	for (char **text = options.operands; *text; text++)
		if (search_parse(&list, *text))
			errx(EXIT_USAGE, "%s", pmutap_errmsg());

	result = writer_open(&options.out, STDOUT_FILENO);
	if (!result) {
		explain_print(&options.out, &list);
		result = writer_flush(&options.out);
	}
	pmutap_list_free(&list);
	return options_finish(&options, result, 0);
}
