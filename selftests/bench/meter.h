/* SPDX-License-Identifier: MIT */
/* What the benchmarks of the read paths share: four events, for perf and pmutap alike. */
#ifndef BENCH_METER_H
#define BENCH_METER_H

#include <err.h>
#include <linux/perf_event.h>
#include <sys/resource.h>

#include "lib/children.h"
#include "lib/pmutap.h"
#include "machine/control.h"

/*
 * Branches come first; the checks count those. None is a load event, with which perf
 * would use only half the counters of a Haswell with SMT.
 */
#define NR_EVENTS	4
#define EVENT_NAMES	"r00c4:u,r00c5:u,r4f2e:u,r412e:u"
#define CHECK_BRANCHES	100000

static const uint64_t event_codes[NR_EVENTS] = { 0x00c4, 0x00c5, 0x4f2e, 0x412e };

/* @attr has the members that differ between uses. */
static inline int perf_open(struct perf_event_attr attr, unsigned int event, pid_t pid, int cpu,
			    int group)
{
	int fd;

	attr.size = sizeof(attr);
	attr.type = PERF_TYPE_RAW;
	attr.config = event_codes[event];
	attr.exclude_kernel = 1;
	fd = syscall(SYS_perf_event_open, &attr, pid, cpu, group, 0);
	if (fd < 0)
		err(1, "cannot open a perf event");
	return fd;
}

static inline void must(int err)
{
	if (err < 0)
		errx(1, "%s", pmutap_errmsg());
}

static inline struct pmutap_measurement *start_events(struct pmutap_start start)
{
	struct pmutap_measurement *measurement;
	struct pmutap_event events[NR_EVENTS];

	for (int i = 0; i < NR_EVENTS; i++)
		events[i] = raw_event(event_codes[i] | PMUTAP_CONFIG_USER, LOW_COUNTERS, 0);
	start.events = (uintptr_t)events;
	start.nr_events = NR_EVENTS;
	must(pmutap_measurement_open(&measurement));
	must(pmutap_measurement_start(measurement, &start));
	return measurement;
}

/* A fast path that returns wrong counts gets no row. */
static inline void check_count(const char *who, uint64_t counted, uint64_t expected)
{
	if (counted < expected || counted > expected + expected / 20)
		errx(1, "%s counted %llu, not %llu", who, (unsigned long long)counted,
		     (unsigned long long)expected);
}

struct cost {
	double instructions;
	double wrmsr;
	double syscalls;
	double ipis;
};

/* The cheapest of several rounds, which leaves out timer ticks. */
static __attribute__((noipa, unused)) struct cost meter_rounds(void (*operation)(void), int cpu,
							       int rounds, double calls)
{
	struct machine_costs best = { .instructions = UINT64_MAX };

	for (int round = 0; round < rounds; round++) {
		struct machine_costs spent = machine_costs(cpu);

		for (int call = 0; call < calls; call++)
			operation();
		spent = machine_costs_since(cpu, &spent);
		if (spent.instructions < best.instructions)
			best = spent;
	}
	return (struct cost){ best.instructions / calls, best.wrmsr / calls, best.syscalls / calls,
			      best.ipis / calls };
}

static inline void meter_nothing(void)
{
}

/* The cost of one call, less that of calling an empty function. */
static inline struct cost meter(void (*operation)(void), int cpu)
{
	struct cost cost = meter_rounds(operation, cpu, 15, 20);

	cost.instructions -= meter_rounds(meter_nothing, cpu, 15, 20).instructions;
	return cost;
}

/* On all CPUs, once they have done the work that earlier calls have put off. */
static inline double settled(void (*operation)(void), int rounds, int calls)
{
	usleep(200000);
	return meter_rounds(operation, MACHINE_ALL_CPUS, rounds, calls).instructions -
	       meter_rounds(meter_nothing, MACHINE_THIS_CPU, 3, calls).instructions;
}

static inline double once(void (*operation)(void))
{
	return settled(operation, 1, 1);
}

static inline double best_of_three(void (*operation)(void))
{
	return settled(operation, 3, 1);
}

/* @target is the least ratio of the peer's cost to ours, or "-" if there is none. */
static inline void print_row(const char *path, const char *unit, const char *peer, double theirs,
			     double ours, const char *target)
{
	printf("%s\t%s\t%s\t%.0f\t%.0f\t%s\n", path, unit, peer, theirs, ours, target);
}

/* For a job that no peer does. */
static inline void print_alone(const char *path, double instructions)
{
	printf("%s\tinstructions\t-\t-\t%.0f\t-\n", path, instructions);
}

static inline void bench_prepare(void)
{
	tap_require(write_file(WATCHDOG, "0") && move_to(0));
	/* perf needs a descriptor for each event on each CPU or thread. */
	tap_require(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 50000, 50000 }));
}

#endif
