/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_ATTACH_H
#define PMUTAP_ATTACH_H

#include "measure/measurement.h"

/* These need the measurement's lock. */
int pmutap_attach(struct pmutap_measurement *m, struct pmutap_attach *attach);
int pmutap_detach(struct pmutap_measurement *m);

int pmutap_attach_own_row(struct pmutap_measurement *m, struct pmutap_row __user *to);

#endif
