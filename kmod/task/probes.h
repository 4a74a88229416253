/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_PROBES_H
#define PMUTAP_PROBES_H

#include "measure/measurement.h"

/* These need pmutap_lock, and must not be called under the CPU hotplug lock. */
int pmutap_probes_get(struct pmutap_measurement *m, struct pmutap_error *error);
void pmutap_probes_put(struct pmutap_measurement *m);

int pmutap_probes_init(void);
void pmutap_probes_exit(void);

#endif
