// SPDX-License-Identifier: MIT
/*
 * The module's totals in CPU scope: known answers, wraps, sharing and rotation.
 *
 * machines: haswell
 */
#include <sys/wait.h>

#include "lib/device.h"
#include "machine/control.h"
#include "workloads/kernels.h"

#define SIZE		(64 << 20)
#define LINES		(SIZE / WORKLOAD_LINE)
#define DEMAND_MISS	0x3fffc00001
#define LOOP		1000000
#define SLACK		3000	/* the test's own instructions between two snapshots */

static void *buffer;
static struct raw a, b;

static void near(uint64_t got, uint64_t expected, const char *what)
{
	tap_between(got, expected - expected / 200, expected + expected / 200, "%s", what);
}

static void test_stream(void)
{
	struct pmutap_event events[] = { raw_event(L3_MISSES, LOW_COUNTERS, 0),
					 raw_event(OFFCORE, LOW_COUNTERS, DEMAND_MISS) };

	tap_require(!RAW_START(&a, events, .flags = PMUTAP_START_IMC,
			       .prefetch_off = PMUTAP_PREFETCH_ALL));
	workload_read(buffer, SIZE, 4);
	raw_snapshot(&a);
	near(raw_cpu(&a, 2)->value[0], 4 * LINES, "load misses, on the CPU that ran");
	near(raw_cpu(&a, 2)->value[1], 4 * LINES, "offcore reads");
	near(raw_socket_sum(&a, PMUTAP_IMC_READS), 4 * LINES, "controller reads");
	tap_equal(raw_cpu(&a, 0)->value[0], 0, "none on another CPU");
	tap_equal(raw_flags(&a), 0, "no flag is set");
	close(a.fd);
}

static void test_select_with_sockets(void)
{
	struct pmutap_event events[] = { raw_event(L3_MISSES, LOW_COUNTERS, 0) };
	struct pmutap_snapshot cpus = { .samples = (uintptr_t)a.samples, .set = 1 };

	tap_require(!RAW_START(&a, events, .flags = PMUTAP_START_IMC, .nr_sets = 2,
			       .prefetch_off = PMUTAP_PREFETCH_ALL));
	cpus.size = a.start.shape.nr_cpus * a.start.shape.cpu_sample_size;
	workload_read(buffer, SIZE, 4);
	tap_equal(raw_ioctl(a.fd, PMUTAP_IOC_SELECT, &cpus), -EMSGSIZE,
		  "a select needs room for the sockets");
	tap_require(!raw_select(&a, PMUTAP_IOC_SELECT, 1));
	tap_equal(raw_cpu(&a, 2)->set, 0, "and without it changes nothing");
	near(raw_cpu(&a, 2)->value[0], 4 * LINES, "it gives the CPUs' counts");
	near(raw_socket_sum(&a, PMUTAP_IMC_READS), 4 * LINES, "and the controller's");
	close(a.fd);
}

static void test_wraps(void)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, LOW_COUNTERS, 0),
					 raw_event(INSTRUCTIONS, PMUTAP_FIXED(0), 0) };
	uint64_t lines = 3840ULL * 2160 * 4 * 60 * 300 / 64;

	tap_require(machine_set("wrap-on-enable=100000") && machine_set("wrap-controller=100000"));
	tap_require(!RAW_START(&a, events, .flags = PMUTAP_START_IMC));
	tap_require(machine_set("wrap-on-enable=0"));
	workload_loop(LOOP);
	workload_read(buffer, SIZE, 1);
	raw_snapshot(&a);
	tap_between(msr_read(2, 0x309), 1, LOOP + 5 * LINES, "the counter has wrapped");
	for (int i = 0; i < 2; i++)
		tap_between(raw_sum(&a, i) - 4 * LINES, LOOP, LOOP + SLACK,
			    "48-bit wrap of a %s counter", i ? "fixed" : "general");
	near(raw_socket_sum(&a, PMUTAP_IMC_READS), LINES, "32-bit wrap of the controller");
	tap_equal(raw_flags(&a), 0, "a wrap is no disturbance");
	close(a.fd);

	/* 9.3 billion lines are two whole wraps, with nobody reading. */
	tap_require(machine_set("display=3840x2160"));
	tap_require(!raw_start(&a, (struct pmutap_start){ .flags = PMUTAP_START_IMC }, NULL, 0));
	sleep(300);
	raw_snapshot(&a);
	near(raw_socket_sum(&a, PMUTAP_IMC_IO), lines, "no wrap is lost while the owner sleeps");
	tap_require(machine_set("display=1x0"));
	close(a.fd);
}

