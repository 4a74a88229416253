/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The writer's side of the page protocol; the reader's is in the UAPI header.
 * Calls for one publisher must not overlap. Nothing is ever read back from the
 * mapped memory.
 *
 * Tests include this file in user space, so it needs only the UAPI header, bool,
 * NULL, __always_inline, WRITE_ONCE() and smp_wmb().
 */
#ifndef PMUTAP_PUBLISH_H
#define PMUTAP_PUBLISH_H

#include <linux/pmutap.h>

/**
 * struct pmutap_publisher - the writer of one unit
 * @unit: in the mapped pages
 * @latest: its latest sample
 * @ring: its ring
 * @words: of a sample
 * @ring_size: a power of two, or 0
 * @seq: master copy
 * @head: master copy
 */
struct pmutap_publisher {
	struct pmutap_unit *unit;
	__u64 *latest;
	__u64 *ring;
	__u32 words;
	__u32 ring_size;
	__u32 seq;
	__u64 head;
};

#define PMUTAP_HEADER_WORDS	(sizeof(struct pmutap_sample) / sizeof(__u64))

/* The copies go to @to and, with @twice, to @also. That is a constant, and costs no test. */
static __always_inline void pmutap_publish_word(__u64 *to, __u64 *also, bool twice,
						const struct pmutap_sample *sample, long n)
{
	__u64 word;

	__builtin_memcpy(&word, (const char *)sample + n * sizeof(word), sizeof(word));
	WRITE_ONCE(to[n], word);
	if (twice)
		WRITE_ONCE(also[n], word);
}

/* Copies as many words as the header has, from word @n on. */
static __always_inline void pmutap_publish_block(__u64 *to, __u64 *also, bool twice,
						 const struct pmutap_sample *sample, long n)
{
	pmutap_publish_word(to, also, twice, sample, n);
	pmutap_publish_word(to, also, twice, sample, n + 1);
	pmutap_publish_word(to, also, twice, sample, n + 2);
	pmutap_publish_word(to, also, twice, sample, n + 3);
}

/* This is much of a tick, so it goes in blocks from the end. The header may overlap the last. */
static __always_inline void pmutap_publish_words(__u64 *to, __u64 *also, bool twice,
						 const struct pmutap_sample *sample, long words)
{
	long n;

	for (n = words - PMUTAP_HEADER_WORDS; n > 0; n -= PMUTAP_HEADER_WORDS)
		pmutap_publish_block(to, also, twice, sample, n);
	pmutap_publish_block(to, also, twice, sample, 0);
}

static inline void pmutap_publish_copy(__u64 *to, const struct pmutap_sample *sample, __u32 words)
{
	pmutap_publish_words(to, NULL, false, sample, words);
}

static __always_inline void pmutap_publish(struct pmutap_publisher *publisher,
					   const struct pmutap_sample *sample, bool to_ring)
{
	__u64 index = publisher->head & (publisher->ring_size - 1);
	__u64 *entry = to_ring ? publisher->ring + index * publisher->words : NULL;
	struct pmutap_unit *unit = publisher->unit;
	__u32 seq = publisher->seq;

	publisher->seq = seq + 2;
	WRITE_ONCE(unit->seq, seq + 1);
	/* A reader that sees a new word also sees the odd count, and the head before it. */
	smp_wmb();
	pmutap_publish_words(publisher->latest, entry, to_ring, sample, publisher->words);
	/* A reader that sees the even count, or the new head, also sees every word. */
	smp_wmb();
	WRITE_ONCE(unit->seq, seq + 2);
	if (to_ring)
		WRITE_ONCE(unit->head, ++publisher->head);
}

static inline void pmutap_publish_latest(struct pmutap_publisher *publisher,
					 const struct pmutap_sample *sample)
{
	pmutap_publish(publisher, sample, false);
}

/* Makes the sample the latest, and puts it into the ring if there is one. */
static inline void pmutap_publish_history(struct pmutap_publisher *publisher,
					  const struct pmutap_sample *sample)
{
	if (publisher->ring_size)
		pmutap_publish(publisher, sample, true);
	else
		pmutap_publish(publisher, sample, false);
}

#endif
