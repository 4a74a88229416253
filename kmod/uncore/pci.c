// SPDX-License-Identifier: GPL-2.0
/*
 * Sandy Bridge-EP to Cascade Lake: one PCI function per channel, with four
 * programmable counters in its configuration space. Where PCM and LIKWID differ
 * from Linux in ids or channel order, these rows follow Linux.
 */
#include "uncore/map.h"
#include "uncore/models.h"
#include "uncore/topology.h"

#define ENABLE		BIT(22)
#define CAS_READS	(0x0304 | ENABLE)
#define CAS_WRITES	(0x0c04 | ENABLE)
#define BOX_FROZEN	BIT(8)
#define BOX_KEPT	(BIT(16) | BIT(17))	/* they enable freezing, or are reserved */

struct pci_layout {
	struct pmutap_locator locator;
	struct pmutap_freeze freeze;
	struct {
		u16 id;
		u8 devfn;	/* 0 if the id is enough */
	} channel[8];
};

static int pci_add_channel(const struct pci_layout *layout, struct list_head *channels,
			   struct pci_dev *device)
{
	const struct pmutap_box box = {
		.control = 0xf4, .first_select = 0xd8, .first_count = 0xa0, .nr_counters = 4,
		.freeze = layout->freeze,
	};

	return pmutap_map_device(channels, pmutap_package_of_device(device, &layout->locator),
				 device, &box);
}

static int pci_find(const struct pmutap_imc_model *model, struct list_head *channels)
{
	const struct pci_layout *layout = model->data;
	unsigned int i;
	int ret = 0;

	for (i = 0; i < ARRAY_SIZE(layout->channel) && layout->channel[i].id && !ret; i++) {
		u16 id = layout->channel[i].id;
		u8 devfn = layout->channel[i].devfn;
		struct pci_dev *device = NULL;

		while (!ret && (device = pci_get_device(PCI_VENDOR_ID_INTEL, id, device)))
			if (!devfn || device->devfn == devfn)
				ret = pci_add_channel(layout, channels, device);
		pci_dev_put(device);
	}
	return ret;
}

#define PCI_MODEL(layout) {					\
	.kind = PMUTAP_IMC_PCI,					\
	.find = pci_find,					\
	.data = &(layout),					\
	.bits = 48,						\
	.nr_counters = 2,					\
	.value = { PMUTAP_IMC_READS, PMUTAP_IMC_WRITES },	\
	.event = { CAS_READS, CAS_WRITES },			\
	.in_use = ENABLE,					\
	.frozen = BOX_FROZEN,					\
	.kept = BOX_KEPT,					\
	.clock = 0xd0,						\
	.clock_control = 0xf0,					\
}

static const struct pci_layout snb_ep = {
	{ 0x3ce0, 0x40, 0x54 },
	{},	/* only single boxes can be frozen */
	{ { 0x3cb0 }, { 0x3cb1 }, { 0x3cb4 }, { 0x3cb5 } },
}, ivt = {
	{ 0x0e1e, 0x40, 0x54 },
	{ 0xc00, BIT_ULL(29) },
	{ { 0x0eb4 }, { 0x0eb5 }, { 0x0eb0 }, { 0x0eb1 },
	  { 0x0ef4 }, { 0x0ef5 }, { 0x0ef0 }, { 0x0ef1 } },
}, hsx = {
	{ 0x2f1e, 0x40, 0x54 },
	{ 0x700, BIT_ULL(29) },
	{ { 0x2fb0 }, { 0x2fb1 }, { 0x2fb4 }, { 0x2fb5 },
	  { 0x2fd0 }, { 0x2fd1 }, { 0x2fd4 }, { 0x2fd5 } },
}, bdx = {
	/* LIKWID swaps the first two pairs. Xeon D may list channels that it lacks. */
	{ 0x6f1e, 0x40, 0x54 },
	{ 0x700, BIT_ULL(29) },
	{ { 0x6fb0 }, { 0x6fb1 }, { 0x6fb4 }, { 0x6fb5 },
	  { 0x6fd0 }, { 0x6fd1 }, { 0x6fd4 }, { 0x6fd5 } },
}, skx = {
	/* The ids repeat for the second controller. */
	{ 0x2014, 0xc0, 0xd4, .below = true },
	{ 0x700, BIT_ULL(61) },
	{ { 0x2042, PCI_DEVFN(10, 2) }, { 0x2046, PCI_DEVFN(10, 6) }, { 0x204a, PCI_DEVFN(11, 2) },
	  { 0x2042, PCI_DEVFN(12, 2) }, { 0x2046, PCI_DEVFN(12, 6) }, { 0x204a, PCI_DEVFN(13, 2) } },
};

const struct pmutap_imc_model pmutap_imc_snb_ep = PCI_MODEL(snb_ep);
const struct pmutap_imc_model pmutap_imc_ivt = PCI_MODEL(ivt);
const struct pmutap_imc_model pmutap_imc_hsx = PCI_MODEL(hsx);
const struct pmutap_imc_model pmutap_imc_bdx = PCI_MODEL(bdx);
const struct pmutap_imc_model pmutap_imc_skx = PCI_MODEL(skx);
