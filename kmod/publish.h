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

static inline void pmutap_publish_copy(__u64 *to, const struct pmutap_sample *sample, __u32 words)
{
	const char *from = (const char *)sample;
	__u32 i;

	for (i = 0; i < words; i++) {
		__u64 word;

		__builtin_memcpy(&word, from + i * sizeof(word), sizeof(word));
		WRITE_ONCE(to[i], word);
	}
}

static inline void pmutap_publish_latest(struct pmutap_publisher *publisher,
					 const struct pmutap_sample *sample)
{
	WRITE_ONCE(publisher->unit->seq, ++publisher->seq);
	/* A reader that sees any new word also sees the odd count. */
	smp_wmb();
	pmutap_publish_copy(publisher->latest, sample, publisher->words);
	/* A reader that sees the even count also sees every word. */
	smp_wmb();
	WRITE_ONCE(publisher->unit->seq, ++publisher->seq);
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
