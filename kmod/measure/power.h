/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_POWER_H
#define PMUTAP_POWER_H

#include <linux/types.h>

/* Stable under pmutap_lock, and in the hotplug callbacks. */
bool pmutap_power_asleep(void);

/* Stable under the CPU hotplug lock; it may be called without. */
bool pmutap_power_smt(void);

int pmutap_power_init(void);
void pmutap_power_exit(void);

#endif
