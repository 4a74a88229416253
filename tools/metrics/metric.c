// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "events/generic.h"
#include "events/text.h"
#include "lib/error.h"
#include "lib/source.h"
#include "metrics/metric.h"

#define NO_EVENT	(-1)
#define MODES		(PMUTAP_CONFIG_USER | PMUTAP_CONFIG_KERNEL)
#define MAX_FIGURES	32

/* The state while one formula is compiled. */
struct binding {
	struct metric_context *context;
	const struct metric *metric;	/* whose formula this is, or NULL */
	unsigned int row;		/* ROW_ALL, or the core type that is being compiled */
	unsigned int offset;		/* 0 or, inside other_socket(), ROW_OTHER_SOCKET */
	int anchor;			/* NO_EVENT, or the event whose figure this is */
	bool of_l3;			/* cores without an L3 are to be left out */
};

static const char * const supplied_names[NR_SUPPLIED] = {
	[SUPPLIED_DURATION] = "duration_time",
	[SUPPLIED_IDLE_READS] = "idle.dram_reads",
	[SUPPLIED_OCCUPANCY] = "resctrl.occupancy",
	[SUPPLIED_ALLOCATION] = "resctrl.allocation",
	[SUPPLIED_SKEW] = "skew.bytes",
};

static int resolve(void *data, struct formula *formula, const char *function, const char *name);

static const struct metric *lookup(const char *name)
{
	for (const struct metric *metric = metric_table; metric->name; metric++)
		if (pmutap_fold(*name) == pmutap_fold(*metric->name) &&
		    !pmutap_name_compare(name, metric->name))
			return metric;
	return NULL;
}

const struct metric *metric_find(const char *name)
{
	const struct metric *metric = lookup(name);

	if (metric)
		return metric;
	pmutap_fail(ENOENT, "'%.100s' is not a metric; these are:", name);
	for (metric = metric_table; metric->name; metric++)
		pmutap_fail_more(" %s", metric->name);
	return NULL;
}

static unsigned int nr_types(const struct metric_context *context)
{
	return context->list->machine->info.nr_types;
}

static int compile(struct binding binding, struct formula *formula, const char *text)
{
	return formula_compile(formula, text, &(struct formula_names){ resolve, &binding });
}

static int test(struct binding binding, const char *condition)
{
	struct formula formula = {};
	int result = condition ? compile(binding, &formula, condition) : 1;

	if (!result && formula.nr_inputs)
		result = pmutap_fail(EINVAL, "the condition '%s' depends on a count", condition);
	else if (!result)
		result = !!formula_compute(&formula, NULL);
	formula_free(&formula);
	return result;
}

int metric_test(struct metric_context *context, const char *condition)
{
	return test((struct binding){ .context = context, .anchor = NO_EVENT }, condition);
}

/* Core types differ in their events, so a count is the sum of one formula for each. */
static int expand(struct binding binding, struct formula *formula, const struct metric *metric)
{
	int has_notes, err;

	binding.metric = metric;
	binding.of_l3 |= metric->of_l3;
	has_notes = metric->notes ? test(binding, metric->notes_if) : 0;
	if (has_notes < 0)
		return has_notes;
	if (has_notes)
		formula->notes |= metric->notes;
	if (metric->kind != METRIC_COUNT || binding.row != ROW_ALL ||
	    nr_types(binding.context) == 1)
		return compile(binding, formula, metric->formula);
	for (unsigned int type = 0; type < nr_types(binding.context); type++) {
		binding.row = ROW_TYPE + type;
		err = compile(binding, formula, metric->formula);
		if (!err && type)
			err = formula_push_op(formula, OP_JOIN);
		if (err)
			return err;
	}
	return 0;
}

static int find_event(const struct pmutap_list *list, const char *label)
{
	for (unsigned int i = 0; i < list->nr_events; i++)
		if (!strcasecmp(list->events[i].label, label))
			return i;
	return NO_EVENT;
}

static int add_event(struct pmutap_list *list, const char *name)
{
	int event = find_event(list, name);

	if (event != NO_EVENT)
		return event;
	return pmutap_list_parse_lenient(list, name) ?: (int)list->nr_events - 1;
}

static bool may_lack_l3(const struct binding *binding)
{
	const struct pmutap_machine *machine = binding->context->list->machine;

	return machine->model->flags & PMUTAP_MODEL_NO_L3 && binding->row != ROW_ALL &&
	       machine->role[binding->row - ROW_TYPE] != PMUTAP_ROLE_CORE;
}

