/* SPDX-License-Identifier: MIT */
/* What the counters of each core design can do. */
#ifndef PMUTAP_EVENTS_DESIGN_H
#define PMUTAP_EVENTS_DESIGN_H

#include "events/catalogue.h"

/* Masks of core designs: one, and a range. */
#define PMUTAP_CORE(name)		(1U << PMUTAP_CORE_##name)
#define PMUTAP_CORES(first, last)	(2 * PMUTAP_CORE(last) - PMUTAP_CORE(first))
#define PMUTAP_P_CORES			PMUTAP_CORES(SANDYBRIDGE, LIONCOVE)
#define PMUTAP_E_CORES			PMUTAP_CORES(GRACEMONT, SKYMONT)
#define PMUTAP_ALL_CORES		PMUTAP_CORES(UNKNOWN, SKYMONT)

#define PMUTAP_CONFIG_CODE	(PMUTAP_CONFIG_EVENT | PMUTAP_CONFIG_UMASK)
#define PMUTAP_CONFIG_LEVELS	(PMUTAP_CONFIG_USER | PMUTAP_CONFIG_KERNEL)
#define PMUTAP_CONFIG_FILTERS	(PMUTAP_CONFIG_EDGE | PMUTAP_CONFIG_INVERT | PMUTAP_CONFIG_CMASK)
#define PMUTAP_CONFIG_BASIC	(PMUTAP_CONFIG_CODE | PMUTAP_CONFIG_LEVELS | PMUTAP_CONFIG_FILTERS)

/* PERFEVTSEL fields that the module keeps to itself. */
#define PMUTAP_SELECT_PIN	0x00080000ULL
#define PMUTAP_SELECT_INTERRUPT	0x00100000ULL
#define PMUTAP_SELECT_ANYTHREAD	0x00200000ULL
#define PMUTAP_SELECT_ENABLE	0x00400000ULL
#define PMUTAP_SELECT_IN_TX	0x100000000ULL
#define PMUTAP_SELECT_IN_TX_CP	0x200000000ULL

#define PMUTAP_ADDRESS_OFFCORE	0x1a6	/* and 0x1a7 */
#define PMUTAP_ADDRESS_LATENCY	0x3f6
#define PMUTAP_ADDRESS_FRONTEND	0x3f7

/**
 * struct pmutap_design - one core design
 * @name: for people
 * @counters: with SMT on
 * @doubles: it has eight general counters if firmware has turned SMT off
 * @offcore: the event and umask that go with each offcore MSR
 * @extra_bits: the valid bits of each further MSR
 * @config_bits: the fields that it has beyond PMUTAP_CONFIG_BASIC
 */
struct pmutap_design {
	const char *name;
	__u32 counters;
	bool doubles;
	__u16 offcore[2];
	__u64 extra_bits[PMUTAP_NR_EXTRA_MSRS];
	__u64 config_bits;
};

const struct pmutap_design *pmutap_design(enum pmutap_core core);

/* The counters that can count @config. @entry is the listed event behind it, or NULL. */
__u32 pmutap_design_counters(enum pmutap_core core, __u64 config, const struct pmutap_entry *entry);

/* The address of the further MSR that @config reads, or 0. */
__u32 pmutap_design_msr(enum pmutap_core core, __u64 config);

#endif
