// SPDX-License-Identifier: MIT
/* Where each generation keeps its offcore bits. Bits that Intel does not explain are left out. */
#include "events/offcore.h"
#include "events/util.h"

#define DEMAND \
	{ 0x1, "demand data reads" }, \
	{ 0x2, "demand reads for ownership (RFO), which stores cause" }, \
	{ 0x4, "demand code reads" }
#define WRITEBACKS	{ 0x8, "write-backs from the core" }
#define PREFETCHES \
	{ 0x10, "L2-prefetch data reads" }, \
	{ 0x20, "L2-prefetch reads for ownership (RFO)" }, \
	{ 0x40, "L2-prefetch code reads" }, \
	{ 0x80, "L3-prefetch data reads" }, \
	{ 0x100, "L3-prefetch reads for ownership (RFO)" }, \
	{ 0x200, "L3-prefetch code reads" }
#define COVE_PREFETCHES	{ 0x70, "L2 prefetches" }, { 0x2380, "L3 prefetches" }
#define L1_PREFETCHES	{ 0x400, "L1 and software prefetches" }
#define OTHERS		{ 0x800, "streaming stores" }, { 0x8000, "other requests" }, {}

static const struct pmutap_field snb_requests[] = {
	DEMAND, WRITEBACKS, PREFETCHES, { 0x400, "bus locks and split locks" }, OTHERS
}, skx_requests[] = {
	DEMAND, PREFETCHES, L1_PREFETCHES, OTHERS
}, icl_requests[] = {
	DEMAND, COVE_PREFETCHES, L1_PREFETCHES, OTHERS
}, glc_requests[] = {
	DEMAND, { 0x8, "write-backs of modified lines" }, COVE_PREFETCHES,
	{ 0x400, "L1 prefetches" }, { 0x4000, "further reads to the core" }, OTHERS
}, plain_requests[] = {
	DEMAND, OTHERS
}, atom_requests[] = {
	DEMAND, WRITEBACKS, OTHERS
};

#define NO_SUPPLIER	{ BIT(17), "no supplier information" }
#define L3_STATES \
	NO_SUPPLIER, \
	{ BIT(18), "L3 hit, modified" }, \
	{ BIT(19), "L3 hit, exclusive" }, \
	{ BIT(20), "L3 hit, shared" }
#define L3_HITS		L3_STATES, { BIT(21), "L3 hit, forwarding" }
#define LOCAL(bit)	{ BIT(bit), "local DRAM, this socket's" }
#define REMOTE(bits)	{ bits, "remote DRAM or cache, another socket's" }
#define OTHER_MISS(bits) { bits, "other suppliers beyond L3" }

static const struct pmutap_field snb_suppliers[] = {
	L3_HITS, LOCAL(22), REMOTE(0x7f800000), {}
}, bdw_suppliers[] = {
	L3_HITS, LOCAL(26), REMOTE(0x7bc00000), {}
}, skl_suppliers[] = {
	L3_STATES, { BIT(22), "L4 hit" }, LOCAL(26), OTHER_MISS(0x38000000),
	{ BIT(30), "SPL_HIT" }, {}
}, skx_suppliers[] = {
	L3_HITS, LOCAL(26), REMOTE(0x3b800000), OTHER_MISS(BIT(22)), {}
}, icx_suppliers[] = {
	L3_HITS, { 0xc00000, "local persistent or CXL memory" },
	{ 0x3000000, "remote persistent or CXL memory" },
	{ BIT(26), "local DRAM: this socket's, or with sub-NUMA clustering this cluster's" },
	{ BIT(27), "another sub-NUMA cluster of this socket" }, REMOTE(0x30000000), {}
}, client_suppliers[] = {
	L3_HITS, LOCAL(26), OTHER_MISS(0x7bc00000), {}
};

const struct pmutap_field pmutap_offcore_snoops[] = {
	{ BIT(31), "no snoop information" },
	{ BIT(32), "no snoop needed" },
	{ BIT(33), "snoop missed" },
	{ BIT(34), "snoop hit, data not forwarded" },
	{ BIT(35), "snoop hit, data forwarded" },
	{ BIT(36), "snoop hit a modified line (HITM)" },
	{ BIT(37), "not DRAM, such as I/O" },
	{}
};

#define HIT	0x3f803c0000

static const struct pmutap_layout snb = {
	snb_requests, snb_suppliers, { HIT, 0x300400000, 0x300400000 }, 0x3f7
}, snb_ep = {
	snb_requests, snb_suppliers, { HIT, 0x3fffc20000, 0x600400000, 0x67f800000 }, 0x3f7
}, hsw = {
	snb_requests, snb_suppliers, { HIT, 0x3fffc00000, 0x100400000 }, 0x7f7
}, hsx = {
	snb_requests, snb_suppliers, { HIT, 0x3fbfc00000, 0x600400000, 0x63f800000 }, 0x7f7
}, bdw = {
	snb_requests, bdw_suppliers, { HIT, 0x3fbc000000, 0x3f84000000 }, 0x7f7
}, bdx = {
	snb_requests, bdw_suppliers, { HIT, 0x3fbfc00000, 0x604000000, 0x63bc00000 }, 0x7f7
}, skl = {
	plain_requests, skl_suppliers, { 0x3fc01c0000, 0x3ffc400000, 0x3fc4000000 }, 0
}, skx = {
	skx_requests, skx_suppliers, { HIT, 0x3fbc000000, 0x604000000, 0x63b800000 }, 0x7f7
}, icl = {
	icl_requests, client_suppliers, { 0x3fc03c0000, 0x3fffc00000, 0x184000000 }, 0
}, icx = {
	icl_requests, icx_suppliers, { HIT, 0x3f3fc00000, 0x104000000, 0x730000000 }, 0x477
}, glc = {
	glc_requests, client_suppliers, { HIT, 0x3fbfc00000, 0x184000000 }, 0
}, spr = {
	glc_requests, icx_suppliers, { HIT, 0x3f3fc00000, 0x104000000, 0x730000000 }, 0x4477
}, lnc = {
	plain_requests, NULL, { [PMUTAP_RESPONSE_LOCAL_DRAM] = 0x1e780000000 }, 0
}, grt = {
	atom_requests, client_suppliers, { HIT, 0x3f84400000, 0x784000000 }, 0
}, cmt = {
	atom_requests, client_suppliers, { HIT, 0x3fbfc00000, 0x184000000 }, 0
}, srf = {
	atom_requests, icx_suppliers, { HIT, 0x3fbfc00000, 0x184000000, 0x730000000 }, 0
}, skt = {
	atom_requests, NULL, { [PMUTAP_RESPONSE_LOCAL_DRAM] = 0x1fbc000000 }, 0
};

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

const char *pmutap_offcore_defect(const struct pmutap_layout *layout, __u64 mask)
{
	/* Higher bits are requests or responses that the rule does not cover. */
	if (mask >> 38)
		return NULL;
	if (!(mask & PMUTAP_OFFCORE_REQUESTS))
		return "no request bit is set";
	if (mask & PMUTAP_OFFCORE_ANY)
		return NULL;
	if (!(mask & ~PMUTAP_OFFCORE_REQUESTS))
		return "no response bit is set";
	if (layout->suppliers && !(mask & PMUTAP_OFFCORE_SNOOPS))
		return "no snoop bit is set";
	if (layout->suppliers && !(mask & PMUTAP_OFFCORE_SUPPLIERS))
		return "no supplier bit is set";
	return NULL;
}
