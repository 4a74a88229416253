// SPDX-License-Identifier: MIT
/*
 * Each region keeps its own start, so there is no stack to overflow or unbalance.
 * A begin reads the counters last and an end reads them first, which keeps the
 * look-up out of the counts.
 */
#include <search.h>
#include <stdlib.h>

#include "lib/error.h"
#include "lib/region.h"

static __thread struct pmutap_region_thread *self PMUTAP_FAST_TLS;
static __thread bool has_asked PMUTAP_FAST_TLS;

static __attribute__((noinline)) struct pmutap_region_thread *join(void)
{
	int saved = errno;

	has_asked = true;
	self = pmutap_region_join();
	errno = saved;
	return self;
}

/* NULL if the thread is not counted. It tries to join only once, so later calls stay cheap. */
static inline struct pmutap_region_thread *this_thread(void)
{
	return self || has_asked ? self : join();
}

void pmutap_region_forget(void)
{
	self = NULL;
	has_asked = false;
}

void pmutap_region_complain(struct pmutap_region_thread *thread)
{
	if (!thread->error)
		pmutap_store_release(&thread->error, strdup(pmutap_errmsg()));
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char * const *)left, *(const char * const *)right);
}

static int add(struct pmutap_region_thread *thread, const char *name, struct pmutap_region **result)
{
	size_t length = strnlen(name, PMUTAP_MAX_REGION_NAME + 1);
	struct pmutap_region *region;

	if (length > PMUTAP_MAX_REGION_NAME)
		return pmutap_fail(ENAMETOOLONG,
				   "region '%.40s...' was not counted: its name is over %d bytes long",
				   name, PMUTAP_MAX_REGION_NAME);
	if (thread->nr_regions == PMUTAP_MAX_REGIONS)
		return pmutap_fail(E2BIG,
				   "region '%s' and later ones were not counted: a thread can have %d; reuse names",
				   name, PMUTAP_MAX_REGIONS);
	region = calloc(1, sizeof(*region) + 2 * thread->nr_events * sizeof(uint64_t) + length + 1);
	if (!region)
		return pmutap_fail_memory();
	region->start = region->total + thread->nr_events;
	region->name = memcpy(region->start + thread->nr_events, name, length);
	if (!tsearch(region, &thread->tree, compare_names)) {
		free(region);
		return pmutap_fail_memory();
	}
	pmutap_store_release(thread->last ? &thread->last->next : &thread->first, region);
	thread->last = region;
	thread->nr_regions++;
	*result = region;
	return 0;
}

static __attribute__((noinline)) struct pmutap_region *search(struct pmutap_region_thread *thread,
							      const char *name)
{
	struct pmutap_region **node = name ? tfind(&name, &thread->tree, compare_names) : NULL;
	struct pmutap_region *region = NULL;
	int saved = errno;

	if (node)
		return *node;
	/* The program's allocator may use regions itself. */
	self = NULL;
	if (name ? add(thread, name, &region) : pmutap_fail(EINVAL, "a region's name was NULL"))
		pmutap_region_complain(thread);
	self = thread;
	errno = saved;
	return region;
}

/* The cache goes by the name's address. A hit is checked, since the buffer may be reused. */
static inline struct pmutap_region *find(struct pmutap_region_thread *thread, const char *name)
{
	uint64_t hash = (uintptr_t)name * UINT64_C(0x9e3779b97f4a7c15);
	struct pmutap_region **guess = &thread->cache[hash >> (64 - PMUTAP_REGION_CACHE_BITS)];

	if (!*guess || !name || strcmp((*guess)->name, name))
		*guess = search(thread, name);
	return *guess;
}

static __attribute__((noinline)) int ask(struct pmutap_region_thread *thread, uint64_t *values)
{
	int saved = errno, err = pmutap_slot_ask(thread->measurement, values);

	if (err && err != -ESHUTDOWN)
		pmutap_region_complain(thread);
	errno = saved;
	return err;
}

/* Returns -ESHUTDOWN if another thread has called exit(). */
static __always_inline int read_counts(struct pmutap_region_thread *thread, uint64_t *values)
{
	return pmutap_slot_read(thread->slot, values) ? 0 : ask(thread, values);
}

static void mark(struct pmutap_region *region, unsigned int flag)
{
	pmutap_store_release(&region->flags, region->flags | flag);
}

/* @err is from the read into thread->now. */
static inline void finish(struct pmutap_region_thread *thread, struct pmutap_region *region,
			  int err)
{
	const size_t count = thread->nr_events;
	const uint64_t *start = region->start;

	if (err == -ESHUTDOWN)
		return;
	for (size_t i = 0; i < count; i++)
		pmutap_store_release(&region->total[i],
				     region->total[i] + thread->now[i] - start[i]);
	mark(region, err ? PMUTAP_REGION_UNREAD : PMUTAP_REGION_ENDED);
	pmutap_store_release(&region->depth, 0);
}

void pmutap_region_begin(const char *name)
{
	struct pmutap_region_thread *thread = this_thread();
	struct pmutap_region *region = thread ? find(thread, name) : NULL;
	int err;

	if (!region)
		return;
	pmutap_store_release(&region->depth, region->depth + 1);
	pmutap_store_release(&region->calls, region->calls + 1);
	if (region->depth > 1)
		return;
	err = read_counts(thread, region->start);
	if (err && err != -ESHUTDOWN)
		mark(region, PMUTAP_REGION_UNREAD);
}

void pmutap_region_end(const char *name)
{
	struct pmutap_region_thread *thread = this_thread();
	struct pmutap_region *region;
	int err;

	if (!thread)
		return;
	err = read_counts(thread, thread->now);
	region = find(thread, name);
	if (!region)
		return;
	if (region->depth == 1)
		finish(thread, region, err);
	else if (region->depth)
		pmutap_store_release(&region->depth, region->depth - 1);
	else
		mark(region, PMUTAP_REGION_STRAY_END);
}

void pmutap_region_cut_short(void)
{
	struct pmutap_region_thread *thread = self;
	int err;

	if (!thread)
		return;
	err = read_counts(thread, thread->now);
	for (struct pmutap_region *region = thread->first; region; region = region->next) {
		if (!region->depth)
			continue;
		mark(region, PMUTAP_REGION_CUT_SHORT);
		finish(thread, region, err);
	}
}
