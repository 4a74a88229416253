// SPDX-License-Identifier: MIT
/*
 * The work that the module must not do: interrupting CPUs on which no counted task runs,
 * sleeping in a start, and reading a counter more than once.
 *
 * The options keep the kernel's own interrupts, threads and workers off CPU 3.
 *
 * machines: haswell
 * options: --no-caches --append nohz_full=3 --append irqaffinity=0 --append isolcpus=3
 * full-machines: haswell-ep
 * full-kernels: 6.1 backports
 */
#include <sys/resource.h>

#include "lib/children.h"
#include "machine/control.h"

#define ISOLATED	3
#define LOOP		1000000
#define SLACK		3000	/* the test's own instructions */
#define PERIOD		(10 * NSEC_PER_MSEC)
#define GUARD_US	1100000	/* without a period, the timer runs once a second */
#define TASKS		PMUTAP_START_TASKS
#define NR_SHARERS	5
#define NR_TWINS	16
#define NR_COUNTERS	2	/* that the twins are on */
#define CANARY_READS	2	/* in each check of the hardware */

static struct pmutap_event plain[1], sets[3], twins[NR_TWINS];
static struct raw raw, sharers[NR_SHARERS];

/* The CPU is halted, so it executes an instruction only after an interrupt. */
static uint64_t isolated_instructions(void)
{
	return machine_costs(ISOLATED).instructions;
}

/* Waits for the kernel to finish what earlier tests have left it to do there. */
static uint64_t isolated_at_rest(void)
{
	uint64_t before;
	int tries = 20;

	do {
		tap_require(tries--);
		before = isolated_instructions();
		usleep(GUARD_US);
	} while (isolated_instructions() != before);
	return before;
}

static void count_elsewhere(struct pmutap_start start, const struct pmutap_rotation *rotation,
			    const char *what)
{
	struct pmutap_rows rows = {};
	uint64_t before;

	/* An idle CPU keeps the address space that it last ran. */
	tap_require(move_to(ISOLATED) && move_to(0));
	before = isolated_at_rest();
	start.flags |= TASKS;
	start.nr_sets = 2;
	tap_require(!raw_start_rotating(&raw, start, sets, ARRAY_SIZE(sets), rotation) &&
		    !raw_attach(&raw, 0, PMUTAP_ATTACH_ROWS));
	tap_require(!(start.flags & PMUTAP_START_WAIT) || !raw_begin(&raw, 0));
	workload_loop(LOOP);
	tap_require(rotation || (!raw_select(&raw, PMUTAP_IOC_SELECT, 1) &&
				 !ioctl(raw.fd, PMUTAP_IOC_ROWS, &rows)));
	usleep(GUARD_US);
	raw_snapshot(&raw);
	close(raw.fd);
	tap_require(raw_sum(&raw, 0) - LOOP < SLACK && !raw_flags(&raw));
	tap_equal(isolated_instructions() - before, 0, "an isolated CPU is left alone %s", what);
}

static void run_elsewhere(const char *command)
{
	uint64_t before = isolated_at_rest();
	char line[256];

	snprintf(line, sizeof(line), "pmutap %s -- sh -c 'workload loop %d; sleep 1.1' 2>/dev/null",
		 command, LOOP);
	tap_require(!system(line));
	tap_equal(isolated_instructions() - before, 0, "and by pmutap %s", command);
}

static void test_elsewhere(void)
{
	const struct pmutap_rotation rotation = raw_slices(200000);

	count_elsewhere((struct pmutap_start){}, NULL, "while a task is counted elsewhere");
	count_elsewhere((struct pmutap_start){ .flags = PMUTAP_START_RDPMC }, NULL, "with rdpmc");
	count_elsewhere((struct pmutap_start){ .period_ns = PERIOD, .ring_size = 4 }, NULL,
			"with pages");
	count_elsewhere((struct pmutap_start){ .flags = PMUTAP_START_IMC | PMUTAP_START_WAIT,
					       .period_ns = PERIOD }, &rotation,
			"with rotation, a delay and the controller");
	run_elsewhere("stat -e r01c4,r02c4,r04c4,r08c4,r10c4,r20c4");
	run_elsewhere("record --period 10ms -o /tmp/quiet.rec");
}

