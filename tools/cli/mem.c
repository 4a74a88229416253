// SPDX-License-Identifier: MIT
/* pmutap mem: what the memory controller moved, what the cores asked for, and the rest. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "cli/commands.h"
#include "output/format.h"
#include "cli/view.h"
#include "events/generic.h"

/* A smaller share of the reads may be no more than skew between the counters. */
#define WORTH_EXPLAINING	0.01

enum { READ, WRITE, CORES, REMOTE, LOADS, OTHER };

struct mem {
	struct view view;	/* first, for draw() */
	bool controller_only;
	bool clusters;
	double peak;		/* lines a nanosecond, which a full bar stands for */
};

static const char contradiction[] =
	"the cores counted more DRAM reads than the controller served; run 'pmutap verify'";

static bool shows(const struct mem *mem, unsigned int column)
{
	return mem->view.table.column[column].heading;
}

static const char *likely_causes(const struct view *view, const struct run_report *report,
				 const struct run_socket *socket, double other)
{
	if (view->machine->info.imc_kind == PMUTAP_IMC_CLIENT32) {
		if (view_traffic(view, report, socket, PMUTAP_IMC_IO).value > other / 2)
			return "Other reads are mostly I/O. A display reads its whole picture at each refresh: 1991 MB/s for 3840x2160 at 60 Hz. Disks and networks add theirs.";
		if (view_traffic(view, report, socket, PMUTAP_IMC_GT).value > other / 2)
			return "Other reads are mostly those of the integrated graphics.";
	}
	if (view_counts_tasks(view) || view->options.run.cpus || view->options.run.all_user ||
	    view->options.run.all_kernel)
		return "Other reads likely come from code that was not counted (-a counts all of it), or from devices.";
	if (view->machine->model->flags & PMUTAP_MODEL_SERVER)
		return "Other reads likely come from disks, networks and accelerators, prefetches into the L3, directory look-ups or memory scrubbing.";
	return "Other reads likely come from the display (1991 MB/s for 3840x2160 at 60 Hz), integrated graphics, disks, networks or prefetches into the L3.";
}

/* The reads that the counted cores got from @socket's DRAM or, for NULL, from any. */
static struct metric_value asked_of(const struct mem *mem, const struct run_report *report,
				    const struct run_socket *socket)
{
	const struct view *view = &mem->view;
	unsigned int nr_sockets = view->machine->info.nr_sockets;
	struct metric_value sum = { 0 };

	if (view->no_cores || nr_sockets == 1 || !socket)
		return view_value(view, report->total, METRIC_DRAM_READS);
	if (nr_sockets > 2)
		return metric_unavailable("a remote read does not say which socket served it");
	if (mem->clusters && !pmutap_generic_exists(view->machine, 0, "pmutap.cluster_reads"))
		return metric_unavailable("this CPU does not tell another cluster from another socket");
	if (view->options.run.aggregation != RUN_PER_SOCKET)
		return metric_unavailable("the reads of one socket are split only with --per-socket");

	for (unsigned int i = 0; i < report->nr_aggregates; i++) {
		const struct run_aggregate *cores = report->aggregate[i];
		struct metric_value part = view_value(view, cores, METRIC_REMOTE_READS);

		if (cores->id == (int)socket->id)
			part = metric_subtract(view_value(view, cores, METRIC_DRAM_READS), part,
					       "more reads were remote than were made");
		sum = metric_add(sum, part);
	}
	return sum;
}

static void fill_cores(const struct mem *mem, struct view_row *row,
		       const struct run_aggregate *cores)
{
	const struct view *view = &mem->view;

	if (!cores || mem->controller_only)
		return;
	row->cell[CORES] = (struct view_cell){ "core-read-bytes",
					       view_value(view, cores, METRIC_DRAM_READS) };
	if (shows(mem, REMOTE))
		row->cell[REMOTE] = (struct view_cell){
			"remote-read-bytes", view_value(view, cores, METRIC_REMOTE_READS) };
	if (shows(mem, LOADS))
		row->cell[LOADS] = (struct view_cell){
			"load-miss-bytes", view_value(view, cores, METRIC_L3_MISSES) };
}

