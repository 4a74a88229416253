// SPDX-License-Identifier: MIT
/*
 * Trees of tasks sum to their known work. Each kind of task does its own power of
 * two of it, so a wrong sum says which one is missing.
 * machines: haswell
 * full-machines: alderlake haswell-ep
 */
#include <pthread.h>
#include <sys/auxv.h>

#include "lib/children.h"
#include "lib/pmutap.h"

#define UNIT		500000
#define SLACK		(UNIT * 4 / 5)	/* for starting tasks and programs */
#define SETUID_COPY	"/tmp/task-tree-setuid"
#define TREE		(PMUTAP_ATTACH_GROUP | PMUTAP_ATTACH_INHERIT)

static struct gate gate;

static void start(struct raw *raw, uint64_t config)
{
	struct pmutap_event events[] = { raw_event(config, LOW_COUNTERS, 0) };

	tap_require(!RAW_START(raw, events, .flags = PMUTAP_START_TASKS));
}

static void exec_loop(int units)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", units * UNIT);
	execlp("workload", "workload", "loop", text, NULL);
	_exit(127);
}

static void *thread_work(void *units)
{
	gate_wait(&gate);
	workload_loop((uintptr_t)units * UNIT);
	return NULL;
}

static void *thread_exec(void *units)
{
	exec_loop((uintptr_t)units);
	return NULL;
}

static pthread_t thread_start(void *(*function)(void *), uintptr_t units)
{
	pthread_t thread;

	tap_require(!pthread_create(&thread, NULL, function, (void *)units));
	return thread;
}

/* 1 + 2 + 4 + 8 + 16 + 32 units. */
static void tree(void)
{
	pid_t pid;

	workload_loop(UNIT);
	pthread_join(thread_start(thread_work, 2), NULL);
	pid = vfork();
	if (!pid)
		exec_loop(4);
	tap_require(!child_wait(pid));
	if (!fork()) {
		if (!fork())
			workload_loop(8 * UNIT);
		_exit(0);
	}
	if (!fork()) {
		tap_require(!setuid(NOBODY));
		execl(SETUID_COPY, SETUID_COPY, "setuid", NULL);
		_exit(127);
	}
	pthread_join(thread_start(thread_exec, 32), NULL);
}

/* Runs @body in a child that is attached first. Returns how many descendants failed. */
static int run_attached(struct raw *raw, uint32_t flags, void (*body)(void))
{
	int failures = 0, status;
	pid_t pid, group;

	gate = gate_create();
	pid = child_fork();
	if (!pid) {
		gate_let_go(&gate);
		gate_wait(&gate);
		body();
		_exit(0);
	}
	group = pid;
	tap_require(!setpgid(pid, group) && !raw_attach(raw, pid, flags));
	gate_let_go(&gate);
	while (waitpid(-group, &status, 0) > 0)
		failures += status != 0;
	raw_snapshot(raw);
	return failures;
}

static void test_tree(const char *self)
{
	pid_t noise = child_noise(1);
	char command[256];
	uint64_t total;
	struct raw raw;

	snprintf(command, sizeof(command), "install -m 4755 $(command -v %s) " SETUID_COPY, self);
	tap_require(!system(command));
	start(&raw, INSTRUCTIONS);
	tap_equal(run_attached(&raw, TREE, tree), 0, "every task of the tree ran");
	child_kill(noise);
	printf("# known work + %lld\n", (long long)raw_sum(&raw, 0) - 63 * UNIT);
	tap_between(raw_sum(&raw, 0), 63 * UNIT, 63 * UNIT + SLACK,
		    "thread, vfork, double fork, setuid and exec from a thread sum up, beside noise");
	tap_equal(raw_flags(&raw), 0, "the total is exact");
	tap_equal(ioctl(raw.fd, PMUTAP_IOC_NR_TASKS), 0, "no task is left");

	/* The kernel hands the dead tasks' memory to new ones after a grace period. */
	total = raw_sum(&raw, 0);
	usleep(100000);
	for (int i = 0; i < 32; i++) {
		pid_t pid = child_fork();

		if (!pid)
			_exit(!move_to(i % 4));
		tap_require(!child_wait(pid));
	}
	raw_snapshot(&raw);
	tap_equal(raw_sum(&raw, 0), total, "later tasks outside the tree add nothing");
	close(raw.fd);
}

static void work_then_exec(void)
{
	workload_loop(UNIT);
	if (!fork())
		exec_loop(2);
	exec_loop(4);
}

static void test_flags(void)
{
	static const struct { uint32_t flags; int units; const char *name; } cases[] = {
		{ 0, 5, "without inheritance, a child is left out" },
		{ TREE | PMUTAP_ATTACH_ON_EXEC, 6, "counting can start at each task's exec" },
	};
	struct raw raw;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		start(&raw, INSTRUCTIONS);
		tap_require(!run_attached(&raw, cases[i].flags, work_then_exec));
		tap_between(raw_sum(&raw, 0) - cases[i].units * UNIT, 0, SLACK, "%s", cases[i].name);
		close(raw.fd);
	}
}

static void test_running_threads(void)
{
	struct pmutap_event event = raw_event(INSTRUCTIONS, LOW_COUNTERS, 0);
	struct pmutap_start request = {
		.events = (uintptr_t)&event, .nr_events = 1, .flags = PMUTAP_START_TASKS,
	};
	struct pmutap_measurement *measurement;
	unsigned int found = 0;
	pthread_t threads[3];
	uint64_t rows[64];

	gate = gate_create();
	for (int i = 0; i < 3; i++)
		threads[i] = thread_start(thread_work, i + 1);
	tap_require(!pmutap_measurement_open(&measurement) &&
		    !pmutap_measurement_start(measurement, &request) &&
		    !pmutap_measurement_attach(measurement, getpid(), TREE | PMUTAP_ATTACH_ROWS));
	tap_equal(pmutap_measurement_nr_tasks(measurement), 4, "attaching finds existing threads");
	gate_let_go(&gate);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	tap_require(pmutap_measurement_rows(measurement, rows, 4) == 4);
	for (int i = 0; i < 4; i++) {
		uint64_t value = pmutap_rows_at(&request.shape, rows, i)->value[0];

		if (value % UNIT < 20000)
			found |= BIT(value / UNIT);
	}
	tap_equal(found, 0xf, "each has a row with its own work");
	pmutap_measurement_close(measurement);
}

static void seven_at_once(void)
{
	pthread_t threads[7];

	gate = gate_create();
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		threads[i] = thread_start(thread_work, 1);
	gate_let_go(&gate);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

static void test_small_pool(void)
{
	struct raw raw;

	tap_require(!system("rmmod pmutap && insmod $PMUTAP_KO max_tasks=4"));
	start(&raw, INSTRUCTIONS);
	tap_require(!run_attached(&raw, TREE, seven_at_once));
	tap_between(raw_sum(&raw, 0) - 3 * UNIT, 0, SLACK, "a pool of 4 follows 3 of 7 threads");
	tap_equal(pmutap_flags_quality(raw_flags(&raw), NULL), PMUTAP_PARTIAL,
		  "and the total is partial");
	close(raw.fd);
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		workload_loop(16 * UNIT);
		return getuid() != NOBODY || geteuid() || !getauxval(AT_SECURE);
	}
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	test_tree(argv[0]);
	test_flags();
	test_running_threads();
	test_small_pool();
	return tap_done();
}
