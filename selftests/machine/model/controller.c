// SPDX-License-Identifier: GPL-2.0
/* Memory controllers: free-running counters, and a box of programmable ones a channel. */
#include <string.h>

#include "model.h"

#define CONTROL_RESET	BIT(17)
#define CONTROL_ENABLE	BIT(22)
#define CLOCK_COUNTER	(BOX_COUNTERS - 1)

#define FIRST_BOX	0x22800
#define BOX_STRIDE	0x4000
#define BOX_SIZE	0x100
#define FREE_CLOCK	0x22b0

/* Firmware has used the memory before the first instruction that the caches see. */
#define FIRMWARE_LINES	BIT(20)

/* Register offsets, and the bits of the box control. */
static const struct box_layout {
	unsigned int box_control, control, counter, clock_control, clock_counter;
	uint32_t reset_controls, reset_counters, freeze;
} pci_layout = { 0xf4, 0xd8, 0xa0, 0xf0, 0xd0, BIT(0), BIT(1), BIT(8) },
	mmio_layout = { 0x00, 0x40, 0x08, 0x54, 0x38, BIT(0), BIT(1), BIT(8) },
	discovery_layout = { 0x00, 0x40, 0x08, 0x54, 0x38, BIT(8), BIT(9), BIT(0) };

static const struct kind {
	unsigned int channels;
	const struct box_layout *layout;
	unsigned int cas_event, read_umask, write_umask, clock_code;
} kinds[CONTROLLERS] = {
	[NO_CONTROLLER] = { .channels = 2 },
	[CLIENT32] = { .channels = 2 },
	[CLIENT64] = { .channels = 2 },
	[SANDY_BRIDGE_EP] = { 4, &pci_layout, 0x04, 0x01, 0x0c, 0 },
	[HASWELL_EP] = { 4, &pci_layout, 0x04, 0x01, 0x0c, 0 },
	[BROADWELL_DE] = { 2, &pci_layout, 0x04, 0x01, 0x0c, 0 },
	[SKYLAKE_SP] = { 6, &pci_layout, 0x04, 0x01, 0x0c, 0 },
	[ICE_LAKE_SP] = { 8, &mmio_layout, 0x04, 0x01, 0x10, 0 },
	[DISCOVERY] = { 8, &discovery_layout, 0x05, 0x01, 0x10, 0x0101 },
};

/*
 * The MSR that freezes all boxes of a socket, with the bits that LIKWID and PCM write. The two
 * bits of the older ones are write-only. Without an unfreeze bit, the freeze bit is the state.
 */
static const struct global_control {
	uint32_t msr;
	uint64_t freeze, unfreeze;
} global_controls[CONTROLLERS] = {
	[HASWELL_EP] = { 0x700, BIT(31), BIT(29) },
	[BROADWELL_DE] = { 0x700, BIT(31), BIT(29) },
	[SKYLAKE_SP] = { 0x700, BIT(63), BIT(61) },
	[ICE_LAKE_SP] = { 0x700, BIT(63), BIT(61) },
	[DISCOVERY] = { 0x2ff0, BIT(0), 0 },
};

unsigned int controller_channels(void)
{
	if (config.channels && config.channels < kinds[config.controller].channels)
		return config.channels;
	return kinds[config.controller].channels;
}

void controller_reset(void)
{
	for (unsigned int socket = 0; socket < MAX_SOCKETS; socket++) {
		memset(state.sockets[socket].boxes, 0, sizeof(state.sockets[socket].boxes));
		state.sockets[socket].frozen = false;
	}
}

static uint64_t display_lines(void)
{
	unsigned __int128 elapsed = host->now_ns() - state.display.since_ns;

	return state.display.lines_before +
	       (uint64_t)(elapsed * state.display.bytes_per_second / 1000000000 >> LINE_SHIFT);
}

void controller_set_display(uint64_t bytes_per_second)
{
	state.display.lines_before = display_lines();
	state.display.since_ns = host->now_ns();
	state.display.bytes_per_second = bytes_per_second;
}

/* The frame buffer is on the first socket, spread evenly over its channels. */
static uint64_t channel_reads(unsigned int socket, unsigned int channel)
{
	return state.sockets[socket].reads[channel] +
	       (socket ? 0 : display_lines() / controller_channels());
}

static uint64_t channel_clocks(unsigned int channel)
{
	return state.stopped_clocks & BIT(channel) ? 0 : host->now_ns();
}

