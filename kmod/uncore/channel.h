/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_IMC_CHANNEL_H
#define PMUTAP_IMC_CHANNEL_H

#include <linux/pci.h>
#include <linux/pmutap.h>

#include "uncore/freeze.h"

#define PMUTAP_CHANNEL_COUNTERS	5
#define PMUTAP_CHANNEL_STUCK	(PMUTAP_SAMPLE_STUCK | PMUTAP_SAMPLE_DISTURBED)

/**
 * struct pmutap_imc_model - one kind of memory controller
 * @kind: as user space knows it
 * @find: appends the machine's channels to a list; returns 0 or -ENOMEM
 * @data: for @find
 * @bits: the width of a counter; only MMIO ones have 32
 * @nr_counters: that we use in each channel. The first two are reads and writes.
 * @value: the enum pmutap_imc_value that each adds to
 * @offset: of each free-running counter
 * @event: the control value of each programmable counter; zero if free-running
 * @in_use: control bits that show a programmable counter to be somebody's
 * @frozen: the bit of the box control that stops all its counters
 * @kept: the bits of the box control that must keep their value
 * @clock: the offset of the counter of DRAM clocks, or 0 if there is none
 * @clock_control: the offset of its control, or 0 if it is free-running
 */
struct pmutap_imc_model {
	enum pmutap_imc_kind kind;
	int (*find)(const struct pmutap_imc_model *model, struct list_head *channels);
	const void *data;
	unsigned int bits;
	unsigned int nr_counters;
	u8 value[PMUTAP_CHANNEL_COUNTERS];
	u32 offset[PMUTAP_CHANNEL_COUNTERS];
	u32 event[PMUTAP_CHANNEL_COUNTERS];
	u32 in_use;
	u32 frozen;
	u32 kept;
	u32 clock;
	u32 clock_control;
};

/* Where a channel's controls and programmable counters are. */
struct pmutap_box {
	u32 control;		/* of the whole box */
	u32 first_select;	/* 4 bytes each */
	u32 first_count;	/* 8 bytes each */
	u32 nr_counters;
	struct pmutap_freeze freeze;
};

/**
 * struct pmutap_channel - one set of controller counters
 * @node: in the list of the machine's channels
 * @package: its physical id; negative if that is unknown or the channel cannot be read
 * @device: whose configuration space has the registers, if any, with a reference
 * @base: where the registers are mapped; NULL for configuration space without ECAM
 * @box: the rest of their layout
 * @witness: this channel's clock is watched, to tell a frozen socket from an idle one
 * @started_clock: it is we who have enabled that counter
 * @nr_taken: programmable counters that we have written
 * @taken: their numbers
 * @found: what their controls held before
 * @offset: of each counter that we read
 * @last: the raw values at the last reading
 * @unserved: requests since reads or writes last moved
 */
struct pmutap_channel {
	struct list_head node;
	int package;
	struct pci_dev *device;
	void __iomem *base;
	struct pmutap_box box;
	bool witness;
	bool started_clock;
	unsigned int nr_taken;
	u8 taken[PMUTAP_CHANNEL_COUNTERS];
	u32 found[PMUTAP_CHANNEL_COUNTERS];
	u32 offset[PMUTAP_CHANNEL_COUNTERS];
	u64 last[PMUTAP_CHANNEL_COUNTERS];
	u64 unserved;
};

/* The caller serialises these for each channel. They do not sleep. */
int pmutap_channel_take(struct pmutap_channel *channel, const struct pmutap_imc_model *model);
void pmutap_channel_release(struct pmutap_channel *channel, const struct pmutap_imc_model *model);
u16 pmutap_channel_read(struct pmutap_channel *channel, const struct pmutap_imc_model *model,
			u64 since_ns, u64 now_ns, u64 delta[PMUTAP_CHANNEL_COUNTERS]);

void pmutap_channel_unfreeze(struct pmutap_channel *channel, const struct pmutap_imc_model *model);
bool pmutap_channel_watch(struct pmutap_channel *channel, const struct pmutap_imc_model *model);
void pmutap_channel_unwatch(struct pmutap_channel *channel, const struct pmutap_imc_model *model,
			    bool shared);
bool pmutap_channel_clock_enabled(const struct pmutap_channel *channel,
				  const struct pmutap_imc_model *model);
bool pmutap_channel_runs(struct pmutap_channel *channel, const struct pmutap_imc_model *model,
			 unsigned int *retries);

#endif
