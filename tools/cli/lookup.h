/* SPDX-License-Identifier: MIT */
/* What list, explain and check share. None of them needs the module. */
#ifndef PMUTAP_CLI_LOOKUP_H
#define PMUTAP_CLI_LOOKUP_H

#include "events/catalogue.h"
#include "events/parse.h"

struct lookup {
	struct pmutap_machine machine;
	bool json;
};

/*
 * Reads the options; the operands start at optind. Returns whether --cpu has set the
 * machine. Exits after --help, which prints @usage and @help, and after a mistake.
 */
bool lookup_options(struct lookup *lookup, int argc, char **argv, const char *usage,
		    const char *help);

#endif
