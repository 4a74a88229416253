/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_SOCKET_H
#define PMUTAP_SOCKET_H

#include "measure/state.h"

/* These do nothing for a measurement without the controller. Free the meters with kfree(). */
int pmutap_sockets_create(struct pmutap_measurement *m);
void pmutap_sockets_snapshot(struct pmutap_measurement *m);

/* These need pmutap_lock and the CPU hotplug lock. The first returns the sockets' step. */
u32 pmutap_sockets_start(struct pmutap_measurement *m);
void pmutap_sockets_begin(struct pmutap_measurement *m);
void pmutap_sockets_stop(struct pmutap_measurement *m);

/* Likewise; takes the place of pmutap_imc_put(). */
void pmutap_sockets_release(void);

void pmutap_sockets_init(void);

#endif
