/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_ROWS_H
#define PMUTAP_ROWS_H

#include "measure/state.h"

/* Before the start. */
void pmutap_rows_prepare(struct pmutap_measurement *m);

/* These need the measurement's lock. The last returns how many rows there are. */
int pmutap_rows_attach(struct pmutap_measurement *m, struct pmutap_attach *attach);
int pmutap_rows_detach(struct pmutap_measurement *m);
int pmutap_rows_copy(struct pmutap_measurement *m, struct pmutap_row __user *to, u32 room);

int pmutap_rows_copy_own(struct pmutap_measurement *m, struct pmutap_row __user *to);

#endif
