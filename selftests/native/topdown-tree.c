// SPDX-License-Identifier: MIT
/*
 * The top-down tree on chosen counts: thresholds, the worst path, ties, and what is printed.
 *
 * On Sapphire Rapids each node of levels 1 and 2 is one event over the slots, or what its parent
 * leaves. There are 1,000 slots here, so a count of 450 is 45%. Intel's thresholds are 20% for the
 * back end and memory, 15% for the front end and bad speculation, 10% for core bound and
 * mispredictions, and 70% for retiring.
 */
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/tap.h"
#include "output/topdown.h"
#include "run/state.h"

#define MAX_EVENTS	512

#define SLOTS		"TOPDOWN.SLOTS"
#define RETIRING	"UOPS_RETIRED.SLOTS"
#define FRONT_END	"IDQ_BUBBLES.CORE"
#define BACK_END	"TOPDOWN.BACKEND_BOUND_SLOTS"
#define MEMORY		"TOPDOWN.MEMORY_BOUND_SLOTS"
#define MISPREDICTS	"TOPDOWN.BR_MISPREDICT_SLOTS"

static struct run *run;
static struct topdown topdown;
static struct value values[NR_ROWS][MAX_EVENTS];
static struct place total, *places[] = { &total };
static const struct run_report report = { .elapsed_ns = 1e9, .places = places, .nr_places = 1 };
static char *command[] = { "./solver", "it's a\tb", NULL };
static char text[1 << 16];

/* Gives a run without a device, in which every event has counted 0. */
static int open_tree(const char *cpu, const char *below, unsigned int level)
{
	struct topdown_part parts[PMUTAP_MAX_TYPES];
	int err;

	topdown_unbind(&topdown);
	run_close(run);
	run = calloc(1, sizeof(*run));
	tap_require(run && !pmutap_machine_from_text(&run->machine, cpu));
	run->options.scope.command = command;
	run->list.machine = &run->machine;
	formulas_open(run);
	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
		parts[type] = (struct topdown_part){ true, below, level };
	err = topdown_bind(&topdown, run, parts);
	tap_require(run_nr_events(run) <= MAX_EVENTS);
	total = (struct place){ .name = "all", .types = BIT(run_nr_types(run)) - 1 };
	for (unsigned int row = 0; row < NR_ROWS; row++) {
		total.value[row] = values[row];
		for (unsigned int i = 0; i < MAX_EVENTS; i++)
			values[row][i] = value_exact(0);
	}
	return err;
}

static struct value *count_of(unsigned int row, const char *label)
{
	unsigned int event = 0;

	while (event < run_nr_events(run) && strcmp(run_event(run, event)->label, label))
		event++;
	if (event == run_nr_events(run))
		printf("# %s is not counted\n", label);
	tap_require(event < run_nr_events(run));
	return &values[row][event];
}

static void set(const char *label, double count)
{
	*count_of(ROW_ALL, label) = value_exact(count);
}

static void blur(const char *label, double error)
{
	count_of(ROW_ALL, label)->error = error;
	count_of(ROW_ALL, label)->reasons = REASON(SCALED);
}

/* Bad speculation gets the rest of the slots. */
static void choose(double retiring, double front_end, double back_end, double memory)
{
	tap_require(!open_tree("sapphirerapids", NULL, 2));
	set("cycles", 200);
	set(SLOTS, 1000);
	set(RETIRING, retiring);
	set(FRONT_END, front_end);
	set(BACK_END, back_end);
	set(MEMORY, memory);
}

/* Fills @text. Runs of blanks shrink to one, and none ends a line. @unwrap makes it one line. */
static void print(enum writer_format format, bool all_nodes, bool unwrap)
{
	struct writer out = { .format = format, .separator = "," };
	struct topdown_printer printer = {
		{ &out, run, &(struct view){ .title = "Tree" }, .subject = "chosen counts" },
		&topdown, all_nodes,
	};
	int fd = memfd_create("tree", 0);
	ssize_t size;
	char *to = text;

	tap_require(fd >= 0 && !writer_open(&out, fd));
	topdown_print(&printer, &report);
	topdown_print_advice(&printer, &report, false);
	tap_require(!writer_flush(&out));
	size = pread(fd, text, sizeof(text) - 1, 0);
	tap_require(size > 0 && !writer_close(&out));
	close(fd);
	for (const char *from = text; from < text + size; from++) {
		char c = unwrap && *from == '\n' ? ' ' : *from;

		if ((c == ' ' || c == '\n') && to > text && to[-1] == ' ')
			to--;
		*to++ = c;
	}
	*to = '\0';
}

static void expect(bool present, const char *part, const char *name)
{
	if (!tap_ok(present == !!strstr(text, part), "%s", name))
		printf("# '%s' in:\n%s\n", part, text);
}

