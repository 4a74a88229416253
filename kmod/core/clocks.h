/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_CLOCKS_H
#define PMUTAP_CLOCKS_H

#include <linux/limits.h>
#include <linux/pmutap.h>

#define PMUTAP_NR_CLOCKS	(PMUTAP_KIND_MPERF - PMUTAP_KIND_TSC + 1)

/* What an MSR that faults reads as. */
#define PMUTAP_CLOCK_FAULT	U64_MAX

static inline bool pmutap_kind_is_clock(u32 kind)
{
	return kind >= PMUTAP_KIND_TSC && kind <= PMUTAP_KIND_MPERF;
}

void pmutap_clocks_init(void);
bool pmutap_clock_works(enum pmutap_kind clock);

/* Of the current CPU, which the caller must stay on. */
u64 pmutap_clock_read(enum pmutap_kind clock);

#endif
