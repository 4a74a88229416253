// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/array.h"
#include "events/text.h"
#include "metrics/metric.h"
#include "output/buffer.h"
#include "output/explain.h"
#include "output/metrics.h"

/* A metric, bound by itself to learn which events it needs. */
struct trial {
	struct metric_index *index;
	const struct metric *metric;
	struct pmutap_list list;
	struct bound_metric bound;
	const char *obstacle;
};

static void trial_open(struct trial *trial, struct metric_index *index, const struct metric *metric)
{
	struct metric_context context = {
		.list = &trial->list,
		.literal = metric_assumed_literal,
		.data = (void *)index->machine,
		.index = *index,
	};

	*trial = (struct trial){ .index = index, .metric = metric, .list.machine = index->machine };
	if (metric_bind(&context, metric, &trial->bound))
		trial->obstacle = pmutap_errmsg();
	else
		trial->obstacle = metric_obstacle(&context, &trial->bound);
	*index = context.index;
}

static void trial_close(struct trial *trial)
{
	metric_unbind(&trial->bound);
	pmutap_list_free(&trial->list);
}

static void explain_obstacle(const struct trial *trial, struct section *section)
{
	if (trial->obstacle)
		section_add(section, "not supported: %s", trial->obstacle);
}

static void explain_events(const struct trial *trial, struct section *section)
{
	for (unsigned int i = 0; i < trial->list.nr_events; i++)
		section_add(section, "%s", trial->list.events[i].label);
}

static void explain_notes(const struct trial *trial, struct section *section)
{
	uint64_t notes = trial->bound.on[ROW_ALL].notes;

	for (unsigned int i = 0; i < trial->list.nr_events; i++)
		notes |= trial->list.events[i].reasons & REASONS_NOTES;
	for_each_reason(reason, notes)
		section_add(section, "%s", pmutap_reasons[reason].text);
}

static void explain_children(const struct trial *trial, struct section *section)
{
	const struct metric *metric = trial->metric, *other;

	for (size_t at = 0; metric->level && (other = metric_at(trial->index, at)); at++)
		if (other->parent && other->role == metric->role && !strcmp(other->parent, metric->name))
			section_add(section, "%s", other->name);
}

static void explain_groups(const struct trial *trial, struct section *section)
{
	const char *groups = trial->metric->groups;
	char group[METRIC_GROUP_SIZE];

	while (metric_next_group(&groups, group))
		section_add(section, "%s", group);
}

static const struct part {
	const char *heading;
	const char *key;
	void (*explain)(const struct trial *trial, struct section *section);
} parts[] = {
	{ "Warnings", "warnings", explain_obstacle },
	{ "Events", "events", explain_events },
	{ "Notes", "notes", explain_notes },
	{ "Nodes below it", "children", explain_children },
	{ "Groups", "groups", explain_groups },
};

static void print_parts(struct writer *out, const struct trial *trial)
{
	for (const struct part *part = parts; part < parts + ARRAY_SIZE(parts); part++) {
		if (out->format == FORMAT_JSON)
			row_list_begin(out, part->key);
		part->explain(trial, &(struct section){ .out = out, .heading = part->heading });
		if (out->format == FORMAT_JSON)
			row_list_end(out);
	}
}

static const char *core_type_of(const struct metric *metric)
{
	return metric->role ? pmutap_role_name(metric->role) : NULL;
}

static void print_json(struct writer *out, const struct trial *trial)
{
	const struct metric *metric = trial->metric;

	row_begin(out);
	row_text(out, "name", metric->name);
	row_text(out, "kind", "metric");
	row_text(out, "core-type", core_type_of(metric));
	row_text(out, "unit", metric->unit);
	row_text(out, "formula", metric->formula);
	row_printf(out, "scale", "%.15g", metric->scale ?: 1);
	row_text(out, "threshold", metric->threshold);
	row_printf(out, "level", metric->level ? "%u" : "null", metric->level);
	row_text(out, "parent", metric->parent);
	row_printf(out, "supported", trial->obstacle ? "false" : "true");
	print_parts(out, trial);
	row_text(out, "description", metric->description ?: metric->brief);
	row_end(out);
}

static void print_paragraph(struct writer *out, const char *heading, const char *text)
{
	if (!text)
		return;
	writer_printf(out, "\n  %s\n", heading);
	writer_paragraph(out, 4, text);
}

