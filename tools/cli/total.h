/* SPDX-License-Identifier: MIT */
/* A sum of counts that each have a quality, such as those of intervals or threads. */
#ifndef PMUTAP_CLI_TOTAL_H
#define PMUTAP_CLI_TOTAL_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/pmutap.h"

/* All zero is empty. */
struct total {
	uint64_t count;
	bool counted;		/* some part had a value */
	enum pmutap_quality quality;
	char *reason;		/* a copy, for the owner to free */
};

/* The total is as good as its worst part, and partial if only some parts were counted. */
void total_add(struct total *total, uint64_t count, enum pmutap_quality quality,
	       const char *reason);

#endif
