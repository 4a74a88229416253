/* SPDX-License-Identifier: MIT */
/* Finds the counts of an event that a formula names, however the file spells it. */
#ifndef PMUTAP_SAVED_COUNTS_MATCH_H
#define PMUTAP_SAVED_COUNTS_MATCH_H

#include <string.h>

#include "saved/counts.h"

static inline bool event_is_own(const struct pmutap_spec *spec)
{
	return !strncasecmp(spec->label, "pmutap.", strlen("pmutap."));
}

/* A column that has the event, on some of its core types. */
struct counts_match {
	unsigned int column;
	__u64 levels;		/* the privilege levels that it counts; 0 if it knows none */
	__u64 part;		/* 0, or the bits of the event's umask that it counts */
};

struct counts_matches {
	struct counts_match *found;	/* free it */
	unsigned int nr;
	__u64 levels;			/* those that the formula asks for */
	__u64 umask;			/* that the parts must make up */
};

/*
 * Events are told by their encoding or, if pmutap has none, their name. One of pmutap's own may
 * put several of Intel's on one counter, and those are its parts. Returns 0 or -ENOMEM.
 */
int counts_match(const struct counts *counts, const struct pmutap_spec *spec,
		 struct counts_matches *matches);

/*
 * The count of @row that covers just the core types in @types; it is not known if there is none.
 * An event that the formula leaves at both privilege levels is taken at @levels, as with --all-user.
 */
struct value counts_find(const struct counts *counts, const struct counts_row *row,
			 const struct counts_matches *matches, unsigned int types, __u64 levels);

#endif
