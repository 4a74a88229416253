/* SPDX-License-Identifier: MIT */
/* The names that perf has on every CPU. They need no catalogue. */
#ifndef PMUTAP_EVENTS_GENERIC_H
#define PMUTAP_EVENTS_GENERIC_H

#include "events/parse.h"

enum pmutap_generic_class {
	PMUTAP_GENERIC_HARDWARE,	/* @value is the config */
	PMUTAP_GENERIC_MODEL,		/* @value is a row of encodings by core design */
	PMUTAP_GENERIC_SOFTWARE,	/* @value is enum pmutap_kind */
	PMUTAP_GENERIC_DURATION,
	PMUTAP_GENERIC_IMC,		/* @value is enum pmutap_imc_value */
	PMUTAP_GENERIC_ABSENT,		/* perf has it, but nothing here could count it */
};

struct pmutap_generic {
	const char *name;
	const char *aliases;	/* with a space between them */
	enum pmutap_generic_class class;
	unsigned int value;
	const char *description;
};

/* NULL past the end. */
const struct pmutap_generic *pmutap_generic_at(size_t index);

/* NULL if there is no such name. That of the memory controller comes without its PMU. */
const struct pmutap_generic *pmutap_generic_find(const char *name);

/* Fills in config and msr_value as Linux would. Returns false if it has no such event there. */
bool pmutap_generic_encode(const struct pmutap_generic *generic, enum pmutap_core core,
			   struct pmutap_origin *origin);

#endif