static void print_text(struct writer *out, const struct trial *trial)
{
	const struct metric *metric = trial->metric;

	writer_printf(out, "%s on %s", metric->name, trial->index->machine->model->title);
	if (metric->role)
		writer_printf(out, ", %s", core_type_of(metric));
	writer_printf(out, "\n  A metric of %s's", metric->origin == METRIC_INTEL ? "Intel" : "pmutap");
	if (*metric->unit)
		writer_printf(out, ", in %s", metric->unit);
	if (metric->scale && metric->scale != 1)
		writer_printf(out, ": its formula times %.15g", metric->scale);
	if (metric->level)
		writer_printf(out, ". Level %u of the top-down tree", metric->level);
	if (metric->parent)
		writer_printf(out, ", below %s", metric->parent);
	writer_printf(out, ".\n");
	if (metric->description ?: metric->brief)
		writer_paragraph(out, 2, metric->description ?: metric->brief);
	print_paragraph(out, "Formula", metric->formula);
	print_paragraph(out, "Worth a look if", metric->threshold);
	print_parts(out, trial);
}

static void explain_metric(struct writer *out, struct metric_index *index, const struct metric *metric)
{
	struct trial trial;

	trial_open(&trial, index, metric);
	if (out->format == FORMAT_JSON)
		print_json(out, &trial);
	else
		print_text(out, &trial);
	trial_close(&trial);
}

static void explain_group(struct writer *out, struct metric_index *index, const char *group)
{
	struct section members = { .out = out, .heading = "Metrics" };
	const char *brief = metric_group_brief(index, group);
	const struct metric *metric;

	if (out->format == FORMAT_JSON) {
		row_begin(out);
		row_text(out, "name", group);
		row_text(out, "kind", "group");
		row_text(out, "description", brief);
		row_list_begin(out, "metrics");
	} else {
		writer_printf(out, "%s on %s\n", group, index->machine->model->title);
		writer_paragraph(out, 2, brief ?: "A group of metrics");
	}
	for (size_t at = 0; (metric = metric_at(index, at)); at++)
		if (metric_is_in_group(metric, group))
			section_add(&members, "%s", metric_label(metric));
	if (out->format == FORMAT_JSON) {
		row_list_end(out);
		row_end(out);
	}
}

static void separate(struct writer *out, bool *first)
{
	if (!*first && out->format != FORMAT_JSON)
		writer_bytes(out, "\n", 1);
	*first = false;
}

void metrics_explain(struct writer *out, struct metric_index *index, const char *name, bool first)
{
	struct metric_selection selection = {};
	char group[METRIC_GROUP_SIZE];
	bool is_group = false;

	buffer_check(!metric_select(index, name, &selection));
	for (unsigned int i = 0; i < selection.nr; i++) {
		const struct metric *metric = selection.metrics[i];
		const char *groups = metric->groups;

		while (!is_group && metric_next_group(&groups, group))
			is_group = !pmutap_name_compare(group, name);
		if (pmutap_name_compare(metric->name, name) &&
		    pmutap_name_compare(metric_label(metric), name))
			continue;
		separate(out, &first);
		explain_metric(out, index, metric);
	}
	if (is_group) {
		separate(out, &first);
		explain_group(out, index, group);
	}
	free(selection.metrics);
}

static int by_name(const void *left, const void *right)
{
	return pmutap_name_compare(left, right) ?: strcmp(left, right);
}

/* A group exists if a metric is in it, whether or not Intel describes it. */
static bool list_groups(struct writer *out, struct metric_index *index, const struct search *search)
{
	char (*names)[METRIC_GROUP_SIZE] = NULL;
	const struct metric *metric;
	bool found = false;
	size_t nr = 0;

	for (size_t at = 0; (metric = metric_at(index, at)); at++) {
		const char *groups = metric->groups;

		do
			buffer_check(array_make_room(names, nr));
		while (metric_next_group(&groups, names[nr]) && ++nr);
	}
	if (nr)
		qsort(names, nr, sizeof(*names), by_name);
	for (size_t i = 0; i < nr; i++) {
		const char *brief;

		if (i && !strcmp(names[i], names[i - 1]))
			continue;
		brief = metric_group_brief(index, names[i]) ?: "";
		if (!search_matches(search, names[i], brief))
			continue;
		if (out->format == FORMAT_JSON)
			explain_group(out, index, names[i]);
		else
			list_print_line(out, names[i], NULL, "group", brief);
		found = true;
	}
	free(names);
	return found;
}

bool metrics_list(struct writer *out, struct metric_index *index, const struct search *search)
{
	const struct metric *metric;
	bool found = false;

	for (size_t at = 0; (metric = metric_at(index, at)); at++) {
		const char *brief = metric->brief ?: metric->formula;

		if (!search_matches(search, metric->name, metric->description ?: brief))
			continue;
		if (out->format == FORMAT_JSON)
			explain_metric(out, index, metric);
		else
			list_print_line(out, metric->name, core_type_of(metric), "metric", brief);
		found = true;
	}
	return list_groups(out, index, search) || found;
}