static void visit_isolated(void)
{
	tap_require(move_to(ISOLATED));
	workload_loop(LOOP);
	tap_require(move_to(0));
}

static void test_visit(void)
{
	const struct pmutap_header *header;
	const struct pmutap_sample *latest;
	uint64_t before;

	tap_require(!RAW_START(&raw, plain, .flags = TASKS, .period_ns = PERIOD, .ring_size = 4) &&
		    !raw_attach(&raw, 0, 0));
	header = raw_map(&raw);
	latest = raw_latest(header, ISOLATED);
	usleep(3 * PERIOD / NSEC_PER_USEC);
	tap_ok(latest->flags == PMUTAP_SAMPLE_QUIET && !raw_unit(header, ISOLATED)->head,
	       "a CPU that no task has come to is quiet in the pages");
	tap_equal(msr_read(ISOLATED, 0x189), 0, "and is not programmed");

	visit_isolated();
	tap_equal(latest->flags, 0, "a task that comes wakes it");
	before = isolated_at_rest();
	raw_snapshot(&raw);
	tap_equal(isolated_instructions() - before, 0, "a snapshot does not ask a CPU that it has left");
	tap_equal(latest->flags, PMUTAP_SAMPLE_QUIET, "which is quiet again");
	tap_between(latest->value[0], LOOP, LOOP + SLACK, "with the whole count");
	tap_equal(raw_cpu(&raw, ISOLATED)->value[0], latest->value[0], "in the snapshot too");

	visit_isolated();
	tap_require(!ioctl(raw.fd, PMUTAP_IOC_STOP));
	tap_between(latest->value[0], 2 * LOOP, 2 * LOOP + SLACK, "a second visit adds to the count");
	tap_ok(latest->flags == PMUTAP_SAMPLE_STOPPED && !raw_unit(header, ISOLATED)->missed,
	       "the deadlines in between are not missed");
	tap_equal(msr_read(ISOLATED, 0x189), 0, "the stop restores its registers");
	munmap((void *)header, raw.start.shape.map_size);
	close(raw.fd);
}

/* The kernel may send an IPI of its own at any time, but not in each of these rounds. */
static uint64_t ipis_of_a_start(struct pmutap_start start)
{
	uint64_t least = UINT64_MAX;

	for (int round = 0; round < 5; round++) {
		struct machine_costs before = machine_costs(MACHINE_THIS_CPU);

		tap_require(!raw_start(&raw, start, plain, 1));
		tap_require(!(start.flags & TASKS) || !raw_attach(&raw, 0, 0));
		least = MIN(least, machine_costs_since(MACHINE_THIS_CPU, &before).ipis);
		close(raw.fd);
	}
	return least;
}

static void test_sharing_start(void)
{
	uint64_t own_cpu = 0x1;

	tap_require(!RAW_START(&sharers[0], plain));
	tap_equal(ipis_of_a_start((struct pmutap_start){ .flags = TASKS }), 0,
		  "a start that only shares counters sends no IPI");
	tap_equal(ipis_of_a_start((struct pmutap_start){ .flags = TASKS | PMUTAP_START_RDPMC }), 0,
		  "nor with rdpmc");
	tap_equal(ipis_of_a_start((struct pmutap_start){ .cpus = (uintptr_t)&own_cpu,
							 .cpus_size = sizeof(own_cpu) }), 0,
		  "nor for the caller's CPU");
	tap_equal(ipis_of_a_start((struct pmutap_start){}), 3,
		  "for all CPUs, it sends one to each of the others");
	close(sharers[0].fd);
}

