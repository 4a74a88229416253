// SPDX-License-Identifier: GPL-2.0
/*
 * One channel's counters, whatever the controller.
 *
 * Programmable counters have no reservation, and intel_uncore assumes that they
 * are all its own. It fills a box from the bottom, so we take free counters from
 * the top, never write the box control, and read our controls back every time.
 */
#include <linux/io.h>

#include "uncore/channel.h"

/* 256 GB/s, more than any channel or client controller carries. */
#define MAX_LINES_PER_NS	4
/* For the time between reading the clock and the counter, an SMI included. */
#define SLACK_NS		(10 * NSEC_PER_MSEC)
/* A 32-bit counter can wrap in 4.6 s. */
#define MAX_BLIND_NS		(4ULL * NSEC_PER_SEC)

static u32 channel_read32(const struct pmutap_channel *channel, u32 offset)
{
	u32 value;

	if (!channel->device)
		return readl(channel->base + offset);
	return pci_read_config_dword(channel->device, offset, &value) ? ~0U : value;
}

static void channel_write32(const struct pmutap_channel *channel, u32 offset, u32 value)
{
	if (channel->device)
		pci_write_config_dword(channel->device, offset, value);
	else
		writel(value, channel->base + offset);
}

static noinline u64 channel_read_config64(const struct pmutap_channel *channel, unsigned int i,
					  u64 elapsed_ns)
{
	u32 offset = channel->offset[i], high, low, again;
	u64 last = channel->last[i];

	/*
	 * Configuration space is slow. Soon after a reading the low half tells it all,
	 * unless it has stepped back: that is a carry, or somebody cleared the counter.
	 */
	if (elapsed_ns && elapsed_ns < SLACK_NS) {
		low = channel_read32(channel, offset);
		if (low >= lower_32_bits(last))
			return last - lower_32_bits(last) + low;
	}
	/* A carry can fall between the halves; after one, the next is far away. */
	high = channel_read32(channel, offset + 4);
	low = channel_read32(channel, offset);
	again = channel_read32(channel, offset + 4);
	if (again != high)
		low = channel_read32(channel, offset);
	return (u64)again << 32 | low;
}

static u32 channel_select(const struct pmutap_channel *channel, unsigned int counter)
{
	return channel->box.first_select + 4 * counter;
}

static bool channel_holds(const struct pmutap_channel *channel,
			  const struct pmutap_imc_model *model, unsigned int i)
{
	return channel_read32(channel, channel_select(channel, channel->taken[i])) ==
	       model->event[i];
}

static int channel_program(struct pmutap_channel *channel, const struct pmutap_imc_model *model)
{
	unsigned int counter = channel->box.nr_counters;

	while (channel->nr_taken < model->nr_counters) {
		unsigned int i = channel->nr_taken;
		u32 select, found;

		if (!counter--)
			return -EBUSY;
		select = channel_select(channel, counter);
		found = channel_read32(channel, select);
		if (found == ~0U || found != channel_read32(channel, select))
			return -ENODEV;
		if (found & model->in_use)
			continue;
		channel->taken[i] = counter;
		channel->found[i] = found;
		channel->offset[i] = channel->box.first_count + 8 * counter;
		channel->nr_taken++;
		channel_write32(channel, select, model->event[i]);
		if (!channel_holds(channel, model, i))
			return -ENODEV;
	}
	return 0;
}

/* Reads all counters, and returns whether they can all be true. */
static bool channel_advance(struct pmutap_channel *channel, const struct pmutap_imc_model *model,
			    u64 elapsed_ns, u64 *delta)
{
	u64 mask = GENMASK_ULL(model->bits - 1, 0);
	u64 limit = (elapsed_ns + SLACK_NS) * MAX_LINES_PER_NS;
	bool plausible = model->bits > 32 || elapsed_ns < MAX_BLIND_NS, answers = false;
	unsigned long nr_counters = model->nr_counters, i;
	void __iomem *base = channel->base;

	for (i = 0; i < nr_counters; i++) {
		u64 raw, lines;

		if (mask == U32_MAX)
			raw = readl_relaxed(base + channel->offset[i]);
		else if (base)
			raw = readq_relaxed(base + channel->offset[i]) & mask;
		else
			raw = channel_read_config64(channel, i, elapsed_ns) & mask;
		answers |= raw != mask;
		lines = (raw - channel->last[i]) & mask;
		channel->last[i] = raw;
		if (unlikely(lines > limit)) {
			lines = 0;
			plausible = false;
		}
		delta[i] = lines;
	}
	return plausible && answers;
}

/**
 * pmutap_channel_take() - start counting, and take the first reading
 * @channel: not taken
 * @model: its kind
 *
 * Return: 0, -EBUSY if too few counters are free, or -ENODEV if the channel is one
 * that firmware lists although nothing is behind it.
 */
int pmutap_channel_take(struct pmutap_channel *channel, const struct pmutap_imc_model *model)
{
	u64 delta[PMUTAP_CHANNEL_COUNTERS];
	int ret = 0;

	if (model->event[0])
		ret = channel_program(channel, model);
	else
		memcpy(channel->offset, model->offset, sizeof(channel->offset));
	if (!ret) {
		unsigned long flags;

		/* With time between the two readings, a busy channel would look like garbage. */
		local_irq_save(flags);
		channel_advance(channel, model, 0, delta);
		if (!channel_advance(channel, model, 0, delta))
			ret = -ENODEV;
		local_irq_restore(flags);
	}
	if (ret)
		pmutap_channel_release(channel, model);
	return ret;
}

/* A control that no longer holds our value is somebody else's. */
void pmutap_channel_release(struct pmutap_channel *channel, const struct pmutap_imc_model *model)
{
	while (channel->nr_taken) {
		unsigned int i = --channel->nr_taken;

		if (channel_holds(channel, model, i))
			channel_write32(channel, channel_select(channel, channel->taken[i]),
					channel->found[i]);
	}
}

/* Gives the lines since the last reading, and returns whether they can be trusted. */
bool pmutap_channel_read(struct pmutap_channel *channel, const struct pmutap_imc_model *model,
			 u64 elapsed_ns, u64 delta[PMUTAP_CHANNEL_COUNTERS])
{
	bool good = channel_advance(channel, model, elapsed_ns, delta), moved = false;
	unsigned int i;

	if (!channel->nr_taken)
		return good;
	for (i = 0; i < channel->nr_taken; i++) {
		good &= channel_holds(channel, model, i);
		moved |= delta[i] != 0;
	}
	/* perf freezes a box for an instant when it schedules; only a standstill matters. */
	return good && (moved || !(channel_read32(channel, channel->box.control) & model->frozen));
}