/*
 * One core type can have cores with an L3 and cores without. So a metric of the L3 reads a twin
 * of each event, which shares its counter but does not take the counts of the second kind.
 */
static int add_l3_event(struct pmutap_list *list, const char *name)
{
	struct pmutap_spec *twin;
	char *label;
	int event, err;

	if (asprintf(&label, "%s.with_l3", name) < 0)
		return pmutap_fail_memory();
	event = find_event(list, label);
	err = event == NO_EVENT ? pmutap_list_parse_lenient(list, name) : 0;
	if (err || event != NO_EVENT) {
		free(label);
		return err ?: event;
	}
	twin = &list->events[list->nr_events - 1];
	free(twin->label);
	twin->label = label;
	twin->reasons |= REASON(NO_L3);
	return list->nr_events - 1;
}

static bool same_modes(const struct pmutap_spec *a, const struct pmutap_spec *b)
{
	if (b->source != SOURCE_CORE)
		return true;
	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
		if (a->on[type].counters && b->on[type].counters)
			return !((a->on[type].config ^ b->on[type].config) & MODES);
	return false;
}

/* The event that a figure means by @name. The best is the anchor, then one of its group. */
static int find_partner(const struct pmutap_list *list, int anchor, const char *name)
{
	const struct pmutap_spec *own = &list->events[anchor];
	const struct pmutap_generic *generic;
	int found = -ENOENT;

	if (!strcmp(name, "this"))
		return anchor;
	generic = pmutap_generic_find(name);
	if (pmutap_spec_is_generic(list->machine, own, generic))
		return anchor;
	for (unsigned int i = 0; i < list->nr_events; i++) {
		const struct pmutap_spec *other = &list->events[i];

		if (pmutap_generic_is_core(generic) != (other->source == SOURCE_CORE) ||
		    !pmutap_spec_is_generic(list->machine, other, generic) ||
		    !same_modes(own, other))
			continue;
		if (other->group == own->group)
			return i;
		if (found < 0)
			found = i;
	}
	return found;
}

static int has_event(const struct binding *binding, struct formula *formula, const char *name)
{
	const struct pmutap_machine *machine = binding->context->list->machine;
	const struct pmutap_generic *generic = pmutap_generic_find(name);
	struct pmutap_list list = { .machine = machine };
	bool found = false;
	int err;

	/* Names that need no catalogue are much cheaper to look up than to parse. */
	if (generic && !pmutap_generic_is_core(generic))
		generic = NULL;
	err = generic ? 0 : pmutap_list_parse_lenient(&list, name);
	for (unsigned int type = 0; !err && type < machine->info.nr_types; type++) {
		if (binding->row != ROW_ALL && binding->row != ROW_TYPE + type)
			continue;
		if (generic)
			found |= pmutap_generic_encode(generic, machine, type,
						       &(struct pmutap_origin){});
		else if (source_of(list.events)->domain == DOMAIN_CPU)
			found |= !!list.events->on[type].counters;
		else
			found = !list.events->unsupported;
	}
	pmutap_list_free(&list);
	return err ?: formula_push_number(formula, found);
}

static int resolve_call(struct binding binding, struct formula *formula, const char *function,
			const char *name)
{
	if (!strcmp(function, "has_event"))
		return has_event(&binding, formula, name);
	if (strcmp(function, "other_socket"))
		return pmutap_fail(EINVAL, "a formula calls %s(), which is not known", function);
	binding.context->other_socket = true;
	binding.offset = ROW_OTHER_SOCKET;
	return resolve(&binding, formula, NULL, name);
}

static int resolve(void *data, struct formula *formula, const char *function, const char *name)
{
	const struct binding *binding = data;
	struct metric_context *context = binding->context;
	const struct metric *metric;
	double number;
	int event;

	if (function)
		return resolve_call(*binding, formula, function, name);
	if (*name == '#') {
		if (!context->literal(context->data, name, &number))
			return pmutap_fail(EINVAL, "a formula uses %s, which is not known", name);
		return formula_push_number(formula, number);
	}
	metric = lookup(name);
	if (metric && metric != binding->metric)
		return expand(*binding, formula, metric);
	for (unsigned int i = 0; i < NR_SUPPLIED; i++) {
		if (!strcmp(name, supplied_names[i])) {
			context->supplied |= BIT(i);
			return formula_push_input(formula, ROW_SUPPLIED, i);
		}
	}
	if (binding->anchor != NO_EVENT)
		event = find_partner(context->list, binding->anchor, name);
	else if (binding->of_l3 && may_lack_l3(binding))
		event = add_l3_event(context->list, name);
	else
		event = add_event(context->list, name);
	if (event < 0)
		return event;
	return formula_push_input(formula, binding->offset + binding->row, event);
}

