// SPDX-License-Identifier: MIT
/*
 * verify's judgement of readings such as silicon gives and the emulated machine does not:
 * events that are a few percent off, loads that stray to other caches, and real latencies.
 */
#include <math.h>
#include <string.h>

#include "events/util.h"
#include "lib/tap.h"
#include "verify/probe.h"

#define SIZE	100000

static const double latencies[NR_SUPPLIERS] = { 4, 14, 60, 90, 250, 300, 400 };
static struct pmutap_machine machine;
static struct verify_trial trial;

/* Of the accesses meant for the L2 or L3, @inward go one cache nearer and @outward further. */
static void read_silicon(double inward, double outward)
{
	memset(&trial, 0, sizeof(trial));
	strcpy(trial.pmu, "cpu");
	trial.counters = 0xf;
	trial.prefetchers_off = true;
	verify_choose_probes(&trial, &machine, 0, true);
	for (unsigned int i = 0; i < NR_WORKLOADS; i++)
		trial.sizes[i] = SIZE;
	for (struct verify_probe *probe = trial.probes; probe < trial.probes + trial.nr_probes;
	     probe++) {
		double bias = 0.96 + 0.08 * drand48();

		for (unsigned int i = 0; i < NR_WORKLOADS; i++) {
			enum verify_supplier home = verify_workloads[i].supplier;
			unsigned int suppliers = verify_workloads[i].pattern == PATTERN_WRITE ?
					      probe->stores : probe->loads;
			double shares[NR_SUPPLIERS] = {}, share = 0;
			struct verify_reading *reading = &probe->readings[i];

			if (!verify_applies(&trial, probe, i))
				continue;
			shares[home] = 1;
			if (home == AT_L2 || home == AT_L3) {
				shares[home] -= inward + outward;
				shares[home - 1] = inward;
				shares[home == AT_L2 ? AT_L3 : AT_LOCAL] = outward;
			}
			for (int supplier = 0; supplier < NR_SUPPLIERS; supplier++) {
				share += suppliers & BIT(supplier) ? shares[supplier] : 0;
				reading->ticks += SIZE * shares[supplier] * latencies[supplier];
			}
			if (probe->kind != PROBE_MEMORY)
				share = probe->kind == PROBE_BRANCHES ? 0.5 : 1;
			reading->counters = 0xf;
			for (int counter = 0; counter < 4; counter++)
				reading->count[counter] = SIZE * (share * bias + 0.003 * drand48());
		}
	}
}

/* Scales an event in the workloads whose names hold @part. */
static void scale_in(const char *part, const char *name, double factor)
{
	for (unsigned int i = 0; i < trial.nr_probes; i++)
		for (unsigned int j = 0; j < NR_WORKLOADS && !strcmp(trial.probes[i].name, name); j++)
			for (int counter = 0; counter < 4; counter++)
				if (strstr(verify_workloads[j].name, part))
					trial.probes[i].readings[j].count[counter] *= factor;
}

static void scale(const char *name, double factor)
{
	scale_in("", name, factor);
}

/* The events with this verdict, each followed by a blank. */
static const char *judged(enum verify_verdict verdict)
{
	struct verify_report report = {};
	static char names[8192];
	char *end = names;

	tap_require(verify_judge(&trial, &report));
	*end = '\0';
	for (unsigned int i = 0; i < report.nr_rows; i++)
		if (report.rows[i].verdict == verdict)
			end += sprintf(end, "%s ", report.rows[i].event);
	free(report.rows);
	return names;
}

/* Faults that the emulated machine cannot have, as it knows neither a load's width nor eDRAM. */
static void test_hidden_hardware(void)
{
	read_silicon(0.1, 0.1);
	scale_in("AVX", "MEM_LOAD_RETIRED.L2_HIT", 0);
	tap_ok(!strcmp(judged(VERIFY_WRONG), "MEM_LOAD_RETIRED.L2_HIT "),
	       "an event that loses only 256-bit loads is wrong");

	read_silicon(0, 0);
	scale_in("AVX", "MEM_INST_RETIRED.ALL_LOADS", 2);
	tap_ok(!*judged(VERIFY_WRONG), "one that counts both their halves is not");

	read_silicon(0, 0);
	scale_in("outer L1", "MEM_LOAD_RETIRED.L1_HIT", 0);
	tap_ok(!strcmp(judged(VERIFY_WRONG), "MEM_LOAD_RETIRED.L1_HIT "),
	       "L1 hits that leave out the second level are wrong");

	read_silicon(0, 0);
	scale("MEM_LOAD_L3_MISS_RETIRED.LOCAL_DRAM", 0);
	trial.side_lines = INFINITY;
	tap_ok(!*judged(VERIFY_WRONG) && strstr(judged(VERIFY_UNTESTED), "RETIRED.LOCAL_DRAM "),
	       "beside a memory-side cache of unknown size, too few DRAM reads are untested");
	scale("MEM_LOAD_RETIRED.L3_MISS", 0.5);
	tap_ok(!strcmp(judged(VERIFY_WRONG), "MEM_LOAD_RETIRED.L3_MISS "),
	       "but too few L3 misses are still wrong");
}

int main(void)
{
	unsigned int alarms = 0;

	tap_require(!pmutap_machine_from_text(&machine, "6-8F"));
	srand48(1);
	for (int round = 0; round < 100; round++) {
		read_silicon(0.3 * drand48(), 0.3 * drand48());
		alarms += *judged(VERIFY_WRONG) || *judged(VERIFY_UNTESTED);
	}
	tap_equal(alarms, 0, "events that are 4%% off pass, though up to 60%% of the loads stray");

	read_silicon(0.15, 0.1);
	scale("MEM_LOAD_RETIRED.L3_HIT", 0.6);
	tap_ok(!strcmp(judged(VERIFY_WRONG), "MEM_LOAD_RETIRED.L3_HIT "),
	       "straying loads do not hide an event that is 40%% low");

	read_silicon(0, 0);
	scale("branches", 0.9);
	tap_ok(!strcmp(judged(VERIFY_WRONG), "branches "), "the loop's tolerance is tighter");

	read_silicon(0, 0);
	scale("MEM_LOAD_RETIRED.L3_MISS", 0.1);
	trial.prefetchers_off = false;
	tap_ok(!*judged(VERIFY_WRONG) &&
	       !strcmp(judged(VERIFY_UNTESTED), "MEM_LOAD_RETIRED.L3_MISS "),
	       "with prefetchers on, too few misses are untested");

	/* Neighbours take the whole L3, but leave the L2 alone. */
	read_silicon(0, 0.9);
	for (unsigned int i = 0; i < NR_WORKLOADS; i++)
		for (unsigned int j = 0; verify_workloads[i].supplier == AT_L2 && j < trial.nr_probes; j++)
			trial.probes[j].readings[i].counters = 0;
	tap_ok(!*judged(VERIFY_WRONG) && strstr(judged(VERIFY_UNTESTED), "RETIRED.L3_HIT "),
	       "an L3 chase that is as slow as DRAM blames no event");
	test_hidden_hardware();
	return tap_done();
}
