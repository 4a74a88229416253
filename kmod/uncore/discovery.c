// SPDX-License-Identifier: GPL-2.0
/*
 * Sapphire Rapids and later servers: a PCI device leads to a table that lists each
 * channel's programmable MMIO counters. PCM ignores the table on Granite Rapids and
 * Sierra Forest; we follow Linux and use it.
 */
#include <linux/bitfield.h>
#include <linux/io.h>

#include "uncore/map.h"
#include "uncore/models.h"
#include "uncore/topology.h"

#define DEVICE_ID		0x09a7
#define DVSEC_ID_OFFSET		0x8
#define DVSEC_ID_PMON		1
#define DVSEC_BAR_OFFSET	0xc

#define GLOBAL_STRIDE		GENMASK_ULL(15, 8)	/* in 64-bit words */
#define GLOBAL_UNITS		GENMASK_ULL(25, 16)
#define GLOBAL_ACCESS		GENMASK_ULL(63, 62)
#define GLOBAL_ACCESS_MSR	0
#define UNIT_COUNTERS		GENMASK_ULL(7, 0)
#define UNIT_SELECT		GENMASK_ULL(15, 8)
#define UNIT_BITS		GENMASK_ULL(23, 16)
#define UNIT_COUNT		GENMASK_ULL(31, 24)
#define UNIT_ACCESS		GENMASK_ULL(63, 62)
#define UNIT_ACCESS_MMIO	1
#define UNIT_TYPE		GENMASK_ULL(15, 0)
#define UNIT_TYPE_IMC		6

#define BOX_FROZEN		BIT(0)
/* The table does not list the clock counter. */
#define BOX_CLOCK		0x38
#define BOX_CLOCK_CONTROL	0x54

struct discovery_entry {
	u64 layout;
	u64 address;
	u64 identity;
};

static bool discovery_read_entry(const void __iomem *from, struct discovery_entry *entry)
{
	memcpy_fromio(entry, from, sizeof(*entry));
	return entry->layout && entry->address && entry->layout != ~0ULL &&
	       entry->address != ~0ULL && entry->identity != ~0ULL;
}

static int discovery_add_unit(const struct pmutap_imc_model *model, struct list_head *channels,
			      int package, const struct discovery_entry *global,
			      const struct discovery_entry *unit)
{
	struct pmutap_box box = {
		.first_select = FIELD_GET(UNIT_SELECT, unit->layout),
		.first_count = FIELD_GET(UNIT_COUNT, unit->layout),
		.nr_counters = FIELD_GET(UNIT_COUNTERS, unit->layout),
	};
	size_t size = max(box.first_select, box.first_count) + 8 * box.nr_counters + 4;

	if (FIELD_GET(UNIT_TYPE, unit->identity) != UNIT_TYPE_IMC)
		return 0;
	/* A channel that we cannot read must not just be missing from the sum. */
	if (FIELD_GET(UNIT_ACCESS, unit->layout) != UNIT_ACCESS_MMIO ||
	    FIELD_GET(UNIT_BITS, unit->layout) < model->bits)
		package = -ENODEV;
	/* Writing zero lifts the freeze. */
	if (FIELD_GET(GLOBAL_ACCESS, global->layout) == GLOBAL_ACCESS_MSR)
		box.freeze.msr = global->address;
	return pmutap_map_memory(channels, package, unit->address,
				 max_t(size_t, size, BOX_CLOCK_CONTROL + 4), &box);
}

static int discovery_read_table(const struct pmutap_imc_model *model, struct list_head *channels,
				int package, phys_addr_t address)
{
	struct discovery_entry global, entry;
	size_t stride, nr_units, i;
	void __iomem *table;
	bool valid;
	int ret = 0;

	table = ioremap(address, sizeof(global));
	if (!table)
		return -ENOMEM;
	valid = discovery_read_entry(table, &global);
	iounmap(table);
	stride = FIELD_GET(GLOBAL_STRIDE, global.layout) * sizeof(u64);
	nr_units = FIELD_GET(GLOBAL_UNITS, global.layout);
	if (!valid || stride < sizeof(entry))
		return 0;

	table = ioremap(address, (1 + nr_units) * stride);
	if (!table)
		return -ENOMEM;
	for (i = 1; i <= nr_units && !ret; i++)
		if (discovery_read_entry(table + i * stride, &entry))
			ret = discovery_add_unit(model, channels, package, &global, &entry);
	iounmap(table);
	return ret;
}

