/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_ROWS_H
#define PMUTAP_ROWS_H

#include "measure/state.h"

/* See struct pmutap_rows. */
static inline size_t pmutap_rows_rotating_size(const struct pmutap_measurement *m)
{
	if (likely(!pmutap_sets_rotate(&m->sets)))
		return 0;
	return sizeof(struct pmutap_row) + m->nr_types * pmutap_sets_nr_values(&m->sets) * sizeof(u64);
}

/* Before the start. */
void pmutap_rows_prepare(struct pmutap_measurement *m);

/* These need the measurement's lock. The last returns how many rows there are. */
int pmutap_rows_attach(struct pmutap_measurement *m, struct pmutap_attach *attach);
int pmutap_rows_detach(struct pmutap_measurement *m);
int pmutap_rows_copy(struct pmutap_measurement *m, struct pmutap_row __user *to, u32 room);

int pmutap_rows_copy_own(struct pmutap_measurement *m, struct pmutap_row __user *to);

#endif
