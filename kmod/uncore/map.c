// SPDX-License-Identifier: GPL-2.0
/*
 * Making a channel's registers accessible. No device is bound and no region claimed,
 * so intel_uncore can be loaded before or after.
 */
#include <linux/acpi.h>
#include <linux/io.h>
#include <linux/slab.h>

#include "uncore/map.h"

#define ECAM_FUNCTION_SHIFT	12

static struct pmutap_channel *map_new_channel(struct list_head *channels, int package,
					      const struct pmutap_box *box)
{
	struct pmutap_channel *channel = kzalloc(sizeof(*channel), GFP_KERNEL);

	if (!channel)
		return NULL;
	channel->package = package;
	channel->box = *box;
	list_add_tail(&channel->node, channels);
	return channel;
}

int pmutap_map_memory(struct list_head *channels, int package, phys_addr_t address, size_t size,
		      const struct pmutap_box *box)
{
	struct pmutap_channel *channel = map_new_channel(channels, package, box);

	if (!channel)
		return -ENOMEM;
	channel->base = ioremap(address, size);
	return channel->base ? 0 : -ENOMEM;
}

/* Returns the address of the function's memory-mapped configuration space (ECAM), or 0. */
static phys_addr_t map_find_ecam(struct pci_dev *device)
{
	const struct acpi_mcfg_allocation *region;
	struct acpi_table_header *table;
	u8 bus = device->bus->number;
	phys_addr_t address = 0;
	const void *end;
	u32 unused;

	/*
	 * The kernel needs ECAM for this register. So the read fails if the kernel has
	 * found the MCFG table to be wrong, or was told by pci=nommconf not to trust it.
	 */
	if (pci_read_config_dword(device, PCI_CFG_SPACE_SIZE, &unused))
		return 0;
	if (ACPI_FAILURE(acpi_get_table(ACPI_SIG_MCFG, 0, &table)))
		return 0;
	region = (const void *)table + sizeof(struct acpi_table_mcfg);
	end = (const void *)table + table->length;
	for (; (const void *)(region + 1) <= end && !address; region++) {
		if (region->pci_segment != pci_domain_nr(device->bus) ||
		    bus < region->start_bus_number || bus > region->end_bus_number)
			continue;
		/* A region's address is that of bus 0, whatever its first bus is. */
		address = region->address + ((phys_addr_t)pci_dev_id(device) << ECAM_FUNCTION_SHIFT);
	}
	acpi_put_table(table);
	return address;
}

/*
 * The kernel's accessors reach the first 256 bytes through two I/O ports, under one lock
 * for the whole machine. Only a machine without ECAM is left with those.
 */
int pmutap_map_device(struct list_head *channels, int package, struct pci_dev *device,
		      const struct pmutap_box *box)
{
	struct pmutap_channel *channel = map_new_channel(channels, package, box);
	phys_addr_t address = map_find_ecam(device);

	if (!channel)
		return -ENOMEM;
	channel->device = pci_dev_get(device);
	if (!address)
		return 0;
	channel->base = ioremap(address, PCI_CFG_SPACE_SIZE);
	return channel->base ? 0 : -ENOMEM;
}

void pmutap_map_free(struct list_head *channels)
{
	struct pmutap_channel *channel, *next;

	list_for_each_entry_safe(channel, next, channels, node) {
		list_del(&channel->node);
		pci_dev_put(channel->device);
		if (channel->base)
			iounmap(channel->base);
		kfree(channel);
	}
}
