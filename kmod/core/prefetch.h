/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_PREFETCH_H
#define PMUTAP_PREFETCH_H

#include <linux/compiler.h>
#include <linux/pmutap.h>

extern u32 pmutap_prefetch_off;

/* The prefetchers that are switched off now. */
static inline u32 pmutap_prefetch_setting(void)
{
	return READ_ONCE(pmutap_prefetch_off);
}

bool pmutap_prefetch_intact(void);
bool pmutap_prefetch_differs(u32 a, u32 b);

/* The caller serialises these, and holds the CPU hotplug lock or is a hotplug callback. */
enum pmutap_reason pmutap_prefetch_get(u32 off);
void pmutap_prefetch_put(void);
bool pmutap_prefetch_intact_everywhere(void);
void pmutap_prefetch_suspend(void);
bool pmutap_prefetch_resume(void);
bool pmutap_prefetch_online(void);
void pmutap_prefetch_offline(void);

#endif
