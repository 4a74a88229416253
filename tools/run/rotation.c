// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "events/util.h"
#include "run/rotation.h"

/* Mean lengths. Slices start short, for short commands, and grow with the run. */
#define SHORTEST_NS		(200 * NSEC_PER_USEC)
#define LONGEST_NS		(4 * NSEC_PER_MSEC)
#define ROUNDS_BEFORE_GROWTH	64
#define ROUNDS_PER_INTERVAL	8

/* Past the first rounds, changing sets may take a twentieth of one CPU. */
#define COST_FACTOR		20
#define ROUNDS_AT_ANY_COST	32

void rotation_init(struct rotation *rotation, unsigned int nr_sets, uint64_t interval_ns,
		   uint64_t seed)
{
	/* Seeds that lie close together, such as times, must not give similar first draws. */
	seed = seed * 0x9e3779b97f4a7c15 >> 16;
	*rotation = (struct rotation){
		.random = { seed, seed >> 16, seed >> 32 },
		.nr_sets = nr_sets,
		.longest_ns = LONGEST_NS,
	};
	if (interval_ns)
		rotation->longest_ns = MIN(LONGEST_NS, interval_ns / nr_sets / ROUNDS_PER_INTERVAL);
	for (unsigned int set = 0; set < nr_sets; set++)
		rotation->order[set] = set;
}

/* One step of a Fisher-Yates shuffle. */
unsigned int rotation_next_set(struct rotation *rotation)
{
	unsigned int turn = rotation->turn;
	unsigned int pick = turn + erand48(rotation->random) * (rotation->nr_sets - turn);
	uint8_t set = rotation->order[pick];

	rotation->order[pick] = rotation->order[turn];
	rotation->order[turn] = set;
	rotation->turn = (turn + 1) % rotation->nr_sets;
	return set;
}

uint64_t rotation_next_length(struct rotation *rotation, uint64_t elapsed_ns, uint64_t cost_ns)
{
	uint64_t per_set = elapsed_ns / rotation->nr_sets;
	/* One costly change may only mean that an interrupt or a page fault fell into it. */
	uint64_t affordable = COST_FACTOR * MIN(cost_ns, rotation->last_cost_ns);
	uint64_t mean = MIN(per_set / ROUNDS_BEFORE_GROWTH, rotation->longest_ns);

	rotation->last_cost_ns = cost_ns;
	mean = MAX(mean, MIN(affordable, per_set / ROUNDS_AT_ANY_COST));
	return MAX(mean, SHORTEST_NS) * (0.75 + erand48(rotation->random) / 2);
}
