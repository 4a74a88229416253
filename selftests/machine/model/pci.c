// SPDX-License-Identifier: GPL-2.0
/*
 * PCI configuration space: a client's host bridge, and the uncore functions of a
 * server on one bus a socket. The firmware sees none of it, as it needs QEMU's ids.
 */
#include "model.h"

#define INTEL		0x8086
#define DEVFN(dev, fn)	((dev) << 3 | (fn))
#define MAX_FUNCTIONS	(1 + MAX_CHANNELS)

#define CLASS_SYSTEM_PERIPHERAL	0x08800000
#define MULTI_FUNCTION		0x00800000
#define FIRST_BOX_REGISTER	0xa0

/* Function 0 must answer for the others of a device to be found. No driver has this id. */
#define PLACEHOLDER_ID	0x7ffe

struct function {
	uint16_t id;
	uint8_t devfn;
};

/* The function that names the socket, then those of the controller. */
static const struct function functions[CONTROLLERS][MAX_FUNCTIONS] = {
	[SANDY_BRIDGE_EP] = {
		{ 0x3ce0, DEVFN(0x0b, 0) },
		{ 0x3cb0, DEVFN(0x10, 0) }, { 0x3cb1, DEVFN(0x10, 1) },
		{ 0x3cb4, DEVFN(0x10, 4) }, { 0x3cb5, DEVFN(0x10, 5) },
	},
	[HASWELL_EP] = {
		{ 0x2f1e, DEVFN(0x10, 5) },
		{ 0x2fb0, DEVFN(0x14, 0) }, { 0x2fb1, DEVFN(0x14, 1) },
		{ 0x2fb4, DEVFN(0x15, 0) }, { 0x2fb5, DEVFN(0x15, 1) },
		{ 0x2fd0, DEVFN(0x17, 0) }, { 0x2fd1, DEVFN(0x17, 1) },
		{ 0x2fd4, DEVFN(0x18, 0) }, { 0x2fd5, DEVFN(0x18, 1) },
	},
	[BROADWELL_DE] = {
		{ 0x6f1e, DEVFN(0x10, 5) },
		{ 0x6fb0, DEVFN(0x14, 0) }, { 0x6fb1, DEVFN(0x14, 1) },
		{ 0x6fb4, DEVFN(0x15, 0) }, { 0x6fb5, DEVFN(0x15, 1) },
		{ 0x6fd0, DEVFN(0x17, 0) }, { 0x6fd1, DEVFN(0x17, 1) },
	},
	[SKYLAKE_SP] = {
		{ 0x2014, DEVFN(0x08, 0) },
		{ 0x2042, DEVFN(0x0a, 2) }, { 0x2046, DEVFN(0x0a, 6) }, { 0x204a, DEVFN(0x0b, 2) },
		{ 0x2042, DEVFN(0x0c, 2) }, { 0x2046, DEVFN(0x0c, 6) }, { 0x204a, DEVFN(0x0d, 2) },
	},
	[ICE_LAKE_SP] = {
		{ 0x3450, DEVFN(0, 0) }, { 0x3451, DEVFN(0, 1) },
		/* One for each controller that exists. Their own registers read as zero. */
		{ 0x344a, DEVFN(0x0c, 0) }, { 0x344a, DEVFN(0x0d, 0) },
		{ 0x344a, DEVFN(0x0e, 0) }, { 0x344a, DEVFN(0x0f, 0) },
	},
	[DISCOVERY] = { { 0x3250, DEVFN(0, 0) }, { 0x09a7, DEVFN(0, 1) } },
};

static bool read_host_bridge(unsigned int reg, uint32_t *value)
{
	switch (reg) {
	case 0x00:
		*value = (config.controller == CLIENT32 ? 0x0c00 : 0x4660) << 16 | INTEL;
		return true;
	case 0x48:	/* MCHBAR, with its enable bit */
		*value = SOCKET_MMIO(0) | !config.hide_controller;
		return true;
	case 0x4c:
		*value = 0;
		return true;
	}
	return false;
}

