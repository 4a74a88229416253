/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_TESTS_HASWELL_H
#define PMUTAP_TESTS_HASWELL_H

#include "core/model.h"

/* Haswell with SMT off: 8 general and 3 fixed counters, and two offcore MSRs. */
static inline void describe_haswell(struct pmutap_type *type)
{
	static const struct pmutap_cpuid cpuid = { 0x07300803, 0, 0x603 };

	pmutap_model_describe(pmutap_model_find(6, 0x3c, 0), &cpuid, type);
}

#endif
