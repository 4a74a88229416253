// SPDX-License-Identifier: GPL-2.0
/*
 * From a caller's encoding to a register value. Only listed fields get through,
 * so a caller can never ask for an interrupt or count a sibling thread.
 */
#include <linux/bits.h>

#include "core/encoding.h"

#define FIXED_KERNEL	BIT(0)
#define FIXED_USER	BIT(1)

/* The further MSRs that could hold the encoding's value. */
u32 pmutap_encoding_msrs(const struct pmutap_type *type, const struct pmutap_encoding *encoding)
{
	unsigned int msr;
	u32 msrs = 0;

	for (msr = 0; msr < PMUTAP_NR_EXTRA_MSRS; msr++) {
		u32 serves = msr == PMUTAP_MSR_FRONTEND ? PMUTAP_EXTRA_FRONTEND :
							  PMUTAP_EXTRA_OFFCORE;

		if (encoding->extra == serves &&
		    !(encoding->extra_value & ~type->model.extra_bits[msr]))
			msrs |= BIT(msr);
	}
	return msrs & type->extras;
}

static enum pmutap_reason encoding_accept_extra(const struct pmutap_type *type,
						struct pmutap_encoding *encoding)
{
	const u16 *codes = type->model.offcore_code;
	u16 code = encoding->config & PMUTAP_CONFIG_CODE;
	bool offcore = codes[0] && (code == codes[0] || code == codes[1]);
	struct pmutap_encoding any_value = { .extra = encoding->extra };

	/* Without its own value, an offcore event would count by somebody else's. */
	if (encoding->extra == PMUTAP_EXTRA_NONE)
		return encoding->extra_value || offcore ? PMUTAP_REASON_BAD_EXTRA :
							  PMUTAP_REASON_NONE;
	if (encoding->extra > PMUTAP_EXTRA_FRONTEND)
		return PMUTAP_REASON_BAD_EXTRA;
	if (!pmutap_encoding_msrs(type, &any_value))
		return PMUTAP_REASON_NO_EXTRA_MSR;
	if (offcore != (encoding->extra == PMUTAP_EXTRA_OFFCORE) ||
	    !pmutap_encoding_msrs(type, encoding))
		return PMUTAP_REASON_BAD_EXTRA;
	if (offcore)
		encoding->config = (encoding->config & ~PMUTAP_CONFIG_CODE) | codes[0];
	return PMUTAP_REASON_NONE;
}

/* Checks a hardware event, and gives equal events equal encodings. */
enum pmutap_reason pmutap_encoding_accept(const struct pmutap_type *type,
					  struct pmutap_encoding *encoding)
{
	if (encoding->config & ~type->config_bits || !(encoding->config & PMUTAP_CONFIG_LEVELS))
		return PMUTAP_REASON_BAD_CONFIG;
	if (encoding->counters & ~(PMUTAP_ALL_GENERAL | PMUTAP_ALL_FIXED))
		return PMUTAP_REASON_BAD_EVENT;
	if (encoding->counters & PMUTAP_ALL_FIXED &&
	    (encoding->config & ~(PMUTAP_CONFIG_CODE | PMUTAP_CONFIG_LEVELS) || encoding->extra))
		return PMUTAP_REASON_BAD_EVENT;
	encoding->counters &= type->counters;
	if (!encoding->counters)
		return PMUTAP_REASON_NO_SUCH_COUNTER;
	return encoding_accept_extra(type, encoding);
}

/* A general counter's selector, or a fixed counter's four control bits. */
u64 pmutap_encoding_control(const struct pmutap_type *type, const struct pmutap_encoding *encoding,
			    unsigned int counter, unsigned int msr)
{
	u64 config = encoding->config;

	if (counter >= PMUTAP_NR_GENERAL)
		return (config & PMUTAP_CONFIG_KERNEL ? FIXED_KERNEL : 0) |
		       (config & PMUTAP_CONFIG_USER ? FIXED_USER : 0);
	if (encoding->extra == PMUTAP_EXTRA_OFFCORE)
		config = (config & ~PMUTAP_CONFIG_CODE) | type->model.offcore_code[msr];
	return config | PMUTAP_SELECT_ENABLE;
}
