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

static inline bool pmutap_generic_is_core(const struct pmutap_generic *generic)
{
	return generic->class == PMUTAP_GENERIC_HARDWARE || generic->class == PMUTAP_GENERIC_MODEL;
}

/*
 * Fills in the config, msr_value and notes of a core event on one core type. Returns false
 * if that type has no such event; origin->unsupported may then say why.
 */
bool pmutap_generic_encode(const struct pmutap_generic *generic,
			   const struct pmutap_machine *machine, unsigned int type,
			   struct pmutap_origin *origin);

/* Whether the design of a core type has an event for a generic or pmutap.* name. */
bool pmutap_generic_exists(const struct pmutap_machine *machine, unsigned int type,
			   const char *name);

/*
 * Whether @spec has the encoding of @generic on every core type that knows it, however it was
 * spelt and whatever its privilege levels are. So r3c and cpu_clk_unhalted.thread are "cycles".
 */
bool pmutap_spec_is_generic(const struct pmutap_machine *machine, const struct pmutap_spec *spec,
			    const struct pmutap_generic *generic);

/* The same, but it looks the name up first, which costs more than the comparison. */
bool pmutap_spec_is(const struct pmutap_machine *machine, const struct pmutap_spec *spec,
		    const char *generic_name);

#endif
