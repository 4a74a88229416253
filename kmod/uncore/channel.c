// SPDX-License-Identifier: GPL-2.0
/*
 * One channel's counters, whatever the controller.
 *
 * Programmable counters have no reservation, and intel_uncore assumes that they
 * are all its own. It fills a box from the bottom, so we take free counters from
 * the top, never reset a box, and read our controls back every time.
 */
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/io.h>

#include "uncore/channel.h"

#define LINE_BYTES		64
/* In GB/s. No channel or controller carries more than the first. */
#define PEAK			256
/* Those with 32-bit counters are sold for up to 60 GB/s, and overclocked to about 85. */
#define PEAK_32_BITS		96
/* A 32-bit counter can wrap in 4.6 s. */
#define MAX_BLIND_NS		(4ULL * NSEC_PER_SEC)
/* The read of a counter is not ordered exactly with that of the time. */
#define JITTER_NS		(10 * NSEC_PER_USEC)
/* In this time, no counter comes near to a step of 2^32. */
#define RECENT_NS		(10 * NSEC_PER_MSEC)
/* What an SMI of 10 ms between the reads of two counters can put between them. */
#define SKEW_LINES		(10 * NSEC_PER_MSEC * PEAK_32_BITS / LINE_BYTES)
/* Far more requests than a controller can queue or combine. */
#define MAX_UNSERVED		65536

#define CLOCK_ENABLE		BIT(22)
#define RETRY_US		10

static u32 channel_read32(const struct pmutap_channel *channel, u32 offset)
{
	u32 value;

	if (channel->base)
		return readl(channel->base + offset);
	return pci_read_config_dword(channel->device, offset, &value) ? ~0U : value;
}

static void channel_write32(const struct pmutap_channel *channel, u32 offset, u32 value)
{
	if (channel->base)
		writel(value, channel->base + offset);
	else
		pci_write_config_dword(channel->device, offset, value);
}

