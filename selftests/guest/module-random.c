// SPDX-License-Identifier: MIT
/*
 * Seeded random ioctl, mmap, read and netlink calls: valid requests with a few
 * bits or words damaged, so that they get past the first check. KASAN and lockdep
 * watch, and afterwards nothing may be left.
 *
 * machines: haswell
 * kernels: debug
 * options: --no-caches
 * full-machines: alderlake lunarlake haswell-ep arrowlake-h
 * full-kernels: 6.12 6.12-rt
 */
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "lib/device.h"

#define NR_FILES	6

static int files[NR_FILES];
static unsigned int nr_started, nr_mapped, nr_answered;
static uint64_t room[65536];

static uint32_t pick(uint32_t below)
{
	return lrand48() % below;
}

static void damage(void *data, size_t size)
{
	static const uint32_t edges[] = { 0, 1, 2, 255, 256, 1024, 4096, 0x7fffffff, 0xffffffff };

	while (size >= 4 && pick(3) == 0) {
		uint32_t *word = (uint32_t *)data + pick(size / 4);

		*word = pick(2) ? edges[pick(ARRAY_SIZE(edges))] : *word ^ 1U << pick(32);
	}
}

static void random_start(int fd)
{
	struct pmutap_start start = { .flags = pick(8), .nr_events = pick(6), .nr_sets = pick(3) };
	struct pmutap_event events[8] = {};
	uint64_t cpus = pick(16);

	for (unsigned int i = 0; i < start.nr_events; i++) {
		if (pick(4) == 0)
			events[i] = raw_software(1 + pick(PMUTAP_NR_KINDS - 1));
		else
			events[i] = raw_event(INSTRUCTIONS + pick(3), 1 + pick(15), 0);
		if (start.nr_sets && pick(2))
			events[i].set = pick(start.nr_sets);
		if (pick(4) == 0)
			damage(&events[i], offsetof(struct pmutap_event, label));
	}
	if (pick(2)) {
		start.period_ns = (50 + pick(100)) * NSEC_PER_MSEC;
		start.ring_size = 1 << pick(6);
		start.name[0] = pick(2) ? 'a' + pick(3) : 0;
	}
	if (pick(4) == 0) {
		start.cpus = (uintptr_t)&cpus;
		start.cpus_size = 1 + pick(8);
	}
	start.prefetch_off = pick(4) ? 0 : pick(4);
	start.events = (uintptr_t)events;
	damage(&start, offsetof(struct pmutap_start, shape));
	/* Valid, but too slow here: the debug kernel would do nothing else. */
	if (start.period_ns >= PMUTAP_MIN_PERIOD && start.period_ns < 20 * NSEC_PER_MSEC)
		return;
	if (start.ring_size > 4096 && start.ring_size < PMUTAP_MAX_MAPPED)
		return;
	nr_started += !ioctl(fd, PMUTAP_IOC_START, &start);
}

/* Addresses are either right or unmapped, so that the kernel never writes over the test. */
static void random_ioctl(int fd)
{
	uint64_t address = pick(8) ? (uintptr_t)room : pick(4096);
	struct pmutap_snapshot snapshot = { address, sizeof(room) >> pick(16), pick(3) };
	struct pmutap_attach attach = { .pid = pick(3) ? 0 : pick(100), .flags = pick(2) ? pick(17) : 0x2a };
	struct pmutap_rows rows = { .rows = address, .nr_rows = pick(100), .rotating_size = !pick(20) };
	struct pmutap_watch watch = { .name = { 'a' + pick(3) } };
	const struct {
		unsigned long command;
		void *argument;
	} calls[] = {
		{ PMUTAP_IOC_SNAPSHOT, &snapshot }, { PMUTAP_IOC_SELECT, &snapshot },
		{ PMUTAP_IOC_ATTACH, &attach }, { PMUTAP_IOC_ATTACH, &attach },
		{ PMUTAP_IOC_ROWS, &rows }, { PMUTAP_IOC_OWN_ROW, &rows },
		{ PMUTAP_IOC_WATCH, &watch }, { PMUTAP_IOC_INFO, (void *)(uintptr_t)address },
		{ PMUTAP_IOC_DETACH, NULL }, { PMUTAP_IOC_NR_TASKS, NULL },
		{ pick(3) ? _IOC(pick(4), PMUTAP_IOC_TYPE, 0x80 + pick(16), pick(64)) : PMUTAP_IOC_STOP,
		  NULL },
	};
	unsigned int call = pick(ARRAY_SIZE(calls));

	damage(&attach, sizeof(attach));
	damage(watch.name, sizeof(watch.name));
	ioctl(fd, calls[call].command, pick(20) ? calls[call].argument : NULL);
}