static uint64_t box_total(unsigned int socket, unsigned int channel, unsigned int n)
{
	const struct kind *kind = &kinds[config.controller];
	const struct box *box = &state.sockets[socket].boxes[channel];
	uint32_t control = box->control[n], umask = control >> 8 & 0xff;
	bool needs_enable = config.controller != DISCOVERY || n == CLOCK_COUNTER;
	unsigned int sub_channel = (control & 0xff) - kind->cas_event;
	uint64_t lines;

	if (state.sockets[socket].frozen || (box->box_control & kind->layout->freeze) ||
	    (needs_enable && !(control & CONTROL_ENABLE)))
		return 0;
	if (n == CLOCK_COUNTER || (control & 0xffff) == kind->clock_code)
		return channel_clocks(channel);
	/* Each sub-channel has its own event, and they take turns at a channel's lines. */
	if (sub_channel >= config.sub_channels)
		return 0;
	lines = (umask & kind->read_umask ? channel_reads(socket, channel) : 0) +
		(umask & kind->write_umask ? state.sockets[socket].writes[channel] : 0);
	return (lines + sub_channel) / config.sub_channels;
}

static struct box *settle_box(unsigned int socket, unsigned int channel)
{
	struct box *box = &state.sockets[socket].boxes[channel];

	for (unsigned int n = 0; n < BOX_COUNTERS; n++) {
		uint64_t total = box_total(socket, channel, n);

		box->value[n] = (box->value[n] + total - box->seen[n]) & COUNTER_MASK;
		box->seen[n] = total;
	}
	return box;
}

/* These two go around a change of what makes the boxes count. */
static void settle_boxes(void)
{
	for (unsigned int socket = 0; socket < config.sockets; socket++)
		for (unsigned int channel = 0; channel < controller_channels(); channel++)
			settle_box(socket, channel);
}

static void restart_boxes(void)
{
	for (unsigned int socket = 0; socket < config.sockets; socket++) {
		for (unsigned int channel = 0; channel < controller_channels(); channel++)
			for (unsigned int n = 0; n < BOX_COUNTERS; n++)
				state.sockets[socket].boxes[channel].seen[n] =
					box_total(socket, channel, n);
	}
}

enum plugin_msr controller_msr(unsigned int cpu, uint32_t msr, uint64_t *value, bool write)
{
	const struct global_control *global = &global_controls[config.controller];
	struct socket *socket = &state.sockets[socket_of(cpu)];

	if (!global->msr || msr != global->msr)
		return MSR_UNCLAIMED;
	if (!write) {
		*value = socket->frozen && !global->unfreeze ? global->freeze : 0;
		return MSR_DONE;
	}
	settle_boxes();
	if (*value & global->freeze)
		socket->frozen = true;
	else if (*value & global->unfreeze || !global->unfreeze)
		socket->frozen = false;
	restart_boxes();
	return MSR_DONE;
}

bool controller_stop_clocks(uint64_t channels)
{
	if (!kinds[config.controller].layout)
		return false;
	settle_boxes();
	state.stopped_clocks = channels;
	restart_boxes();
	return true;
}

static unsigned int control_offset(const struct box_layout *layout, unsigned int n)
{
	return n == CLOCK_COUNTER ? layout->clock_control : layout->control + 4 * n;
}

static unsigned int counter_offset(const struct box_layout *layout, unsigned int n)
{
	return n == CLOCK_COUNTER ? layout->clock_counter : layout->counter + 8 * n;
}

static uint32_t half_of(uint64_t value, unsigned int offset)
{
	return value >> (offset & 4 ? 32 : 0);
}

static uint32_t box_read(unsigned int socket, unsigned int channel, unsigned int reg)
{
	const struct box_layout *layout = kinds[config.controller].layout;
	const struct box *box = settle_box(socket, channel);

	for (unsigned int n = 0; n < BOX_COUNTERS; n++) {
		if (reg == control_offset(layout, n))
			return box->control[n];
		if ((reg & ~4) == counter_offset(layout, n))
			return half_of(box->value[n], reg);
	}
	return reg == layout->box_control ? box->box_control : 0;
}

