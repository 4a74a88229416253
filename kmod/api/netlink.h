/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_NETLINK_H
#define PMUTAP_NETLINK_H

#include "measure/measurement.h"

/* These need pmutap_lock. */
void pmutap_netlink_taken(struct pmutap_measurement *m);
void pmutap_netlink_released(struct pmutap_measurement *m);

void pmutap_netlink_cpu_gone(unsigned int cpu);

/* Safe in any context, the probes included. */
void pmutap_netlink_disturbed(void);

int pmutap_netlink_init(void);
void pmutap_netlink_exit(void);

#endif
