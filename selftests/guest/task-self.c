// SPDX-License-Identifier: MIT
/*
 * A thread's own counts: exact whatever happens to the thread, and never a fault.
 * machines: haswell alderlake
 * full-machines: lunarlake skylake-sp sapphirerapids arrowlake-h pantherlake
 */
#include <pthread.h>

#include "lib/children.h"
#include "lib/pmutap.h"
#include "machine/control.h"

#define EVENTS		"instructions:u,branches:u"
#define LOOP		3000000
#define READ_COST	150	/* instructions from one reading to the next, at most */
#define SIGNAL_COST	10	/* likewise for a handler that only counts */
#define ALDER_LAKE	0x97
#define GUEST_CPUS	4

static struct pmutap_counters *counters;
static volatile unsigned int signals, moves, steps_back;
static volatile bool pestering;
static pid_t victim;

static void open_counters(const char *events)
{
	if (pmutap_counters_open(&counters, events, NULL))
		printf("# %s\n", pmutap_errmsg());
	tap_require(counters);
}

/* Returns the instructions beyond those of the loop; @branches likewise. */
static int64_t excess(uint64_t instructions, int64_t *branches)
{
	uint64_t before[2], after[2];

	tap_require(!pmutap_counters_read(counters, before));
	workload_loop(instructions);
	tap_require(!pmutap_counters_read(counters, after));
	if (branches)
		*branches = after[1] - before[1] - instructions / 2;
	return after[0] - before[0] - instructions;
}

static void count_signal(int number __attribute__((unused)))
{
	signals++;
}

static void read_in_handler(int number __attribute__((unused)))
{
	static uint64_t last;
	uint64_t values[2];

	signals++;
	steps_back += pmutap_counters_read(counters, values) || values[0] < last;
	last = values[0];
}

/* On a hybrid, this order changes the core type at every move. */
static void *pester(void *unused __attribute__((unused)))
{
	static const int order[GUEST_CPUS] = { 0, 2, 1, 3 };

	while (pestering) {
		cpu_set_t set;

		CPU_ZERO(&set);
		CPU_SET(order[moves++ % GUEST_CPUS], &set);
		sched_setaffinity(victim, sizeof(set), &set);
		tgkill(getpid(), victim, SIGUSR1);
		usleep(200 + moves % 7);
	}
	return NULL;
}

static pthread_t start_pestering(void (*handler)(int))
{
	pthread_t thread;

	signal(SIGUSR1, handler);
	signals = 0;
	moves = 0;
	victim = gettid();
	pestering = true;
	tap_require(!pthread_create(&thread, NULL, pester, NULL));
	/* A new thread may have to wait for longer than the loop takes. */
	while (!signals)
		usleep(100);
	return thread;
}

static void stop_pestering(pthread_t thread)
{
	pestering = false;
	pthread_join(thread, NULL);
}

static void test_loop(const char *how)
{
	pid_t noise[2] = { child_noise(0), child_noise(2) };
	pthread_t thread = start_pestering(count_signal);
	int64_t instructions, branches, slack;

	/* The noise may keep the other thread from running. */
	for (int tries = 0; !tries || (tries < 20 && MIN(moves, signals) < 10); tries++) {
		moves = 0;
		signals = 0;
		instructions = excess(LOOP, &branches);
	}
	stop_pestering(thread);
	child_kill(noise[0]);
	child_kill(noise[1]);
	printf("# N + %lld with %u moves and %u signals\n", (long long)instructions, moves, signals);
	slack = READ_COST + SIGNAL_COST * signals;
	tap_ok(moves >= 10 && signals >= 10, "%s: the loop was moved and signalled", how);
	tap_between(instructions, 0, slack, "%s: N instructions count N and a little", how);
	tap_between(branches, 0, slack, "%s: and N/2 branches", how);
}

/* Nearly every move and signal now lands inside a read. */
static void test_reads_under_fire(void)
{
	pthread_t thread = start_pestering(read_in_handler);
	uint64_t last[2] = {}, now[2], longest = 0;

	pmutap_counters_read(counters, last);
	while (moves < 200) {
		steps_back += pmutap_counters_read(counters, now) || now[0] <= last[0] ||
			      now[1] <= last[1];
		longest = MAX(longest, now[0] - last[0]);
		memcpy(last, now, sizeof(last));
	}
	stop_pestering(thread);
	tap_equal(steps_back, 0, "reads amid moves and reading handlers never fault or step back");
	tap_between(longest, 1, 10 * READ_COST, "and never jump");
}