static void fill_other(const struct mem *mem, struct view_row *row, const struct run_report *report,
		       const struct run_socket *socket)
{
	struct metric_value *reads = &row->cell[READ].value, *cores = &row->cell[CORES].value;
	struct metric_value other = *reads, asked;

	if (metric_known(*reads)) {
		asked = asked_of(mem, report, socket);
		other = metric_subtract(*reads, asked, contradiction);
		if (reads->quality <= PMUTAP_ESTIMATED && metric_exceeds(asked, *reads)) {
			*reads = metric_lower(*reads, PMUTAP_SUSPECT, contradiction);
			*cores = metric_lower(*cores, PMUTAP_SUSPECT, contradiction);
		}
	}
	other.note = NULL;
	if (metric_known(other) && other.value > reads->value * WORTH_EXPLAINING)
		other.note = likely_causes(&mem->view, report, socket, other.value);
	row->cell[OTHER] = (struct view_cell){ "other-read-bytes", other };
}

static void put_row(struct mem *mem, const struct run_report *report, struct view_row *row)
{
	const struct view_cell *first = &row->cell[row->cell[READ].metric ? READ : CORES];
	double rate = (first->value.value + row->cell[WRITE].value.value) /
		      MAX(report->elapsed_ns, 1);

	row->bar = -1;
	if (metric_known(first->value)) {
		mem->peak = fmax(mem->peak, rate);
		row->bar = rate ? rate / mem->peak : 0;
	}
	view_table_row(&mem->view.table, row);
}

/* One socket's row or, for NULL, the machine's. */
static void draw_traffic(struct mem *mem, const struct run_report *report,
			 const struct run_socket *socket, const struct run_aggregate *cores)
{
	const struct view *view = &mem->view;
	struct view_name name = view_socket_name(socket);
	struct view_row row = {
		.scope = name.text,
		.repeats = socket && view->machine->info.nr_sockets == 1,
		.cell[READ] = { "dram-read-bytes",
				view_traffic(view, report, socket, PMUTAP_IMC_READS) },
		.cell[WRITE] = { "dram-write-bytes",
				 view_traffic(view, report, socket, PMUTAP_IMC_WRITES) },
	};

	if (mem->clusters && socket)
		row.cell[WRITE].value.note = row.cell[READ].value.note =
			"DRAM traffic is the whole socket's: all its sub-NUMA clusters together.";
	fill_cores(mem, &row, cores);
	if (row.cell[CORES].metric)
		fill_other(mem, &row, report, socket);
	put_row(mem, report, &row);
}

static void draw_channels(struct mem *mem, const struct run_report *report,
			  const struct run_socket *socket)
{
	enum pmutap_imc_kind kind = mem->view.machine->info.imc_kind;
	struct view_name name = view_socket_name(socket);
	char *number = format_text(strchr(name.text, '\0'), "-CH");

	for (unsigned int n = 0; socket->nr_channels > 1 && n < socket->nr_channels; n++) {
		struct view_row row = {
			.scope = name.text,
			.cell[READ].metric = "channel-read-bytes",
			.cell[WRITE].metric = "channel-write-bytes",
		};

		*format_integer(number, n) = '\0';
		for (unsigned int column = READ; column <= WRITE; column++) {
			struct metric_value *value = &row.cell[column].value;

			*value = view_traffic(&mem->view, report, socket,
					      column == READ ? PMUTAP_IMC_CHANNEL_READS(n) :
							       PMUTAP_IMC_CHANNEL_WRITES(n));
			value->note = kind == PMUTAP_IMC_CLIENT64 || kind == PMUTAP_IMC_MMIO ?
				      "Each CH is a whole controller, with all its channels." : NULL;
			if (socket->bad_channels & BIT(n))
				*value = metric_unavailable("firmware lists this channel but it does not exist or returns garbage; it is left out");
		}
		put_row(mem, report, &row);
	}
}

