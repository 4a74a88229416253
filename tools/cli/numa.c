// SPDX-License-Identifier: MIT
/* pmutap numa: whose DRAM the cores read from. */
#include "cli/commands.h"
#include "cli/view.h"

enum { LOCAL, CLUSTER, REMOTE, SHARE, RFOS };

struct numa {
	struct view view;	/* first, for draw() */
	bool rfos;
	const char *remote_note;
};

static const char why_no_writes[] =
	"Writes have no core: a dirty line reaches DRAM when the shared cache evicts it, which no core counts. --rfo shows intent to write.";

static struct view_cell term_cell(const struct view *view, const struct run_aggregate *cores,
				  enum metric_term term)
{
	return (struct view_cell){ metrics_term_name(term), view_value(view, cores, term) };
}

static void draw_cores(struct numa *numa, const struct run_aggregate *cores)
{
	struct view *view = &numa->view;
	struct view_row row = {
		.scope = cores->name,
		.cell[LOCAL] = term_cell(view, cores, METRIC_LOCAL_READS),
		.cell[REMOTE] = term_cell(view, cores, METRIC_REMOTE_READS),
	};
	struct metric_value near = row.cell[LOCAL].value, share;

	if (view->table.column[CLUSTER].heading) {
		row.cell[CLUSTER] = term_cell(view, cores, METRIC_CLUSTER_READS);
		near = metric_add(near, row.cell[CLUSTER].value);
	}
	if (numa->rfos) {
		row.cell[RFOS] = term_cell(view, cores, METRIC_REMOTE_RFOS);
		row.cell[RFOS].value.note =
			"Remote RFOs are the remote reads made with intent to write; they are not writes.";
	}
	if (numa->remote_note)
		row.cell[REMOTE].value.note = numa->remote_note;
	share = metric_share(row.cell[REMOTE].value, near, "nothing was read from DRAM");
	share.note = NULL;
	row.cell[SHARE] = (struct view_cell){ "remote-share", share };
	row.bar = metric_known(share) ? share.value / 100 : -1;
	view_table_row(&view->table, &row);
}

static void draw_socket(struct view *view, const struct run_report *report,
			const struct run_socket *socket)
{
	struct view_name name = view_socket_name(socket);
	struct view_cell reads = { "dram-read-bytes",
				   view_traffic(view, report, socket, PMUTAP_IMC_READS) };
	struct view_cell writes = { "dram-write-bytes",
				    view_traffic(view, report, socket, PMUTAP_IMC_WRITES) };

	writes.value.note = why_no_writes;
	view_table_single(&view->table, name.text, reads, VIEW_TRAFFIC,
			  "read from DRAM (whole socket)");
	view_table_single(&view->table, name.text, writes, VIEW_TRAFFIC,
			  "written to DRAM (whole socket)");
}

static void draw(struct view *view, const struct run_report *report)
{
	struct numa *numa = (struct numa *)view;

	draw_cores(numa, report->total);
	for (unsigned int i = 0; i < report->nr_aggregates; i++)
		if (view_has_row(view, report->aggregate[i]))
			draw_cores(numa, report->aggregate[i]);
	for (unsigned int i = 0; i < report->nr_sockets; i++)
		draw_socket(view, report, &report->socket[i]);
	if (!report->nr_sockets)
		draw_socket(view, report, NULL);
}

static int count_clusters(struct numa *numa)
{
	struct view *view = &numa->view;
	int ret = view_count(view, METRIC_CLUSTER_READS);

	if (view_missing(view, METRIC_CLUSTER_READS)) {
		numa->remote_note =
			"Remote reads include the other sub-NUMA clusters of the same socket: this CPU does not tell them apart.";
	} else {
		numa->remote_note =
			"Local is the core's own node, cluster another node of its socket, and remote another socket.";
		view->table.column[CLUSTER].heading = "cluster";
	}
	return ret;
}

static int measure(struct numa *numa, int *status)
{
	struct view *view = &numa->view;
	int ret;

	ret = view_open(view) ?: view_count(view, METRIC_LOCAL_READS) ?:
	      view_count(view, METRIC_REMOTE_READS) ?:
	      view_keep_together(view, METRIC_LOCAL_READS, METRIC_REMOTE_READS) ?:
	      view_require(view, METRIC_LOCAL_READS, "the DRAM reads of cores");
	if (ret)
		return ret;

	if (!(view->machine->model->flags & PMUTAP_MODEL_SERVER))
		numa->remote_note = "This CPU has one memory node, so no read is remote.";
	else if (view_has_clusters(view))
		ret = count_clusters(numa);
	if (!ret && numa->rfos) {
		view->table.column[RFOS].heading = "remote RFOs";
		ret = view_count(view, METRIC_REMOTE_RFOS);
	}
	return ret ?: view_measure(view, status);
}

int cmd_numa(int argc, char **argv)
{
	static const struct option_row own[] = {
		{ OPTION_OWN, "rfo", NULL,
		  "add remote reads with intent to write; all counts become estimates" },
		{}
	};
	static const struct option_syntax syntax = {
		"Usage: pmutap numa [OPTION]... [[--] COMMAND [ARG]...]\n"
		"Show the lines that each CPU, or a command, read from local and from remote DRAM.\n",
		OPTIONS_ALL, own, view_take_switch
	};
	struct numa numa = {
		.view.draw = draw,
		.view.table = {
			.title = "DRAM reads in 64-byte lines",
			.scope_width = 8,
			.column = {
				[LOCAL] = { "local", VIEW_LINES },
				[CLUSTER] = { NULL, VIEW_LINES },
				[REMOTE] = { "remote", VIEW_LINES },
				[SHARE] = { "remote %", VIEW_PERCENT },
				[RFOS] = { NULL, VIEW_LINES },
			},
		},
	};
	struct run_options *run = &numa.view.options.run;
	int ret, status = 0;

	options_parse(argc, argv, &syntax, &numa.rfos, &numa.view.options);
	run->controller = RUN_CONTROLLER_WANTED;
	if (run->aggregation == RUN_ALL && !view_counts_tasks(&numa.view))
		run->aggregation = RUN_PER_CPU;
	ret = measure(&numa, &status);
	return view_close(&numa.view, ret, status);
}
