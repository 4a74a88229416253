// SPDX-License-Identifier: GPL-2.0
/* Which package an uncore PCI function belongs to, by the rules of Linux's own driver. */
#include <linux/nodemask.h>
#include <linux/topology.h>

#include "uncore/topology.h"

#define NODE_ID_BITS	3
#define NODE_ID_MASK	0x7
#define MAP_ENTRIES	8

int pmutap_package_of_node(int node)
{
	unsigned int cpu;

	if (node == NUMA_NO_NODE)
		return -ENODEV;
	cpu = cpumask_first_and(cpumask_of_node(node), cpu_online_mask);
	return cpu < nr_cpu_ids ? topology_physical_package_id(cpu) : -ENODEV;
}

/* The map has room for eight dies, and we want packages. */
static bool topology_map_suffices(void)
{
	unsigned int cpu = cpumask_first(cpu_online_mask);

	return nr_node_ids <= MAP_ENTRIES &&
	       cpumask_equal(topology_die_cpumask(cpu), topology_core_cpumask(cpu));
}

static int topology_read_package(struct pci_dev *device, const struct pmutap_locator *locator)
{
	u32 node, map;
	int package;

	if (!topology_map_suffices())
		return pmutap_package_of_node(pcibus_to_node(device->bus));
	if (pci_read_config_dword(device, locator->node_offset, &node) ||
	    pci_read_config_dword(device, locator->map_offset, &map))
		return -ENODEV;
	for (package = 0; package < MAP_ENTRIES; package++)
		if (!((map >> package * NODE_ID_BITS ^ node) & NODE_ID_MASK))
			return package;
	return -ENODEV;
}

int pmutap_package_of_device(struct pci_dev *device, const struct pmutap_locator *locator)
{
	int nearest = INT_MAX, package = -ENODEV;
	struct pci_dev *other = NULL;

	while ((other = pci_get_device(PCI_VENDOR_ID_INTEL, locator->id, other))) {
		int distance = other->bus->number - device->bus->number;

		if (locator->below)
			distance = -distance;
		if (pci_domain_nr(other->bus) != pci_domain_nr(device->bus) ||
		    distance < 0 || distance >= nearest)
			continue;
		nearest = distance;
		package = topology_read_package(other, locator);
	}
	return package;
}
