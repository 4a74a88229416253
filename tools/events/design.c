// SPDX-License-Identifier: MIT
#include "events/design.h"

#define COUNTERS_0_TO_3	0xfU

/* The value of the first rule that matches, or 0. @rule may be NULL. */
static __u32 look_up(const struct pmutap_code_rule *rule, __u64 config)
{
	for (; rule && rule->value; rule++)
		if (pmutap_codes_match(&rule->codes, config))
			return rule->value;
	return 0;
}

__u32 pmutap_design_fixed(const struct pmutap_design *design, __u64 config)
{
	__u8 umask = config >> 8;

	if (config & ~PMUTAP_CONFIG_CODE)
		return 0;
	/* By perf's convention, event 0 with umask N stands for fixed counter N - 1. */
	if (!(config & PMUTAP_CONFIG_EVENT))
		return umask && umask <= PMUTAP_NR_FIXED ? PMUTAP_FIXED(umask - 1) : 0;
	if (config == PMUTAP_CODE_INSTRUCTIONS)
		return PMUTAP_FIXED(0);
	if (config == PMUTAP_CODE_CYCLES)
		return PMUTAP_FIXED(1);
	return look_up(design->fixed_events, config);
}

/* The general counters that Intel lists for an event, with those that exist only without SMT. */
static __u32 listed_counters(const struct pmutap_design *design, const struct pmutap_entry *entry)
{
	__u32 listed = entry->counters & PMUTAP_ALL_GENERAL;

	if (!listed || !design->counters_no_smt)
		return listed;
	if (entry->counters_no_smt)
		return entry->counters_no_smt;
	/* A list that says nothing about SMT being off writes "0,1,2,3" for any counter. */
	return listed == COUNTERS_0_TO_3 ? listed | design->counters_no_smt : listed;
}

__u32 pmutap_design_counters(const struct pmutap_design *design, __u64 config,
			     const struct pmutap_entry *entry)
{
	__u32 general = look_up(design->limits, config) ?: PMUTAP_ALL_GENERAL;
	__u32 listed = entry ? listed_counters(design, entry) : 0;

	if (!(config & PMUTAP_CONFIG_EVENT))
		general = 0;
	if (listed & general)
		general &= listed;
	return general | pmutap_design_fixed(design, config);
}

__u32 pmutap_design_msr(const struct pmutap_design *design, __u64 config)
{
	__u16 code = config & PMUTAP_CONFIG_CODE;

	if (code && (code == design->offcore_code[0] || code == design->offcore_code[1]))
		return PMUTAP_ADDRESS_OFFCORE;
	return look_up(design->filter_msrs, config);
}