static void box_write(unsigned int socket, unsigned int channel, unsigned int reg, uint32_t value)
{
	const struct box_layout *layout = kinds[config.controller].layout;
	struct box *box = settle_box(socket, channel);

	if (reg == layout->box_control) {
		box->box_control = value & ~(layout->reset_controls | layout->reset_counters);
		if (value & layout->reset_controls)
			memset(box->control, 0, sizeof(box->control));
		if (value & layout->reset_counters)
			memset(box->value, 0, sizeof(box->value));
	}
	for (unsigned int n = 0; n < BOX_COUNTERS; n++) {
		if (reg == control_offset(layout, n)) {
			if (value & CONTROL_RESET)
				box->value[n] = 0;
			if (value && !box->control[n] && state.wrap_on_enable)
				box->value[n] = -state.wrap_on_enable & COUNTER_MASK;
			box->control[n] = value & ~CONTROL_RESET;
		} else if (reg == counter_offset(layout, n)) {
			box->value[n] = (box->value[n] & ~(uint64_t)UINT32_MAX) | value;
		} else if (reg == counter_offset(layout, n) + 4) {
			box->value[n] = ((uint32_t)box->value[n] | (uint64_t)value << 32) &
					COUNTER_MASK;
		}
		box->seen[n] = box_total(socket, channel, n);
	}
}

bool controller_freeze_box(uint64_t socket, uint64_t channel)
{
	const struct box_layout *layout = kinds[config.controller].layout;

	if (!layout || socket >= config.sockets || channel >= controller_channels())
		return false;
	box_write(socket, channel, layout->box_control,
		  state.sockets[socket].boxes[channel].box_control | layout->freeze);
	return true;
}

/* A channel beyond the real ones is a phantom: it ignores writes and reads as noise. */
uint32_t controller_pci_read(unsigned int socket, unsigned int channel, unsigned int reg)
{
	static uint64_t noise;

	if (channel < controller_channels())
		return box_read(socket, channel, reg);
	noise = noise * 6364136223846793005 + 1442695040888963407;
	return noise >> 32;
}

void controller_pci_write(unsigned int socket, unsigned int channel, unsigned int reg,
			  uint32_t value)
{
	if (channel < controller_channels())
		box_write(socket, channel, reg, value);
}

/* Returns the offset of free-running counter @n in the socket's window, or 0 if there is none. */
static unsigned int free_counter_offset(unsigned int n)
{
	/* Reads, writes, then requests by the cores, by I/O and by graphics. */
	static const unsigned int client32[FREE_COUNTERS] = {
		0x5050, 0x5054, 0x5044, 0x5048, 0x5040
	};
	/* Reads, writes and all requests, of each of two controllers. */
	static const unsigned int client64[FREE_COUNTERS] = {
		0xd858, 0xd8a0, 0xd840, 0x1d858, 0x1d8a0, 0x1d840
	};

	switch (config.controller) {
	case CLIENT32:
		return client32[n];
	case CLIENT64:
		return client64[n];
	case ICE_LAKE_SP:	/* reads and writes of each of four controllers */
		return n / 2 * CONTROLLER_STRIDE + 0x2290 + n % 2 * 8;
	default:
		return 0;
	}
}

static uint64_t free_counter_lines(unsigned int socket, unsigned int n)
{
	const uint64_t *reads = state.sockets[socket].reads, *writes = state.sockets[socket].writes;

	if (config.controller == CLIENT32) {
		uint64_t read = reads[0] + reads[1], written = writes[0] + writes[1];
		uint64_t totals[FREE_COUNTERS] = {
			read + display_lines(), written, read + written, display_lines()
		};

		return totals[n];
	}
	if (config.controller == CLIENT64)
		return (n % 3 != 1 ? channel_reads(0, n / 3) : 0) + (n % 3 ? writes[n / 3] : 0);
	if (n % 2)
		return writes[n - 1] + writes[n];
	return channel_reads(socket, n) + channel_reads(socket, n + 1);
}

static uint64_t free_counter_total(unsigned int socket, unsigned int n)
{
	return state.stuck_counters & BIT(n) ? 0 : FIRMWARE_LINES + free_counter_lines(socket, n);
}

void controller_stick(uint64_t counters)
{
	for (unsigned int socket = 0; socket < config.sockets; socket++)
		for (unsigned int n = 0; n < FREE_COUNTERS && free_counter_offset(n); n++)
			state.sockets[socket].free_offset[n] += free_counter_total(socket, n);
	state.stuck_counters = counters;
	for (unsigned int socket = 0; socket < config.sockets; socket++)
		for (unsigned int n = 0; n < FREE_COUNTERS && free_counter_offset(n); n++)
			state.sockets[socket].free_offset[n] -= free_counter_total(socket, n);
}

