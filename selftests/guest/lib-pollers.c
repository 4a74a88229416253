// SPDX-License-Identifier: MIT
/*
 * Readers of the pages against the module's publisher, and the netlink client.
 * machines: haswell
 */
#include <poll.h>
#include <time.h>

#include "lib/children.h"
#include "lib/pmutap.h"
#include "machine/control.h"

#define GUEST_CPUS	4
#define NR_EVENTS	32
#define RING_SIZE	8
#define WORDS		(sizeof(struct pmutap_sample) / 8 + NR_EVENTS)

static struct pmutap_measurement *owner, *watcher;
static const struct pmutap_header *pages;
static uint64_t buffer[RING_SIZE * WORDS];
static struct pmutap_sample *const sample = (void *)buffer;

/* Every value is the run time, so all words of a whole sample but one or two agree. */
static void start(uint64_t period_ns)
{
	struct pmutap_event events[NR_EVENTS];
	struct pmutap_start request = {
		.events = (uintptr_t)events, .nr_events = NR_EVENTS, .period_ns = period_ns,
		.ring_size = RING_SIZE, .name = "shared",
	};

	for (int i = 0; i < NR_EVENTS; i++) {
		events[i] = raw_software(PMUTAP_KIND_TIME);
		strcpy(events[i].label, "time");
	}
	tap_require(!pmutap_measurement_open(&owner) && !pmutap_measurement_start(owner, &request));
	tap_require(!pmutap_measurement_watch(&watcher, "shared") &&
		    !pmutap_measurement_map(watcher, &pages));
}

static void finish(void)
{
	pmutap_measurement_close(watcher);
	pmutap_measurement_close(owner);
}

static bool is_whole(const struct pmutap_sample *copy)
{
	return copy->value[0] == copy->run_ns && copy->value[NR_EVENTS / 2] == copy->run_ns &&
	       copy->value[NR_EVENTS - 1] == copy->run_ns &&
	       (copy->time_ns - pages->shape.start_ns) / pages->period_ns == copy->number;
}

static enum pmutap_freshness freshness(unsigned int cpu)
{
	uint64_t now = now_ns();

	tap_require(!pmutap_pages_read_cpu(pages, cpu, sample));
	return pmutap_sample_freshness(sample, pages->period_ns, now);
}

static void test_race(void)
{
	const struct pmutap_unit *unit = pmutap_pages_cpu(pages, 2);
	unsigned int torn = 0, overlaps = 0;
	struct machine_costs spent;

	spent = machine_costs(MACHINE_THIS_CPU);
	do {
		uint32_t seq = pmutap_load_acquire(&unit->seq);

		torn += pmutap_pages_read_cpu(pages, 2, sample) || !is_whole(sample);
		overlaps += seq & 1 || seq != pmutap_load_acquire(&unit->seq);
	} while (sample->number < 1000);
	spent = machine_costs_since(MACHINE_THIS_CPU, &spent);
	printf("# %u reads overlapped a write\n", overlaps);
	tap_ok(overlaps >= 100, "the reader races the publisher at the shortest period");
	tap_equal(torn, 0, "and never sees a torn sample");
	tap_equal(spent.syscalls, 0, "with no system call");
}

static void test_history(void)
{
	struct pmutap_cursor cursor = pmutap_cursor_cpu(pages, 2);
	uint64_t taken = 0, last = 0;
	unsigned int wrong = 0;

	for (unsigned int round = 0; round <= 40; round++) {
		size_t count;

		usleep(round % 4 * 400);
		if (round == 40)
			tap_require(!pmutap_measurement_stop(owner));
		count = pmutap_cursor_drain(&cursor, buffer, RING_SIZE);
		for (size_t i = 0; i < count; i++) {
			const struct pmutap_sample *next = pmutap_samples_cpu(&pages->shape, buffer, i);

			wrong += !is_whole(next) || next->number < last + (round < 40);
			last = next->number;
		}
		taken += count;
	}
	tap_equal(wrong, 0, "a cursor gets whole samples, in order");
	tap_ok(taken > 100 && cursor.lost > 1000, "it was lapped");
	/* The final sample is one more, and stands in for a deadline that has only just passed. */
	tap_between(taken + cursor.lost + pmutap_cursor_missed(&cursor), last, last + 1,
		    "every deadline was read, lost or missed");
}

/*
 * The serial console is written with interrupts off, which holds up a timer: that of
 * the writer's CPU or, on newer kernels, of the console thread's. The emulated CPUs share
 * one clock, so a busy neighbour makes that last longer.
 */
