// SPDX-License-Identifier: MIT
/* Where each generation keeps its offcore bits. Bits that Intel does not explain are left out. */
#include "events/offcore.h"
#include "events/util.h"

/* Families of layouts. Two fields of one family never overlap. */
#define SNB	0x001	/* Sandy Bridge to Haswell */
#define BDW	0x002
#define SKL	0x004
#define SKX	0x008
#define ICL	0x010
#define ICX	0x020
#define GLC	0x040	/* and Redwood Cove */
#define SPR	0x080
#define LNC	0x100
#define GRT	0x200	/* and Crestmont */
#define SRF	0x400
#define SKT	0x800
#define ALL	0xfff

#define BRIDGES		(SNB | BDW)
#define COVES		(ICL | ICX | GLC | SPR)
#define CLUSTERED	(ICX | SPR | SRF)
#define BY_RULE		(ALL & ~(LNC | SKT))

#define LOCAL		"local DRAM, this socket's"
#define REMOTE		"remote DRAM or cache, another socket's"
#define BEYOND_L3	"other suppliers beyond L3"

static const struct field {
	unsigned int families;
	__u64 bits;
	const char *words;
} fields[] = {
	{ ALL, 0x1, "demand data reads" },
	{ ALL, 0x2, "demand reads for ownership (RFO), which stores cause" },
	{ ALL, 0x4, "demand code reads" },
	{ BRIDGES | GLC | SPR | GRT | SRF, 0x8, "write-backs from the core" },
	{ BRIDGES | SKX, 0x10, "L2-prefetch data reads" },
	{ BRIDGES | SKX, 0x20, "L2-prefetch reads for ownership (RFO)" },
	{ BRIDGES | SKX, 0x40, "L2-prefetch code reads" },
	{ BRIDGES | SKX, 0x80, "L3-prefetch data reads" },
	{ BRIDGES | SKX, 0x100, "L3-prefetch reads for ownership (RFO)" },
	{ BRIDGES | SKX, 0x200, "L3-prefetch code reads" },
	{ COVES, 0x70, "L2 prefetches" },
	{ COVES, 0x2380, "L3 prefetches" },
	{ BRIDGES, 0x400, "bus locks and split locks" },
	{ SKX | ICL | ICX, 0x400, "L1 and software prefetches" },
	{ GLC | SPR, 0x400, "L1 prefetches" },
	{ ALL & ~SKL, 0x800, "streaming stores" },
	{ GLC | SPR, 0x4000, "further reads to the core" },
	{ ALL, 0x8000, "other requests" },

	{ ALL, PMUTAP_OFFCORE_ANY, "any response, whatever the supplier and snoop" },
	{ BY_RULE, BIT(17), "no supplier information" },
	{ BY_RULE, BIT(18), "L3 hit, modified" },
	{ BY_RULE, BIT(19), "L3 hit, exclusive" },
	{ BY_RULE, BIT(20), "L3 hit, shared" },
	{ BY_RULE & ~SKL, BIT(21), "L3 hit, forwarding" },
	{ SNB, BIT(22), LOCAL },
	{ SNB, 0x7f800000, REMOTE },
	{ BY_RULE & ~(SNB | CLUSTERED), BIT(26), LOCAL },
	{ BDW, 0x7bc00000, REMOTE },
	{ SKL, BIT(22), "L4 hit" },
	{ SKL, 0x38000000, BEYOND_L3 },
	{ SKL, BIT(30), "SPL_HIT" },
	{ SKX, 0x3b800000, REMOTE },
	{ SKX, BIT(22), BEYOND_L3 },
	{ ICL | GLC | GRT, 0x7bc00000, BEYOND_L3 },
	{ CLUSTERED, BIT(26), LOCAL " or, with sub-NUMA clustering, this cluster's" },
	{ CLUSTERED, BIT(27), "another sub-NUMA cluster of this socket" },
	{ CLUSTERED, 0x30000000, REMOTE },
	{ CLUSTERED, 0xc00000, "local persistent or CXL memory" },
	{ CLUSTERED, 0x3000000, "remote persistent or CXL memory" },

	{ BY_RULE, BIT(31), "no snoop information" },
	{ BY_RULE, BIT(32), "no snoop needed" },
	{ BY_RULE, BIT(33), "snoop missed" },
	{ BY_RULE, BIT(34), "snoop hit, data not forwarded" },
	{ BY_RULE, BIT(35), "snoop hit, data forwarded" },
	{ BY_RULE, BIT(36), "snoop hit a modified line (HITM)" },
	{ BY_RULE, BIT(37), "not DRAM, such as I/O" },
};

