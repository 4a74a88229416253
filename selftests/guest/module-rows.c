// SPDX-License-Identifier: MIT
/*
 * Rows for threads that are made after the attach, and the moment at which a row is final.
 *
 * machines: haswell
 */
#include <pthread.h>
#include <sys/prctl.h>

#include "lib/children.h"
#include "lib/device.h"
#include "workloads/kernels.h"

#define NR_THREADS	600	/* more than the module keeps ready */
#define STEP		100
#define BASE		20000
#define SLACK		3000
#define TREE		(PMUTAP_ATTACH_INHERIT | PMUTAP_ATTACH_ROWS)

static struct {
	int32_t tid;
	uint32_t flags;
	char comm[PMUTAP_COMM_SIZE];
	uint64_t run_ns;
	uint64_t instructions;
} row[NR_THREADS + 1];

static pid_t tids[NR_THREADS];

static void *work(void *tid)
{
	*(pid_t *)tid = gettid();
	prctl(PR_SET_NAME, "worker");
	workload_loop(BASE + STEP * ((pid_t *)tid - tids));
	return NULL;
}

static unsigned int rows_of_a_tree(uint32_t flags, unsigned int nr_threads, bool with_init)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, LOW_COUNTERS, 0) };
	struct pmutap_rows rows = { .rows = (uintptr_t)row, .nr_rows = ARRAY_SIZE(row) };
	static struct raw raw;
	pthread_t thread;

	tap_require(!RAW_START(&raw, events, .flags = PMUTAP_START_TASKS) &&
		    !raw_attach(&raw, 0, flags));
	if (with_init)
		tap_require(!raw_attach(&raw, 1, flags));
	for (unsigned int i = 0; i < nr_threads; i++)
		tap_require(!pthread_create(&thread, NULL, work, &tids[i]) &&
			    !pthread_join(thread, NULL));
	tap_require(!ioctl(raw.fd, PMUTAP_IOC_ROWS, &rows));
	close(raw.fd);
	return rows.nr_rows;
}

static void *nothing(void *unused)
{
	return unused;
}

static void test_most_rows(void)
{
	struct pmutap_event events[] = { raw_software(PMUTAP_KIND_TIME) };
	static struct raw raw;
	pthread_t thread;

	tap_require(!RAW_START(&raw, events, .flags = PMUTAP_START_TASKS) &&
		    !raw_attach(&raw, 0, TREE | PMUTAP_ATTACH_NEW_ROWS));
	for (unsigned int wanted = 2; wanted <= PMUTAP_MAX_ROWS + 1; wanted++) {
		struct pmutap_rows rows = {};

		tap_require(!pthread_create(&thread, NULL, nothing, NULL) &&
			    !pthread_join(thread, NULL));
		if (wanted < PMUTAP_MAX_ROWS)
			continue;
		tap_require(!ioctl(raw.fd, PMUTAP_IOC_ROWS, &rows));
		raw_snapshot(&raw);
		tap_equal(rows.nr_rows, PMUTAP_MAX_ROWS, "%u threads fill all rows", wanted);
		tap_equal(raw_flags(&raw), wanted > PMUTAP_MAX_ROWS ? PMUTAP_SAMPLE_LOST_TASK : 0,
			  "and only one too many is flagged");
	}
	close(raw.fd);
	/* The kernel's clean-up would take time from the next test's thread. */
	sleep(2);
}

static void read_rows(const struct raw *raw)
{
	struct pmutap_rows rows = { .rows = (uintptr_t)row, .nr_rows = ARRAY_SIZE(row) };

	tap_require(!ioctl(raw->fd, PMUTAP_IOC_ROWS, &rows));
}

static bool is_final(unsigned int index)
{
	return row[index].flags & PMUTAP_SAMPLE_STOPPED;
}

/* A child makes a grandchild and exits. The grandchild works later, on another CPU. */
static void test_final_rows(bool new_rows)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, LOW_COUNTERS, 0) };
	struct gate first = gate_create(), second = gate_create();
	unsigned int last = new_rows;
	static struct raw raw;
	uint64_t total;
	pid_t child;

	tap_require(move_to(0) && !prctl(PR_SET_CHILD_SUBREAPER, 1));
	child = child_fork();
	if (!child) {
		gate_let_go(&first);
		gate_let_go(&second);
		gate_wait(&first);
		if (!fork()) {
			move_to(1);
			gate_wait(&second);
			workload_loop(100 * BASE);
		}
		_exit(0);
	}
	tap_require(!RAW_START(&raw, events, .flags = PMUTAP_START_TASKS) &&
		    !raw_attach(&raw, child, TREE | (new_rows ? PMUTAP_ATTACH_NEW_ROWS : 0)));
	read_rows(&raw);
	tap_ok(!is_final(0), "the row of a task that sleeps is not final");
	gate_let_go(&first);
	child_wait(child);
	read_rows(&raw);
	if (new_rows)
		tap_ok(is_final(0) && !is_final(1), "a row is final when wait() returns");
	else
		tap_ok(!is_final(0), "a row is not final while a descendant adds to it");

	gate_let_go(&second);
	for (int tries = 0; tries < 100000 && !is_final(last); tries++)
		read_rows(&raw);
	total = row[last].instructions;
	tap_ok(is_final(last), "the row becomes final when its last task exits");
	tap_between(total, 100 * BASE, 101 * BASE, "the flag comes with all the work");
	child_wait(-1);
	tap_require(!ioctl(raw.fd, PMUTAP_IOC_STOP));
	read_rows(&raw);
	tap_equal(row[last].instructions, total, "and nothing is added afterwards");
	close(raw.fd);
}

