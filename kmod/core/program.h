/* SPDX-License-Identifier: GPL-2.0 */
/* What the current CPU is programmed with. Call with interrupts off. */
#ifndef PMUTAP_PROGRAM_H
#define PMUTAP_PROGRAM_H

#include "core/alloc.h"

int pmutap_program_add(const struct pmutap_claim *claim, u32 set);
int pmutap_program_select(const struct pmutap_claim *claim, u32 set);
bool pmutap_program_remove(const struct pmutap_claim *claim);
bool pmutap_program_is_empty(void);

#endif
