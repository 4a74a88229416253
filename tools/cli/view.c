// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output/format.h"
#include "cli/view.h"
#include "lib/error.h"
#include "run/topology.h"

#define THREAD_NAME_WIDTH	26

bool view_take_switch(void *data, int key, char *argument)
{
	(void)key;
	(void)argument;
	*(bool *)data = true;
	return true;
}

bool view_counts_command(const struct view *view)
{
	return run_options_count_command(&view->options.run);
}

bool view_counts_tasks(const struct view *view)
{
	return view_counts_command(view) || view->options.run.pids || view->options.run.tids;
}

static const char *subject(const struct view *view)
{
	const struct run_options *run = &view->options.run;

	if (view_counts_command(view))
		return "the command";
	if (view_counts_tasks(view))
		return "the chosen tasks";
	return run->cpus ? "the chosen CPUs" : "all CPUs";
}

static int open_run(struct view *view)
{
	int ret = run_open(&view->run, &view->options.run);

	view->machine = ret ? NULL : run_machine(view->run);
	return ret;
}

int view_open(struct view *view)
{
	struct run_options *run = &view->options.run;
	struct output *output = &view->options.output;
	int ret;

	/* A file waits for view_start(), so that a refusal leaves earlier results as they were. */
	ret = output->path ? 0 : output_open(output, run->command ? STDERR_FILENO : STDOUT_FILENO);
	if (ret)
		return ret;
	if (!run->command && !run->timeout_ns && !run->interval_ns && !output->path &&
	    view_on_terminal(output))
		run->interval_ns = NSEC_PER_SEC;
	run->with_total = true;
	ret = open_run(view);
	if (ret)
		return ret;

	view->table.output = output;
	view->table.subject = subject(view);
	if (run->aggregation == RUN_PER_THREAD)
		view->table.scope_width = THREAD_NAME_WIDTH;
	else if (run->aggregation == RUN_PER_CORE)
		view->table.scope_width += sizeof("-D0-") - 1;
	return 0;
}

int view_close(struct view *view, int result, int status)
{
	int closed;

	/* The first failure's message is printed before another can replace it. */
	status = options_exit_status(result, status);
	run_close(view->run);
	view_table_free(&view->table);
	free(view->no_cores);
	closed = output_close(&view->options.output);
	return result < 0 ? status : options_exit_status(closed, status);
}

static int add_event(struct view *view, unsigned int type, enum metric_term term,
		     const char *modifiers)
{
	struct view_term *slot = &view->term[type][term];
	struct metric_event event;
	char text[sizeof(event.text) + 1];
	int index;

	if (slot->added)
		return 0;
	metrics_event(view->machine, type, term, &event);
	snprintf(text, sizeof(text), "%s%s", event.text, modifiers);
	index = run_add_events(view->run, text);
	if (index < 0)
		return index;
	slot->added = true;
	slot->event = index;
	slot->caveat = event.caveat;
	return 0;
}

static int add_term(struct view *view, enum metric_term term, const char *modifiers)
{
	for (unsigned int type = 0; type < view->machine->info.nr_types; type++) {
		struct view_term *slot = &view->term[type][term];

		slot->missing = metrics_formula(view->machine, type, term, &slot->formula);
		for (unsigned int i = 0; !slot->missing && i < slot->formula.nr_parts; i++) {
			enum metric_term part = slot->formula.part[i].term;
			int ret = add_event(view, type, part, modifiers);

			if (ret)
				return ret;
			slot->missing = run_event(view->run, view->term[type][part].event)->unsupported;
		}
	}
	return 0;
}

int view_count(struct view *view, enum metric_term term)
{
	return add_term(view, term, "");
}

int view_pin(struct view *view, enum metric_term term)
{
	return add_term(view, term, "D");
}

int view_keep_together(struct view *view, enum metric_term a, enum metric_term b)
{
	int ret = 0;

	for (unsigned int type = 0; !ret && type < view->machine->info.nr_types; type++) {
		const struct view_term *term = view->term[type];
		const unsigned int events[] = { term[a].event, term[b].event };

		if (term[a].added && term[b].added)
			ret = run_keep_together(view->run, events, ARRAY_SIZE(events));
	}
	return ret;
}

const char *view_missing(const struct view *view, enum metric_term term)
{
	if (view->machine->info.core_reason)
		return pmutap_reason_cause(view->machine->info.core_reason);
	for (unsigned int type = 0; type < view->machine->info.nr_types; type++)
		if (!view->term[type][term].missing)
			return NULL;
	return view->term[0][term].missing;
}

