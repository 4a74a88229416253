/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_WATCHDOG_H
#define PMUTAP_WATCHDOG_H

#include <linux/types.h>

/* The caller serialises these, and does not hold the CPU hotplug lock. */
bool pmutap_watchdog_settled(void);
void pmutap_watchdog_look(void);
bool pmutap_watchdog_pause(void);
void pmutap_watchdog_resume(void);

/* These need no lock. */
bool pmutap_watchdog_running(void);
bool pmutap_watchdog_may_pause(void);
bool pmutap_watchdog_paused(void);

int pmutap_watchdog_init(void);
void pmutap_watchdog_exit(void);

#endif
