/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_UNCORE_TOPOLOGY_H
#define PMUTAP_UNCORE_TOPOLOGY_H

#include <linux/pci.h>

/**
 * struct pmutap_locator - the PCI function that says which package a bus is on
 * @id: its device id
 * @node_offset: of the register with the package's node id
 * @map_offset: of the register with the node ids of eight packages
 * @below: other buses belong to the nearest such function below them, not above
 */
struct pmutap_locator {
	u16 id;
	u8 node_offset;
	u8 map_offset;
	bool below;
};

int pmutap_package_of_node(int node);
int pmutap_package_of_device(struct pci_dev *device, const struct pmutap_locator *locator);

#endif