static uint32_t read_socket_function(unsigned int socket, unsigned int reg)
{
	bool moved = config.controller >= SKYLAKE_SP;

	if (reg == (moved ? 0xc0 : 0x40))	/* this node's id */
		return socket;
	if (reg == (moved ? 0xd4 : 0x54))	/* each package's node id, in three bits */
		return (config.sockets - 1) << 3;
	return 0;
}

/* The register of a controller that does not exist is left at zero. */
static uint32_t read_mmio_bases(unsigned int socket, unsigned int reg)
{
	if (reg == 0xd0)
		return SOCKET_MMIO(socket) >> 23;
	if (reg >= 0xd8 && (reg - 0xd8) / 4 < controller_channels() / 2)
		return (reg - 0xd8) / 4 * CONTROLLER_STRIDE >> 12;
	return 0;
}

static uint32_t read_discovery_function(unsigned int socket, unsigned int reg)
{
	switch (reg) {
	case 0x04:	/* has capabilities; decodes memory */
		return 0x00100002;
	case 0x10:	/* BAR 0 can be sized but not moved */
		return state.sockets[socket].sizing_bar ? -DISCOVERY_TABLE_SIZE :
		       SOCKET_MMIO(socket) + DISCOVERY_TABLE;
	case 0x34:
		return 0x40;
	case 0x40:	/* PCI Express: an endpoint in the root complex */
		return 0x00920010;
	case 0x100:	/* the vendor-specific capability, 16 bytes long, of type 1, for BAR 0 */
		return 0x00010023;
	case 0x104:
		return 0x01000000 | INTEL;
	case 0x108:
		return 1;
	}
	return 0;
}

/* Returns the socket that owns @bus, or -1. selftests/vm creates these buses. */
static int socket_on(unsigned int bus)
{
	if (!state.firmware_done || (bus != 0x7f && bus != 0xff) || bus >> 7 >= config.sockets)
		return -1;
	return bus >> 7;
}

/* Returns the index of the visible function whose address matches in the bits of @mask, or -1. */
static int find_function(unsigned int devfn, unsigned int mask)
{
	unsigned int last = controller_channels() + config.phantom_channels;

	if (config.controller == ICE_LAKE_SP)
		last = 1 + controller_channels() / 2;
	for (unsigned int i = 0; i <= (config.hide_controller ? 0 : last) && i < MAX_FUNCTIONS; i++)
		if (functions[config.controller][i].id &&
		    (functions[config.controller][i].devfn & mask) == devfn)
			return i;
	return -1;
}

bool pci_read(unsigned int bus, unsigned int devfn, unsigned int reg, uint32_t *value)
{
	int socket = socket_on(bus), index = find_function(devfn, 0xff);

	if (config.controller == CLIENT32 || config.controller == CLIENT64)
		return state.firmware_done && !bus && !devfn && read_host_bridge(reg, value);
	if (socket < 0 || (index < 0 && find_function(devfn, 0xf8) < 0))
		return false;

	if (reg == 0x00)
		*value = (index < 0 ? PLACEHOLDER_ID : functions[config.controller][index].id)
			 << 16 | INTEL;
	else if (reg == 0x08)
		*value = CLASS_SYSTEM_PERIPHERAL;
	else if (reg == 0x0c)
		*value = MULTI_FUNCTION;
	else if (index <= 0)
		*value = index ? 0 : read_socket_function(socket, reg);
	else if (config.controller == ICE_LAKE_SP)
		*value = index == 1 ? read_mmio_bases(socket, reg) : 0;
	else if (config.controller == DISCOVERY)
		*value = read_discovery_function(socket, reg);
	else
		*value = reg < FIRST_BOX_REGISTER ? 0 : controller_pci_read(socket, index - 1, reg);
	return true;
}

/* Only called for registers that pci_read() claims. */
bool pci_write(unsigned int bus, unsigned int devfn, unsigned int reg, uint32_t value)
{
	int socket = socket_on(bus), index = find_function(devfn, 0xff);

	if (socket < 0 || index <= 0)
		return true;
	if (config.controller == DISCOVERY && reg == 0x10)
		state.sockets[socket].sizing_bar = value == UINT32_MAX;
	else if (config.controller < ICE_LAKE_SP)
		controller_pci_write(socket, index - 1, reg, value);
	return true;
}
