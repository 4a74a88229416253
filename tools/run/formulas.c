// SPDX-License-Identifier: MIT
/* The metrics of a run, and the literals by which their formulas ask about it. */
#include <stdlib.h>
#include <string.h>

#include "events/array.h"
#include "events/generic.h"
#include "run/state.h"

static bool is_server(const struct run *run)
{
	return run->machine.model->flags & PMUTAP_MODEL_SERVER;
}

static bool has_clusters(struct run *run)
{
	if (run->formulas.clusters < 0)
		run->formulas.clusters = is_server(run) &&
					 topology_has_clusters(run->machine.info.nr_sockets);
	return run->formulas.clusters;
}

static enum side_cache side_cache(struct run *run)
{
	if (run->formulas.side_cache < 0)
		run->formulas.side_cache = topology_side_cache(run->machine.model);
	return run->formulas.side_cache;
}

bool formulas_remote_is_other_socket(struct run *run)
{
	return !has_clusters(run) ||
	       pmutap_generic_exists(&run->machine, 0, "pmutap.cluster_reads");
}

static bool loads_need_offcore(const struct run *run)
{
	struct pmutap_origin origin = {};

	pmutap_generic_encode(pmutap_generic_find("pmutap.l3_misses"), &run->machine, 0, &origin);
	return origin.msr_value;
}

/* The first three are perf's. */
static bool literal(void *data, const char *name, double *number)
{
	struct run *run = data;
	const struct pmutap_info *info = &run->machine.info;
	const struct run_options *options = &run->options;

	if (!strcasecmp(name, "#SMT_on"))
		*number = !!(info->flags & PMUTAP_INFO_SMT);
	else if (!strcasecmp(name, "#core_wide"))
		*number = options->scope.rows != PLACE_CPU &&
			  pmutap_scope_has_whole_cores(&options->scope);
	else if (!strcasecmp(name, "#num_packages"))
		*number = info->nr_sockets ?: topology_nr_sockets();
	else if (!strcmp(name, "#server"))
		*number = is_server(run);
	else if (!strcmp(name, "#xeon_d"))
		*number = !!(run->machine.model->flags & PMUTAP_MODEL_XEON_D);
	else if (!strcmp(name, "#clusters"))		/* a socket has several NUMA nodes */
		*number = has_clusters(run);
	else if (!strcmp(name, "#some_lack_l3"))	/* this model has cores without an L3 */
		*number = !!(run->machine.model->flags & PMUTAP_MODEL_NO_L3);
	else if (!strcmp(name, "#side_cache"))		/* there may be a memory-side cache */
		*number = side_cache(run) != SIDE_CACHE_NONE;
	else if (!strcmp(name, "#hidden_side_cache"))	/* the cores may take one for DRAM */
		*number = side_cache(run) == SIDE_CACHE_HIDDEN;
	else if (!strcmp(name, "#offcore_loads"))	/* load misses take an offcore MSR */
		*number = loads_need_offcore(run);
	else if (!strcmp(name, "#dram_agents"))		/* the controller tells who asked */
		*number = info->imc_kind == PMUTAP_IMC_CLIENT32;
	else if (!strcmp(name, "#resctrl"))		/* L3 occupancy can be read */
		*number = resctrl_has_occupancy();
	else if (!strcmp(name, "#command"))
		*number = options->scope.kind == SCOPE_COMMAND;
	else if (!strcmp(name, "#all_code"))		/* all CPUs count, in both modes */
		*number = options->scope.kind == SCOPE_ALL_CPUS && !options->all_user &&
			  !options->all_kernel;
	else
		return false;
	return true;
}

void formulas_open(struct run *run)
{
	run->formulas = (struct formulas){
		.context = { .list = &run->list, .literal = literal, .data = run },
		.clusters = -1,
		.side_cache = -1,
	};
}

void formulas_close(struct run *run)
{
	struct formulas *formulas = &run->formulas;

	for (unsigned int i = 0; i < formulas->nr_metrics; i++) {
		metric_unbind(formulas->metrics[i]);
		free(formulas->metrics[i]);
	}
	for (unsigned int i = 0; i < formulas->nr_figures; i++)
		metric_unbind(&formulas->figures[i]);
	for (unsigned int i = 0; i < run->nr_hints; i++)
		free((void *)run->hints[i].events);
	free(formulas->metrics);
	free(formulas->figures);
	free(run->hints);
}

/* Lists the distinct events of a formula that take a core counter, and returns how many. */
static unsigned int core_events(const struct run *run, const struct formula *formula,
				unsigned int events[FORMULA_MAX_INPUTS])
{
	unsigned int nr = 0;

	for (unsigned int i = 0; i < formula->nr_inputs; i++) {
		unsigned int event = formula->inputs[i].column, seen = 0;

		if (formula->inputs[i].row == ROW_SUPPLIED ||
		    run_event(run, event)->source != SOURCE_CORE)
			continue;
		while (seen < nr && events[seen] != event)
			seen++;
		if (seen == nr)
			events[nr++] = event;
	}
	return nr;
}

