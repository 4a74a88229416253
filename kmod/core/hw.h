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
int pmutap_hw_change(const struct pmutap_program *program, struct pmutap_resources changed);
void pmutap_hw_unload(void);

unsigned int pmutap_hw_check(void);
bool pmutap_hw_stuck(void);
bool pmutap_hw_has_canary(void);
bool pmutap_hw_any_disturbed(void);
u32 pmutap_hw_foreign(void);
bool pmutap_hw_counts(u32 usable);

bool pmutap_hw_was_used(unsigned long counters);
void pmutap_hw_save(void);
void pmutap_hw_restore(void);

#endif