static int bind(struct metric_context *context, const struct metric *metric, int anchor,
		struct bound_metric *bound)
{
	unsigned int nr_rows = nr_types(context) > 1 ? ROW_TYPE + nr_types(context) : 1;
	int err = 0;

	bound->metric = metric;
	for (unsigned int row = 0; !err && row < nr_rows; row++)
		err = expand((struct binding){ .context = context, .row = row, .anchor = anchor },
			     &bound->on[row], metric);
	return err;
}

int metric_bind(struct metric_context *context, const struct metric *metric,
		struct bound_metric *bound)
{
	if (metric->remainder) {
		context->supplied |= BIT(SUPPLIED_SKEW);
		bound->side_cache = metric_test(context, "#side_cache") > 0;
		if (metric_test(context, "#hidden_side_cache") > 0)
			bound->blocked = "the cores do not tell which of their reads the memory-side cache served";
	}
	return bind(context, metric, NO_EVENT, bound);
}

void metric_unbind(struct bound_metric *bound)
{
	for (unsigned int row = 0; row < NR_TYPE_ROWS; row++)
		formula_free(&bound->on[row]);
	bound->metric = NULL;
}

/* @generics remembers the event that each row names, as looking one up is slow. */
static const struct metric *find_figure(const struct pmutap_list *list, unsigned int event,
					const struct pmutap_generic *generics[MAX_FIGURES])
{
	const struct pmutap_spec *spec = &list->events[event];

	for (unsigned int i = 0; i < MAX_FIGURES && figure_table[i].name; i++) {
		const struct metric *figure = &figure_table[i];

		if (figure->kind == METRIC_RATE) {
			if (!strcmp(figure->name, source_of(spec)->name))
				return figure;
			continue;
		}
		if (!generics[i])
			generics[i] = pmutap_generic_find(figure->name);
		if (pmutap_spec_is_generic(list->machine, spec, generics[i]))
			return figure;
	}
	return NULL;
}

int metric_bind_figures(struct metric_context *context, struct bound_metric *figures)
{
	const struct pmutap_generic *generics[MAX_FIGURES] = {};
	const struct pmutap_list *list = context->list;
	const struct metric *without_clock = NULL;

	for (unsigned int event = 0; event < list->nr_events; event++) {
		const struct metric *figure = find_figure(list, event, generics);
		int err;

		if (!figure || figure == without_clock)
			continue;
		err = bind(context, figure, event, &figures[event]);
		if (!err)
			continue;
		if (err != -ENOENT)
			return err;
		/* Without the event to divide by, there is no figure. Rates share theirs. */
		metric_unbind(&figures[event]);
		if (figure->kind == METRIC_RATE)
			without_clock = figure;
	}
	return 0;
}

const char *metric_obstacle(const struct metric_context *context, const struct bound_metric *bound)
{
	const struct formula *formula = &bound->on[ROW_ALL];

	for (unsigned int i = 0; i < formula->nr_inputs; i++) {
		const struct formula_input *input = &formula->inputs[i];

		if (input->row != ROW_SUPPLIED && context->list->events[input->column].unsupported)
			return context->list->events[input->column].unsupported;
	}
	return bound->blocked;
}

/* Sound counters can leave a remainder below zero in two ways. Returns whether one applies. */
static bool explain_deficit(const struct bound_metric *bound, const struct value *supplied,
			    struct value *value)
{
	double skew = supplied[SUPPLIED_SKEW].number;

	if (-value->number <= skew) {
		value->reasons |= REASON(SKEW);
		value->error += skew;
		return true;
	}
	if (bound->side_cache)
		*value = value_missing(REASON_SIDE_CACHE, NULL);
	return bound->side_cache;
}

struct value metric_value(const struct bound_metric *bound, const struct value * const *rows,
			  unsigned int row)
{
	struct value value;

	if (bound->blocked)
		return value_missing(REASON_UNSUPPORTED, bound->blocked);
	value = formula_evaluate(&bound->on[row], rows);
	if (bound->metric->remainder && value.known && value.number < 0 &&
	    explain_deficit(bound, rows[ROW_SUPPLIED], &value))
		return value;
	metric_check_range(&value, bound->metric->kind == METRIC_SHARE);
	return value;
}
