// SPDX-License-Identifier: GPL-2.0
/*
 * Client controllers: free-running, read-only counters in MCHBAR. They are chosen
 * by CPU model, because a list of host-bridge ids always misses some.
 */
#include <linux/sizes.h>

#include "uncore/map.h"
#include "uncore/models.h"

#define MCHBAR_OFFSET		0x48
#define MCHBAR_ENABLE		BIT(0)
#define CONTROLLER_STRIDE	SZ_64K

struct client_layout {
	unsigned int nr_controllers;
	u32 page;	/* of the counters, within a controller */
};

static int client_find(const struct pmutap_imc_model *model, struct list_head *channels)
{
	struct pci_dev *bridge = pci_get_domain_bus_and_slot(0, 0, PCI_DEVFN(0, 0));
	const struct client_layout *layout = model->data;
	const struct pmutap_box no_box = {};
	unsigned int i;
	u32 low, high;
	bool enabled;
	int ret = 0;

	enabled = bridge && bridge->vendor == PCI_VENDOR_ID_INTEL &&
		  !pci_read_config_dword(bridge, MCHBAR_OFFSET, &low) &&
		  !pci_read_config_dword(bridge, MCHBAR_OFFSET + 4, &high) &&
		  low & MCHBAR_ENABLE && high != ~0U && (high || low & PAGE_MASK);
	pci_dev_put(bridge);
	for (i = 0; enabled && i < layout->nr_controllers && !ret; i++) {
		phys_addr_t base = ((u64)high << 32 | low) & PAGE_MASK;

		ret = pmutap_map_memory(channels, 0, base + i * CONTROLLER_STRIDE + layout->page,
					PAGE_SIZE, &no_box);
	}
	return ret;
}

/* Sandy Bridge to Comet Lake, Ice Lake and Rocket Lake. */
const struct pmutap_imc_model pmutap_imc_snb = {
	.kind = PMUTAP_IMC_CLIENT32,
	.find = client_find,
	.data = &(const struct client_layout){ 1, 0x5000 },
	.bits = 32,
	.nr_counters = 5,
	.value = { PMUTAP_IMC_READS, PMUTAP_IMC_WRITES, PMUTAP_IMC_GT, PMUTAP_IMC_IA,
		   PMUTAP_IMC_IO },
	.offset = { 0x50, 0x54, 0x40, 0x44, 0x48 },
};

/* Mobile Tiger Lake. */
const struct pmutap_imc_model pmutap_imc_tgl_l = {
	.kind = PMUTAP_IMC_CLIENT64,
	.find = client_find,
	.data = &(const struct client_layout){ 2, 0x5000 },
	.bits = 64,
	.nr_counters = 2,
	.value = { PMUTAP_IMC_READS, PMUTAP_IMC_WRITES },
	.offset = { 0x58, 0xa0 },
};

/*
 * The other Tiger Lake, and all later. Intel's event files say that a CAS on Meteor
 * and Arrow Lake moves 32 or 64 bytes; like Linux, we take a count to be 64.
 */
const struct pmutap_imc_model pmutap_imc_tgl = {
	.kind = PMUTAP_IMC_CLIENT64,
	.find = client_find,
	.data = &(const struct client_layout){ 2, 0xd000 },
	.bits = 64,
	.nr_counters = 2,
	.value = { PMUTAP_IMC_READS, PMUTAP_IMC_WRITES },
	.offset = { 0x858, 0x8a0 },
};
