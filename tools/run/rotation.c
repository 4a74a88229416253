// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

#include "events/util.h"
#include "run/rotation.h"

/* Mean lengths. Slices start short, for short commands, and grow with the run. */
#define SHORTEST_NS		(280 * NSEC_PER_USEC)
#define LONGEST_NS		(4 * NSEC_PER_MSEC)
#define ROUNDS_PER_WINDOW	16

struct pmutap_rotation rotation_choose(const struct pmutap_plan *plan, uint64_t window_ns)
{
	const char *seed = getenv("PMUTAP_SEED");
	uint64_t fitting_ns = window_ns ? window_ns / plan->nr_sets / ROUNDS_PER_WINDOW : LONGEST_NS;
	struct pmutap_rotation rotation = {
		.seed = seed ? strtoull(seed, NULL, 10) : __rdtsc(),
		.slice_ns = SHORTEST_NS,
		.longest_slice_ns = MIN(MAX(fitting_ns, SHORTEST_NS), LONGEST_NS),
	};

	memcpy(rotation.guide, plan->guide, sizeof(rotation.guide));
	return rotation;
}