/* Configuration space gives 32 bits at a time, and a carry can fall between two reads. */
static noinline u64 channel_read_config64(const struct pmutap_channel *channel, unsigned int i,
					  u64 elapsed_ns)
{
	u32 offset = channel->offset[i], low = channel_read32(channel, offset), high, again;
	u32 last_high = upper_32_bits(channel->last[i]);
	bool forward = low >= lower_32_bits(channel->last[i]);

	/* Soon after a reading the low half tells it all, unless it has stepped back. */
	if (forward && elapsed_ns && elapsed_ns < RECENT_NS)
		return (u64)last_high << 32 | low;
	high = channel_read32(channel, offset + 4);
	if (forward && high == last_high)
		return (u64)high << 32 | low;
	again = channel_read32(channel, offset);
	if (again < low)
		high = channel_read32(channel, offset + 4);
	return (u64)high << 32 | again;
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

static bool channel_counts_requests(const struct pmutap_imc_model *model, unsigned int i)
{
	return model->value[i] > PMUTAP_IMC_WRITES;
}

/*
 * Returns whether wraps and traffic can explain @delta. A 32-bit counter that was reset
 * seems to have wrapped, and to have gained an arbitrary number. Three things give it away:
 *
 *  - Reads and writes share one bus, so their sum has a limit.
 *  - So has the sum of the requests. It is higher, because partial writes are combined.
 *  - A reset takes all counters back at once, which real traffic hardly ever does. In that
 *    case only, we also demand that the two sums agree to an eighth.
 */
static bool channel_explains(const struct pmutap_channel *channel,
			     const struct pmutap_imc_model *model, u64 window_ns, const u64 *delta)
{
	u64 limit = window_ns * (model->bits == 32 ? PEAK_32_BITS : PEAK) / LINE_BYTES;
	u64 data = 0, requests = 0;
	bool all_back = true;
	unsigned int i;

	for (i = 0; i < model->nr_counters; i++) {
		/* This also keeps the sums from overflowing. */
		if (delta[i] > 2 * limit)
			return false;
		if (channel_counts_requests(model, i))
			requests += delta[i];
		else
			data += delta[i];
		/* The counter of an agent that the machine lacks is always zero. */
		all_back &= channel->last[i] < delta[i] || !channel->last[i];
	}
	if (data > limit || requests > 2 * limit)
		return false;
	if (!requests || !all_back)
		return true;
	return max(data, requests) - min(data, requests) <= data / 8 + SKEW_LINES;
}

/*
 * The time is taken again, so that the window from @since_ns holds both readings of every
 * counter, however long an SMI has held this one up.
 */
static noinline bool channel_check_steps(const struct pmutap_channel *channel,
					 const struct pmutap_imc_model *model, u64 since_ns,
					 u64 *delta)
{
	u64 window_ns = ktime_get_ns() - since_ns + hrtimer_resolution + JITTER_NS;
	unsigned int i;

	for (i = 0; i < model->nr_counters; i++)
		delta[i] &= GENMASK_ULL(model->bits - 1, 0);
	if (channel_explains(channel, model, window_ns, delta))
		return true;
	memset(delta, 0, model->nr_counters * sizeof(*delta));
	return false;
}

/* Reads all counters, and returns whether they can all be true. */
static __always_inline bool channel_advance(struct pmutap_channel *channel,
					    const struct pmutap_imc_model *model, u64 since_ns,
					    u64 now_ns, u64 *delta)
{
	u64 mask = GENMASK_ULL(model->bits - 1, 0), elapsed_ns = now_ns - since_ns;
	u64 steps = 0, common = mask;
	unsigned long nr_counters = model->nr_counters, i;

	for (i = 0; i < nr_counters; i++) {
		u64 raw;

		if (mask == U32_MAX)
			raw = readl_relaxed(channel->base + channel->offset[i]);
		else if (!channel->device)
			raw = readq_relaxed(channel->base + channel->offset[i]) & mask;
		else
			raw = channel_read_config64(channel, i, elapsed_ns) & mask;
		common &= raw;
		delta[i] = raw - channel->last[i];
		steps |= delta[i];
		channel->last[i] = raw;
	}
	/* A line a nanosecond is below every peak, and a step back is far above. */
	if (unlikely(steps > elapsed_ns) && !channel_check_steps(channel, model, since_ns, delta))
		return false;
	/* A device that does not answer reads as all ones. */
	return common != mask && (mask > U32_MAX || elapsed_ns < MAX_BLIND_NS);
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
		u64 now = ktime_get_ns();

		/* Garbage does not survive the comparison of two readings. */
		channel_advance(channel, model, now, now, delta);
		if (!channel_advance(channel, model, now, now, delta))
			ret = -ENODEV;
	}
	channel->unserved = 0;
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

/*
 * Reads and writes have not moved, which is right if there were no requests either. They
 * were read before the requests, so a second look is needed to be sure.
 */
static bool channel_ignores_requests(struct pmutap_channel *channel, const u64 *delta)
{
	channel->unserved += delta[PMUTAP_IMC_GT] + delta[PMUTAP_IMC_IA] + delta[PMUTAP_IMC_IO];
	return channel->unserved > MAX_UNSERVED &&
	       channel_read32(channel, channel->offset[0]) == channel->last[0] &&
	       channel_read32(channel, channel->offset[1]) == channel->last[1];
}

/**
 * pmutap_channel_read() - find the lines since the last reading
 * @channel: taken
 * @model: its kind
 * @since_ns: a time just before the last reading
 * @now_ns: a time just before this one
 * @delta: gets the lines of each counter, or zeroes if they are impossible
 *
 * Return: the PMUTAP_SAMPLE_* flags that the reading deserves.
 */
u16 pmutap_channel_read(struct pmutap_channel *channel, const struct pmutap_imc_model *model,
			u64 since_ns, u64 now_ns, u64 delta[PMUTAP_CHANNEL_COUNTERS])
{
	unsigned int i;

	if (!channel_advance(channel, model, since_ns, now_ns, delta))
		return PMUTAP_SAMPLE_DISTURBED;
	if (model->kind == PMUTAP_IMC_CLIENT32) {
		if (delta[PMUTAP_IMC_READS] || delta[PMUTAP_IMC_WRITES])
			channel->unserved = 0;
		else if (channel_ignores_requests(channel, delta))
			return PMUTAP_CHANNEL_STUCK;
		return 0;
	}
	for (i = 0; i < channel->nr_taken; i++)
		if (!channel_holds(channel, model, i))
			return PMUTAP_SAMPLE_DISTURBED;
	return 0;
}

/* intel_uncore makes the same write whenever it has scheduled. It resets nothing. */
void pmutap_channel_unfreeze(struct pmutap_channel *channel, const struct pmutap_imc_model *model)
{
	u32 control = channel->box.control;

	if (model->frozen)
		channel_write32(channel, control, channel_read32(channel, control) & model->kept);
}

bool pmutap_channel_clock_enabled(const struct pmutap_channel *channel,
				  const struct pmutap_imc_model *model)
{
	return !model->clock_control || channel_read32(channel, model->clock_control) & CLOCK_ENABLE;
}

/* This counter has only one event, so it can be shared with perf. We never write its value. */
static void channel_enable_clock(struct pmutap_channel *channel,
				 const struct pmutap_imc_model *model)
{
	if (pmutap_channel_clock_enabled(channel, model))
		return;
	channel_write32(channel, model->clock_control, CLOCK_ENABLE);
	channel->started_clock = true;
}

static bool channel_is_frozen(const struct pmutap_channel *channel,
			      const struct pmutap_imc_model *model)
{
	return model->frozen && channel_read32(channel, channel->box.control) & model->frozen;
}

/**
 * pmutap_channel_runs() - find out whether the channel is counting at this moment
 * @channel: taken
 * @model: its kind
 * @retries: how often the caller can still afford to wait 10 us; is counted down
 *
 * A box shows its own freeze in its control. The socket-wide freeze shows only in a clock
 * that stands still. It takes some patience to be sure of either: perf freezes a box for an
 * instant when it schedules, and disables the clock counter when it is done with it.
 *
 * Return: false if it stands still.
 */
bool pmutap_channel_runs(struct pmutap_channel *channel, const struct pmutap_imc_model *model,
			 unsigned int *retries)
{
	u32 clock = channel->witness ? channel_read32(channel, model->clock) : 0;

	while (channel_is_frozen(channel, model) ||
	       (channel->witness && channel_read32(channel, model->clock) == clock)) {
		if (!*retries)
			return false;
		--*retries;
		if (channel->witness)
			channel_enable_clock(channel, model);
		udelay(RETRY_US);
	}
	return true;
}

/* Makes the channel a witness, if its clock runs. That of an empty channel may not. */
bool pmutap_channel_watch(struct pmutap_channel *channel, const struct pmutap_imc_model *model)
{
	unsigned int retries = 1;

	channel->witness = true;
	channel_enable_clock(channel, model);
	if (!pmutap_channel_runs(channel, model, &retries))
		pmutap_channel_unwatch(channel, model, false);
	return channel->witness;
}

/* With @shared, another tool has come to rely on the clock counter. */
void pmutap_channel_unwatch(struct pmutap_channel *channel, const struct pmutap_imc_model *model,
			    bool shared)
{
	if (channel->started_clock && !shared)
		channel_write32(channel, model->clock_control, 0);
	channel->started_clock = false;
	channel->witness = false;
}