static void test_sharing(void)
{
	struct pmutap_event first[] = {
		raw_event(INSTRUCTIONS, LOW_COUNTERS, 0), raw_event(LOADS, LOW_COUNTERS, 0),
		raw_event(STORES, LOW_COUNTERS, 0),
	};
	struct pmutap_event second[] = { first[0], raw_event(BRANCHES, LOW_COUNTERS, 0) };
	struct pmutap_event third[] = { raw_event(L3_MISSES, LOW_COUNTERS, 0) };
	static struct raw refused;

	tap_require(!RAW_START(&a, first, .period_ns = NSEC_PER_SEC, .name = "first"));
	workload_loop(LOOP);
	tap_equal(RAW_START(&b, second), 0, "five events share four counters");
	workload_loop(2 * LOOP);
	tap_equal(RAW_START(&refused, third), -EBUSY, "one that does not fit is refused");
	tap_ok(refused.start.error.reason == PMUTAP_REASON_COUNTERS_HELD &&
	       refused.start.error.holder_pid == getpid() &&
	       !strcmp(refused.start.error.holder_name, "first"), "and the holder is named");
	raw_snapshot(&a);
	close(a.fd);
	workload_loop(4 * LOOP);
	raw_snapshot(&b);
	near(raw_sum(&a, 0), 3 * LOOP, "the first counts from its own start");
	near(raw_sum(&b, 0), 6 * LOOP, "the second goes on when the first has ended");
	near(raw_sum(&b, 1), 3 * LOOP, "so does its own counter");
	close(b.fd);
}

static void test_rotation(void)
{
	struct pmutap_event events[] = {
		raw_event(INSTRUCTIONS, PMUTAP_FIXED(0), 0), raw_event(INSTRUCTIONS, 1, 0),
		raw_event(BRANCHES, 1, 0), raw_software(PMUTAP_KIND_TIME),
	};

	events[1].set = 0;
	events[2].set = 1;
	events[3].set = 1;
	tap_require(!RAW_START(&a, events, .nr_sets = 2));
	workload_loop(LOOP);
	tap_equal(raw_select(&a, PMUTAP_IOC_SELECT, 1), 0, "a set is selected");
	tap_ok(!raw_cpu(&a, 2)->set && !raw_sum(&a, 2), "the result is the old set's");
	workload_loop(4 * LOOP);
	tap_require(!raw_select(&a, PMUTAP_IOC_SELECT, 0));
	workload_loop(2 * LOOP);
	tap_require(!ioctl(a.fd, PMUTAP_IOC_STOP));
	workload_loop(LOOP);
	raw_snapshot(&a);
	near(raw_sum(&a, 0), 7 * LOOP, "an event outside the sets counts throughout");
	near(raw_sum(&a, 1), 3 * LOOP, "set 0 counts in its slices");
	near(raw_sum(&a, 2), 2 * LOOP, "set 1 counts in its slice");
	tap_between(100 * raw_cpu(&a, 2)->value[3] / raw_cpu(&a, 2)->run_ns, 53, 60,
		    "set 1 has 4/7 of the time");
	tap_equal(raw_flags(&a), PMUTAP_SAMPLE_STOPPED, "the totals are final");
	close(a.fd);
}

static void test_software(void)
{
	struct pmutap_event events[] = {
		raw_software(PMUTAP_KIND_FAULTS), raw_software(PMUTAP_KIND_SWITCHES),
		raw_software(PMUTAP_KIND_MIGRATIONS),
	};
	char *pages = mmap(NULL, 500 * 4096, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	tap_require(pages != MAP_FAILED && !RAW_START(&a, events));
	tap_require(workload_buffer(400 * 4096, WORKLOAD_ANY_NODE));
	tap_ok(watchdog_is_on(), "software events leave the watchdog alone");
	for (int i = 0; i < 500; i++) {
		pages[i * 4096] = 1;
		if (i % 10 == 0)
			tap_require(move_to(i / 10 % 2 + 1));
	}
	raw_snapshot(&a);
	tap_between(raw_cpu(&a, 1)->value[0], 250, 260, "faults are counted where they happen");
	tap_between(raw_sum(&a, 0), 500, 540, "pages that the kernel brings in are no faults");
	tap_between(raw_sum(&a, 1), 100, 400, "a migration takes at least two switches");
	tap_between(raw_sum(&a, 2), 50, 60, "migrations");
	close(a.fd);
}

int main(void)
{
	tap_require(move_to(2));
	buffer = workload_buffer(SIZE, WORKLOAD_ANY_NODE);
	tap_require(buffer);
	workload_flush(buffer, SIZE);
	test_stream();
	test_select_with_sockets();
	test_wraps();
	test_sharing();
	test_rotation();
	test_software();
	return tap_done();
}
