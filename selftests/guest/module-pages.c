// SPDX-License-Identifier: MIT
/*
 * What the pages say about themselves, common deadlines, and waking readers.
 *
 * machines: haswell skylake-sp
 */
#include <poll.h>

#include "lib/device.h"

#define PERIOD	NSEC_PER_MSEC
#define BATCH	8
#define RING	64

static const struct pmutap_header *header;
static struct raw raw;

static const struct pmutap_sample *cpu_entry(unsigned int cpu, uint64_t n)
{
	return (const void *)raw_unit(header, cpu) + header->cpu_ring_offset +
	       n % RING * header->shape.cpu_sample_size;
}

static int poll_events(int fd, int timeout_ms)
{
	struct pollfd wait = { fd, POLLIN, 0 };

	tap_require(poll(&wait, 1, timeout_ms) >= 0);
	return wait.revents;
}

static void test_watching(void)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, LOW_COUNTERS, 0) };
	int watcher = open(PMUTAP_DEVICE, O_RDONLY | O_NONBLOCK);
	struct pmutap_watch watch = { .name = "shown" };
	const struct pmutap_event *described;
	bool on_time = true;
	uint64_t number;

	strcpy(events[0].label, "my label");
	tap_require(!RAW_START(&raw, events, .period_ns = PERIOD, .batch = BATCH, .ring_size = RING,
			       .name = "shown"));
	tap_require(!ioctl(watcher, PMUTAP_IOC_WATCH, &watch));
	header = mmap(NULL, watch.shape.map_size, PROT_READ, MAP_SHARED, watcher, 0);
	tap_require(header != MAP_FAILED);
	described = (const void *)header + header->events_offset;
	tap_ok(header->period_ns == PERIOD && header->clock_id == CLOCK_MONOTONIC &&
	       header->shape.nr_cpus == 4 && !strcmp(described->label, "my label") &&
	       described->on[0].config == INSTRUCTIONS, "the pages describe themselves");

	tap_require(read(raw.fd, &number, 8) == 8 && read(raw.fd, &number, 8) == 8);
	tap_equal(number, 2 * BATCH, "read() waits for a batch");
	for (unsigned int cpu = 0; cpu < 4; cpu++) {
		on_time &= raw_unit(header, cpu)->head >= number && !raw_unit(header, cpu)->missed;
		for (uint64_t n = 0; n < number; n++)
			on_time &= cpu_entry(cpu, n)->number == n + 1 && cpu_entry(cpu, n)->id == cpu &&
				   (cpu_entry(cpu, n)->time_ns - header->shape.start_ns) / PERIOD == n + 1;
	}
	tap_ok(on_time, "by then every CPU has met every deadline");
	tap_equal(poll_events(raw.fd, 0), 0, "a batch is reported once");
	tap_equal(poll_events(watcher, 0), POLLIN, "to each file");
	tap_require(read(watcher, &number, 8) == 8);
	tap_ok(read(watcher, &number, 8) < 0 && errno == EAGAIN, "O_NONBLOCK is honoured");
	tap_equal(poll_events(watcher, 1000), POLLIN, "poll() wakes at the next batch");

	close(raw.fd);
	tap_ok(watchdog_is_on(), "a watcher holds no hardware");
	tap_ok(header->stopped && poll_events(watcher, 0) == POLLHUP && !read(watcher, &number, 8),
	       "and sees the stop");
	tap_equal(cpu_entry(3, raw_unit(header, 3)->head - 1)->flags, PMUTAP_SAMPLE_STOPPED,
		  "the ring ends with the final sample");
	close(watcher);
}

/*
 * The stop can reach a CPU after a deadline but before its timer. This sweeps the time of the
 * stop across a period, in steps shorter than that window, until it has happened often enough.
 */
static void test_stop_before_timer(void)
{
	struct pmutap_event events[] = { raw_software(PMUTAP_KIND_TIME) };
	const unsigned int wanted = 5;
	unsigned int overdue = 0, wrong = 0;

	for (uint64_t delay = 0; delay < PMUTAP_MIN_PERIOD && overdue < wanted; delay += 50) {
		tap_require(!RAW_START(&raw, events, .period_ns = PMUTAP_MIN_PERIOD,
				       .ring_size = RING));
		header = raw_map(&raw);
		while (now_ns() < header->shape.start_ns + 5 * PMUTAP_MIN_PERIOD - delay)
			;
		tap_require(!ioctl(raw.fd, PMUTAP_IOC_STOP));
		for (unsigned int cpu = 0; cpu < 4; cpu++) {
			uint64_t ticks = raw_unit(header, cpu)->head - 1, began, met;
			const struct pmutap_sample *final = cpu_entry(cpu, ticks);

			if (!ticks)
				continue;
			began = final->time_ns - final->run_ns - header->shape.start_ns;
			met = ticks + (final->number > cpu_entry(cpu, ticks - 1)->number);
			overdue += met > ticks;
			wrong += met + raw_unit(header, cpu)->missed !=
				 final->number - began / PMUTAP_MIN_PERIOD;
		}
		munmap((void *)header, raw.start.shape.map_size);
		close(raw.fd);
	}
	tap_ok(overdue >= wanted, "some stops come between a deadline and its timer");
	tap_equal(wrong, 0, "every deadline is either met or missed, and none is both");
}

static void test_slow_controller(void)
{
	struct pmutap_start start = { .flags = PMUTAP_START_IMC, .period_ns = PMUTAP_MIN_PERIOD,
				      .ring_size = RING, .batch = 40 };
	const struct pmutap_sample *second;
	uint64_t number, step;

	tap_require(!raw_start(&raw, start, NULL, 0));
	header = raw_map(&raw);
	tap_require(read(raw.fd, &number, 8) == 8 && !ioctl(raw.fd, PMUTAP_IOC_STOP));
	step = header->socket_period_ns / header->period_ns;
	tap_ok((step > 1) == (header->imc_kind == PMUTAP_IMC_PCI),
	       "only a controller in configuration space gets a longer period (%d times)", (int)step);
	second = (const void *)header + header->sockets_offset + header->socket_ring_offset +
		 header->shape.socket_sample_size;
	tap_equal(second->number, 2 * step, "its samples fall on the CPUs' deadlines");
}

static void test_excluded_cpu(void)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, LOW_COUNTERS, 0) };
	uint64_t cpus = 0x5;
	int64_t before;

	tap_require(!RAW_START(&raw, events, .period_ns = PERIOD, .cpus = (uintptr_t)&cpus,
			       .cpus_size = sizeof(cpus)));
	before = interrupts_of_cpu3("LOC");
	usleep(500000);
	tap_between(interrupts_of_cpu3("LOC") - before, 0, 150,
		    "a CPU outside the scope is not woken");
	raw_snapshot(&raw);
	tap_ok(raw.start.shape.nr_cpus == 2 && raw_cpu(&raw, 1)->id == 2, "nor reported");
	close(raw.fd);
}

int main(void)
{
	tap_require(move_to(0));
	test_watching();
	test_stop_before_timer();
	test_slow_controller();
	test_excluded_cpu();
	return tap_done();
}
