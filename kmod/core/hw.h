/* SPDX-License-Identifier: GPL-2.0 */
/* The core PMU's registers on the current CPU. Call with interrupts off. */
#ifndef PMUTAP_HW_H
#define PMUTAP_HW_H

#include "core/alloc.h"

#define PMUTAP_RDPMC_FIXED	BIT(30)

static inline u32 pmutap_hw_index(unsigned int counter)
{
	return counter < PMUTAP_NR_GENERAL ? counter :
					     PMUTAP_RDPMC_FIXED | (counter - PMUTAP_NR_GENERAL);
}

/* Only for a counter that pmutap_hw_load() has taken, which tries it first. */
static __always_inline u64 pmutap_hw_read(u32 index)
{
	u64 low, high;

	asm volatile("rdpmc" : "=a" (low), "=d" (high) : "c" (index));
	return high << 32 | low;
}

int pmutap_hw_load(const struct pmutap_program *program);
void pmutap_hw_unload(void);
bool pmutap_hw_intact(void);
u32 pmutap_hw_foreign(void);
bool pmutap_hw_others_zero(void);
bool pmutap_hw_counts(unsigned int counter);

#endif
