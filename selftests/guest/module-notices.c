// SPDX-License-Identifier: MIT
/*
 * Anybody may subscribe to netlink, so a notice must say what changed and no more.
 * The messages are compared whole.
 *
 * machines: haswell
 */
#include <linux/genetlink.h>
#include <poll.h>
#include <sys/socket.h>

#include "lib/device.h"
#include "lib/pmutap.h"

#define NOBODY		65534
#define GUARD_MS	2000	/* without a period, the controls are read back once a second */

struct notice {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	struct nlattr attribute;
	uint32_t value;
};

static int subscriber;

static void expect(uint8_t command, uint16_t attribute, uint32_t value, const char *what)
{
	struct pollfd ready = { subscriber, POLLIN, 0 };
	struct notice got;

	tap_ok(poll(&ready, 1, GUARD_MS) == 1 &&
	       recv(subscriber, &got, sizeof(got), MSG_TRUNC) == sizeof(got) &&
	       got.generic.cmd == command && got.attribute.nla_type == attribute &&
	       got.value == value && !got.header.nlmsg_pid, "%s", what);
}

int main(void)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, PMUTAP_GENERAL(3), 0) };
	struct pmutap_netlink *netlink;
	static struct raw raw;
	char byte;

	tap_require(!seteuid(NOBODY) && open(PMUTAP_DEVICE, O_RDONLY) < 0 &&
		    !pmutap_netlink_open(&netlink));
	subscriber = pmutap_netlink_subscribe(netlink);
	tap_ok(subscriber >= 0, "a user who is not admitted can subscribe");
	tap_require(!seteuid(0) && move_to(0) && !RAW_START(&raw, events));

	expect(PMUTAP_CMD_TAKEN, PMUTAP_ATTR_ID, raw.start.shape.id, "a start gives only its id");
	msr_write(1, 0x189, 0);
	expect(PMUTAP_CMD_DISTURBED, PMUTAP_ATTR_ID, raw.start.shape.id,
	       "so does an overwritten selector, though nobody reads the counts");
	tap_require(set_online(3, false));
	expect(PMUTAP_CMD_CPU_GONE, PMUTAP_ATTR_CPU, 3, "a CPU that goes gives only its number");
	raw_snapshot(&raw);
	close(raw.fd);
	expect(PMUTAP_CMD_RELEASED, PMUTAP_ATTR_ID, raw.start.shape.id, "a stop gives only its id");
	tap_ok(recv(subscriber, &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN, "nothing else is sent");
	return tap_done();
}
