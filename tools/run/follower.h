/* SPDX-License-Identifier: MIT */
/*
 * Gives the samples of one CPU or socket as a recording stores them. They are those of its ring,
 * and two kinds that the ring lacks:
 *
 *  - the latest sample, if it tells that the CPU has gone offline or has come back quiet;
 *  - an unchanged sample for each deadline at which the CPU was quiet.
 *
 * Their numbers and times never decrease, and none has PMUTAP_SAMPLE_QUIET.
 */
#ifndef PMUTAP_RUN_FOLLOWER_H
#define PMUTAP_RUN_FOLLOWER_H

#include "lib/pmutap.h"

struct follower {
	const struct pmutap_header *pages;
	struct pmutap_cursor cursor;
	uint64_t lost;			/* samples, up to the first of the last take */
	bool has_ahead;			/* the next take has a sample for certain */
	uint32_t quiet_flags;		/* input: for the samples of a CPU that is quiet */

	/* Private. */
	bool tasks;			/* it can be quiet */
	struct pmutap_sample *last;	/* that was given, but with its PMUTAP_SAMPLE_QUIET */
	struct pmutap_sample *ahead;	/* that was read, and waits for the deadlines before it */
	bool after_loss;		/* samples were lost just before @ahead */
	uint64_t quiet_until;		/* the last deadline at which the CPU is known to be quiet */
};

/* @instance counts the CPUs and then the sockets. Returns false without memory. */
bool follower_init(struct follower *follower, const struct pmutap_header *pages,
		   unsigned int instance);

/* Accepts a zeroed follower. */
void follower_release(struct follower *follower);

/*
 * Copies up to @room samples with none lost between them, and returns how many. @now_ns is a time
 * from before the call, and no deadline after it gets an unchanged sample.
 */
size_t follower_take(struct follower *follower, void *samples, size_t room, uint64_t now_ns);

/* Whether unchanged samples from before @now_ns are waiting. No size of a ring limits those. */
bool follower_is_behind(const struct follower *follower, uint64_t now_ns);

#endif
