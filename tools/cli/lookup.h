/* SPDX-License-Identifier: MIT */
/* What list and explain share. Neither needs the module. */
#ifndef PMUTAP_CLI_LOOKUP_H
#define PMUTAP_CLI_LOOKUP_H

#include "events/catalogue.h"
#include "events/parse.h"

struct lookup {
	struct pmutap_machine machine;
	bool json;
};

/*
 * Reads the options and identifies the CPU; the operands start at optind. Exits after
 * --help, which prints @usage and the options, and after a mistake.
 */
void lookup_start(struct lookup *lookup, int argc, char **argv, const char *usage);

/* Prints the first members of an event's JSON object. @origin is NULL if it is no core event. */
void lookup_json_begin(const char *name, const char *core_type, const struct pmutap_origin *origin,
		       __u32 counters);

/* Prints the description as the last member, and ends the object. */
void lookup_json_end(const char *description);

#endif
