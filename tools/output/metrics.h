/* SPDX-License-Identifier: MIT */
/* Prints what is known about metrics and groups without counting them: list and explain. */
#ifndef PMUTAP_OUTPUT_METRICS_H
#define PMUTAP_OUTPUT_METRICS_H

#include "events/search.h"
#include "metrics/lookup.h"
#include "output/writer.h"

/* Prints the metrics and then the groups that match. Returns whether there were any. */
bool metrics_list(struct writer *out, struct metric_index *index, const struct search *search);

/*
 * Says what the metrics and groups of this @name are, and which events they need. metric_select()
 * must know the name. Text begins with a blank line unless it is the @first.
 */
void metrics_explain(struct writer *out, struct metric_index *index, const char *name, bool first);

#endif
