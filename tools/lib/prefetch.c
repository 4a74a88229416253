// SPDX-License-Identifier: MIT
#include "events/span.h"
#include "lib/error.h"
#include "lib/pmutap.h"

static const struct {
	const char *name;
	uint32_t bit;
} prefetchers[] = {
	{ "l2-stream", PMUTAP_PREFETCH_L2_STREAM },
	{ "l2-adjacent", PMUTAP_PREFETCH_L2_ADJACENT },
	{ "l1-next-line", PMUTAP_PREFETCH_L1_NEXT_LINE },
	{ "l1-stride", PMUTAP_PREFETCH_L1_STRIDE },
	{ "l1-next-page", PMUTAP_PREFETCH_L1_NEXT_PAGE },
	{ "l2-adaptive", PMUTAP_PREFETCH_L2_ADAPTIVE },
	{ "l3-page", PMUTAP_PREFETCH_L3_PAGE },
	{ "l1-pointers", PMUTAP_PREFETCH_L1_POINTERS },
	{ "l2-code", PMUTAP_PREFETCH_L2_CODE },
	{ "l2-dynamic", PMUTAP_PREFETCH_L2_DYNAMIC },
};

const char *pmutap_prefetch_name(uint32_t bit)
{
	for (size_t i = 0; i < ARRAY_SIZE(prefetchers); i++)
		if (prefetchers[i].bit == bit)
			return prefetchers[i].name;
	return NULL;
}

static uint32_t find(struct span name)
{
	for (size_t i = 0; i < ARRAY_SIZE(prefetchers); i++)
		if (span_is(name, prefetchers[i].name))
			return prefetchers[i].bit;
	return 0;
}

static int fail_unknown(struct span name)
{
	pmutap_fail(EINVAL, "'%.*s' is not a prefetcher; give 'off', 'on', or those to switch off:",
		    (int)MIN(name.length, 64), name.start);
	for (size_t i = 0; i < ARRAY_SIZE(prefetchers); i++)
		pmutap_fail_more(" %s", prefetchers[i].name);
	return -EINVAL;
}

int pmutap_prefetch_parse(const char *list, uint32_t *prefetch_off)
{
	uint32_t bits = 0;

	if (!strcasecmp(list, "off")) {
		bits = PMUTAP_PREFETCH_ALL;
	} else if (strcasecmp(list, "on")) {
		do {
			struct span name;
			uint32_t bit;

			list += strspn(list, " ");
			name = span_between(list, strchrnul(list, ','));
			bit = find(name);
			if (!bit)
				return fail_unknown(name);
			bits |= bit;
			list += name.length;
		} while (*list++);
	}
	*prefetch_off = bits;
	return 0;
}
