/* SPDX-License-Identifier: MIT */
/* Pages in ordinary memory, written by the module's own publishing code. */
#ifndef SELFTESTS_NATIVE_PAGES_H
#define SELFTESTS_NATIVE_PAGES_H

#include <stdlib.h>

#include "events/util.h"
#include "lib/pmutap.h"

#define WRITE_ONCE(variable, value)	(*(volatile __typeof__(variable) *)&(variable) = (value))
/* On x86 this only restrains the compiler, as the kernel's does. */
#define smp_wmb()			__atomic_thread_fence(__ATOMIC_RELEASE)

#include "../../kmod/measure/publish.h"

#define NATIVE_MAX_VALUES	64
#define NATIVE_HEAD_WORDS	(sizeof(struct pmutap_sample) / sizeof(uint64_t))
#define NATIVE_MAX_WORDS	(NATIVE_HEAD_WORDS + NATIVE_MAX_VALUES)

/* Two CPUs, then a socket whose samples have one value more. */
#define NATIVE_UNITS		3

struct native_pages {
	struct pmutap_header *header;
	struct pmutap_publisher unit[NATIVE_UNITS];
};

static inline struct native_pages native_pages_create(unsigned int nr_events, unsigned int ring_size)
{
	const uint32_t page = 4096, size = (NATIVE_HEAD_WORDS + nr_events) * sizeof(uint64_t);
	const uint32_t stride = roundup(page + ring_size * (size + sizeof(uint64_t)), page);
	char *base = aligned_alloc(page, page + NATIVE_UNITS * stride);
	struct native_pages pages = { .header = memset(base, 0, page + NATIVE_UNITS * stride) };

	*pages.header = (struct pmutap_header){
		.shape = {
			.nr_events = nr_events, .nr_cpus = 2, .nr_sockets = 1,
			.cpu_sample_size = size, .socket_sample_size = size + sizeof(uint64_t),
		},
		.cpus_offset = page, .cpu_stride = stride,
		.sockets_offset = page + 2 * stride, .socket_stride = stride,
		.latest_offset = sizeof(struct pmutap_unit),
		.cpu_ring_offset = page, .socket_ring_offset = page, .ring_size = ring_size,
	};
	for (unsigned int i = 0; i < NATIVE_UNITS; i++) {
		struct pmutap_unit *unit = (void *)(base + page + i * stride);

		pages.unit[i] = (struct pmutap_publisher){
			.unit = unit,
			.latest = (void *)(unit + 1),
			.ring = (void *)unit + page,
			.words = NATIVE_HEAD_WORDS + nr_events + (i == 2),
			.ring_size = ring_size,
		};
	}
	return pages;
}

/* Word i of sample n is n * (i + 1). */
static inline void native_publish(struct pmutap_publisher *publisher, uint64_t number)
{
	uint64_t words[NATIVE_MAX_WORDS + 1];

	for (uint32_t i = 0; i < publisher->words; i++)
		words[i] = number * (i + 1);
	pmutap_publish_history(publisher, (void *)words);
}

static inline bool native_is_sample(const uint64_t *words, uint32_t nr_words, uint64_t number)
{
	for (uint32_t i = 0; i < nr_words; i++)
		if (words[i] != number * (i + 1))
			return false;
	return true;
}

#endif