/* Asks the planner to put the events of a formula into one set. Earlier requests win. */
static int keep_together(struct run *run, const struct formula *formula)
{
	unsigned int events[FORMULA_MAX_INPUTS], nr = core_events(run, formula, events), *copy;

	if (nr < 2)
		return 0;
	if (!array_make_room(run->hints, run->nr_hints))
		return pmutap_fail_memory();
	copy = calloc(nr, sizeof(*copy));
	if (!copy)
		return pmutap_fail_memory();
	memcpy(copy, events, nr * sizeof(*copy));
	run->hints[run->nr_hints++] = (struct pmutap_hint){ copy, nr };
	return 0;
}

struct bound_metric *formulas_new_metric(struct run *run, const struct metric *metric)
{
	struct formulas *formulas = &run->formulas;
	struct bound_metric *bound;

	if (!array_make_room(formulas->metrics, formulas->nr_metrics))
		return NULL;
	bound = calloc(1, sizeof(*bound));
	if (!bound)
		return NULL;
	bound->metric = metric;
	formulas->metrics[formulas->nr_metrics++] = bound;
	return bound;
}

int run_add_metric(struct run *run, const struct metric *metric, const struct bound_metric **result)
{
	struct bound_metric *bound = formulas_new_metric(run, metric);

	if (!bound)
		return pmutap_fail_memory();
	*result = bound;
	return metric_bind(&run->formulas.context, metric, bound) ?:
	       keep_together(run, &bound->on[ROW_ALL]);
}

/* Fails if the metric has no meaning at the places that get rows. */
static int check_rows(const struct run *run, const struct bound_metric *bound)
{
	const struct formula *formula = &bound->on[ROW_ALL];
	enum place_kind rows = run->options.scope.rows;
	bool cores = false, socket = false;

	for (unsigned int i = 0; rows != PLACE_ALL && i < formula->nr_inputs; i++) {
		const struct formula_input *input = &formula->inputs[i];

		if (input->row == ROW_SUPPLIED && input->column != SUPPLIED_DURATION)
			return pmutap_fail(EINVAL, "%s is known only as a total; use 'pmutap stat -M' without -A or --per-*",
					   bound->metric->name);
		if (input->row == ROW_SUPPLIED)
			continue;
		cores |= source_of(run_event(run, input->column))->domain == DOMAIN_CPU;
		socket |= source_of(run_event(run, input->column))->domain == DOMAIN_SOCKET ||
			  input->row >= ROW_OTHER_SOCKET;
	}
	if (cores && socket && rows != PLACE_SOCKET)
		return pmutap_fail(EINVAL, "%s is known only for whole sockets; leave out -A or --per-*",
				   bound->metric->name);
	return 0;
}

static int add_named_metric(struct run *run, const char *name)
{
	const struct metric *metric = metric_find(name);
	const struct bound_metric *bound;

	if (!metric)
		return -ENOENT;
	for (unsigned int i = 0; (bound = run_metric(run, i)); i++)
		if (bound->metric == metric)
			return 0;
	return run_add_metric(run, metric, &bound) ?: check_rows(run, bound);
}

int run_add_metrics(struct run *run, const char *list)
{
	char *names, *rest;
	int err = 0;

	if (!list)
		return 0;
	names = strdup(list);
	if (!names)
		return pmutap_fail_memory();
	for (rest = names; !err && rest;)
		err = add_named_metric(run, strsep(&rest, ","));
	free(names);
	return err;
}

const struct bound_metric *run_metric(const struct run *run, unsigned int index)
{
	return index < run->formulas.nr_metrics ? run->formulas.metrics[index] : NULL;
}

int run_add_figures(struct run *run, const struct bound_metric **figures)
{
	struct formulas *formulas = &run->formulas;
	int err;

	formulas->figures = calloc(run->list.nr_events + 1, sizeof(*formulas->figures));
	if (!formulas->figures)
		return pmutap_fail_memory();
	formulas->nr_figures = run->list.nr_events;
	*figures = formulas->figures;
	err = metric_bind_figures(&formulas->context, formulas->figures);
	for (unsigned int i = 0; !err && i < formulas->nr_figures; i++)
		err = keep_together(run, &formulas->figures[i].on[ROW_ALL]);
	return err;
}

int formulas_pin(struct run *run, const char *formula)
{
	const struct metric metric = { .kind = METRIC_AMOUNT, .formula = formula };
	unsigned int events[FORMULA_MAX_INPUTS];
	struct bound_metric bound = {};
	int err = metric_bind(&run->formulas.context, &metric, &bound);

	for (unsigned int nr = err ? 0 : core_events(run, &bound.on[ROW_ALL], events); nr--;)
		run->list.events[events[nr]].pinned = true;
	metric_unbind(&bound);
	return err;
}

bool run_estimates(const struct run *run, const struct bound_metric *bound)
{
	const struct formula *formula = &bound->on[ROW_ALL];

	for (unsigned int i = 0; i < formula->nr_inputs; i++) {
		const struct formula_input *input = &formula->inputs[i];

		if (input->row == ROW_SUPPLIED ? input->column == SUPPLIED_IDLE_READS :
		    run->layout.column[input->column].set != PMUTAP_SET_ALWAYS)
			return true;
	}
	return false;
}