static long sleeps(void)
{
	struct rusage usage;

	tap_require(!getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}

/* Between them, these events need every tracepoint. */
static long sleeps_of_starts(uint32_t flags)
{
	struct pmutap_event events[] = { plain[0], raw_software(PMUTAP_KIND_FAULTS),
					 raw_software(PMUTAP_KIND_MIGRATIONS) };
	long before = sleeps();

	for (int round = 0; round < 20; round++) {
		tap_require(!RAW_START(&raw, events, .flags = flags));
		tap_require(!(flags & TASKS) || !raw_attach(&raw, 0, PMUTAP_ATTACH_INHERIT));
		close(raw.fd);
	}
	return sleeps() - before;
}

static void start_sharers(struct pmutap_start start)
{
	for (int i = 0; i < NR_SHARERS; i++) {
		tap_require(!raw_start(&sharers[i], start, twins, NR_TWINS));
		tap_require(!(start.flags & TASKS) || !raw_attach(&sharers[i], 0, 0));
	}
}

/* Returns how many of the counts are not those of one loop. */
static int stop_sharers(void)
{
	static struct raw before;
	int wrong = 0;

	for (int i = 0; i < NR_SHARERS; i++) {
		before = sharers[i];
		raw_snapshot(&before);
		workload_loop(LOOP);
		raw_snapshot(&sharers[i]);
		close(sharers[i].fd);
		for (int n = 0; n < NR_TWINS; n++)
			wrong += raw_sum(&sharers[i], n) - raw_sum(&before, n) - LOOP / (1 + n % 2) > SLACK;
	}
	return wrong;
}

static void test_reads_of_a_tick(void)
{
	struct machine_costs before;
	const struct pmutap_header *header;
	uint64_t reads, head;

	/* Without a period, one tick a second serves all measurements. */
	start_sharers((struct pmutap_start){});
	before = machine_costs(1);
	usleep(3500000);
	tap_equal(machine_costs_since(1, &before).rdpmc, 3 * (NR_COUNTERS + CANARY_READS),
		  "a tick reads a counter once for %d measurements", NR_SHARERS);
	tap_equal(stop_sharers(), 0, "and each event gets its count");

	tap_require(!RAW_START(&raw, twins, .period_ns = PERIOD, .ring_size = 2));
	header = raw_map(&raw);
	tap_require(read(raw.fd, &head, sizeof(head)) == sizeof(head));
	head = raw_unit(header, 1)->head;
	before = machine_costs(1);
	usleep(10.5 * PERIOD / NSEC_PER_USEC);
	reads = machine_costs_since(1, &before).rdpmc;
	tap_equal(reads, (raw_unit(header, 1)->head - head) * (NR_COUNTERS + CANARY_READS),
		  "and once for a sample of %d events", NR_TWINS);
	munmap((void *)header, raw.start.shape.map_size);
	close(raw.fd);
}

/* Two real-time processes on one CPU yield to each other, and one of them is counted. */
static void test_reads_of_a_switch(void)
{
	struct machine_costs before;
	uint64_t reads;
	pid_t partner;

	tap_require(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	partner = child_fork();
	while (!partner)
		sched_yield();
	start_sharers((struct pmutap_start){ .flags = TASKS });
	sched_yield();
	before = machine_costs(MACHINE_THIS_CPU);
	for (int turn = 0; turn < 10; turn++)
		sched_yield();
	reads = machine_costs_since(MACHINE_THIS_CPU, &before).rdpmc;
	child_kill(partner);
	tap_equal(reads, 2 * 10 * NR_COUNTERS, "a context switch reads each counter once too");
	tap_equal(stop_sharers(), 0, "and each event gets its count");
}

int main(void)
{
	plain[0] = raw_event(INSTRUCTIONS, PMUTAP_GENERAL(3), 0);
	for (int i = 0; i < 3; i++) {
		sets[i] = i ? raw_event(LOADS + i, PMUTAP_GENERAL(0), 0) : plain[0];
		sets[i].set = i ? i - 1U : PMUTAP_SET_ALWAYS;
	}
	for (int i = 0; i < NR_TWINS; i++)
		twins[i] = raw_event(i % 2 ? BRANCHES : INSTRUCTIONS, LOW_COUNTERS, 0);
	tap_require(move_to(0) && watchdog_is_on());
	test_elsewhere();
	test_visit();
	test_sharing_start();
	test_reads_of_a_tick();

	tap_require(write_file(WATCHDOG, "0"));
	tap_equal(sleeps_of_starts(TASKS), 0, "starts that follow each other do not sleep");
	tap_equal(sleeps_of_starts(0), 0, "nor in CPU scope");
	test_reads_of_a_switch();
	return tap_done();
}
