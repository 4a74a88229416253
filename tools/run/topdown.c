// SPDX-License-Identifier: MIT
/* Finds the nodes of the top-down tree among Intel's metrics, and adds them to a run. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/parser.h"
#include "events/text.h"
#include "lib/error.h"
#include "run/topdown.h"

#define DEFAULT_LEVEL	2
#define PREFIX		"tma"
#define SAMPLE_WITH	"Sample with: "
#define PRECISE		"_PS"

/* Fails unless the machine has counters and a tree. Returns the tree's depth. */
static int find_depth(struct run *run)
{
	struct metric_index *index = run_metric_index(run);
	const struct metric *metric;
	unsigned int depth = 0;

	if (run_info(run)->core_reason)
		return pmutap_fail_reason("the top-down tree", run_info(run)->core_reason);
	for (size_t at = 0; (metric = metric_at(index, at)); at++)
		depth = MAX(depth, metric->level);
	if (depth)
		return depth;
	if (index->error == -ENOMEM)
		return pmutap_fail_memory();
	if (index->error && index->error != -ENOENT)
		return pmutap_fail(ENODEV, "cannot count the top-down tree: %s",
				   pmutap_catalogue()->problem);
	return pmutap_fail(ENODEV, "the catalogue has no top-down tree for %s; 'make newest-events' builds one from the newest lists",
			   run_machine(run)->model->title);
}

int topdown_add_level(struct run *run, unsigned int level)
{
	int depth = find_depth(run);
	char group[METRIC_GROUP_SIZE];

	if (depth < 0)
		return depth;
	if (level > (unsigned int)depth)
		return pmutap_fail(EINVAL, "the top-down tree of %s has %d levels, not %u",
				   run_machine(run)->model->title, depth, level);
	snprintf(group, sizeof(group), "TopdownL%u", level);
	return run_add_metrics(run, group);
}

/* The next child of @parent, or with NULL the next node of level 1, from *@at on. */
static const struct metric *next_child(struct run *run, enum pmutap_role role,
				       const struct metric *parent, size_t *at)
{
	const struct metric *metric;

	while ((metric = metric_at(run_metric_index(run), (*at)++))) {
		if (metric->level != (parent ? parent->level : 0) + 1 ||
		    (metric->role && metric->role != role))
			continue;
		if (!parent || (metric->parent && !strcmp(metric->parent, parent->name)))
			break;
	}
	return metric;
}

static int add_children(struct run *run, struct topdown_tree *tree, enum pmutap_role role,
			int parent, unsigned int level)
{
	const struct metric *above = parent == TOPDOWN_NONE ? tree->root :
							      tree->nodes[parent].bound->metric;
	const struct metric *metric;
	size_t at = 0;
	int err = 0;

	while (!err && (metric = next_child(run, role, above, &at))) {
		struct topdown_node *node = &tree->nodes[tree->nr_nodes];

		if (tree->nr_nodes == TOPDOWN_MAX_NODES)
			return pmutap_fail(E2BIG, "the tree has more than %d nodes; lower --level",
					   TOPDOWN_MAX_NODES);
		tree->nr_nodes++;
		node->parent = parent;
		err = run_add_metric(run, metric, &node->bound);
		if (!err && metric->level < level)
			err = add_children(run, tree, role, node - tree->nodes, level);
		else
			node->goes_on = next_child(run, role, metric, &(size_t){ 0 });
	}
	return err;
}

/*
 * A threshold reads the values of the nodes, not their counts, so that it agrees with the
 * intervals that are shown. It needs no further event, as it leaves out what is not counted.
 */
static int resolve_node(void *data, struct formula *formula,
			const char *function __attribute__((unused)), const char *name)
{
	const struct topdown_tree *tree = data;

	for (unsigned int i = 0; i < tree->nr_nodes; i++) {
		const struct metric *metric = tree->nodes[i].bound->metric;

		if (!strcasecmp(metric->name, name))
			return formula_push_input(formula, 0, i) ?:
			       formula_push_number(formula, metric->scale ?: 1) ?:
			       formula_push_op(formula, OP_DIVIDE);
	}
	return formula_push_input(formula, 0, TOPDOWN_MAX_NODES);
}

/* A node without a threshold is always worth a look. */
static int bind_thresholds(struct topdown_tree *tree)
{
	int err = 0;

	for (unsigned int i = 0; !err && i < tree->nr_nodes; i++)
		err = formula_compile(&tree->nodes[i].threshold,
				      tree->nodes[i].bound->metric->threshold ?: "1",
				      &(struct formula_names){ resolve_node, tree });
	return err;
}

/* Intel's manuals and toplev write the names without Linux's prefix. */
static const struct metric *find_node(struct run *run, enum pmutap_role role, const char *name)
{
	const struct metric *metric;

	name = pmutap_name_skip(name, PREFIX) ?: name;
	for (size_t at = 0; (metric = metric_at(run_metric_index(run), at)); at++)
		if (metric->level && (!metric->role || metric->role == role) &&
		    !pmutap_name_compare(pmutap_name_skip(metric->name, PREFIX) ?: metric->name, name))
			break;
	return metric;
}

