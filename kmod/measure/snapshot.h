/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_SNAPSHOT_H
#define PMUTAP_SNAPSHOT_H

#include "measure/measurement.h"

/* These need the measurement's lock, and leave their result in its samples. */
void pmutap_snapshot_take(struct pmutap_measurement *m);
int pmutap_snapshot_select(struct pmutap_measurement *m, u32 set, bool with_sockets);

/* Needs the measurement's lock too. */
void pmutap_snapshot_rows(struct pmutap_measurement *m);

/* Needs only the CPU hotplug lock. */
void pmutap_snapshot_slots(struct pmutap_measurement *m);

/* These need the measurement's lock, pmutap_lock and the CPU hotplug lock. */
void pmutap_snapshot_first(struct pmutap_measurement *m);
void pmutap_snapshot_final(struct pmutap_measurement *m);

#endif