void controller_near_wrap(uint64_t distance)
{
	for (unsigned int socket = 0; socket < config.sockets; socket++) {
		for (unsigned int n = 0; n < FREE_COUNTERS && free_counter_offset(n); n++)
			state.sockets[socket].free_offset[n] =
				-distance - free_counter_total(socket, n);
		if (!kinds[config.controller].layout)
			continue;
		for (unsigned int channel = 0; channel < controller_channels(); channel++)
			for (unsigned int n = 0; n < BOX_COUNTERS; n++)
				settle_box(socket, channel)->value[n] = -distance & COUNTER_MASK;
	}
}

static uint32_t box_offset(unsigned int channel)
{
	return channel / 2 * CONTROLLER_STRIDE + FIRST_BOX + channel % 2 * BOX_STRIDE;
}

/* Returns the channel whose box holds @offset, or -1. */
static int box_at(uint32_t offset)
{
	for (unsigned int channel = 0; channel < controller_channels(); channel++)
		if (config.controller >= ICE_LAKE_SP && offset - box_offset(channel) < BOX_SIZE)
			return channel;
	return -1;
}

/* A global entry, then one unit a channel, each of three words and one of padding. */
static uint64_t discovery_word(unsigned int socket, unsigned int index)
{
	enum { STRIDE = 4, ACCESS_MMIO = 1, TYPE_IMC = 6 };
	unsigned int channel = index / STRIDE - 1;
	const uint64_t global[STRIDE] = {
		STRIDE << 8 | controller_channels() << 16, global_controls[DISCOVERY].msr
	};
	const uint64_t unit[STRIDE] = {
		CLOCK_COUNTER | discovery_layout.control << 8 | 48 << 16 |
		discovery_layout.counter << 24 | (uint64_t)ACCESS_MMIO << 62,
		SOCKET_MMIO(socket) + box_offset(channel),
		TYPE_IMC | channel << 16,
	};

	if (index < STRIDE)
		return global[index];
	return channel < controller_channels() ? unit[index % STRIDE] : 0;
}

/*
 * Linux only offers Panther Lake's free-running counters if it finds a discovery table. This one
 * has a stride of 4 words and no units, and its global control ignores writes.
 */
static uint64_t client_discovery_word(unsigned int index)
{
	const uint64_t global[] = { 4 << 8, SOCKET_MMIO(0) };

	return index < ARRAY_SIZE(global) ? global[index] : 0;
}

uint32_t controller_mmio_read(uint32_t address)
{
	unsigned int socket = (address - PLUGIN_MMIO_BASE) >> 23;
	uint32_t offset = address - SOCKET_MMIO(socket);
	unsigned int size = config.controller == CLIENT32 ? 4 : 8;
	uint64_t mask = config.controller == ICE_LAKE_SP ? COUNTER_MASK : UINT64_MAX;
	int channel = box_at(offset);

	if (config.hide_controller || socket >= config.sockets)
		return UINT32_MAX;
	if (config.controller == ICE_LAKE_SP && offset % CONTROLLER_STRIDE - FREE_CLOCK < 8)
		return half_of(channel_clocks(offset / CONTROLLER_STRIDE * 2) & mask, offset);
	if (channel >= 0)
		return box_read(socket, channel, offset - box_offset(channel));
	if (config.controller == DISCOVERY && offset - DISCOVERY_TABLE < DISCOVERY_TABLE_SIZE)
		return half_of(discovery_word(socket, (offset - DISCOVERY_TABLE) / 8), offset);
	if (config.controller == CLIENT64 && offset - DISCOVERY_TABLE < DISCOVERY_TABLE_SIZE)
		return half_of(client_discovery_word((offset - DISCOVERY_TABLE) / 8), offset);

	for (unsigned int n = 0; n < FREE_COUNTERS && free_counter_offset(n); n++)
		if (offset - free_counter_offset(n) < size)
			return half_of((free_counter_total(socket, n) +
					state.sockets[socket].free_offset[n]) & mask,
				       offset - free_counter_offset(n));
	return 0;
}

void controller_mmio_write(uint32_t address, uint32_t value)
{
	unsigned int socket = (address - PLUGIN_MMIO_BASE) >> 23;
	uint32_t offset = address - SOCKET_MMIO(socket);
	int channel = box_at(offset);

	if (socket < config.sockets && channel >= 0)
		box_write(socket, channel, offset - box_offset(channel), value);
}
