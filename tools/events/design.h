/* SPDX-License-Identifier: MIT */
/* Which counters and MSRs an event needs, as the row of a core design says. */
#ifndef PMUTAP_EVENTS_DESIGN_H
#define PMUTAP_EVENTS_DESIGN_H

#include "events/catalogue.h"

/* The architectural codes of the events that fixed counters 0 and 1 count. */
#define PMUTAP_CODE_INSTRUCTIONS	0x00c0
#define PMUTAP_CODE_CYCLES		0x003c

#define PMUTAP_CONFIG_CODE	(PMUTAP_CONFIG_EVENT | PMUTAP_CONFIG_UMASK)
#define PMUTAP_CONFIG_LEVELS	(PMUTAP_CONFIG_USER | PMUTAP_CONFIG_KERNEL)
#define PMUTAP_CONFIG_FILTERS	(PMUTAP_CONFIG_EDGE | PMUTAP_CONFIG_INVERT | PMUTAP_CONFIG_CMASK)
#define PMUTAP_CONFIG_BASIC	(PMUTAP_CONFIG_CODE | PMUTAP_CONFIG_LEVELS | PMUTAP_CONFIG_FILTERS)

/* PERFEVTSEL fields that the module does not let a user set. */
#define PMUTAP_SELECT_PIN	0x00080000ULL
#define PMUTAP_SELECT_INTERRUPT	0x00100000ULL
#define PMUTAP_SELECT_ANYTHREAD	0x00200000ULL
#define PMUTAP_SELECT_ENABLE	0x00400000ULL
#define PMUTAP_SELECT_IN_TX	0x100000000ULL
#define PMUTAP_SELECT_IN_TX_CP	0x200000000ULL

/* The counters that can count @config. @entry is the listed event behind it, or NULL. */
__u32 pmutap_design_counters(const struct pmutap_design *design, __u64 config,
			     const struct pmutap_entry *entry);

/* The fixed counter that counts the same as @config, as PMUTAP_FIXED(), or 0. */
__u32 pmutap_design_fixed(const struct pmutap_design *design, __u64 config);

/* The address of the further MSR that @config reads, or 0. */
__u32 pmutap_design_msr(const struct pmutap_design *design, __u64 config);

/* The event of a fixed counter has two codes: its own, and one for the general counters. */
static inline bool pmutap_design_same_event(const struct pmutap_design *design, __u64 a, __u64 b)
{
	return a == b || pmutap_design_fixed(design, a) & pmutap_design_fixed(design, b);
}

#endif
