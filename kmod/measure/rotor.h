/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which set a CPU counts next, and for how long; see struct pmutap_rotation.
 *
 * A fixed order spaces each set's slices evenly, which samples a burst better than a random
 * order does. The length of a round varies so widely that no period of the workload can stay
 * in step with it.
 *
 * Tests include this file in user space, so it needs only the UAPI header, min() and max().
 */
#ifndef PMUTAP_ROTOR_H
#define PMUTAP_ROTOR_H

#include <linux/pmutap.h>

/* How late a timer is shows what an interrupt costs here. Slices last this many times as long. */
#define PMUTAP_LATENESS_FACTOR	16

/* A program's start is a burst and has no period, so the first rounds vary less. */
#define PMUTAP_EVEN_ROUNDS	3

/**
 * struct pmutap_rotor - one CPU's place in the rotation
 * @random: the state of its generator
 * @late_ns: how late the timer was at the start of the last round
 * @slice_ns: the length of the slices in this round
 * @left: the slices in this round that have yet to begin
 * @set: that of the current slice
 */
struct pmutap_rotor {
	__u64 random;
	__u64 late_ns;
	__u32 slice_ns;
	__u32 left;
	__u32 set;
};

/* Returns a number below @limit. The generator is SplitMix64, which takes any seed. */
static inline __u32 pmutap_rotor_draw(struct pmutap_rotor *rotor, __u32 limit)
{
	__u64 bits = rotor->random += 0x9e3779b97f4a7c15ULL;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
	return (bits >> 32) * limit >> 32;
}

/* At first and after a pause, goes to a random set and begins a new round there. */
static inline void pmutap_rotor_jump(struct pmutap_rotor *rotor, __u32 nr_sets)
{
	rotor->set = pmutap_rotor_draw(rotor, nr_sets);
	rotor->left = 0;
}

static inline void pmutap_rotor_advance(struct pmutap_rotor *rotor, __u32 nr_sets)
{
	if (++rotor->set == nr_sets)
		rotor->set = 0;
}

/* Returns the length of the slice that begins now, after @run_ns of counting. */
static inline __u32 pmutap_rotor_begin(struct pmutap_rotor *rotor,
				       const struct pmutap_rotation *rotation, __u32 nr_sets,
				       __u64 run_ns, __u64 late_ns)
{
	if (!rotor->left) {
		/* A single late timer may only mean that interrupts were off. */
		__u64 affordable = PMUTAP_LATENESS_FACTOR * min(late_ns, rotor->late_ns);
		__u64 shortest = rotation->slice_ns, longest = rotation->longest_slice_ns;
		__u64 mean = max(run_ns / PMUTAP_ROUNDS / nr_sets, affordable), spread;

		mean = max(mean, shortest);
		mean = min(mean, longest);
		spread = run_ns < PMUTAP_EVEN_ROUNDS * nr_sets * mean ? mean / 4 : mean - mean / 3;
		rotor->slice_ns = mean - spread + pmutap_rotor_draw(rotor, 2 * spread);
		rotor->late_ns = late_ns;
		rotor->left = nr_sets;
	}
	rotor->left--;
	return rotor->slice_ns;
}

#endif
