// SPDX-License-Identifier: GPL-2.0
/*
 * Ice Lake-SP and -D: free-running counters in each controller's MMIO space. They
 * need no programming, so perf cannot disturb them, and they make it moot whether
 * a controller has two channels (PCM, LIKWID) or three (Linux).
 */
#include <linux/bitfield.h>

#include "uncore/map.h"
#include "uncore/models.h"
#include "uncore/topology.h"

#define DEVICE_ID		0x3451
#define NR_CONTROLLERS		4
#define BASE_OFFSET		0xd0
#define BASE_FIELD		GENMASK(28, 0)
#define BASE_SHIFT		23
#define CONTROLLER_OFFSET(n)	(0xd8 + 4 * (n))
#define CONTROLLER_FIELD	GENMASK(10, 0)
#define CONTROLLER_SHIFT	12
#define CONTROLLER_DEVFN(n)	PCI_DEVFN(12 + (n), 0)
#define COUNTER_PAGE		0x2000

static const struct pmutap_locator locator = { 0x3450, 0xc0, 0xd4 };

static const struct pmutap_box box = { .freeze = { 0x700, BIT_ULL(61) } };

/*
 * Ice Lake-D has fewer than four controllers, and the addresses of the others mean nothing.
 * Like PCM and Linux's EDAC driver, we go by the PCI function that each controller has.
 */
static bool mmio_controller_exists(struct pci_dev *device, unsigned int n)
{
	struct pci_dev *controller = pci_get_slot(device->bus, CONTROLLER_DEVFN(n));
	bool exists = controller;

	pci_dev_put(controller);
	return exists;
}

static int mmio_add_package(struct list_head *channels, struct pci_dev *device)
{
	int package = pmutap_package_of_device(device, &locator), ret = 0;
	u32 base, controller;
	unsigned int n;

	if (pci_read_config_dword(device, BASE_OFFSET, &base) || base == ~0U || !(base & BASE_FIELD))
		return 0;
	for (n = 0; n < NR_CONTROLLERS && !ret; n++) {
		phys_addr_t address;

		if (!mmio_controller_exists(device, n) ||
		    pci_read_config_dword(device, CONTROLLER_OFFSET(n), &controller))
			continue;
		address = FIELD_GET(BASE_FIELD, base) << BASE_SHIFT |
			  FIELD_GET(CONTROLLER_FIELD, controller) << CONTROLLER_SHIFT;
		ret = pmutap_map_memory(channels, package, address + COUNTER_PAGE, PAGE_SIZE, &box);
	}
	return ret;
}

static int mmio_find(const struct pmutap_imc_model *model, struct list_head *channels)
{
	struct pci_dev *device = NULL;
	int ret = 0;

	while (!ret && (device = pci_get_device(PCI_VENDOR_ID_INTEL, DEVICE_ID, device)))
		ret = mmio_add_package(channels, device);
	pci_dev_put(device);
	return ret;
}

const struct pmutap_imc_model pmutap_imc_icx = {
	.kind = PMUTAP_IMC_MMIO,
	.find = mmio_find,
	.bits = 48,
	.nr_counters = 2,
	.value = { PMUTAP_IMC_READS, PMUTAP_IMC_WRITES },
	.offset = { 0x290, 0x298 },
	.clock = 0x2b0,
};
