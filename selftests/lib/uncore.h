/* SPDX-License-Identifier: MIT */
/* Measuring the memory controllers, with the emulated display as traffic of a known rate. */
#ifndef SELFTESTS_UNCORE_H
#define SELFTESTS_UNCORE_H

#include <sys/io.h>

#include "device.h"
#include "machine/control.h"

#define DISPLAY_ON		"display=3840x2160"
#define DISPLAY_OFF		"display=1x0"
#define DISPLAY_LINES_PER_MS	(3840 * 2160 * 4 * 60 / 64 / 1000)
#define CONFIG_ADDRESS_PORT	0xcf8

static inline void uncore_start(struct raw *raw)
{
	tap_require(!raw_start(raw, (struct pmutap_start){ .flags = PMUTAP_START_IMC }, NULL, 0));
}

/* Returns the lasting flags of @socket. */
static inline unsigned int uncore_stop(struct raw *raw, unsigned int socket)
{
	tap_require(!ioctl(raw->fd, PMUTAP_IOC_STOP));
	raw_snapshot(raw);
	close(raw->fd);
	return raw_socket(raw, socket)->flags & ~PMUTAP_SAMPLE_STOPPED;
}

/* Whether a measurement of 100 ms finds the display's reads to 1%, with no flag on any socket. */
static inline bool uncore_counts(void)
{
	static struct raw raw;
	int64_t lines, expected;

	uncore_start(&raw);
	usleep(100000);
	uncore_stop(&raw, 0);
	lines = raw_socket(&raw, 0)->value[PMUTAP_IMC_READS];
	expected = raw_socket(&raw, 0)->run_ns * DISPLAY_LINES_PER_MS / NSEC_PER_MSEC;
	printf("# %lld lines of %lld, flags %#x\n", (long long)lines, (long long)expected,
	       raw_flags(&raw));
	return llabs(lines - expected) < expected / 100 && raw_flags(&raw) == PMUTAP_SAMPLE_STOPPED;
}

/* The kernel holds pci_config_lock while it uses this port, which keeps the last address. */
static inline bool uncore_reads_through_ports(void)
{
	static struct raw raw;
	bool used;

	tap_require(!ioperm(CONFIG_ADDRESS_PORT, 4, 1));
	uncore_start(&raw);
	outl(0, CONFIG_ADDRESS_PORT);
	raw_snapshot(&raw);
	used = inl(CONFIG_ADDRESS_PORT);
	close(raw.fd);
	return used;
}

#endif
