// SPDX-License-Identifier: MIT
/*
 * Anybody may use netlink, so a notice must say what changed and no more, and a reply must not
 * tell a user who is not admitted what is counted. The messages are compared whole.
 *
 * machines: haswell
 */
#include <linux/genetlink.h>
#include <poll.h>
#include <sys/socket.h>

#include "lib/device.h"
#include "lib/pmutap.h"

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

/* What is left must be the machine's description, and that some measurement runs. */
static bool hides_counters(const struct pmutap_info *info)
{
	const struct pmutap_core_type *type = &info->type[0], blank = {};

	return info->nr_measurements == 1 && type->counters && !type->free && !type->shared &&
	       !type->extras_free && !type->extras_shared &&
	       !memcmp(type->held, blank.held, sizeof(blank.held)) &&
	       !memcmp(type->extra_value, blank.extra_value, sizeof(blank.extra_value));
}

static void ask(uid_t opener, uid_t caller, uint32_t id, const char *who)
{
	const struct pmutap_holder bare = { .id = id, .prefetch_off = PMUTAP_PREFETCH_L2_STREAM };
	struct pmutap_netlink *netlink;
	struct pmutap_holder *holder;
	struct pmutap_info info;

	tap_require(!seteuid(opener) && !pmutap_netlink_open(&netlink) && !seteuid(0) &&
		    !seteuid(caller) && !pmutap_netlink_info(netlink, &info) &&
		    pmutap_netlink_holders(netlink, &holder) == 1 && !seteuid(0));
	if (opener || caller) {
		tap_ok(!memcmp(holder, &bare, sizeof(bare)), "%s sees only an id and a state", who);
		tap_ok(hides_counters(&info), "and no encoding");
	} else {
		tap_ok(!strcmp(holder->name, "secret") && holder->pid == (uint32_t)getpid() &&
		       holder->counters == PMUTAP_GENERAL(3), "%s sees a name and an owner", who);
		tap_ok(info.type[0].held[3].config == OFFCORE && info.type[0].extra_value[0] == 0x10001,
		       "and the encodings");
	}
	free(holder);
	pmutap_netlink_close(netlink);
}

static void test_replies(void)
{
	struct pmutap_event events[] = { raw_event(OFFCORE, PMUTAP_GENERAL(3), 0x10001) };
	struct pmutap_info info;
	static struct raw raw;

	tap_require(!RAW_START(&raw, events, .period_ns = NSEC_PER_SEC, .name = "secret",
			       .prefetch_off = PMUTAP_PREFETCH_L2_STREAM));
	ask(0, 0, raw.start.shape.id, "root");
	ask(NOBODY, NOBODY, raw.start.shape.id, "a user who is not admitted");
	ask(0, NOBODY, raw.start.shape.id, "that user with root's socket");
	ask(NOBODY, 0, raw.start.shape.id, "root with that user's socket");
	tap_require(!seteuid(NOBODY) && !ioctl(raw.fd, PMUTAP_IOC_INFO, &info) && !seteuid(0));
	tap_ok(hides_counters(&info), "the ioctl hides the encodings from that user too");
	close(raw.fd);
}

int main(void)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, PMUTAP_GENERAL(3), 0) };
	struct pmutap_netlink *netlink;
	static struct raw raw;
	char byte;

	test_replies();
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
