// SPDX-License-Identifier: MIT
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/lookup.h"
#include "output/output.h"
#include "events/util.h"

bool lookup_options(struct lookup *lookup, int argc, char **argv, const char *usage,
		    const char *help)
{
	static const struct option options[] = {
		{ "cpu", required_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	const char *cpu = NULL;
	char error[512];
	int option;

	lookup->json = false;
	while ((option = getopt_long(argc, argv, "jh", options, NULL)) != -1) {
		if (option == 'c') {
			cpu = optarg;
		} else if (option == 'j') {
			lookup->json = true;
		} else if (option == 'h') {
			printf("%s\n%s", usage, help);
			exit(0);
		} else {
			errx(EXIT_USAGE, "'pmutap %s --help' lists the options", argv[0]);
		}
	}
	if (cpu && pmutap_machine_from_text(&lookup->machine, cpu, error, sizeof(error)))
		errx(EXIT_USAGE, "%s", error);
	return cpu;
}
