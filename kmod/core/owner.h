/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_OWNER_H
#define PMUTAP_OWNER_H

#include <linux/pmutap.h>

/* The caller serialises these, and does not hold the CPU hotplug lock. */
enum pmutap_reason pmutap_owner_get(void);
void pmutap_owner_put(void);
bool pmutap_owner_is_perf(void);

/* Needs no lock. */
bool pmutap_owner_is_module(void);

#endif
