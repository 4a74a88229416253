// SPDX-License-Identifier: MIT
/*
 * io_uring's threads are created without the usual fork tracepoint, and never leave the
 * kernel. Here they fill uncached memory from /dev/zero, which is one RFO a line.
 *
 * machines: haswell
 */
#include <linux/io_uring.h>
#include <sys/syscall.h>

#include "lib/device.h"
#include "workloads/kernels.h"

#define UNIT		(4 << 20)
#define LINES		(UNIT / WORKLOAD_LINE)
#define SLACK		(LINES / 20)	/* the kernel's own stores that miss the L1 */
#define KERNEL_RFOS	(0xe224 | PMUTAP_CONFIG_KERNEL)

static struct {
	int32_t tid;
	uint32_t flags;
	char comm[PMUTAP_COMM_SIZE];
	uint64_t run_ns;
	uint64_t rfos;
} row[16];

static void *map_ring(int ring, off_t offset)
{
	void *map = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, ring, offset);

	tap_require(map != MAP_FAILED);
	return map;
}

/* A ring has one entry, so the index of a request is always 0. A read may be short. */
static void fill(char *buffer, size_t size, uint32_t ring_flags, uint8_t request_flags)
{
	struct io_uring_params setup = { .flags = ring_flags, .sq_thread_idle = 1 };
	int ring = syscall(SYS_io_uring_setup, 1, &setup), zero = open("/dev/zero", O_RDONLY);
	struct io_uring_sqe *request = map_ring(ring, IORING_OFF_SQES);
	void *queues = map_ring(ring, IORING_OFF_SQ_RING);
	const struct io_uring_cqe *results = queues + setup.cq_off.cqes;
	uint32_t *submitted = queues + setup.sq_off.tail, *seen = queues + setup.cq_off.head;

	for (uint32_t n = 0; size; n++) {
		int done;

		*request = (struct io_uring_sqe){
			.opcode = IORING_OP_READ, .flags = request_flags, .fd = zero,
			.addr = (uintptr_t)buffer, .len = size,
		};
		__atomic_store_n(submitted, n + 1, __ATOMIC_RELEASE);
		tap_require(syscall(SYS_io_uring_enter, ring, 1, 1,
				    IORING_ENTER_GETEVENTS | IORING_ENTER_SQ_WAKEUP, NULL, 0) == 1);
		done = results[n % setup.cq_entries].res;
		__atomic_store_n(seen, n + 1, __ATOMIC_RELEASE);
		tap_require(done > 0);
		buffer += done;
		size -= done;
	}
}

static uint64_t sum_of_rows(unsigned int nr_rows, const char *prefix)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < nr_rows; i++)
		if (!strncmp(row[i].comm, prefix, strlen(prefix)))
			sum += row[i].rfos;
	return sum;
}

int main(void)
{
	struct pmutap_event events[] = { raw_event(KERNEL_RFOS, LOW_COUNTERS, 0) };
	struct pmutap_rows rows = { .rows = (uintptr_t)row, .nr_rows = ARRAY_SIZE(row) };
	char *buffer = workload_buffer(3 * UNIT, WORKLOAD_ANY_NODE);
	static struct raw raw;

	tap_require(buffer);
	workload_flush(buffer, 3 * UNIT);
	tap_require(!RAW_START(&raw, events, .flags = PMUTAP_START_TASKS) &&
		    !raw_attach(&raw, 0, PMUTAP_ATTACH_INHERIT | PMUTAP_ATTACH_ROWS |
					 PMUTAP_ATTACH_NEW_ROWS));
	fill(buffer, UNIT, 0, IOSQE_ASYNC);
	fill(buffer + UNIT, 2 * UNIT, IORING_SETUP_SQPOLL, 0);
	tap_require(!ioctl(raw.fd, PMUTAP_IOC_STOP) && !ioctl(raw.fd, PMUTAP_IOC_ROWS, &rows) &&
		    rows.nr_rows <= ARRAY_SIZE(row));
	raw_snapshot(&raw);

	printf("# known work + %lld\n", (long long)raw_sum(&raw, 0) - 3 * LINES);
	tap_between(raw_sum(&raw, 0), 3 * LINES, 3 * LINES + SLACK, "the tree sums to its known work");
	tap_between(sum_of_rows(rows.nr_rows, "iou-wrk"), LINES, LINES + SLACK,
		    "a worker has its part");
	tap_between(sum_of_rows(rows.nr_rows, "iou-sqp"), 2 * LINES, 2 * LINES + SLACK,
		    "so has a ring's polling thread");
	tap_equal(sum_of_rows(rows.nr_rows, ""), raw_sum(&raw, 0), "the rows add up to the total");
	tap_equal(raw_flags(&raw), PMUTAP_SAMPLE_STOPPED, "which is exact");
	return tap_done();
}