static void test_stale(void)
{
	pid_t neighbour = child_noise(2), pid = child_fork();
	uint64_t deadline = now_ns() + 500 * NSEC_PER_MSEC, missed;
	struct pmutap_cursor cursor;
	unsigned int cpu = 0;
	char line[900];

	if (!pid) {
		snprintf(line, sizeof(line), "<1>%0890d\n", 0);
		/* Each line of a message gets a time stamp, which makes it longer still. */
		for (size_t i = 8; i < 890; i += 8)
			line[i] = '\n';
		tap_require(move_to(3));
		for (;; usleep(20000))
			write_file("/dev/kmsg", line);
	}
	do {
		cpu = (cpu + 1) % GUEST_CPUS;
		cursor = pmutap_cursor_cpu(pages, cpu);
		missed = pmutap_cursor_missed(&cursor);
	} while (freshness(cpu) != PMUTAP_STALE && now_ns() < deadline);
	tap_ok(now_ns() < deadline, "a poller notices a publisher that is held up");
	child_kill(pid);
	child_kill(neighbour);
	usleep(50000);
	tap_equal(freshness(cpu), PMUTAP_FRESH, "and that it has caught up");
	tap_ok(pmutap_cursor_missed(&cursor) - missed >= PMUTAP_STALE_PERIODS - 1,
	       "the misses are counted");
}

static bool next_notice_is(struct pmutap_netlink *netlink, uint32_t command, uint32_t id)
{
	struct pollfd ready = { .fd = pmutap_netlink_subscribe(netlink), .events = POLLIN };
	struct pmutap_notice notice;

	return poll(&ready, 1, 1000) == 1 && !pmutap_netlink_notice(netlink, &notice) &&
	       notice.command == command && notice.id == id;
}

static void test_listing(struct pmutap_netlink *netlink)
{
	struct pmutap_holder *holders;
	struct pmutap_info info;

	tap_ok(next_notice_is(netlink, PMUTAP_CMD_TAKEN, pages->shape.id), "netlink tells of a start");
	tap_ok(!pmutap_netlink_info(netlink, &info) && info.model == 0x3c &&
	       info.nr_measurements == 1, "describes the machine");
	tap_ok(pmutap_netlink_holders(netlink, &holders) == 1 && holders->id == pages->shape.id &&
	       holders->pid == (uint32_t)getpid() && !strcmp(holders->name, "shared") &&
	       holders->period_ns == pages->period_ns && holders->nr_events == NR_EVENTS,
	       "and lists the measurement");
	free(holders);
}

static unsigned int lines_with(const char *text, const char *words)
{
	unsigned int count = 0;

	for (; (text = strstr(text, words)); text++)
		count++;
	return count;
}

static void test_states(void)
{
	static char text[1 << 20];
	struct pmutap_netlink *netlink;
	FILE *example;

	tap_require(!pmutap_netlink_open(&netlink) && pmutap_netlink_subscribe(netlink) >= 0);
	start(10 * NSEC_PER_MSEC);
	test_listing(netlink);
	example = popen("released-poller shared 100", "r");
	tap_require(example && fgets(text, sizeof(text), example));
	tap_ok(strstr(text, "CPU0 ") && strstr(text, " fresh time="), "the example follows by name");
	tap_ok(!strstr(text, "inexact"), "and finds no flag that it does not know");
	tap_equal(pmutap_measurement_stop(watcher), -EBADF, "a watcher cannot stop the measurement");

	tap_equal(freshness(3), PMUTAP_FRESH, "a sample is fresh");
	tap_require(set_online(3, false));
	usleep(150000);
	tap_equal(freshness(3), PMUTAP_OFFLINE, "a poller notices an offline CPU");
	tap_ok(next_notice_is(netlink, PMUTAP_CMD_CPU_GONE, 3), "as does netlink");
	tap_require(set_online(3, true));
	tap_equal(freshness(3), PMUTAP_FRESH, "and a poller notices its return");

	tap_ok(!pmutap_pages_stopped(pages), "the measurement runs");
	pmutap_measurement_close(owner);
	owner = NULL;
	tap_ok(pmutap_pages_stopped(pages) && freshness(0) == PMUTAP_STOPPED,
	       "a poller notices the stop");
	tap_ok(next_notice_is(netlink, PMUTAP_CMD_RELEASED, pages->shape.id), "as does netlink");
	text[fread(text, 1, sizeof(text) - 1, example)] = '\0';
	tap_ok(!pclose(example) && lines_with(text, " offline ") &&
	       lines_with(text, " stopped ") >= GUEST_CPUS, "the example saw both, and ended");
	finish();
	pmutap_netlink_close(netlink);
	tap_equal(pmutap_measurement_watch(&watcher, "shared"), -ENOENT, "the name is gone");
}

int main(void)
{
	tap_require(move_to(0));
	start(PMUTAP_MIN_PERIOD);
	test_race();
	/* A real-time kernel writes to the console with interrupts on. */
	if (access("/sys/kernel/realtime", F_OK))
		test_stale();
	test_history();
	finish();
	test_states();
	return tap_done();
}
