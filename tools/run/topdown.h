/* SPDX-License-Identifier: MIT */
/*
 * Intel's top-down tree, or a part of it, in one run. topdown.c adds its nodes to the run as
 * metrics, and topdown-judge.c finds the bottleneck. Errors are as in run/run.h.
 */
#ifndef PMUTAP_RUN_TOPDOWN_H
#define PMUTAP_RUN_TOPDOWN_H

#include "run/run.h"

#define TOPDOWN_MAX_NODES	256
#define TOPDOWN_MAX_LEVEL	9	/* Intel uses up to 6 */
#define TOPDOWN_NONE		(-1)

/* Which part of a core type's tree to count. */
struct topdown_part {
	bool wanted;
	const char *below;	/* NULL, or the node whose descendants are meant */
	unsigned int level;	/* the deepest, or 0 for the default */
};

/**
 * struct topdown_node - one node that is counted
 * @bound: its metric, in percent
 * @parent: the index of its parent, or TOPDOWN_NONE if that is not counted
 * @goes_on: it has children that are not counted
 * @threshold: true if it is worth a look. Its inputs are the values of the nodes, by index, and
 *	TOPDOWN_MAX_NODES stands for one that is not counted.
 */
struct topdown_node {
	const struct bound_metric *bound;
	int parent;
	bool goes_on;
	struct formula threshold;
};

/**
 * struct topdown_tree - the nodes of one core type, each followed by its descendants
 * @row: ROW_ALL or, on a hybrid, the ROW_TYPE
 * @cycles: tell how much ran there
 * @root: NULL, or the node that they all descend from
 * @nodes: the first @nr_nodes are in use
 */
struct topdown_tree {
	unsigned int row;
	const struct bound_metric *cycles;
	const struct metric *root;
	struct topdown_node nodes[TOPDOWN_MAX_NODES];
	unsigned int nr_nodes;
};

/* Start with all zero. A core type that is not counted has no nodes. */
struct topdown {
	struct topdown_tree trees[PMUTAP_MAX_TYPES];
};

int topdown_bind(struct topdown *topdown, struct run *run,
		 const struct topdown_part parts[PMUTAP_MAX_TYPES]);

/* Leaves @topdown all zero. */
void topdown_unbind(struct topdown *topdown);

/* Adds the nodes of one level as plain metrics, as "perf stat --topdown" does. */
int topdown_add_level(struct run *run, unsigned int level);

/* False unless Intel names an event for finding the code behind a node, and this CPU has it. */
bool topdown_sample_event(const struct run *run, const struct metric *node,
			  char event[PMUTAP_MAX_EVENT_TEXT + 1]);

/**
 * struct topdown_finding - what is known of one node at one place
 * @value: in percent
 * @over: its best estimate is over the threshold
 * @unsure: within the intervals, or for lack of a value, it could be on either side
 * @worst: it is on the path that takes the largest child over its threshold at each level
 * @notable: it must not be hidden
 * @tied_with: TOPDOWN_NONE, or the sibling on that path from which it cannot be told apart
 */
struct topdown_finding {
	struct value value;
	bool over, unsure, worst, notable;
	int tied_with;
};

struct topdown_verdict {
	struct topdown_finding of[TOPDOWN_MAX_NODES];
	int bottleneck;		/* the end of the worst path, or TOPDOWN_NONE */
};

void topdown_judge(const struct topdown_tree *tree, const struct place *place,
		   struct topdown_verdict *verdict);

/* Whether the tree has nodes, and @place has its core type. */
static inline bool topdown_applies(const struct topdown_tree *tree, const struct place *place)
{
	return tree->nr_nodes && (tree->row == ROW_ALL || place->types & BIT(tree->row - ROW_TYPE));
}

/* The share, from 0 to 1, that a tree at @place has of the cycles of @total. NaN if unknown. */
double topdown_weight(const struct topdown_tree *tree, const struct place *place,
		      const struct place *total);

/* Whether that share is too small for the tree to matter. */
static inline bool topdown_is_idle(double weight)
{
	return weight <= 0.001;
}

/* Warns if most of the cycles ran on a core type that has no nodes in this part of the tree. */
void topdown_print_warning(const struct topdown *topdown, const struct run *run,
			   const struct place *total);

/* Sets @parts to the children of each core type's bottleneck. False if there are none to count. */
bool topdown_descend(const struct topdown *topdown, const struct place *total,
		     struct topdown_part parts[PMUTAP_MAX_TYPES]);

#endif
