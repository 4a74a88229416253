// SPDX-License-Identifier: MIT
/* Counts the instructions and L3 misses of a loop with the kernel's header alone. */
#include <err.h>
#include <fcntl.h>
#include <linux/pmutap.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>

#define NR_EVENTS	2

static void read_own(int fd, __u64 *values)
{
	union {
		struct pmutap_row row;
		char room[sizeof(struct pmutap_row) + NR_EVENTS * sizeof(__u64)];
	} own;
	struct pmutap_rows rows = { .rows = (uintptr_t)&own, .nr_rows = 1 };

	if (ioctl(fd, PMUTAP_IOC_OWN_ROW, &rows))
		err(3, "cannot read");
	if (own.row.flags)
		warnx("the counts are not exact: flags %#x", own.row.flags);
	for (int i = 0; i < NR_EVENTS; i++)
		values[i] = own.row.value[i];
}

int main(void)
{
	/* Architectural events: the same umask << 8 | event on every core type. */
	static const __u64 codes[NR_EVENTS] = { 0x00c0, 0x412e };
	struct pmutap_event events[NR_EVENTS] = {
		{ .set = PMUTAP_SET_ALWAYS, .label = "instructions" },
		{ .set = PMUTAP_SET_ALWAYS, .label = "l3-misses" },
	};
	struct pmutap_start start = {
		.events = (uintptr_t)events,
		.nr_events = NR_EVENTS,
		.flags = PMUTAP_START_TASKS,
	};
	struct pmutap_attach attach = { .flags = PMUTAP_ATTACH_SLOT };
	int fd = open(PMUTAP_DEVICE, O_RDWR | O_CLOEXEC);
	__u64 before[NR_EVENTS], after[NR_EVENTS];
	struct pmutap_info info;

	if (fd < 0 || ioctl(fd, PMUTAP_IOC_INFO, &info))
		err(3, "cannot use " PMUTAP_DEVICE);
	for (int i = 0; i < NR_EVENTS; i++) {
		for (__u32 type = 0; type < info.nr_types; type++) {
			events[i].on[type].config = codes[i] | PMUTAP_CONFIG_USER;
			events[i].on[type].counters = PMUTAP_ALL_GENERAL;
		}
	}
	if (ioctl(fd, PMUTAP_IOC_START, &start))
		err(3, "cannot start (enum pmutap_reason %u)", start.error.reason);
	if (ioctl(fd, PMUTAP_IOC_ATTACH, &attach))
		err(3, "cannot attach");

	read_own(fd, before);
	/* 500,000 turns of two instructions. */
	__asm__ volatile("mov $500000, %%ecx; 1: dec %%ecx; jnz 1b" : : : "ecx", "cc");
	read_own(fd, after);

	for (int i = 0; i < NR_EVENTS; i++)
		printf("%llu %s\n", after[i] - before[i], events[i].label);
	return 0;
}
