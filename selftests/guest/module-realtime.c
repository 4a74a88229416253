// SPDX-License-Identifier: MIT
/*
 * A real-time task that never yields, with throttling off, keeps every kernel worker
 * off its CPU. A measurement must still start or fail, stop, and die in bounded time.
 * The emulator has to execute each second of waiting, so most of this is in the long form.
 *
 * machines: haswell
 */
#include <pthread.h>

#include "lib/children.h"
#include "lib/pmutap.h"

#define HOG_CPU		3
#define FAIR_SERVER	"/sys/kernel/debug/sched/fair_server/cpu3/runtime"
#define HOG_MS		8000	/* so that a wait without a bound ends too, and fails */
#define BOUND_MS	7000
#define KILL_MS		500
#define LOOP		200000

static struct pmutap_event events[1];
static volatile bool hogging;
static struct raw raw;

static int64_t now_ms(void)
{
	return now_ns() / NSEC_PER_MSEC;
}

static void *hog(void *unused)
{
	int64_t end = now_ms() + HOG_MS;

	tap_require(move_to(HOG_CPU) &&
		    !sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	hogging = true;
	while (hogging && now_ms() < end)
		workload_loop(LOOP);
	return unused;
}

/* A thread of the measuring process, so that granting RDPMC concerns its CPU too. */
static pthread_t hog_start(void)
{
	pthread_t thread;

	tap_require(!pthread_create(&thread, NULL, hog, NULL));
	while (!hogging)
		usleep(1000);
	return thread;
}

static void hog_stop(pthread_t thread)
{
	hogging = false;
	pthread_join(thread, NULL);
	/* Time for whatever was put off. */
	usleep(100000);
}

static void in_time(int64_t since, int64_t bound, const char *what)
{
	int64_t took = now_ms() - since;

	tap_between(took, 0, bound, "%s (%lld ms)", what, (long long)took);
}

static void test_kill(const char *when)
{
	pthread_t thread = hog_start();
	pid_t pid = child_fork();
	int64_t since;

	if (!pid) {
		RAW_START(&raw, events, .flags = PMUTAP_START_TASKS | PMUTAP_START_RDPMC);
		pause();
	}
	usleep(50000);
	since = now_ms();
	child_kill(pid);
	in_time(since, KILL_MS, when);
	hog_stop(thread);
}

/* Returns whether all questions about the state are answered within 50 ms. */
static bool is_answered(uid_t user)
{
	int fd = open(PMUTAP_DEVICE, O_RDONLY);
	pid_t pid = child_fork();

	if (!pid) {
		struct pmutap_netlink *netlink;
		struct pmutap_holder *holders;
		struct pmutap_info info;

		_exit(setuid(user) || ioctl(fd, PMUTAP_IOC_INFO, &info) ||
		      pmutap_netlink_open(&netlink) || pmutap_netlink_info(netlink, &info) ||
		      pmutap_netlink_holders(netlink, &holders) < 0);
	}
	close(fd);
	usleep(50000);
	kill(pid, SIGKILL);
	return !child_wait(pid);
}

/* A start that waits for the watchdog holds the lock that all starts and stops need. */
static void test_lock(void)
{
	pthread_t thread = hog_start();
	pid_t pid = child_fork();

	if (!pid) {
		RAW_START(&raw, events);
		pause();
	}
	usleep(20000);
	tap_ok(is_answered(NOBODY), "a user who is not admitted does not take the lock of a start");
	tap_ok(!is_answered(0), "though root waits for it");
	child_kill(pid);
	hog_stop(thread);
}

static void test_start_with_watchdog(void)
{
	pthread_t thread = hog_start();
	int64_t since = now_ms();
	int ret = RAW_START(&raw, events);

	in_time(since, BOUND_MS, "a start that has to pause the watchdog returns");
	tap_ok(!ret || (ret == -EBUSY && raw.start.error.reason == PMUTAP_REASON_WATCHDOG),
	       "with a measurement, or with that cause");
	since = now_ms();
	raw_info();
	in_time(since, KILL_MS, "and the module still answers");
	hog_stop(thread);
	if (!ret)
		close(raw.fd);
	tap_ok(watchdog_is_on(), "the watchdog is on afterwards");
}

static void test_stop_with_watchdog(void)
{
	pthread_t thread;
	int64_t since;

	tap_require(!RAW_START(&raw, events));
	thread = hog_start();
	since = now_ms();
	close(raw.fd);
	in_time(since, BOUND_MS, "a stop that has to restart the watchdog returns");
	hog_stop(thread);
	tap_ok(watchdog_is_on(), "which is on once the CPU is free");
}

static void test_grant(void)
{
	struct pmutap_attach attach = { .flags = PMUTAP_ATTACH_SLOT };
	const struct pmutap_slot *slot;
	pthread_t thread = hog_start();
	int64_t since = now_ms();

	tap_require(!RAW_START(&raw, events, .flags = PMUTAP_START_TASKS | PMUTAP_START_RDPMC));
	in_time(since, BOUND_MS, "without the watchdog, a start with a grant succeeds");
	tap_require(!raw_ioctl(raw.fd, PMUTAP_IOC_ATTACH, &attach));
	slot = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, raw.fd, attach.slot_offset);
	tap_require(slot != MAP_FAILED);
	tap_ok(slot->seq & 1, "rdpmc is not offered, as it would fault on that CPU");
	munmap((void *)slot, getpagesize());
	hog_stop(thread);

	thread = hog_start();
	since = now_ms();
	close(raw.fd);
	in_time(since, BOUND_MS, "the grant can be given up");
	hog_stop(thread);
}

static void test_counting(void)
{
	pthread_t thread = hog_start();
	int64_t since = now_ms();

	tap_require(!RAW_START(&raw, events));
	usleep(20000);
	tap_require(!ioctl(raw.fd, PMUTAP_IOC_STOP));
	raw_snapshot(&raw);
	close(raw.fd);
	in_time(since, KILL_MS, "without the watchdog, a measurement starts and stops without waiting");
	/* An instruction takes the model 4 ns. */
	tap_between(raw_cpu(&raw, HOG_CPU)->value[0], 4500000, 6500000, "and counts the hog's work");
	hog_stop(thread);
}

int main(void)
{
	bool full = getenv("PMUTAP_FULL");

	events[0] = raw_event(INSTRUCTIONS, LOW_COUNTERS, 0);
	tap_require(move_to(0) && write_file("/proc/sys/kernel/sched_rt_runtime_us", "-1"));
	/* Since Linux 6.12, this is what lets ordinary tasks in. */
	tap_require(access(FAIR_SERVER, F_OK) || write_file(FAIR_SERVER, "0"));
	/* On PREEMPT_RT, a task that starves these stalls RCU for the whole kernel. */
	tap_require(access("/sys/kernel/realtime", F_OK) ||
		    !system("pgrep -x '(rcuc|ktimers)/3' | xargs -n 1 chrt -fp 2"));

	test_kill("SIGKILL ends a start that waits for the watchdog");
	tap_ok(watchdog_is_on(), "which stays on");
	test_lock();
	if (full) {
		test_start_with_watchdog();
		test_stop_with_watchdog();
	}
	tap_require(write_file(WATCHDOG, "0"));
	test_kill("SIGKILL ends a measurement with a grant");
	test_counting();
	if (full)
		test_grant();
	return tap_done();
}
