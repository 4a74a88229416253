/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_MEASUREMENT_H
#define PMUTAP_MEASUREMENT_H

#include "measure/state.h"

/* The caller fills in the request, and then starts it or drops it. NULL without memory. */
struct pmutap_measurement *pmutap_measurement_create(u64 period_ns, u32 batch);
int pmutap_measurement_start(struct pmutap_measurement *m, u32 succeeds, struct pmutap_error *error);
void pmutap_measurement_put(struct pmutap_measurement *m);

/* These need the measurement's lock. */
int pmutap_measurement_begin(struct pmutap_measurement *m, u64 begin_ns);
void pmutap_measurement_stop(struct pmutap_measurement *m);

void pmutap_measurement_disown(struct pmutap_measurement *m);
struct pmutap_measurement *pmutap_measurement_watch(const char *name);

#endif
