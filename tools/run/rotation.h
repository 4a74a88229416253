/* SPDX-License-Identifier: MIT */
/*
 * Which set counts next, and for how long. Each round gives every set one slice, in
 * random order and of random length, so no period of a workload can stay in step.
 */
#ifndef PMUTAP_RUN_ROTATION_H
#define PMUTAP_RUN_ROTATION_H

#include <linux/pmutap.h>
#include <stdint.h>

struct rotation {
	unsigned short random[3];
	unsigned int nr_sets;
	unsigned int turn;
	uint64_t longest_ns;
	uint64_t last_cost_ns;
	uint8_t order[PMUTAP_MAX_SETS];
};

/* With an @interval_ns, slices are short enough for each set to appear in each interval. */
void rotation_init(struct rotation *rotation, unsigned int nr_sets, uint64_t interval_ns,
		   uint64_t seed);

unsigned int rotation_next_set(struct rotation *rotation);

/* @elapsed_ns: since counting began. @cost_ns: the CPU time of the last change of set. */
uint64_t rotation_next_length(struct rotation *rotation, uint64_t elapsed_ns, uint64_t cost_ns);

#endif
