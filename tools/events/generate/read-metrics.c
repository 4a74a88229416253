// SPDX-License-Identifier: MIT
/* Linux's JSON for metrics: an array of them, or an object with the description of each group. */
#include <ctype.h>
#include <err.h>
#include <json-c/json.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/array.h"
#include "events/generate/generate.h"

#define MAX_NAME	200
#define PARENT_SUFFIX	"_group"

static void __attribute__((noreturn)) bad_field(const struct item *item, const char *key)
{
	errx(1, "%s: metric %s has a bad %s, '%s'; get a fresh copy of the file", item->path,
	     field(item, "MetricName"), key, field(item, key));
}

/* Takes the strings of @metric. Those that are NULL become empty. */
static void add(struct listed_metrics *metrics, struct listed_metric metric)
{
	for (unsigned int which = 0; which < PMUTAP_NR_METRIC_STRINGS; which++)
		if (!metric.text[which])
			metric.text[which] = clean("", "");
	if (!array_make_room(metrics->metric, metrics->nr))
		allocated(NULL);
	metrics->metric[metrics->nr++] = metric;
}

/* One name in Linux 6.12 has a blank by mistake, which later lists leave out too. */
static char *metric_name(const struct item *item)
{
	char *name = clean(field(item, "MetricName"), ""), *out = name;

	for (const char *at = name; *at; at++) {
		if (at - name == MAX_NAME || !(isalnum((unsigned char)*at) || strchr("_.%- ", *at)))
			bad_field(item, "MetricName");
		if (*at != ' ')
			*out++ = *at;
	}
	*out = '\0';
	return name;
}

/* A node of level 3 is in the group TopdownL3, and in one that is named after its parent. */
static void place_in_tree(struct listed_metric *metric)
{
	char *groups = clean(metric->text[PMUTAP_METRIC_GROUPS], ""), *rest = groups, *group;
	char **parent = &metric->text[PMUTAP_METRIC_PARENT];

	while ((group = strsep(&rest, ";"))) {
		char *suffix = strrchr(group, '_');
		unsigned int level;

		if (sscanf(group, "TopdownL%2u", &level) == 1)
			metric->entry.level = level;
		else if (suffix && !strcmp(suffix, PARENT_SUFFIX) && !*parent &&
			 sscanf(group, "tma_L%2u", &level) != 1)
			*parent = allocated(strndup(group, suffix - group));
	}
	free(groups);
}

static void read_metric(const struct item *item, struct listed_metrics *metrics)
{
	const char *brief = field(item, "BriefDescription"), *scale = field(item, "ScaleUnit");
	const char *description = field(item, "PublicDescription");
	struct listed_metric metric = { .entry.role = unit_role(item, PMUTAP_ROLE_ONLY) };
	char *unit;

	if (!*field(item, "MetricName") || metric.entry.role == PMUTAP_NR_ROLES)
		return;
	metric.entry.scale = strtod(*scale ? scale : "1", &unit);
	if (!isnormal(metric.entry.scale))
		bad_field(item, "ScaleUnit");
	metric.text[PMUTAP_METRIC_NAME] = metric_name(item);
	metric.text[PMUTAP_METRIC_BRIEF] = clean(brief, "");
	metric.text[PMUTAP_METRIC_DESCRIPTION] = clean(*description ? description : brief, "");
	metric.text[PMUTAP_METRIC_FORMULA] = clean(field(item, "MetricExpr"), "");
	metric.text[PMUTAP_METRIC_THRESHOLD] = clean(field(item, "MetricThreshold"), "");
	metric.text[PMUTAP_METRIC_UNIT] = clean(unit, ",\"");
	metric.text[PMUTAP_METRIC_GROUPS] = clean(field(item, "MetricGroup"), "");
	if (!*metric.text[PMUTAP_METRIC_FORMULA])
		bad_field(item, "MetricExpr");
	place_in_tree(&metric);
	add(metrics, metric);
}

static void read_groups(const struct item *item, struct listed_metrics *metrics)
{
	struct json_object_iter group;

	json_object_object_foreachC(item->object, group)
		add(metrics, (struct listed_metric){ .text = {
			[PMUTAP_METRIC_NAME] = clean(group.key, ""),
			[PMUTAP_METRIC_BRIEF] = clean(field(item, group.key), ""),
		} });
}

void read_metrics(const char *path, struct listed_metrics *metrics)
{
	struct json_object *root = load_json(path);

	if (json_object_is_type(root, json_type_object))
		read_groups(&(struct item){ path, root }, metrics);
	if (json_object_is_type(root, json_type_array))
		for (size_t i = 0; i < json_object_array_length(root); i++)
			read_metric(&(struct item){ path, json_object_array_get_idx(root, i) },
				    metrics);
	json_object_put(root);
}
