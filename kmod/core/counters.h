/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_COUNTERS_H
#define PMUTAP_COUNTERS_H

#include "measure/measurement.h"

int pmutap_counters_prepare(struct pmutap_measurement *m, struct pmutap_error *error);
void pmutap_counters_free(struct pmutap_measurement *m);

/* These need pmutap_lock and the CPU hotplug lock. */
int pmutap_counters_take(struct pmutap_measurement *m, struct pmutap_error *error);
void pmutap_counters_release(struct pmutap_measurement *m);
void pmutap_counters_select(struct pmutap_measurement *m, u32 set);
bool pmutap_counters_scan(void);
void pmutap_counters_describe(unsigned int type, struct pmutap_core_type *info);

/* On the CPU concerned, with interrupts off. */
int pmutap_counters_load(void);

#endif