#define HIT	0x3f803c0000

static const struct pmutap_layout
	snb = { SNB, 0x3f7, { HIT, 0x300400000, 0x300400000 } },
	snb_ep = { SNB, 0x3f7, { HIT, 0x3fffc20000, 0x600400000, 0x67f800000 } },
	hsw = { SNB, 0x7f7, { HIT, 0x3fffc00000, 0x100400000 } },
	hsx = { SNB, 0x7f7, { HIT, 0x3fbfc00000, 0x600400000, 0x63f800000 } },
	bdw = { BDW, 0x7f7, { HIT, 0x3fbc000000, 0x3f84000000 } },
	bdx = { BDW, 0x7f7, { HIT, 0x3fbfc00000, 0x604000000, 0x63bc00000 } },
	skl = { SKL, 0, { 0x3fc01c0000, 0x3ffc400000, 0x3fc4000000 } },
	skx = { SKX, 0x7f7, { HIT, 0x3fbc000000, 0x604000000, 0x63b800000 } },
	icl = { ICL, 0, { 0x3fc03c0000, 0x3fffc00000, 0x184000000 } },
	icx = { ICX, 0x477, { HIT, 0x3f3fc00000, 0x104000000, 0x730000000 } },
	glc = { GLC, 0, { HIT, 0x3fbfc00000, 0x184000000 } },
	spr = { SPR, 0x4477, { HIT, 0x3f3fc00000, 0x104000000, 0x730000000 } },
	lnc = { LNC, 0, { 0, 0, 0x1e780000000 } },
	grt = { GRT, 0, { HIT, 0x3f84400000, 0x784000000 } },
	cmt = { GRT, 0, { HIT, 0x3fbfc00000, 0x184000000 } },
	srf = { SRF, 0, { HIT, 0x3fbfc00000, 0x184000000, 0x730000000 } },
	skt = { SKT, 0, { 0, 0, 0x1fbc000000 } };

/* For a client, then for a server. */
static const struct pmutap_layout *const layouts[PMUTAP_NR_CORES][2] = {
	[PMUTAP_CORE_SANDYBRIDGE] = { &snb, &snb_ep },
	[PMUTAP_CORE_IVYBRIDGE] = { &snb, &snb_ep },
	[PMUTAP_CORE_HASWELL] = { &hsw, &hsx },
	[PMUTAP_CORE_BROADWELL] = { &bdw, &bdx },
	[PMUTAP_CORE_SKYLAKE] = { &skl, &skx },
	[PMUTAP_CORE_SUNNYCOVE] = { &icl, &icx },
	[PMUTAP_CORE_GOLDENCOVE] = { &glc, &spr },
	[PMUTAP_CORE_REDWOODCOVE] = { &glc, &spr },
	[PMUTAP_CORE_LIONCOVE] = { &lnc },
	[PMUTAP_CORE_GRACEMONT] = { &grt },
	[PMUTAP_CORE_CRESTMONT] = { &cmt, &srf },
	[PMUTAP_CORE_SKYMONT] = { &skt },
};

const struct pmutap_layout *pmutap_offcore_layout(const struct pmutap_machine *machine,
						  unsigned int type)
{
	/* Xeon D has one socket, and the client's layout. */
	return layouts[machine->core[type]][machine->model->flags == PMUTAP_MODEL_SERVER];
}

__u64 pmutap_offcore_snoops(const struct pmutap_layout *layout)
{
	if (!(layout->family & BY_RULE))
		return 0;
	return layout->family == SKL ? 0x3fc0000000 : 0x3f80000000;
}

const char *pmutap_offcore_field(const struct pmutap_layout *layout, __u64 mask, __u64 *bits)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (fields[i].families & layout->family && fields[i].bits & mask) {
			*bits = fields[i].bits;
			return fields[i].words;
		}
	}
	return NULL;
}

const char *pmutap_offcore_defect(const struct pmutap_layout *layout, __u64 mask)
{
	__u64 snoops = pmutap_offcore_snoops(layout);

	/* Higher bits are requests or responses that the rule does not cover. */
	if (mask >> 38)
		return NULL;
	if (!(mask & PMUTAP_OFFCORE_REQUESTS))
		return "no request bit is set";
	if (mask & PMUTAP_OFFCORE_ANY)
		return NULL;
	if (!(mask & ~PMUTAP_OFFCORE_REQUESTS))
		return "no response bit is set";
	if (snoops && !(mask & snoops))
		return "no snoop bit is set";
	if (snoops && !(mask & PMUTAP_OFFCORE_SUPPLIERS & ~snoops))
		return "no supplier bit is set";
	return NULL;
}
