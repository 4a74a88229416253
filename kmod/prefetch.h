/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_PREFETCH_H
#define PMUTAP_PREFETCH_H

#include <linux/pmutap.h>

bool pmutap_prefetch_intact(void);

/* These need the CPU hotplug lock, and all but the hotplug callbacks pmutap_lock. */
u32 pmutap_prefetch_setting(void);
enum pmutap_reason pmutap_prefetch_get(u32 off);
void pmutap_prefetch_put(void);
bool pmutap_prefetch_intact_everywhere(void);
void pmutap_prefetch_suspend(void);
bool pmutap_prefetch_resume(void);
bool pmutap_prefetch_online(void);
void pmutap_prefetch_offline(void);

#endif
