// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <strings.h>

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
};

const char *pmutap_prefetch_name(uint32_t bit)
{
	for (size_t i = 0; i < ARRAY_SIZE(prefetchers); i++)
		if (prefetchers[i].bit == bit)
			return prefetchers[i].name;
	return NULL;
}

static uint32_t find(const char *name, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(prefetchers); i++)
		if (strlen(prefetchers[i].name) == length &&
		    !strncasecmp(prefetchers[i].name, name, length))
			return prefetchers[i].bit;
	return 0;
}

static int fail_unknown(const char *name, size_t length)
{
	char known[128];
	size_t used = 0;

	for (size_t i = 0; i < ARRAY_SIZE(prefetchers); i++)
		used += snprintf(known + used, sizeof(known) - used, " %s", prefetchers[i].name);
	return pmutap_fail(EINVAL,
			   "'%.*s' is not a prefetcher; give 'off', 'on', or those to switch off:%s",
			   (int)MIN(length, 64), name, known);
}

int pmutap_prefetch_parse(const char *list, uint32_t *prefetch_off)
{
	uint32_t bits = 0;

	if (!strcasecmp(list, "off")) {
		bits = PMUTAP_PREFETCH_ALL;
	} else if (strcasecmp(list, "on")) {
		do {
			size_t length;
			uint32_t bit;

			list += strspn(list, " ");
			length = strcspn(list, ",");
			bit = find(list, length);
			if (!bit)
				return fail_unknown(list, length);
			bits |= bit;
			list += length;
		} while (*list++);
	}
	*prefetch_off = bits;
	return 0;
}
