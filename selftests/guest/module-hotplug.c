// SPDX-License-Identifier: MIT
/*
 * CPUs that go and come back during a measurement.
 *
 * machines: haswell alderlake
 * full-machines: lunarlake meteorlake pantherlake
 * full-kernels: 6.1 6.12-rt backports debug
 */
#include "lib/device.h"
#include "workloads/kernels.h"

#define LOOP	1000000
#define SLACK	5000

static struct pmutap_event events[1];
static struct raw raw;

static void loop_on(int cpu)
{
	tap_require(move_to(cpu));
	workload_loop(LOOP);
	tap_require(move_to(0));
}

static unsigned int cpu_flags(int cpu)
{
	return raw_cpu(&raw, cpu)->flags;
}

static void test_totals(void)
{
	const struct pmutap_header *header;
	const struct pmutap_unit *unit;
	uint64_t head, number;

	tap_require(set_online(1, false));
	tap_require(!RAW_START(&raw, events, .period_ns = 10 * NSEC_PER_MSEC, .ring_size = 4));
	header = raw_map(&raw);
	unit = (const void *)header + header->cpus_offset + 3 * header->cpu_stride;
	loop_on(3);
	tap_require(set_online(3, false));
	head = unit->head;
	for (int i = 0; i < 3; i++)
		tap_require(read(raw.fd, &number, sizeof(number)) == sizeof(number));
	tap_equal(unit->head, head, "an offline CPU's pages stand still, and hold up no reader");
	raw_snapshot(&raw);
	tap_ok(cpu_flags(1) == PMUTAP_SAMPLE_OFFLINE && !raw_cpu(&raw, 1)->run_ns,
	       "a CPU that was never online is only offline");
	tap_equal(cpu_flags(3), PMUTAP_SAMPLE_OFFLINE | PMUTAP_SAMPLE_HOTPLUG,
		  "a CPU that went offline says that too");
	tap_between(raw_cpu(&raw, 3)->value[0], LOOP, LOOP + SLACK, "earlier counts are kept");

	tap_require(set_online(1, true) && set_online(3, true));
	loop_on(1);
	loop_on(3);
	usleep(20000);
	raw_snapshot(&raw);
	tap_between(raw_cpu(&raw, 3)->value[0], 2 * LOOP, 2 * LOOP + SLACK, "and go on afterwards");
	tap_between(raw_cpu(&raw, 1)->value[0], LOOP, LOOP + SLACK, "a CPU that was offline joins");
	tap_ok(unit->head > head, "its pages move again");
	tap_ok(cpu_flags(1) == PMUTAP_SAMPLE_HOTPLUG && cpu_flags(3) == PMUTAP_SAMPLE_HOTPLUG &&
	       !cpu_flags(0) && !cpu_flags(2), "only the CPUs that came or went stay flagged");
	munmap((void *)header, raw.start.shape.map_size);
	close(raw.fd);
}

/* Returns how many CPUs' samples have the SMT flag. */
static unsigned int smt_samples(struct raw *of)
{
	unsigned int nr = 0;

	raw_snapshot(of);
	for (unsigned int rank = 0; rank < of->start.shape.nr_cpus; rank++)
		nr += !!(raw_cpu(of, rank)->flags & PMUTAP_SAMPLE_SMT);
	return nr;
}

/* Where there is SMT, CPU 3 is the sibling of CPU 2. */
static void test_smt(void)
{
	struct pmutap_event time[] = { raw_software(PMUTAP_KIND_TIME) };
	unsigned int smt = raw_info().flags & PMUTAP_INFO_SMT ? PMUTAP_SAMPLE_SMT : 0;
	struct pmutap_attach attach = { .flags = PMUTAP_ATTACH_SLOT };
	uint64_t cpus = 0x1, row[sizeof(struct pmutap_row) / sizeof(uint64_t) + 1];
	struct pmutap_rows rows = { .rows = (uintptr_t)row, .nr_rows = 1 };
	static struct raw software, tasks;
	struct pmutap_row header;
	struct pmutap_slot *slot;

	tap_require(!RAW_START(&raw, events));
	tap_require(set_online(3, false) && set_online(3, true));
	tap_equal(smt_samples(&raw), 0, "SMT that was on at the start is never flagged");
	close(raw.fd);

	tap_require(set_online(1, false) && set_online(3, false));
	tap_require(!RAW_START(&raw, events, .cpus = (uintptr_t)&cpus, .cpus_size = sizeof(cpus)));
	tap_require(!RAW_START(&software, time));
	tap_require(!RAW_START(&tasks, events, .flags = PMUTAP_START_TASKS | PMUTAP_START_RDPMC) &&
		    !ioctl(tasks.fd, PMUTAP_IOC_ATTACH, &attach));
	slot = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, tasks.fd, attach.slot_offset);
	tap_require(slot != MAP_FAILED && set_online(2, false) && set_online(2, true));
	tap_equal(smt_samples(&raw) + slot->flags, 0, "a CPU that comes without a sibling is no SMT");

	tap_require(set_online(3, true) && set_online(3, false));
	tap_equal(slot->flags, smt, "a sibling that came and went is flagged in a slot");
	tap_require(!ioctl(tasks.fd, PMUTAP_IOC_ROWS, &rows));
	memcpy(&header, row, sizeof(header));
	tap_equal(header.flags, smt, "in a row");
	tap_equal(smt_samples(&tasks), smt ? 4 : 0, "in the samples of tasks");
	tap_equal(smt_samples(&raw), !!smt, "and in those of another core");
	tap_equal(smt_samples(&software), 0, "but not without core events");
	tap_equal(raw_flags(&tasks), PMUTAP_SAMPLE_OFFLINE | smt,
		  "hotplug is not flagged in task scope");
	tap_ok(!(raw_info().flags & PMUTAP_INFO_DISTURBED), "and nothing is disturbed");
	munmap(slot, getpagesize());
	close(tasks.fd);
	close(software.fd);
	close(raw.fd);
	tap_require(set_online(1, true) && set_online(3, true));
}