static void draw_agents(struct view *view, const struct run_report *report)
{
	static const struct {
		enum pmutap_imc_value value;
		const char *metric, *words;
	} agents[] = {
		{ PMUTAP_IMC_IA, "ia-bytes", "read and written for the cores (IA)" },
		{ PMUTAP_IMC_GT, "gt-bytes", "read and written for integrated graphics (GT)" },
		{ PMUTAP_IMC_IO, "io-bytes", "read and written for the display and devices (IO)" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(agents); i++) {
		struct view_cell cell = { agents[i].metric,
					  view_traffic(view, report, NULL, agents[i].value) };

		view_table_single(&view->table, "all", cell, VIEW_BANDWIDTH, agents[i].words);
		if (view->options.output.format != OUTPUT_TEXT)
			view_table_single(&view->table, "S0", cell, VIEW_BANDWIDTH, NULL);
	}
}

/* The aggregate that shares @socket's row, if there is one. */
static const struct run_aggregate *cores_of(const struct mem *mem, const struct run_report *report,
					    const struct run_socket *socket)
{
	if (mem->view.machine->info.nr_sockets == 1)
		return report->total;
	for (unsigned int i = 0; i < report->nr_aggregates; i++)
		if (report->aggregate[i]->kind == RUN_PER_SOCKET &&
		    report->aggregate[i]->id == (int)socket->id)
			return report->aggregate[i];
	return NULL;
}

static void draw(struct view *view, const struct run_report *report)
{
	struct mem *mem = (struct mem *)view;

	draw_traffic(mem, report, NULL, report->total);
	for (const struct run_socket *s = report->socket; s < report->socket + report->nr_sockets; s++)
		draw_traffic(mem, report, s, cores_of(mem, report, s));

	for (unsigned int i = 0; i < report->nr_aggregates; i++) {
		const struct run_aggregate *cores = report->aggregate[i];
		struct view_row row = { .scope = cores->name };

		if (!view_has_row(view, cores) || (cores->kind == RUN_PER_SOCKET && report->nr_sockets))
			continue;
		fill_cores(mem, &row, cores);
		put_row(mem, report, &row);
	}

	for (unsigned int i = 0; i < report->nr_sockets; i++)
		draw_channels(mem, report, &report->socket[i]);
	if (report->nr_sockets && view->machine->info.imc_kind == PMUTAP_IMC_CLIENT32)
		draw_agents(view, report);
}

static int count_cores(struct mem *mem)
{
	struct view *view = &mem->view;
	struct view_column *column = view->table.column;
	bool remote = view->machine->info.nr_sockets > 1;
	struct metric_event event;
	int ret;

	column[CORES].heading = "cores";
	column[OTHER].heading = "other";
	ret = view_count(view, METRIC_DRAM_READS);
	if (!ret && remote) {
		column[REMOTE].heading = "remote";
		ret = view_count(view, METRIC_REMOTE_READS);
	}
	/* Load misses are not worth a third offcore mask, which would make all rotate. */
	if (!ret && !(remote && !metrics_event(view->machine, 0, METRIC_L3_MISSES, &event) &&
		      event.offcore)) {
		ret = view_count(view, METRIC_L3_MISSES);
		if (!ret && !view_missing(view, METRIC_L3_MISSES))
			column[LOADS].heading = "loads";
	}
	if (!ret && view->machine->info.imc_reason)
		ret = view_require(view, METRIC_DRAM_READS,
				   "DRAM traffic, neither at the controller nor at the cores");
	return ret;
}

static int measure(struct mem *mem, int *status)
{
	struct view *view = &mem->view;
	int ret = view_open(view);

	if (ret)
		return ret;
	mem->clusters = view_has_clusters(view);
	if (mem->controller_only) {
		view->table.subject = "the controller alone";
		return view_measure(view, status);
	}

	ret = count_cores(mem) ?: view_measure(view, status);
	if (ret == -EBUSY && !view->started && !view->machine->info.imc_reason)
		ret = view_drop_cores(view, pmutap_errmsg()) ?: view_measure(view, status);
	return ret;
}

int cmd_mem(int argc, char **argv)
{
	static const struct option_row own[] = {
		{ OPTION_OWN, "controller", NULL,
		  "count only at the controller, leaving perf and the watchdog alone" },
		{}
	};
	static const struct option_syntax syntax = {
		"Usage: pmutap mem [OPTION]... [[--] COMMAND [ARG]...]\n"
		"Show DRAM traffic, and who caused it, in these columns:\n"
		"  read, write  at the memory controller, which serves the whole socket\n"
		"  cores        what the counted cores read, for loads, stores and prefetchers\n"
		"  remote       the part of that which came from another socket\n"
		"  loads        the lines that loads waited for, because they missed the L3\n"
		"  other        the reads that the counted cores did not ask for\n",
		OPTIONS_ALL, own, view_take_switch
	};
	struct mem mem = {
		.view.draw = draw,
		.view.table = { .title = "DRAM traffic in MB/s", .scope_width = 8,
				.column = { [READ] = { "read" }, [WRITE] = { "write" } } },
	};
	struct run_options *run = &mem.view.options.run;
	int ret, status = 0;

	options_parse(argc, argv, &syntax, &mem.controller_only, &mem.view.options);
	run->controller = mem.controller_only ? RUN_CONTROLLER_NEEDED : RUN_CONTROLLER_WANTED;
	if (mem.controller_only)
		run->aggregation = RUN_ALL;
	else if (run->aggregation == RUN_ALL)
		run->aggregation = RUN_PER_SOCKET;
	ret = measure(&mem, &status);
	return view_close(&mem.view, ret, status);
}