static uint64_t syscalls_of_a_read(void)
{
	struct machine_costs start;
	uint64_t values[PMUTAP_MAX_SLOT_EVENTS];

	tap_require(move_to(1));
	start = machine_costs(MACHINE_THIS_CPU);
	pmutap_counters_read(counters, values);
	return machine_costs_since(MACHINE_THIS_CPU, &start).syscalls;
}

static void *read_foreign(void *result)
{
	uint64_t values[2];

	*(int *)result = pmutap_counters_read(counters, values);
	return NULL;
}

static void test_owner(void)
{
	pthread_t thread;
	int result;
	pid_t pid;

	tap_require(!pthread_create(&thread, NULL, read_foreign, &result));
	pthread_join(thread, NULL);
	tap_equal(result, -EPERM, "another thread's read is refused");
	pid = child_fork();
	if (!pid) {
		read_foreign(&result);
		pmutap_counters_close(counters);
		open_counters(EVENTS);
		_exit(result != -EPERM || (uint64_t)excess(10000, NULL) > READ_COST);
	}
	tap_equal(child_wait(pid), 0, "so is a child's, which can open its own counters");
	tap_between(excess(10000, NULL), 0, READ_COST, "the parent counts on");
}

static void test_stop(void)
{
	uint64_t before[2], first[2], second[2];

	pmutap_counters_read(counters, before);
	workload_loop(100000);
	tap_require(!pmutap_counters_stop(counters) && !pmutap_counters_read(counters, first));
	workload_loop(100000);
	tap_require(!pmutap_counters_read(counters, second));
	tap_between(first[0] - before[0], 100000, 102000, "the stop keeps the counts");
	tap_equal(second[0], first[0], "and freezes them");
	tap_equal(pmutap_counters_quality(counters, 0, NULL), PMUTAP_EXACT, "they are exact");
	pmutap_counters_close(counters);
}

static void test_wrap(void)
{
	tap_require(machine_set("wrap-on-enable=500000"));
	open_counters(EVENTS);
	tap_require(machine_set("wrap-on-enable=0"));
	tap_between(excess(2000000, NULL), 0, READ_COST, "a wrap of the counter loses nothing");
	pmutap_counters_close(counters);
}

static void test_many_events(void)
{
	uint64_t before[6], after[6];
	int wrong = 0;

	open_counters(EVENTS "," EVENTS "," EVENTS);
	pmutap_counters_read(counters, before);
	workload_loop(100000);
	pmutap_counters_read(counters, after);
	for (int i = 0; i < 6; i++)
		wrong += after[i] - before[i] - (i % 2 ? 50000 : 100000) > READ_COST;
	tap_equal(wrong, 0, "six values each come back in their place");
	pmutap_counters_close(counters);
}

static void test_fallback(void)
{
	allow_rdpmc("0");
	open_counters(EVENTS);
	tap_equal(syscalls_of_a_read(), 1, "where rdpmc is forbidden, a read is one ioctl");
	test_loop("ioctl");
	pmutap_counters_close(counters);
	allow_rdpmc("1");
}

static void test_one_core_type(void)
{
	static char buffer[4096];
	uint64_t hits;

	tap_require(move_to(0));
	open_counters("mem_load_retired.l1_hit:u");
	tap_equal(pmutap_counters_quality(counters, 0, NULL), PMUTAP_EXACT,
		  "a P-core event is exact while the thread stays there");
	tap_require(move_to(3));
	workload_read(buffer, sizeof(buffer), 2000);
	tap_require(!pmutap_counters_read(counters, &hits));
	tap_between(hits, 1, 10000, "it does not count on an E-core");
	tap_equal(pmutap_counters_quality(counters, 0, NULL), PMUTAP_PARTIAL, "and is then partial");
	pmutap_counters_close(counters);
}

int main(void)
{
	open_counters(EVENTS);
	tap_equal(syscalls_of_a_read(), 0, "a read makes no system call");
	test_loop("rdpmc");
	test_reads_under_fire();
	test_owner();
	test_stop();
	test_wrap();
	test_many_events();
	test_fallback();
	if (raw_info().model == ALDER_LAKE)
		test_one_core_type();
	return tap_done();
}
