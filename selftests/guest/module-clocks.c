// SPDX-License-Identifier: MIT
/*
 * TSC, APERF and MPERF. On the emulated machine the TSC runs at 1 GHz, and an instruction adds
 * 5 to APERF and 4 to MPERF. Its hypervisor hides those two.
 *
 * machines: haswell no-pmu
 * options: --no-caches
 */
#include <sys/wait.h>

#include "lib/device.h"
#include "machine/control.h"
#include "workloads/kernels.h"

#define LOOP		10000000
#define MSR_APERF	0xe8
#define NR_SWITCHES	100

enum { TSC, APERF, MPERF, NR_CLOCKS };

static struct pmutap_event clocks[NR_CLOCKS];
static struct raw a, b;

/* The kernel's ticks and the test's own calls add less than 2%. */
static void near(uint64_t got, uint64_t expected, const char *what)
{
	tap_between(got, expected - expected / 1000, expected + expected / 50, "%s", what);
}

static void test_cpus(void)
{
	tap_require(!RAW_START(&a, clocks));
	tap_ok(watchdog_is_on(), "the clocks leave the watchdog alone");
	workload_loop(LOOP);
	usleep(100000);
	raw_snapshot(&a);
	near(raw_cpu(&a, 2)->value[APERF], 5 * LOOP, "APERF counts the cycles of a CPU");
	near(raw_cpu(&a, 2)->value[MPERF], 4 * LOOP, "MPERF counts its reference cycles");
	near(raw_cpu(&a, 3)->value[TSC], raw_cpu(&a, 3)->run_ns, "an idle CPU's TSC goes on");
	tap_between(raw_cpu(&a, 3)->value[APERF], 0, LOOP / 10, "but its APERF does not");
	tap_equal(raw_flags(&a), 0, "no flag is set");
	close(a.fd);
}

static void test_task(void)
{
	pid_t child;

	tap_require(!RAW_START(&a, clocks, .flags = PMUTAP_START_TASKS) && !raw_attach(&a, 0, 0));
	workload_loop(LOOP);
	child = fork();
	if (!child) {
		workload_loop(LOOP);
		_exit(0);
	}
	tap_require(waitpid(child, NULL, 0) == child && move_to(1));
	workload_loop(2 * LOOP);
	tap_require(move_to(2));
	raw_snapshot(&a);
	near(raw_sum(&a, APERF), 5 * 3 * LOOP, "a task's APERF follows it, and leaves others out");
	near(raw_sum(&a, MPERF), 4 * 3 * LOOP, "so does its MPERF");
	near(raw_cpu(&a, 1)->value[TSC], raw_cpu(&a, 1)->run_ns, "its TSC is its run time");
	close(a.fd);
}

/* For each sleep, which is a switch away from this task and one back. */
static uint64_t msr_reads_of_a_sleep(void)
{
	struct machine_costs start = machine_costs(2);

	for (int i = 0; i < NR_SWITCHES; i++)
		usleep(1);
	return (machine_costs_since(2, &start).rdmsr + NR_SWITCHES / 2) / NR_SWITCHES;
}

static void test_costs(void)
{
	struct pmutap_event others[] = { clocks[TSC], raw_software(PMUTAP_KIND_SWITCHES) };
	struct pmutap_event twice[] = { clocks[APERF], clocks[MPERF], clocks[APERF] };
	uint64_t bare = msr_reads_of_a_sleep();

	tap_require(!RAW_START(&a, others, .flags = PMUTAP_START_TASKS) && !raw_attach(&a, 0, 0));
	tap_equal(msr_reads_of_a_sleep(), bare, "without APERF and MPERF, a switch reads no MSR");
	close(a.fd);
	tap_require(!RAW_START(&a, twice, .flags = PMUTAP_START_TASKS) && !raw_attach(&a, 0, 0) &&
		    !RAW_START(&b, clocks, .flags = PMUTAP_START_TASKS) && !raw_attach(&b, 0, 0));
	tap_equal(msr_reads_of_a_sleep(), bare + 4, "five events read each MSR once a switch");
	raw_snapshot(&a);
	tap_equal(raw_sum(&a, 0), raw_sum(&a, 2), "and equal events have equal counts");
	close(a.fd);
	close(b.fd);
}

static void test_reset(void)
{
	tap_require(!RAW_START(&a, clocks));
	workload_loop(LOOP);
	raw_snapshot(&a);
	msr_write(2, MSR_APERF, 0);
	raw_snapshot(&a);
	tap_equal(raw_cpu(&a, 2)->flags, PMUTAP_SAMPLE_DISTURBED, "a clock that is reset is flagged");
	near(raw_cpu(&a, 2)->value[APERF], 5 * LOOP, "and its total does not jump");
	close(a.fd);
}

static void test_hidden(void)
{
	tap_equal(RAW_START(&a, clocks), -ENODEV, "clocks that are hidden are refused");
	tap_ok(a.start.error.reason == PMUTAP_REASON_NO_SUCH_COUNTER && a.start.error.event == APERF,
	       "and the event is named");
	tap_require(!raw_start(&a, (struct pmutap_start){}, clocks, 1));
	usleep(100000);
	raw_snapshot(&a);
	near(raw_cpu(&a, 2)->value[TSC], raw_cpu(&a, 2)->run_ns, "the TSC needs no PMU");
}

int main(void)
{
	uint32_t flags = raw_info().flags;

	tap_require(move_to(2));
	clocks[TSC] = raw_software(PMUTAP_KIND_TSC);
	clocks[APERF] = raw_software(PMUTAP_KIND_APERF);
	clocks[MPERF] = raw_software(PMUTAP_KIND_MPERF);
	tap_equal(flags & (PMUTAP_INFO_TSC | PMUTAP_INFO_APERF),
		  PMUTAP_INFO_TSC | (flags & PMUTAP_INFO_GUEST ? 0 : PMUTAP_INFO_APERF),
		  "the module says which clocks it can read");
	if (flags & PMUTAP_INFO_GUEST) {
		test_hidden();
		return tap_done();
	}
	test_cpus();
	test_task();
	test_costs();
	test_reset();
	return tap_done();
}