/* The watchdog leaves a mark on the CPU that makes the kernel zero its counter later. */
static void test_dirty_counter(void)
{
	struct pmutap_event cycles[] = { raw_event(0x3c | PMUTAP_CONFIG_USER, PMUTAP_FIXED(1), 0) };
	static struct raw reader;

	tap_require(watchdog_is_on() && set_online(1, false) && !RAW_START(&raw, cycles));
	tap_require(set_online(1, true));
	loop_on(1);
	tap_require(!RAW_START(&reader, cycles, .flags = PMUTAP_START_TASKS | PMUTAP_START_RDPMC));
	loop_on(1);
	raw_snapshot(&raw);
	tap_equal(raw_flags(&raw), PMUTAP_SAMPLE_HOTPLUG,
		  "a CPU that missed the start survives a later RDPMC grant");
	/* The model takes five cycles an instruction. */
	tap_between(raw_cpu(&raw, 1)->value[0], 10 * LOOP, 10 * (LOOP + SLACK), "with its count");
	close(reader.fd);
	close(raw.fd);
}

static void test_prefetchers(void)
{
	static struct raw other;
	struct msr_image before;

	tap_require(write_file(WATCHDOG, "0") && !RAW_START(&raw, events));
	close(raw.fd);
	for (int cpu = 0; cpu < 4; cpu++)
		msr_write(cpu, 0x1a4, 0x4);
	before = msr_image_read();

	tap_require(set_online(1, false) && !RAW_START(&other, events));
	tap_require(!RAW_START(&raw, events, .prefetch_off = 0x5));
	tap_require(set_online(3, false));
	tap_equal(msr_read(2, 0x1a4), 0x5, "prefetchers stay off when a neighbour goes");
	tap_require(set_online(1, true));
	tap_equal(msr_read(1, 0x1a4), 0x5, "and are off on a CPU that comes");
	raw_snapshot(&other);
	tap_ok(raw_cpu(&other, 0)->flags & PMUTAP_SAMPLE_PREFETCH, "other measurements are told");
	close(other.fd);
	tap_ok(RAW_START(&other, events, .prefetch_off = 0x1) == -EBUSY &&
	       other.start.error.reason == PMUTAP_REASON_PREFETCH_HELD, "another setting is refused");
	tap_require(!RAW_START(&other, events, .prefetch_off = 0x5));
	close(raw.fd);
	tap_equal(msr_read(0, 0x1a4), 0x5, "an equal one shares");
	/* When the first core of a type comes back, perf tests a counter and leaves it changed. */
	tap_require(raw_info().nr_types == 1 || set_online(3, true));
	tap_require(set_online(2, false));
	close(other.fd);
	tap_require(set_online(2, true) && set_online(3, true));
	tap_ok(msr_image_holds(&before), "every MSR is restored, also on CPUs that were away");
}

/* Programs that were built for the first release pass 0x3f for all prefetchers. */
static void test_equivalent_settings(void)
{
	static struct raw other;
	const struct pmutap_info info = raw_info();
	bool has_more = (info.type[0].prefetchers | info.type[1].prefetchers) & ~0x3f;

	tap_require(!RAW_START(&raw, events, .prefetch_off = 0x3f));
	tap_equal(msr_read(0, 0x1a4) & 0xf, 0xf, "0x3f switches the prefetchers that it names");
	tap_equal(RAW_START(&other, events, .prefetch_off = PMUTAP_PREFETCH_ALL),
		  has_more ? -EBUSY : 0, "it shares with ALL, unless the CPU has more of them");
	close(other.fd);
	close(raw.fd);
}

static void test_late_core(void)
{
	for (int cpu = 0; cpu < 4; cpu++)
		msr_write(cpu, 0x1a4, cpu < 2 ? 0x5 : 0);
	tap_require(set_online(2, false) && set_online(3, false));
	tap_require(!RAW_START(&raw, events, .prefetch_off = PMUTAP_PREFETCH_ALL));
	tap_require(set_online(2, true) && set_online(3, true));
	close(raw.fd);
	tap_equal(msr_read(2, 0x1a4) | msr_read(3, 0x1a4), 0, "a late core gets its own value back");
}

/* CPU 3 shares the MSR with CPU 2, or else has its own; neither is in the scope. */
static void test_hidden_change(bool online)
{
	uint64_t cpus = 0x1;

	tap_require(set_online(3, !online));
	tap_require(!RAW_START(&raw, events, .prefetch_off = PMUTAP_PREFETCH_L2_STREAM,
			       .cpus = (uintptr_t)&cpus, .cpus_size = sizeof(cpus)));
	msr_write(2, 0x1a4, 0);
	tap_require(set_online(3, online) && !ioctl(raw.fd, PMUTAP_IOC_STOP));
	raw_snapshot(&raw);
	tap_ok(raw_flags(&raw) & PMUTAP_SAMPLE_DISTURBED,
	       "a CPU that goes %s does not hide a changed prefetcher setting",
	       online ? "online" : "offline");
	close(raw.fd);
}

int main(void)
{
	events[0] = raw_event(INSTRUCTIONS, LOW_COUNTERS, 0);
	tap_require(move_to(0));
	test_totals();
	test_smt();
	test_dirty_counter();
	test_prefetchers();
	test_equivalent_settings();
	test_late_core();
	test_hidden_change(false);
	test_hidden_change(true);
	return tap_done();
}
