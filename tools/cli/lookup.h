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

/* The same for list and explain, whose machine is this one by default. */
void lookup_start(struct lookup *lookup, int argc, char **argv, const char *usage);

/* Prints the first members of an event's JSON object. @origin is NULL if it is no core event. */
void lookup_json_begin(const char *name, const char *core_type, const struct pmutap_origin *origin,
		       __u32 counters);

/* Prints the description as the last member, and ends the object. */
void lookup_json_end(const char *description);

#endif
