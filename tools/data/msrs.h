/* SPDX-License-Identifier: MIT */
/* The addresses of the core counters' MSRs, for the register writes that explain shows. */
#ifndef PMUTAP_DATA_MSRS_H
#define PMUTAP_DATA_MSRS_H

#define MSR_PMC0		0x0c1
#define MSR_PERFEVTSEL0		0x186
#define MSR_FIXED_CTR0		0x309
#define MSR_FIXED_CTR_CTRL	0x38d
#define MSR_GLOBAL_CTRL		0x38f

/* Further general counters exist only in the block of PMU version 6, which has 4 MSRs for each. */
#define NR_CLASSIC_COUNTERS	8
#define MSR_V6_PMC0		0x1900

static inline unsigned int msr_of_counter(unsigned int n)
{
	return n < NR_CLASSIC_COUNTERS ? MSR_PMC0 + n : MSR_V6_PMC0 + 4 * n;
}

static inline unsigned int msr_of_selector(unsigned int n)
{
	return n < NR_CLASSIC_COUNTERS ? MSR_PERFEVTSEL0 + n : msr_of_counter(n) + 1;
}

#endif
