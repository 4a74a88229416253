// SPDX-License-Identifier: MIT
/* What the bits of an offcore mask mean. Bits that Intel does not explain are left out. */
#include "data/cpus.h"
#include "events/util.h"

#define BRIDGES		(BITS_SNB | BITS_BDW)
#define COVES		(BITS_ICL | BITS_ICX | BITS_GLC | BITS_SPR)
#define CLUSTERED	(BITS_ICX | BITS_SPR | BITS_SRF)
/* In these, bits 17 to 21 are L3 suppliers and bits 31 to 37 are the results of snoops. */
#define SNOOPED		(BRIDGES | BITS_SKL | BITS_SKX | COVES | BITS_GRT | BITS_SRF)
#define ALL		(SNOOPED | BITS_LNC | BITS_SKT)

#define LOCAL		"local DRAM, this socket's"
#define REMOTE		"remote DRAM or cache, another socket's"
#define BEYOND_L3	"other suppliers beyond L3"

const struct pmutap_offcore_field pmutap_offcore_fields[] = {
	{ ALL, 0x1, "demand data reads" },
	{ ALL, 0x2, "demand reads for ownership (RFO), which stores cause" },
	{ ALL, 0x4, "demand code reads" },
	{ BRIDGES | BITS_GLC | BITS_SPR | BITS_GRT | BITS_SRF, 0x8, "write-backs from the core" },
	{ BRIDGES | BITS_SKX, 0x10, "L2-prefetch data reads" },
	{ BRIDGES | BITS_SKX, 0x20, "L2-prefetch reads for ownership (RFO)" },
	{ BRIDGES | BITS_SKX, 0x40, "L2-prefetch code reads" },
	{ BRIDGES | BITS_SKX, 0x80, "L3-prefetch data reads" },
	{ BRIDGES | BITS_SKX, 0x100, "L3-prefetch reads for ownership (RFO)" },
	{ BRIDGES | BITS_SKX, 0x200, "L3-prefetch code reads" },
	{ COVES, 0x70, "L2 prefetches" },
	{ COVES, 0x2380, "L3 prefetches" },
	{ BRIDGES, 0x400, "bus locks and split locks" },
	{ BITS_SKX | BITS_ICL | BITS_ICX, 0x400, "L1 and software prefetches" },
	{ BITS_GLC | BITS_SPR, 0x400, "L1 prefetches" },
	{ ALL & ~BITS_SKL, 0x800, "streaming stores" },
	{ BITS_GLC | BITS_SPR, 0x4000, "further reads to the core" },
	{ ALL, 0x8000, "other requests" },

	{ ALL, BIT(16), "any response, whatever the supplier and snoop" },
	{ SNOOPED, BIT(17), "no supplier information" },
	{ SNOOPED, BIT(18), "L3 hit, modified" },
	{ SNOOPED, BIT(19), "L3 hit, exclusive" },
	{ SNOOPED, BIT(20), "L3 hit, shared" },
	{ SNOOPED & ~BITS_SKL, BIT(21), "L3 hit, forwarding" },
	{ BITS_SNB, BIT(22), LOCAL },
	{ BITS_SNB, 0x7f800000, REMOTE },
	{ SNOOPED & ~(BITS_SNB | CLUSTERED), BIT(26), LOCAL },
	{ BITS_BDW, 0x7bc00000, REMOTE },
	{ BITS_SKL, BIT(22), "L4 hit" },
	{ BITS_SKL, 0x38000000, BEYOND_L3 },
	{ BITS_SKL, BIT(30), "SPL_HIT" },
	{ BITS_SKX, 0x3b800000, REMOTE },
	{ BITS_SKX, BIT(22), BEYOND_L3 },
	{ BITS_ICL | BITS_GLC | BITS_GRT, 0x7bc00000, BEYOND_L3 },
	{ CLUSTERED, BIT(26), LOCAL " or, with sub-NUMA clustering, this cluster's" },
	{ CLUSTERED, BIT(27), "another sub-NUMA cluster of this socket" },
	{ CLUSTERED, 0x30000000, REMOTE },
	{ CLUSTERED, 0xc00000, "local persistent or CXL memory" },
	{ CLUSTERED, 0x3000000, "remote persistent or CXL memory" },

	{ SNOOPED, BIT(31), "no snoop information" },
	{ SNOOPED, BIT(32), "no snoop needed" },
	{ SNOOPED, BIT(33), "snoop missed" },
	{ SNOOPED, BIT(34), "snoop hit, data not forwarded" },
	{ SNOOPED, BIT(35), "snoop hit, data forwarded" },
	{ SNOOPED, BIT(36), "snoop hit a modified line (HITM)" },
	{ SNOOPED, BIT(37), "not DRAM, such as I/O" },
	{}
};
