// SPDX-License-Identifier: MIT
/*
 * Totals survive S3, which resets the MSRs of the boot CPU without any hotplug callback.
 * The emulated machine wakes with memory-mapped configuration space switched off, so the
 * kernel is told not to use that.
 *
 * machines: haswell
 * options: --append pci=nommconf
 * full-machines: haswell-ep
 * full-kernels: 6.1 6.12-rt backports
 */
#include "lib/device.h"
#include "workloads/kernels.h"

#define SIZE	(16 << 20)
#define LINES	(SIZE / WORKLOAD_LINE)

static struct raw cpus, tasks;
static void *buffer;

static void stream_on(int cpu)
{
	tap_require(move_to(cpu));
	workload_flush(buffer, SIZE);
	workload_read(buffer, SIZE, 1);
}

int main(void)
{
	struct pmutap_event events[] = { raw_event(L3_MISSES, LOW_COUNTERS, 0) };
	uint64_t reads;

	buffer = workload_buffer(SIZE, WORKLOAD_ANY_NODE);
	tap_require(buffer && !RAW_START(&cpus, events, .flags = PMUTAP_START_IMC,
					 .period_ns = 10 * NSEC_PER_MSEC,
					 .prefetch_off = PMUTAP_PREFETCH_ALL));
	tap_require(!RAW_START(&tasks, events, .flags = PMUTAP_START_TASKS,
			       .prefetch_off = PMUTAP_PREFETCH_ALL) && !raw_attach(&tasks, 0, 0));
	stream_on(0);
	stream_on(3);
	/* A register that the module does not use shows that the state was really lost. */
	msr_write(0, 0xc1, 1234);
	tap_require(write_file("/sys/power/state", "mem"));
	tap_ok(msr_read(0, 0xc1) != 1234, "the machine has slept");

	raw_snapshot(&cpus);
	reads = raw_socket_sum(&cpus, PMUTAP_IMC_READS);
	tap_ok(reads >= 2 * LINES && reads < 6 * LINES, "the controller's total is kept");
	stream_on(0);
	stream_on(3);
	raw_snapshot(&cpus);
	raw_snapshot(&tasks);
	tap_between(raw_cpu(&cpus, 0)->value[0], 2 * LINES, 2 * LINES + 1000, "the boot CPU counts on");
	tap_between(raw_cpu(&cpus, 3)->value[0], 2 * LINES, 2 * LINES + 1000, "so does another");
	tap_between(raw_sum(&tasks, 0), 4 * LINES, 4 * LINES + 2000, "and a task");
	tap_between(raw_socket_sum(&cpus, PMUTAP_IMC_READS) - reads, 2 * LINES, 2 * LINES + 20000,
		    "and the controller");
	tap_equal(raw_flags(&cpus) | raw_flags(&tasks), PMUTAP_SAMPLE_SUSPENDED, "the gap is flagged");
	close(cpus.fd);
	close(tasks.fd);
	tap_equal(msr_read(0, 0x1a4) | msr_read(0, 0x189), 0, "the registers are restored");
	return tap_done();
}