static void random_map(int fd)
{
	off_t offset = (pick(2) ? PMUTAP_MAX_MAPPED : 0) + 4096L * pick(3);
	size_t size = 4096 * (1 + pick(3));
	char *map = mmap(NULL, size, pick(4) ? PROT_READ : pick(8),
			 pick(8) ? MAP_SHARED : MAP_PRIVATE, fd, offset);

	if (map == MAP_FAILED)
		return;
	nr_mapped++;
	/* The slot may be freed under its mapping. */
	random_ioctl(fd);
	tap_require(!mprotect(map, size, PROT_READ));
	memcpy(room, map, size);
	munmap(map, size);
}

static struct nlmsghdr *netlink_header(uint16_t family, uint16_t flags, uint8_t command)
{
	struct nlmsghdr *header = mnl_nlmsg_put_header(room);
	struct genlmsghdr *generic = mnl_nlmsg_put_extra_header(header, sizeof(*generic));

	header->nlmsg_type = family;
	header->nlmsg_flags = NLM_F_REQUEST | flags;
	generic->cmd = command;
	generic->version = 1;
	return header;
}

static uint16_t netlink_family(struct mnl_socket *socket)
{
	struct nlmsghdr *header = netlink_header(GENL_ID_CTRL, 0, CTRL_CMD_GETFAMILY);
	struct nlattr *attribute;
	uint16_t family = 0;

	mnl_attr_put_strz(header, CTRL_ATTR_FAMILY_NAME, PMUTAP_GENL_NAME);
	tap_require(mnl_socket_sendto(socket, header, header->nlmsg_len) > 0 &&
		    mnl_socket_recvfrom(socket, room, sizeof(room)) > 0);
	mnl_attr_for_each(attribute, header, sizeof(struct genlmsghdr))
		if (mnl_attr_get_type(attribute) == CTRL_ATTR_FAMILY_ID)
			family = mnl_attr_get_u16(attribute);
	tap_require(family);
	return family;
}

/* Only the payload is damaged, so every message goes to the module's own family. */
static void random_netlink(struct mnl_socket *socket, uint16_t family)
{
	struct nlmsghdr *header = netlink_header(family, pick(2) ? NLM_F_DUMP : 0, pick(4));

	while (pick(3) == 0)
		mnl_attr_put(header, pick(PMUTAP_NR_ATTRS + 2), pick(sizeof(files)), files);
	damage(mnl_nlmsg_get_payload(header), mnl_nlmsg_get_payload_len(header));
	mnl_socket_sendto(socket, header, header->nlmsg_len);
	while (mnl_socket_recvfrom(socket, room, sizeof(room)) > 0)
		nr_answered += header->nlmsg_type == family;
}

static void reopen(int *fd)
{
	close(*fd);
	*fd = open(PMUTAP_DEVICE, (pick(6) ? O_RDWR : O_RDONLY) | O_NONBLOCK);
}

int main(void)
{
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_NONBLOCK);
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, LOW_COUNTERS, 0) };
	unsigned int rounds = getenv("PMUTAP_FULL") ? 30000 : 1200;
	struct msr_image before;
	static struct raw raw;
	uint16_t family;

	tap_require(socket && write_file(WATCHDOG, "0") && !RAW_START(&raw, events));
	close(raw.fd);
	before = msr_image_read();
	family = netlink_family(socket);
	srand48(1);
	memset(files, -1, sizeof(files));
	for (unsigned int round = 0; round < rounds; round++) {
		int *fd = &files[pick(NR_FILES)];
		uint32_t action = pick(20);

		if (action < 2 || *fd < 0)
			reopen(fd);
		if (action < 5)
			random_start(*fd);
		else if (action < 15)
			random_ioctl(*fd);
		else if (action < 18)
			random_map(*fd);
		else if (action < 19)
			random_netlink(socket, family);
		else
			tap_require(read(*fd, room, pick(16)) <= 8);
	}
	for (int i = 0; i < NR_FILES; i++)
		close(files[i]);
	mnl_socket_close(socket);

	tap_ok(nr_started > rounds / 100 && nr_mapped && nr_answered,
	       "the calls reach deep: %u starts, %u mappings, %u replies", nr_started, nr_mapped,
	       nr_answered);
	tap_ok(!raw_info().nr_measurements && msr_image_holds(&before), "nothing is left");
	tap_equal(syscall(SYS_delete_module, "pmutap", O_NONBLOCK), 0, "the module unloads");
	return tap_done();
}
