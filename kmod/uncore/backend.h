/* SPDX-License-Identifier: GPL-2.0 */
/* What the back ends provide, and what they can use, to find channels at the load. */
#ifndef PMUTAP_IMC_BACKEND_H
#define PMUTAP_IMC_BACKEND_H

#include "uncore/channel.h"

extern const struct pmutap_imc_model pmutap_imc_snb, pmutap_imc_tgl_l, pmutap_imc_tgl;
extern const struct pmutap_imc_model pmutap_imc_snb_ep, pmutap_imc_ivt, pmutap_imc_hsx;
extern const struct pmutap_imc_model pmutap_imc_bdx, pmutap_imc_skx;
extern const struct pmutap_imc_model pmutap_imc_icx;
extern const struct pmutap_imc_model pmutap_imc_spr, pmutap_imc_gnr;

/* A channel whose @package is negative is unknown, and makes the controllers unusable. */
void pmutap_imc_add_device(int package, struct pci_dev *device, const struct pmutap_box *box);
int pmutap_imc_add_memory(int package, phys_addr_t address, size_t size,
			  const struct pmutap_box *box);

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
