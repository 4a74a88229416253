// SPDX-License-Identifier: MIT
/* Reading all CPUs, from the pages and by snapshot, against one perf group a CPU. */
#include "bench/meter.h"

#define GUEST_CPUS	4
#define RING_SIZE	4096
#define PERIODS		2000

static int leaders[GUEST_CPUS];
static uint64_t groups[GUEST_CPUS][1 + NR_EVENTS];
static struct pmutap_measurement *measurement;
static const struct pmutap_header *pages;
static uint64_t samples[RING_SIZE * (sizeof(struct pmutap_sample) / 8 + NR_EVENTS)];

static void read_perf(void)
{
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		tap_require(read(leaders[cpu], groups[cpu], sizeof(groups[cpu])) > 0);
}

static void read_pages(void)
{
	must(pmutap_pages_read_all(pages, samples));
}

static void read_snapshot(void)
{
	must(pmutap_measurement_snapshot(measurement, samples));
}

static uint64_t branches(void (*operation)(void), int cpu)
{
	operation();
	if (operation == read_perf)
		return groups[cpu][1];
	return pmutap_samples_cpu(&pages->shape, samples, cpu)->value[0];
}

static void check(const char *who, void (*operation)(void))
{
	for (int cpu = GUEST_CPUS - 1; cpu >= 0; cpu--) {
		uint64_t before;

		usleep(250000);
		before = branches(operation, cpu);
		tap_require(move_to(cpu));
		workload_loop(2 * CHECK_BRANCHES);
		usleep(250000);
		check_count(who, branches(operation, cpu) - before, CHECK_BRANCHES);
	}
}

/* What an otherwise idle machine executes while a number of periods pass. */
static double idle_instructions(uint64_t period_ns)
{
	struct machine_costs start = machine_costs(MACHINE_ALL_CPUS);

	usleep(PERIODS * period_ns / NSEC_PER_USEC);
	return machine_costs_since(MACHINE_ALL_CPUS, &start).instructions;
}

static void start(uint64_t period_ns)
{
	measurement = start_events((struct pmutap_start){ .period_ns = period_ns,
							  .ring_size = RING_SIZE });
	must(pmutap_measurement_map(measurement, &pages));
}

/* The mean distance of the samples in us, once every deadline is accounted for. */
static double achieved_period(void)
{
	double longest = 0;

	must(pmutap_measurement_stop(measurement));
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		struct pmutap_cursor cursor = pmutap_cursor_cpu(pages, cpu);
		size_t count = pmutap_cursor_drain(&cursor, samples, RING_SIZE) - 1;
		const struct pmutap_sample *last;

		tap_require(count + 1 && count && !cursor.lost);
		last = pmutap_samples_cpu(&pages->shape, samples, count - 1);
		if (count + pmutap_cursor_missed(&cursor) != last->number)
			errx(1, "CPU %d has deadlines that are neither sampled nor missed", cpu);
		longest = MAX(longest, (last->time_ns - pages->shape.start_ns) / 1000.0 / count);
	}
	return longest;
}

static void select_same(void)
{
	must(pmutap_measurement_select(measurement, 0, samples));
}

/* A change of set interrupts every CPU, and those outside the scope then have nothing to do. */
static double empty_round(void)
{
	struct pmutap_event time = { .kind = PMUTAP_KIND_TIME, .on[0].counters = 1 };
	uint64_t first_cpu = 1;
	struct pmutap_start start = { .events = (uintptr_t)&time, .nr_events = 1, .nr_sets = 1,
				      .cpus = (uintptr_t)&first_cpu, .cpus_size = sizeof(first_cpu) };
	double others;

	must(pmutap_measurement_open(&measurement));
	must(pmutap_measurement_start(measurement, &start));
	others = meter(select_same, MACHINE_ALL_CPUS).instructions -
		 meter(select_same, MACHINE_THIS_CPU).instructions;
	pmutap_measurement_close(measurement);
	return others;
}

int main(void)
{
	struct cost perf, perf_caller, latest, exact, exact_caller;
	double publisher, period, ipis;

	bench_prepare();
	publisher = -idle_instructions(PMUTAP_MIN_PERIOD);
	start(PMUTAP_MIN_PERIOD);
	publisher += idle_instructions(PMUTAP_MIN_PERIOD);
	period = achieved_period();
	pmutap_measurement_close(measurement);

	ipis = empty_round();
	start(100 * NSEC_PER_MSEC);
	check("the pages", read_pages);
	check("the snapshot", read_snapshot);
	latest = meter(read_pages, MACHINE_ALL_CPUS);
	exact = meter(read_snapshot, MACHINE_ALL_CPUS);
	exact_caller = meter(read_snapshot, MACHINE_THIS_CPU);
	pmutap_measurement_close(measurement);
	if (latest.syscalls || latest.ipis || exact.syscalls != 1 || exact.ipis > GUEST_CPUS - 1)
		errx(1, "a read took more system calls or IPIs than it may");

	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		struct perf_event_attr attr = { .read_format = PERF_FORMAT_GROUP };

		leaders[cpu] = perf_open(attr, 0, -1, cpu, -1);
		for (int event = 1; event < NR_EVENTS; event++)
			perf_open(attr, event, -1, cpu, leaders[cpu]);
	}
	check("perf", read_perf);
	perf = meter(read_perf, MACHINE_ALL_CPUS);
	perf_caller = meter(read_perf, MACHINE_THIS_CPU);

	print_row("read all CPUs (no call, no IPI)", "instructions", "perf read()",
		  perf.instructions, latest.instructions, "50");
	print_row("publish a period on all CPUs, timers included", "instructions", "perf read()",
		  perf.instructions, publisher / PERIODS, "-");
	print_row("exact snapshot (1 call, 1 IPI round), caller", "instructions", "perf read()",
		  perf_caller.instructions, exact_caller.instructions, "2");
	print_row("exact snapshot, all CPUs", "instructions", "perf read()", perf.instructions,
		  exact.instructions, "2");
	print_alone("of that, the other CPUs' cost of an IPI that does nothing", ipis);
	/* perf stat takes its interval in whole milliseconds. */
	tap_require(!system("perf stat -a -e r00c4 -I 1 --interval-count 2 -o /dev/null") &&
		    system("perf stat -a -e r00c4 -I 0.1 --interval-count 2 2>/dev/null"));
	print_row("shortest period", "us", "perf stat -I", 1000, period, "10");
	return 0;
}
