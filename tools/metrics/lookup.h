/* SPDX-License-Identifier: MIT */
/*
 * The metrics and groups that one machine has: the user's, pmutap's and Intel's. On a hybrid CPU
 * several of Intel's metrics have the same name, and each is for one core type.
 * Functions that can fail return a negative errno value and set pmutap_errmsg().
 */
#ifndef PMUTAP_METRICS_LOOKUP_H
#define PMUTAP_METRICS_LOOKUP_H

#include "data/metrics.h"
#include "events/catalogue.h"

/**
 * struct metric_index - set @machine, and zero the rest; it owns the metrics that it gives
 * @machine: must outlive the index
 * @defined: the user's metrics
 * @nr_defined: entries of @defined
 * @loaded: the catalogue has been asked, which happens only when a name needs it
 * @error: 0, or why there are none of Intel's metrics; see pmutap_catalogue_metrics()
 * @table: the catalogue's entries
 * @intel: Intel's metrics, sorted by folded name
 * @nr_intel: entries of @intel
 */
struct metric_index {
	const struct pmutap_machine *machine;
	struct metric **defined;
	unsigned int nr_defined;
	bool loaded;
	int error;
	struct pmutap_metric_table table;
	struct metric *intel;
	unsigned int nr_intel;
};

/* Distinct metrics in the order in which they were named. Start with zero, and free @metrics. */
struct metric_selection {
	const struct metric **metrics;
	unsigned int nr;
};

/* Reads Intel's metrics now. Without them the others still work, so this is only for its message. */
int metric_index_load(struct metric_index *index);

void metric_index_free(struct metric_index *index);

/* Adds a metric from "NAME=FORMULA". This checks the syntax; the names are checked when it is bound. */
int metric_define(struct metric_index *index, const char *definition);

/* One of pmutap's own metrics, or NULL. Case and separators do not matter. */
const struct metric *metric_own(const char *name);

/* The same, with a message for pmutap_errmsg() if there is none. */
const struct metric *metric_find(const char *name);

/* Likewise one of the user's, without a message. */
const struct metric *metric_defined(const struct metric_index *index, const char *name);

/* Intel's metric for the core type with this @role or for the whole CPU, or NULL. */
const struct metric *metric_intel(struct metric_index *index, const char *name,
				  enum pmutap_role role);

/* Each metric in turn: the user's, pmutap's, then Intel's. NULL past the end. */
const struct metric *metric_at(struct metric_index *index, size_t at);

/*
 * Adds the metrics that @name stands for: those that have it as their name or label, and the
 * members of such a group. The exact spelling wins, so "Flops" is Intel's group and "flops"
 * pmutap's. -ENOENT if there are none.
 */
int metric_select(struct metric_index *index, const char *name, struct metric_selection *selection);

/* The same for each name of a list as -M takes it, which may be NULL. Then adds all of the user's. */
int metric_select_list(struct metric_index *index, const char *list,
		       struct metric_selection *selection);

/* Takes the next name from a metric's @groups into @name. Returns false at the end. */
#define METRIC_GROUP_SIZE	128
bool metric_next_group(const char **groups, char name[METRIC_GROUP_SIZE]);

bool metric_is_in_group(const struct metric *metric, const char *group);

/* What Intel says about a group, or NULL. */
const char *metric_group_brief(struct metric_index *index, const char *group);

#endif
