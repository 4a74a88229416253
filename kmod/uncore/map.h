/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_UNCORE_MAP_H
#define PMUTAP_UNCORE_MAP_H

#include "uncore/channel.h"

/* These append a new channel to @channels, and return 0 or -ENOMEM. */
int pmutap_map_memory(struct list_head *channels, int package, phys_addr_t address, size_t size,
		      const struct pmutap_box *box);
int pmutap_map_device(struct list_head *channels, int package, struct pci_dev *device,
		      const struct pmutap_box *box);

void pmutap_map_free(struct list_head *channels);

#endif