static void *become_true(void *unused)
{
	execl("/bin/true", "true", NULL);
	return unused;
}

/* The thread takes over its leader's id, and the leader exits. */
static void test_exec_by_thread(void)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, LOW_COUNTERS, 0) };
	struct gate gate = gate_create();
	pid_t child = child_fork();
	static struct raw raw;
	pthread_t thread;

	if (!child) {
		gate_let_go(&gate);
		gate_wait(&gate);
		if (!pthread_create(&thread, NULL, become_true, NULL))
			pthread_join(thread, NULL);
		_exit(1);
	}
	tap_require(!RAW_START(&raw, events, .flags = PMUTAP_START_TASKS) &&
		    !raw_attach(&raw, child, TREE | PMUTAP_ATTACH_NEW_ROWS));
	gate_let_go(&gate);
	tap_require(!child_wait(child));
	read_rows(&raw);
	tap_ok(is_final(0) && is_final(1), "after an exec by a thread, both rows become final");
	tap_ok(!strcmp(row[0].comm, "module-rows") && !strcmp(row[1].comm, "true"),
	       "and the thread's row has the name of the new program");
	close(raw.fd);
}

static void *spin(void *result)
{
	tap_require(move_to(1));
	workload_loop(1ULL << 40);
	return result;
}

/* Well within the second after which a timer would bring the row up to date. */
static void test_running_thread(void)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, LOW_COUNTERS, 0) };
	struct pmutap_rows rows = { .rows = (uintptr_t)row, .nr_rows = ARRAY_SIZE(row) };
	static struct raw raw;
	pthread_t thread;
	uint64_t before;

	tap_require(move_to(0) && !RAW_START(&raw, events, .flags = PMUTAP_START_TASKS) &&
		    !raw_attach(&raw, 0, TREE | PMUTAP_ATTACH_NEW_ROWS) &&
		    !pthread_create(&thread, NULL, spin, NULL));
	usleep(10000);
	tap_require(!ioctl(raw.fd, PMUTAP_IOC_ROWS, &rows));
	before = row[1].instructions;
	usleep(10000);
	tap_require(!ioctl(raw.fd, PMUTAP_IOC_ROWS, &rows));
	/* An instruction takes the model 4 ns. */
	tap_between(row[1].instructions - before, 2000000, 2700000,
		    "the row of a thread that runs on another CPU is up to date");

	tap_require(move_to(3) && move_to(0));
	msr_write(3, 0x189, 0);
	tap_require(!ioctl(raw.fd, PMUTAP_IOC_ROWS, &rows));
	tap_equal(row[0].flags, PMUTAP_SAMPLE_DISTURBED,
		  "a CPU that a thread has left is checked");
}

int main(void)
{
	unsigned int right = 0;

	tap_equal(rows_of_a_tree(TREE, 10, false), 1, "by default, descendants have no rows");
	tap_ok(row[0].instructions > 10 * BASE && !strcmp(row[0].comm, "module-rows"),
	       "but add to their ancestor's");

	tap_equal(rows_of_a_tree(TREE | PMUTAP_ATTACH_NEW_ROWS, NR_THREADS, false), NR_THREADS + 1,
		  "on request, each has its own");
	for (unsigned int i = 0; i < NR_THREADS; i++)
		right += row[i + 1].tid == tids[i] && !strcmp(row[i + 1].comm, "worker") &&
			 row[i + 1].instructions - (BASE + STEP * i) < SLACK &&
			 !(row[i + 1].flags & ~PMUTAP_SAMPLE_STOPPED);
	tap_equal(right, NR_THREADS, "in order, with its id, its name and its own count");

	rows_of_a_tree(TREE | PMUTAP_ATTACH_NEW_ROWS, 1, true);
	tap_ok(row[1].tid == 1 && row[2].tid == tids[0], "a new row comes after all attached ones");
	if (getenv("PMUTAP_FULL"))
		test_most_rows();
	test_final_rows(false);
	test_final_rows(true);
	test_exec_by_thread();
	test_running_thread();
	return tap_done();
}