int view_start(void *data, struct run *run)
{
	struct view *view = data;
	struct output *output = &view->options.output;

	(void)run;
	view->started = true;
	return output->file ? 0 : output_open(output, STDERR_FILENO);
}

static int show(void *data, const struct run_report *report)
{
	struct view *view = data;

	view_table_begin(&view->table, report);
	view->draw(view, report);
	return view_table_end(&view->table);
}

int view_require(const struct view *view, enum metric_term term, const char *what)
{
	uint32_t reason = view->machine->info.core_reason;
	const char *missing = view_missing(view, term);

	if (!missing)
		return 0;
	return pmutap_fail(ENODEV, "cannot count %s: %s; %s", what, missing,
			   reason ? pmutap_reason_advice(reason) :
				    "'pmutap status' says what works here");
}

int view_measure(struct view *view, int *status)
{
	const struct measure_options *options = &view->options;
	const struct run_hooks hooks = {
		.data = view,
		.begin = view_start,
		.interval = show,
		.total = !options->run.interval_ns || options->summary ? show : NULL,
	};

	return run_measure(view->run, &hooks, status);
}

int view_drop_cores(struct view *view, const char *reason)
{
	view->no_cores = strdup(reason);
	if (!view->no_cores)
		return pmutap_fail_memory();
	run_close(view->run);
	view->options.run.controller = RUN_CONTROLLER_NEEDED;
	view->options.run.aggregation = RUN_ALL;
	return open_run(view);
}

bool view_has_row(const struct view *view, const struct run_aggregate *aggregate)
{
	if (aggregate->kind != RUN_PER_THREAD || !run_options(view->run)->all_cpus)
		return aggregate->kind != RUN_ALL;
	for (unsigned int i = 0; i < run_nr_events(view->run); i++)
		if (aggregate->value[i].enabled_ns)
			return true;
	return false;
}

static struct metric_value count_of(const struct run_value *value, const char *caveat)
{
	return (struct metric_value){ value->count, value->error, value->quality, value->reason,
				      caveat ?: value->note };
}

static struct metric_value value_on(const struct view *view, const struct run_aggregate *aggregate,
				    unsigned int type, enum metric_term term)
{
	const struct run_value *values =
		view->machine->info.nr_types > 1 ? aggregate->on[type] : aggregate->value;
	const struct view_term *slot = &view->term[type][term];
	struct metric_value sum = { 0 };

	if (slot->missing)
		return metric_unavailable(slot->missing);
	for (unsigned int i = 0; i < slot->formula.nr_parts; i++) {
		const struct view_term *part = &view->term[type][slot->formula.part[i].term];
		struct metric_value count = count_of(&values[part->event], part->caveat);

		if (slot->formula.part[i].sign > 0)
			sum = metric_add(sum, count);
		else
			sum = metric_subtract(sum, count,
					      "a cache level counted more loads than reached it");
	}
	return sum;
}

struct metric_value view_value(const struct view *view, const struct run_aggregate *aggregate,
			       enum metric_term term)
{
	struct metric_value sum = metric_unavailable(view->no_cores ?: "no CPU was online");
	bool first = true;

	for (unsigned int type = 0; !view->no_cores && type < view->machine->info.nr_types; type++) {
		struct metric_value value;

		if (!(aggregate->types & BIT(type)))
			continue;
		value = value_on(view, aggregate, type, term);
		sum = first ? value : metric_join(sum, value);
		first = false;
	}
	return sum;
}

static struct metric_value socket_traffic(const struct run_socket *socket, unsigned int imc_value)
{
	return (struct metric_value){ .value = socket->lines[imc_value],
				      .quality = socket->quality, .reason = socket->reason };
}

struct metric_value view_traffic(const struct view *view, const struct run_report *report,
				 const struct run_socket *socket, unsigned int imc_value)
{
	struct metric_value sum;

	if (!report->nr_sockets)
		return metric_unavailable(report->controller_reason);
	sum = socket_traffic(socket ?: report->socket, imc_value);
	for (unsigned int i = 1; !socket && i < report->nr_sockets; i++)
		sum = metric_join(sum, socket_traffic(&report->socket[i], imc_value));
	if (view->options.run.command || view->options.run.cpus || view_counts_tasks(view))
		sum.note = "DRAM traffic is the whole socket's: every program and device is in it.";
	return sum;
}

struct view_name view_socket_name(const struct run_socket *socket)
{
	struct view_name name = { "all" };

	if (socket)
		*format_integer(format_text(name.text, "S"), socket->id) = '\0';
	return name;
}

bool view_has_clusters(const struct view *view)
{
	return view->machine->model->flags & PMUTAP_MODEL_SERVER &&
	       topology_has_clusters(view->machine->info.nr_sockets);
}
