/* SPDX-License-Identifier: MIT */
/* For native tests and benchmarks: binds metrics for a CPU that need not be this one. */
#ifndef SELFTESTS_METRICS_H
#define SELFTESTS_METRICS_H

#include <strings.h>

#include "lib/tap.h"
#include "metrics/metric.h"

/* It has one socket with two CPUs, which are one core with SMT and two without. */
struct model {
	struct pmutap_machine machine;
	struct pmutap_list list;
	struct metric_context context;
	struct metric_index *index;
	bool system_wide;
};

static inline bool model_literal(void *data, const char *name, double *number)
{
	const struct model *model = data;
	bool smt = model->machine.info.flags & PMUTAP_INFO_SMT;

	if (!strcasecmp(name, "#core_wide"))
		*number = model->system_wide || !smt;
	else if (!strcasecmp(name, "#num_packages") || !strcasecmp(name, "#num_dies"))
		*number = 1;
	else if (!strcasecmp(name, "#num_cores"))
		*number = smt ? 1 : 2;
	else if (!strcasecmp(name, "#num_cpus_online"))
		*number = 2;
	else if (!strcasecmp(name, "#SYSTEM_TSC_FREQ"))
		*number = 2e9;
	else if (!strcasecmp(name, "#has_pmem"))
		*number = 0;
	else
		return false;
	return true;
}

static inline void model_open(struct model *model, const char *cpu)
{
	*model = (struct model){
		.list.machine = &model->machine,
		.context = { .list = &model->list, .literal = model_literal, .data = model },
	};
	tap_require(!pmutap_machine_from_text(&model->machine, cpu));
	model->index = metric_index_of(&model->context);
}

static inline void model_close(struct model *model)
{
	metric_index_free(model->index);
	pmutap_list_free(&model->list);
}

#endif
