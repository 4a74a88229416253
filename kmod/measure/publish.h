/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The writer's side of the page protocol; the reader's is in the UAPI header.
 * Calls for one publisher must not overlap. Nothing is ever read back from the
 * mapped memory.
 *
 * Tests include this file in user space, so it needs only the UAPI header,
 * WRITE_ONCE() and smp_wmb().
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

static inline void pmutap_publish_word(__u64 *to, const struct pmutap_sample *sample,
				       unsigned long n)
{
	__u64 word;

	__builtin_memcpy(&word, (const char *)sample + n * sizeof(word), sizeof(word));
	WRITE_ONCE(to[n], word);
}

/* Copies as many words as the header has, from word @n on. */
static inline void pmutap_publish_block(__u64 *to, const struct pmutap_sample *sample,
					unsigned long n)
{
	pmutap_publish_word(to, sample, n);
	pmutap_publish_word(to, sample, n + 1);
	pmutap_publish_word(to, sample, n + 2);
	pmutap_publish_word(to, sample, n + 3);
}

/* This is much of a tick, so it goes in blocks from the end. The header may overlap the last. */
static inline void pmutap_publish_copy(__u64 *to, const struct pmutap_sample *sample, __u32 words)
{
	long n;

	for (n = (long)words - PMUTAP_HEADER_WORDS; n > 0; n -= PMUTAP_HEADER_WORDS)
		pmutap_publish_block(to, sample, n);
	pmutap_publish_block(to, sample, 0);
}

static inline void pmutap_publish_latest(struct pmutap_publisher *publisher,
					 const struct pmutap_sample *sample)
{
	struct pmutap_unit *unit = publisher->unit;
	__u32 seq = publisher->seq;

	publisher->seq = seq + 2;
	WRITE_ONCE(unit->seq, seq + 1);
	/* A reader that sees any new word also sees the odd count. */
	smp_wmb();
	pmutap_publish_copy(publisher->latest, sample, publisher->words);
	/* A reader that sees the even count also sees every word. */
	smp_wmb();
	WRITE_ONCE(unit->seq, seq + 2);
}

static inline void pmutap_publish_history(struct pmutap_publisher *publisher,
					  const struct pmutap_sample *sample)
{
	__u64 entry = publisher->head & (publisher->ring_size - 1);

	if (!publisher->ring_size)
		return;
	/* A reader that sees an entry overwritten also sees the head that condemns it. */
	smp_wmb();
	pmutap_publish_copy(publisher->ring + entry * publisher->words, sample, publisher->words);
	/* A reader that sees the new head also sees the entry. */
	smp_wmb();
	WRITE_ONCE(publisher->unit->head, ++publisher->head);
}

#endif