static void test_worst_path(void)
{
	struct topdown_part parts[PMUTAP_MAX_TYPES];

	choose(200, 50, 700, 450);
	print(FORMAT_TEXT, false, false);
	expect(true, "+-\nall tma_backend_bound 70.00 <==\nall tma_core_bound 25.00\n"
		     "all tma_memory_bound 45.00 <== bottleneck\n\n",
	       "text has the nodes over their thresholds, and marks the worst path");
	expect(true, "The bottleneck is tma_memory_bound (45.00%).\n\nIntel describes tma_memory_bound",
	       "exact shares leave no doubt");
	expect(true, "\n pmutap topdown --below tma_memory_bound -- ./solver 'it'\\''s a'$'\\011''b'\n",
	       "the next command counts the children, and is quoted for a shell");
	print(FORMAT_TEXT, true, true);
	expect(true, "the Memory subsystem within the Backend", "Intel's description is there");
	expect(true, "tma_frontend_bound 5.00 (under threshold)", "--all-nodes hides nothing");
	print(FORMAT_CSV, false, false);
	expect(true, "\nall,tma_memory_bound,45.0000,%,,exact,,,,2,tma_backend_bound,over,true,\n"
		     "all,tma_bad_speculation,5.0000,%,,exact,,,,1,,under,false,\n",
	       "CSV has every node");
	expect(false, "Intel", "and no prose");
	tap_ok(topdown_descend(&topdown, &total, parts) &&
	       !strcmp(parts[0].below, "tma_memory_bound") && !parts[1].wanted,
	       "--drilldown goes on below the bottleneck");

	choose(500, 50, 250, 0);
	set(MISPREDICTS, 190);
	print(FORMAT_TEXT, false, false);
	expect(true, "The bottleneck is tma_core_bound (25.00%)",
	       "a larger node that is under its threshold is no bottleneck");
	expect(true, "all tma_branch_mispredicts 19.00\n", "a lesser path is shown without a mark");

	choose(650, 100, 150, 0);
	print(FORMAT_TEXT, false, false);
	expect(true, "No node stands out", "there may be no bottleneck");
	expect(true, "all tma_frontend_bound 10.00 (under threshold)\nall tma_retiring 65.00",
	       "level 1 is then shown");
	tap_ok(!topdown_descend(&topdown, &total, parts), "and --drilldown ends");
}

/* Core bound is the back end less memory, so it has the error of memory. */
static void test_doubts(void)
{
	choose(200, 50, 700, 370);
	blur(MEMORY, 21);
	print(FORMAT_TEXT, false, true);
	expect(true, "tma_core_bound 33.00~ 2.10 <== or this", "overlapping intervals are marked");
	expect(true, "tma_memory_bound (37.00% +-2.10) cannot be told apart from tma_core_bound (33.00% +-2.10). To be sure, measure for longer, or add --passes",
	       "and stated, with the remedy");
	print(FORMAT_JSON, false, false);
	expect(true, "\"level\": 2, \"parent\": \"tma_backend_bound\", \"threshold\": \"over\", \"worst\": false, \"tied-with\": \"tma_memory_bound\"}",
	       "JSON has the tie");
	blur(MEMORY, 19);
	print(FORMAT_TEXT, false, true);
	expect(false, "told apart", "intervals that do not meet are told apart");

	choose(200, 50, 700, 190);
	blur(MEMORY, 11);
	print(FORMAT_TEXT, false, true);
	expect(true, "tma_memory_bound 19.00~ 1.10 (may be over threshold)",
	       "a node whose interval reaches its threshold is shown");
	blur(MEMORY, 9);
	print(FORMAT_TEXT, false, true);
	expect(false, "tma_memory_bound 19", "and otherwise hidden");

	choose(200, 50, 700, 0);
	*count_of(ROW_ALL, MEMORY) = value_missing(REASON_NO_TURN, NULL);
	print(FORMAT_TEXT, false, true);
	expect(true, "tma_memory_bound n/a", "a node without a value is not hidden");
	expect(true, "tma_memory_bound has no value, and may be worse", "and casts doubt");

	choose(0, 0, 0, 0);
	set(SLOTS, 0);
	set("cycles", 0);
	print(FORMAT_TEXT, false, true);
	expect(true, "No bottleneck can be named", "without cycles there is no verdict");
}

static void test_approximation(void)
{
	static const char * const cpus[] = { "skylakex/nosmt", "skylakex" };

	for (unsigned int smt = 0; smt < ARRAY_SIZE(cpus); smt++) {
		tap_require(!open_tree(cpus[smt], NULL, 1));
		for (unsigned int i = 0; i < run_nr_events(run); i++)
			values[ROW_ALL][i] = value_exact(100);
		print(FORMAT_TEXT, false, true);
		expect(smt, "an approximation: with SMT on",
		       smt ? "text says that the form for SMT is an approximation" :
			     "the form without SMT has no such note");
	}
}

