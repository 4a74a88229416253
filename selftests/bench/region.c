// SPDX-License-Identifier: MIT
/*
 * A region's begin and end, against LIKWID's markers in direct mode. The program runs
 * itself once under each. LIKWID is loaded at run time, so that building needs none.
 */
#include <dlfcn.h>

#include "bench/meter.h"
#include "saved/region-file.h"

#define OUTPUT		"/tmp/regions.jsonl"
#define LIKWID		"likwid-perfctr -M 0 -C 0 -m -O -g BR_INST_RETIRED_ALL_BRANCHES:PMC0," \
			"BR_MISP_RETIRED_ALL_BRANCHES:PMC1,LONGEST_LAT_CACHE_REFERENCE:PMC2," \
			"LONGEST_LAT_CACHE_MISS:PMC3 "
#define BRANCHES_CHECKED	(10 * CHECK_BRANCHES)

static void (*begin)(const char *name) = pmutap_region_begin;
static void (*end)(const char *name) = pmutap_region_end;

static void empty_region(void)
{
	begin("solver");
	end("solver");
}

static void measure(void)
{
	printf("cost %f\n", meter(empty_region, MACHINE_THIS_CPU).instructions);
	begin("check");
	workload_loop(2 * BRANCHES_CHECKED);
	end("check");
}

static void *likwid_function(const char *name)
{
	void *library = dlopen("liblikwid.so.5", RTLD_LAZY | RTLD_GLOBAL);
	void *function = library ? dlsym(library, name) : NULL;

	if (!function)
		errx(1, "%s", dlerror());
	return function;
}

static void likwid_call(const char *name)
{
	((void (*)(void))likwid_function(name))();
}

static void measure_likwid(void)
{
	begin = likwid_function("likwid_markerStartRegion");
	end = likwid_function("likwid_markerStopRegion");
	likwid_call("likwid_markerInit");
	measure();
	likwid_call("likwid_markerClose");
}

/* Returns the cost that @command prints, and leaves the last count of branches in LIKWID's table. */
static double run(const char *command, double *branches)
{
	FILE *output = popen(command, "r");
	double cost = 0;
	char line[512];

	tap_require(output);
	while (fgets(line, sizeof(line), output))
		if (sscanf(line, "BR_INST_RETIRED_ALL_BRANCHES,PMC0,%lf", branches) != 1 &&
		    !strncmp(line, "cost ", 5))
			cost = atof(line + 5);
	if (pclose(output) || !cost)
		errx(1, "failed: %s", command);
	return cost;
}

static int find_branches(const struct region_line *line, void *branches)
{
	if (!line->error && !strcmp(line->count.region, "check") &&
	    !strcmp(line->count.event, "r00c4:u"))
		*(double *)branches = line->count.value.number;
	return 0;
}

int main(int argc, char **argv)
{
	double ours, theirs, branches = 0;

	if (argc > 1) {
		if (strcmp(argv[1], "likwid"))
			measure();
		else
			measure_likwid();
		return 0;
	}
	bench_prepare();
	ours = run("PMUTAP_EVENTS=" EVENT_NAMES " PMUTAP_OUTPUT=" OUTPUT " bench-region pmutap",
		   &branches);
	tap_require(!region_file_read(OUTPUT, find_branches, &branches));
	check_count("pmutap", branches, BRANCHES_CHECKED);

	branches = 0;
	tap_require(write_file("/sys/module/msr/parameters/allow_writes", "on"));
	theirs = run(LIKWID "bench-region likwid", &branches);
	check_count("LIKWID", branches, BRANCHES_CHECKED);
	print_row("region begin + end", "instructions", "LIKWID markers", theirs, ours, "100");
	return 0;
}