/* The device has no driver and may lack resources, so the BAR itself is read. */
static phys_addr_t discovery_table_address(struct pci_dev *device, u16 capability)
{
	u32 bar, low, high = 0;
	u16 id;

	if (pci_read_config_word(device, capability + DVSEC_ID_OFFSET, &id) || id != DVSEC_ID_PMON ||
	    pci_read_config_dword(device, capability + DVSEC_BAR_OFFSET, &bar) ||
	    bar >= PCI_STD_NUM_BARS ||
	    pci_read_config_dword(device, PCI_BASE_ADDRESS_0 + 4 * bar, &low) ||
	    low & ~PCI_BASE_ADDRESS_MEM_MASK & ~PCI_BASE_ADDRESS_MEM_TYPE_64)
		return 0;
	if (low & PCI_BASE_ADDRESS_MEM_TYPE_64 &&
	    pci_read_config_dword(device, PCI_BASE_ADDRESS_0 + 4 * (bar + 1), &high))
		return 0;
	return (u64)high << 32 | (low & PCI_BASE_ADDRESS_MEM_MASK);
}

static int discovery_scan(const struct pmutap_imc_model *model, struct list_head *channels,
			  unsigned int id, int *nr_tables)
{
	struct pci_dev *device = NULL;
	int ret = 0;

	while (!ret && (device = pci_get_device(PCI_VENDOR_ID_INTEL, id, device))) {
		int node = pcibus_to_node(device->bus);
		u16 capability = 0;

		while (!ret && (capability = pci_find_next_ext_capability(device, capability,
									  PCI_EXT_CAP_ID_DVSEC))) {
			phys_addr_t address = discovery_table_address(device, capability);
			int package;

			if (!address)
				continue;
			/* Without NUMA information, the tables come in package order. */
			package = node == NUMA_NO_NODE ? *nr_tables : pmutap_package_of_node(node);
			ret = discovery_read_table(model, channels, package, address);
			++*nr_tables;
		}
	}
	pci_dev_put(device);
	return ret;
}

static int discovery_find(const struct pmutap_imc_model *model, struct list_head *channels)
{
	int nr_tables = 0, ret = discovery_scan(model, channels, DEVICE_ID, &nr_tables);

	return ret || nr_tables ? ret : discovery_scan(model, channels, PCI_ANY_ID, &nr_tables);
}

/* These counters have no enable bit: one is free if its control is zero. */
const struct pmutap_imc_model pmutap_imc_spr = {
	.kind = PMUTAP_IMC_DISCOVERY,
	.find = discovery_find,
	.bits = 48,
	.nr_counters = 2,
	.value = { PMUTAP_IMC_READS, PMUTAP_IMC_WRITES },
	.event = { 0xcf05, 0xf005 },
	.in_use = ~0U,
	.frozen = BOX_FROZEN,
	.clock = BOX_CLOCK,
	.clock_control = BOX_CLOCK_CONTROL,
};

/* Each channel has two sub-channels, with an event of their own. */
const struct pmutap_imc_model pmutap_imc_gnr = {
	.kind = PMUTAP_IMC_DISCOVERY,
	.find = discovery_find,
	.bits = 48,
	.nr_counters = 4,
	.value = { PMUTAP_IMC_READS, PMUTAP_IMC_WRITES, PMUTAP_IMC_READS, PMUTAP_IMC_WRITES },
	.event = { 0xcf05, 0xf005, 0xcf06, 0xf006 },
	.in_use = ~0U,
	.frozen = BOX_FROZEN,
	.clock = BOX_CLOCK,
	.clock_control = BOX_CLOCK_CONTROL,
};
