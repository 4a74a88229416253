// SPDX-License-Identifier: MIT
/* From the values of the top-down tree to its bottleneck, and to what is in doubt about that. */
#include <err.h>
#include <math.h>

#include "run/topdown.h"

/* As in perf, min() and max() make a number even of 0 / 0. But no cycles have no shares. */
static struct value find_share(const struct topdown_tree *tree, unsigned int node,
			       const struct place *place)
{
	struct value share = metric_value(tree->nodes[node].bound, place->value, tree->row);
	struct value cycles = metric_value(tree->cycles, place->value, tree->row);

	if (share.known && cycles.known && !cycles.number) {
		share = value_missing(REASON_UNDEFINED, NULL);
		pmutap_value_inherit(&share, &cycles);
	}
	return share;
}

/* The thresholds are tested on the best estimates, and on each end of the intervals. */
enum { AT_BEST, AT_LOW, AT_HIGH, NR_TESTS };

static void apply_thresholds(const struct topdown_tree *tree, const struct place *place,
			     struct topdown_verdict *verdict)
{
	struct value inputs[NR_TESTS][TOPDOWN_MAX_NODES + 1];

	for (unsigned int test = 0; test < NR_TESTS; test++)
		inputs[test][TOPDOWN_MAX_NODES] = (struct value){};
	for (unsigned int i = 0; i < tree->nr_nodes; i++) {
		struct value value = find_share(tree, i, place);
		double error = value.known ? value.error : INFINITY;

		verdict->of[i] = (struct topdown_finding){ value, .tied_with = TOPDOWN_NONE };
		inputs[AT_BEST][i] = value;
		inputs[AT_LOW][i] = value_exact(value.number - error);
		inputs[AT_HIGH][i] = value_exact(value.number + error);
	}
	for (unsigned int i = 0; i < tree->nr_nodes; i++) {
		struct topdown_finding *finding = &verdict->of[i];
		double holds[NR_TESTS];

		for (unsigned int test = 0; test < NR_TESTS; test++)
			holds[test] = formula_test(&tree->nodes[i].threshold,
						   &(const struct value *){ inputs[test] });
		finding->over = finding->value.known && holds[AT_BEST] == 1;
		finding->unsure = holds[AT_LOW] != holds[AT_HIGH];
	}
}

static int find_worst_child(const struct topdown_tree *tree, const struct topdown_verdict *verdict,
			    int parent)
{
	int worst = TOPDOWN_NONE;

	for (unsigned int i = 0; i < tree->nr_nodes; i++) {
		if (tree->nodes[i].parent != parent || !verdict->of[i].over)
			continue;
		if (worst == TOPDOWN_NONE ||
		    verdict->of[i].value.number > verdict->of[worst].value.number)
			worst = i;
	}
	return worst;
}

/* A sibling that is surely under its threshold could not have taken the place of @worst. */
static void find_ties(const struct topdown_tree *tree, struct topdown_verdict *verdict, int worst)
{
	const struct value *own = &verdict->of[worst].value;

	for (unsigned int i = 0; i < tree->nr_nodes; i++) {
		struct topdown_finding *other = &verdict->of[i];

		if (other->worst || tree->nodes[i].parent != tree->nodes[worst].parent ||
		    !other->value.known || !(other->over || other->unsure))
			continue;
		if (fabsl(own->number - other->value.number) <= own->error + other->value.error)
			other->tied_with = worst;
	}
}

/*
 * A node that may be over its threshold matters if its parent is over. A value that is out of
 * range always does, unless its interval reaches into the range and its parent is of no interest.
 */
static bool is_notable(const struct topdown_finding *finding, bool parent_is_over)
{
	const struct value *value = &finding->value;

	if (finding->over)
		return true;
	if (value->known && value->reasons & REASON(IMPOSSIBLE))
		return parent_is_over || value->number + value->error < 0 ||
		       value->number - value->error > 100;
	return parent_is_over && finding->unsure;
}

void topdown_judge(const struct topdown_tree *tree, const struct place *place,
		   struct topdown_verdict *verdict)
{
	int worst;

	apply_thresholds(tree, place, verdict);
	verdict->bottleneck = TOPDOWN_NONE;
	while ((worst = find_worst_child(tree, verdict, verdict->bottleneck)) != TOPDOWN_NONE) {
		verdict->bottleneck = worst;
		verdict->of[worst].worst = true;
		find_ties(tree, verdict, worst);
	}
	for (unsigned int i = 0; i < tree->nr_nodes; i++) {
		int parent = tree->nodes[i].parent;

		if (!is_notable(&verdict->of[i], parent == TOPDOWN_NONE || verdict->of[parent].over))
			continue;
		for (int node = i; node != TOPDOWN_NONE; node = tree->nodes[node].parent)
			verdict->of[node].notable = true;
	}
}

double topdown_weight(const struct topdown_tree *tree, const struct place *place,
		      const struct place *total)
{
	struct value own = metric_value(tree->cycles, place->value, tree->row);
	struct value all = metric_value(tree->cycles, total->value, ROW_ALL);

	return own.known && all.known && all.number ? own.number / all.number : NAN;
}

void topdown_print_warning(const struct topdown *topdown, const struct run *run,
			   const struct place *total)
{
	for (unsigned int type = 0; type < run_info(run)->nr_types; type++) {
		double weight = topdown_weight(&topdown->trees[type], total, total);

		if (!topdown->trees[type].nr_nodes && weight > 0.5)
			warnx("warning: %.1f%% of the cycles ran on %s, for which no node is counted here; pin the work to another core type",
			      100 * weight, pmutap_role_name(run_machine(run)->role[type]));
	}
}

bool topdown_descend(const struct topdown *topdown, const struct place *total,
		     struct topdown_part parts[PMUTAP_MAX_TYPES])
{
	struct topdown_verdict verdict;
	bool any = false;

	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++) {
		const struct topdown_tree *tree = &topdown->trees[type];

		parts[type] = (struct topdown_part){};
		if (!topdown_applies(tree, total) || topdown_is_idle(topdown_weight(tree, total, total)))
			continue;
		topdown_judge(tree, total, &verdict);
		if (verdict.bottleneck == TOPDOWN_NONE || !tree->nodes[verdict.bottleneck].goes_on)
			continue;
		parts[type].wanted = true;
		parts[type].below = tree->nodes[verdict.bottleneck].bound->metric->name;
		any = true;
	}
	return any;
}