static void test_range(void)
{
	choose(0, 0, 700, 1200);
	print(FORMAT_TEXT, false, true);
	expect(true, "tma_memory_bound 120.00?", "a share above 100% is suspect, and not clamped");
	expect(true, "The bottleneck is tma_memory_bound (120.00%, suspect)", "in the verdict too");

	choose(200, 50, 700, 450);
	set("INT_MISC.UOP_DROPPING", 20);
	print(FORMAT_TEXT, false, true);
	expect(true, "tma_fetch_latency -2.00?", "a negative share is not hidden by any threshold");
	blur("INT_MISC.UOP_DROPPING", 25);
	print(FORMAT_TEXT, false, true);
	expect(false, "tma_fetch_latency", "unless its interval reaches 0 and its parent is hidden");
}

static bool all_are_below(const struct topdown_tree *tree, const char *parent)
{
	bool ok = tree->nr_nodes;

	for (unsigned int i = 0; i < tree->nr_nodes; i++)
		ok &= !strcmp(tree->nodes[i].bound->metric->parent, parent);
	return ok;
}

static void expect_refusal(const char *below, unsigned int level, const char *message)
{
	tap_ok(open_tree("sapphirerapids", below, level) < 0 && strstr(pmutap_errmsg(), message),
	       "--below %s: %s", below, message);
}

static void test_parts(void)
{
	char event[PMUTAP_MAX_EVENT_TEXT + 1];

	tap_ok(!open_tree("sapphirerapids", "Backend_Bound", 0) && topdown.trees->nr_nodes == 2 &&
	       all_are_below(topdown.trees, "tma_backend_bound"), "--below counts the children only");
	set("cycles", 200);
	set(SLOTS, 1000);
	set(BACK_END, 300);
	set(MEMORY, 250);
	print(FORMAT_TEXT, false, false);
	expect(true, "The bottleneck is tma_memory_bound (25.00%)",
	       "a threshold holds without the parent that it names");
	tap_ok(topdown_sample_event(run, metric_intel(run_metric_index(run), "tma_dram_bound", 0), event) &&
	       !strncmp(event, "MEM_LOAD_RETIRED.L3_MISS", 24) && !strstr(event, "_PS"),
	       "the event to sample has the name that perf knows");
	expect_refusal("tma_memory_buond", 0, "did you mean tma_memory_bound");
	expect_refusal("tma_info_thread_ipc", 0, "is not a node");
	expect_refusal("tma_divider", 1, "leaves nothing below it");
	expect_refusal("tma_lcp", 0, "has no children");
}

/* A P-core is bound by the back end. An E-core, with 5 slots a cycle, is bound by the front end. */
static void test_hybrid(void)
{
	const unsigned int big = ROW_TYPE, small = ROW_TYPE + 1;
	struct topdown_part parts[PMUTAP_MAX_TYPES];

	tap_require(!open_tree("alderlake", NULL, 1) && run->machine.role[0] == PMUTAP_ROLE_CORE);
	count_of(big, "cycles")->number = 300;
	count_of(big, "cpu_core/" SLOTS "/")->number = 1800;
	count_of(big, "cpu_core/" BACK_END "/")->number = 1620;
	count_of(small, "cycles")->number = 100;
	count_of(small, "cpu_atom/CPU_CLK_UNHALTED.CORE/")->number = 100;
	count_of(small, "cpu_atom/TOPDOWN_FE_BOUND.ALL/")->number = 400;
	print(FORMAT_TEXT, false, true);
	expect(true, "on cpu_core (75.0% of the cycles) is tma_backend_bound (90.00%)", "P-cores have a tree");
	expect(true, "on cpu_atom (25.0% of the cycles) is tma_frontend_bound (80.00%)", "E-cores have their own");
	tap_ok(strstr(text, "on cpu_core") > strstr(text, "on cpu_atom"), "the busier type comes last");
	tap_ok(topdown_descend(&topdown, &total, parts) &&
	       !strcmp(parts[0].below, "tma_backend_bound") &&
	       !strcmp(parts[1].below, "tma_frontend_bound"), "--drilldown follows each");
	count_of(small, "cycles")->number = 0;
	print(FORMAT_JSON, false, false);
	expect(true, "\"core-type\": \"cpu_core\"", "JSON names the core type");
	expect(false, "cpu_atom", "and leaves out one on which nothing ran");
}

int main(void)
{
	test_worst_path();
	test_doubts();
	test_approximation();
	test_range();
	test_parts();
	test_hybrid();
	topdown_unbind(&topdown);
	run_close(run);
	return tap_done();
}
