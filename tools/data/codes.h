/* SPDX-License-Identifier: MIT */
/* Sets of event codes, by which the tables say which events a fact is about. */
#ifndef PMUTAP_DATA_CODES_H
#define PMUTAP_DATA_CODES_H

#include <linux/types.h>
#include <stdbool.h>

/* The events from @first to @last, where the bits @umask_bits of the umask equal @umask. */
struct pmutap_codes {
	__u8 first, last;
	__u8 umask_bits, umask;
};

#define CODE_RANGE(first, last)		{ first, last, 0, 0 }
#define CODE_EVENT(event)		{ event, event, 0, 0 }
#define CODE_UMASK(event, umask)	{ event, event, 0xff, umask }
#define CODE_WITH(event, bits)		{ event, event, bits, bits }
#define CODE_WITHOUT(event, bits)	{ event, event, bits, 0 }

static inline bool pmutap_codes_match(const struct pmutap_codes *codes, __u64 config)
{
	__u8 event = config, umask = config >> 8;

	return codes->first <= event && event <= codes->last &&
	       (umask & codes->umask_bits) == codes->umask;
}

/* Whether @config is in a list of at most @max entries, which ends early at a zeroed one. */
static inline bool pmutap_codes_match_any(const struct pmutap_codes *list, unsigned int max,
					  __u64 config)
{
	for (unsigned int i = 0; i < max && list[i].last; i++)
		if (pmutap_codes_match(&list[i], config))
			return true;
	return false;
}

#endif
