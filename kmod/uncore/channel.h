/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_IMC_CHANNEL_H
#define PMUTAP_IMC_CHANNEL_H

#include <linux/pci.h>
#include <linux/pmutap.h>

#define PMUTAP_CHANNEL_COUNTERS	5

/**
 * struct pmutap_imc_model - one kind of memory controller
 * @kind: as user space knows it
 * @find: adds the machine's channels; returns 0 or -ENOMEM
 * @data: for @find
 * @bits: the width of a counter; only MMIO ones have 32
 * @nr_counters: that we use in each channel
 * @value: the enum pmutap_imc_value that each adds to
 * @offset: of each free-running counter
 * @event: the control value of each programmable counter; zero if free-running
 * @in_use: control bits that show a programmable counter to be somebody's
 * @frozen: the bit of the box control that stops all its counters
 */
struct pmutap_imc_model {
	enum pmutap_imc_kind kind;
	int (*find)(const struct pmutap_imc_model *model);
	const void *data;
	unsigned int bits;
	unsigned int nr_counters;
	u8 value[PMUTAP_CHANNEL_COUNTERS];
	u32 offset[PMUTAP_CHANNEL_COUNTERS];
	u32 event[PMUTAP_CHANNEL_COUNTERS];
	u32 in_use;
	u32 frozen;
};

/* Where a channel's programmable registers are. */
struct pmutap_box {
	u32 control;		/* of the whole box */
	u32 first_select;	/* 4 bytes each */
	u32 first_count;	/* 8 bytes each */
	u32 nr_counters;
};

/**
 * struct pmutap_channel - one set of controller counters
 * @device: whose configuration space has the registers, with a reference
 * @base: or where they are mapped
 * @box: unused if the counters are free-running
 * @nr_taken: programmable counters that we have written
 * @taken: their numbers
 * @found: what their controls held before
 * @offset: of each counter that we read
 * @last: the raw values at the last reading
 */
struct pmutap_channel {
	struct pci_dev *device;
	void __iomem *base;
	struct pmutap_box box;
	unsigned int nr_taken;
	u8 taken[PMUTAP_CHANNEL_COUNTERS];
	u32 found[PMUTAP_CHANNEL_COUNTERS];
	u32 offset[PMUTAP_CHANNEL_COUNTERS];
	u64 last[PMUTAP_CHANNEL_COUNTERS];
};

/* The caller serialises these for each channel. They do not sleep. */
int pmutap_channel_take(struct pmutap_channel *channel, const struct pmutap_imc_model *model);
void pmutap_channel_release(struct pmutap_channel *channel, const struct pmutap_imc_model *model);
bool pmutap_channel_read(struct pmutap_channel *channel, const struct pmutap_imc_model *model,
			 u64 elapsed_ns, u64 delta[PMUTAP_CHANNEL_COUNTERS]);

#endif
