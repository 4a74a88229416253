/* SPDX-License-Identifier: MIT */
/* Arrays that grow at their end. Their capacity follows from their length, and is not stored. */
#ifndef PMUTAP_EVENTS_ARRAY_H
#define PMUTAP_EVENTS_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>

#include "events/util.h"

#define ARRAY_MIN_ROOM	16

static inline bool array_grow(void **array, size_t nr, size_t size)
{
	void *grown;

	if (nr && (nr < ARRAY_MIN_ROOM || !powerof2(nr)))
		return true;
	grown = reallocarray(*array, MAX(2 * nr, ARRAY_MIN_ROOM), size);
	if (grown)
		*array = grown;
	return grown;
}

/* Makes room for one more entry after the first @nr, and may move @array. False without memory. */
#define array_make_room(array, nr)	array_grow((void **)&(array), nr, sizeof(*(array)))

#endif
