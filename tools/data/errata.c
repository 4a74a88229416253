// SPDX-License-Identifier: MIT
/*
 * A row with a reason makes counts suspect, whether or not Intel's event list marks the event.
 * A row with a loss lets a consistency rule excuse a gap. Every row gives 'explain' its words.
 */
#include "data/errata.h"
#include "data/reasons.h"

#define LEAK \
	"with SMT on, counts are lost, and leak into the sibling thread's counter of the same number"
#define LOAD_SOURCE	"loads may be booked to the wrong cache level or source"
#define UNSIZED		", by an amount that is not known"

/* Intel gives no size for most. A rule reports a larger gap than this, whatever its cause. */
#define UNSTATED	0.1

/* L3 hits, L3 misses, hits that needed a snoop, and loads from local DRAM. */
#define L3_LOADS \
	{ CODE_WITH(0xd1, 0x04), CODE_WITH(0xd1, 0x20), CODE_EVENT(0xd2), CODE_WITH(0xd3, 0x01) }

const struct pmutap_erratum pmutap_errata[NR_ERRATA] = {
	[ERRATUM_BJ122] = {
		.ids = "BJ122",
		.effect = LEAK,
		.codes = { CODE_RANGE(0xd0, 0xd3) },
		.reason = REASON(SMT_LEAK),
	},
	[ERRATUM_BV98] = {
		.ids = "BV98",
		.effect = LEAK,
		.codes = { CODE_RANGE(0xd0, 0xd3) },
		.reason = REASON(SMT_LEAK),
	},
	[ERRATUM_HSD29] = {
		.ids = "HSD29",
		.effect = LEAK,
		.codes = { CODE_RANGE(0xd0, 0xd3) },
		.reason = REASON(SMT_LEAK),
	},
	[ERRATUM_BT241] = {
		.ids = "BT241",
		.effect = "probably why loads from L3 or DRAM count low, in one report 3000-fold",
		.codes = { CODE_WITH(0xd1, 0x04), CODE_WITH(0xd1, 0x20), CODE_RANGE(0xd2, 0xd3) },
		.reason = REASON(UNDERCOUNT),
	},
	[ERRATUM_BDE70] = {
		.ids = "BDE70",
		.effect = "probably why on Xeon D L3 hits look like misses, so misses equal references",
		/* Of event 0x2e, the references (umask 0x4f) are right. */
		.codes = { CODE_WITHOUT(0x2e, 0x0e), CODE_WITH(0xd1, 0x20), CODE_EVENT(0xd3) },
		.reason = REASON(LLC_MISS),
	},
	[ERRATUM_UPPER_COUNTERS] = {
		.ids = "",
		.effect = "counters 4 to 7 read zero when they count user mode only",
		.user_counters = 0xf0,
		.reason = REASON(UPPER_COUNTER),
	},
	[ERRATUM_HSD25] = {
		.ids = "HSD25 and HSM26",
		.effect = LOAD_SOURCE "; snooped HITM loads were seen 40% too low",
		.codes = { CODE_WITH(0xd2, 0x04) },
		.loss = 0.4,
	},
	[ERRATUM_HSD74] = {
		.ids = "HSD25, HSD74 and HSM26",
		.effect = LOAD_SOURCE UNSIZED,
		.codes = L3_LOADS,
		.loss = UNSTATED,
	},
	[ERRATUM_HSD76] = {
		.ids = "HSD76",
		.effect = "L2 hits and locked loads may be miscounted" UNSIZED,
		.codes = { CODE_WITH(0xd1, 0x02) },
		.loss = UNSTATED,
	},
	[ERRATUM_HSD78] = {
		.ids = "HSD78 and HSM80",
		.effect = "demand requests to L2 may be miscounted" UNSIZED,
		.codes = { CODE_WITH(0x24, 0x01) },
		.loss = UNSTATED,
	},
	[ERRATUM_HSD61] = {
		.ids = "HSD61 and HSD62",
		.effect = "outstanding offcore requests are unreliable with SMT on",
	},
	[ERRATUM_BDM100] = {
		.ids = "BDM100",
		.effect = LOAD_SOURCE UNSIZED,
		.codes = L3_LOADS,
		.loss = UNSTATED,
	},
	[ERRATUM_BDM35] = {
		.ids = "BDM35",
		.effect = "L2 hits may be miscounted" UNSIZED,
		.codes = { CODE_WITH(0xd1, 0x02) },
		.loss = UNSTATED,
	},
	[ERRATUM_BDM76] = {
		.ids = "BDM76",
		.effect = "outstanding offcore requests may be miscounted" UNSIZED,
	},
	[ERRATUM_SKL057] = {
		.ids = "SKL057",
		.effect = "some L3 traffic is left out; prefer offcore events",
		.codes = { CODE_UMASK(0x2e, 0x4f) },
		.loss = UNSTATED,
	},
	[ERRATUM_ADL038] = {
		.ids = "ADL038",
		.effect = "outstanding data reads may be miscounted" UNSIZED,
	},
};