static int refuse_name(struct run *run, const char *name)
{
	const struct metric *metric;
	char nodes[8192] = "";

	for (size_t at = 0; (metric = metric_at(run_metric_index(run), at)); at++)
		if (metric->parent && !strstr(nodes, metric->parent))
			pmutap_append(nodes, sizeof(nodes), "%s ", metric->parent);
	pmutap_fail(ENOENT, "'%.100s' is not a node of the top-down tree on %s; 'pmutap list --metrics tma_' shows them",
		    name, run_machine(run)->model->title);
	pmutap_suggest_word(span_of(name), nodes);
	return -ENOENT;
}

static int bind_tree(struct topdown_tree *tree, struct run *run, unsigned int type,
		     const struct topdown_part *part)
{
	enum pmutap_role role = run_machine(run)->role[type];
	unsigned int level = part->level ?: DEFAULT_LEVEL;

	tree->row = run_info(run)->nr_types > 1 ? ROW_TYPE + type : ROW_ALL;
	if (!part->wanted)
		return 0;
	if (part->below) {
		tree->root = find_node(run, role, part->below);
		if (!tree->root || (part->level && part->level <= tree->root->level))
			return 0;
		level = part->level ?: tree->root->level + 1;
	}
	return add_children(run, tree, role, TOPDOWN_NONE, level) ?: bind_thresholds(tree);
}

/* Fails, with the reason, unless some node at the top of a tree can be counted. */
static int check_nodes(const struct topdown *topdown, struct run *run,
		       const struct topdown_part *part)
{
	const struct metric *root = NULL;
	const char *why = NULL;

	for (unsigned int type = 0; type < run_info(run)->nr_types; type++) {
		const struct topdown_tree *tree = &topdown->trees[type];

		root = root ?: tree->root;
		for (unsigned int i = 0; i < tree->nr_nodes; i++) {
			if (tree->nodes[i].parent != TOPDOWN_NONE)
				continue;
			why = tree->nodes[i].bound->blocked;
			if (!why)
				return 0;
		}
	}
	if (why || !part->below)
		return pmutap_fail(ENODEV, "cannot count the top-down tree: %s; 'pmutap status' says what works here",
				   why ?: "the catalogue has no node of level 1");
	if (!root)
		return refuse_name(run, part->below);
	if (part->level && part->level <= root->level)
		return pmutap_fail(EINVAL, "%s is at level %u, so --level %u leaves nothing below it",
				   root->name, root->level, part->level);
	return pmutap_fail(EINVAL, "%s has no children; 'pmutap explain %s' says what it means",
			   root->name, root->name);
}

int topdown_bind(struct topdown *topdown, struct run *run,
		 const struct topdown_part parts[PMUTAP_MAX_TYPES])
{
	static const struct metric cycles = { "cycles", METRIC_COUNT, "", .formula = "cycles" };
	const struct bound_metric *bound = NULL;
	int err = find_depth(run);

	for (unsigned int type = 0; err >= 0 && type < run_info(run)->nr_types; type++)
		err = bind_tree(&topdown->trees[type], run, type, &parts[type]);
	if (err < 0)
		return err;
	err = check_nodes(topdown, run, parts) ?: run_add_metric(run, &cycles, &bound);
	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
		topdown->trees[type].cycles = bound;
	return err;
}

void topdown_unbind(struct topdown *topdown)
{
	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
		for (unsigned int i = 0; i < topdown->trees[type].nr_nodes; i++)
			formula_free(&topdown->trees[type].nodes[i].threshold);
	memset(topdown, 0, sizeof(*topdown));
}

/* A description may go on "Sample with: A.B_PS;C.D. Related ...", where _PS asks for PEBS. */
bool topdown_sample_event(const struct run *run, const struct metric *node,
			  char event[PMUTAP_MAX_EVENT_TEXT + 1])
{
	const char *name = node->description ? strstr(node->description, SAMPLE_WITH) : NULL;
	struct pmutap_list list = { .machine = run_machine(run) };
	size_t length, suffix = strlen(PRECISE);
	bool precise, found;

	if (!name)
		return false;
	name += strlen(SAMPLE_WITH);
	length = strcspn(name, "; ");
	length -= length && name[length - 1] == '.';
	precise = length > suffix && !strncmp(name + length - suffix, PRECISE, suffix);
	snprintf(event, PMUTAP_MAX_EVENT_TEXT + 1, "%.*s", (int)(precise ? length - suffix : length),
		 name);
	found = !pmutap_list_parse(&list, event) && !list.events->unsupported;
	pmutap_list_free(&list);
	if (precise)
		pmutap_append(event, PMUTAP_MAX_EVENT_TEXT + 1, ":pp");
	return found;
}
