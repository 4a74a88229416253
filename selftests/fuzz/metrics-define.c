// SPDX-License-Identifier: MIT
/* Each line is a --define, and the last a list for -M. They are refused, or give values. */
#include <assert.h>
#include <string.h>

#include "lib/metrics.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void evaluate(struct model *model, const struct metric *metric)
{
	static struct value values[PMUTAP_MAX_EVENTS];
	const struct value *rows[NR_ROWS];
	struct bound_metric bound = {};

	if (!metric_bind(&model->context, metric, &bound) &&
	    !metric_bind_thresholds(&model->context, &(struct bound_metric *){ &bound }, 1)) {
		struct value value;

		for (unsigned int i = 0; i < model->list.nr_events + NR_SUPPLIED && i < ARRAY_SIZE(values); i++)
			values[i] = value_exact(i);
		for (unsigned int row = 0; row < NR_ROWS; row++)
			rows[row] = values;
		value = metric_value(&bound, rows, ROW_ALL);
		assert(value.known || value.reasons);
		metric_judge(&bound, rows);
	}
	metric_unbind(&bound);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *rest = text, *line;
	struct metric_selection selection = {};
	struct model model;

	model_open(&model, size % 2 ? "alderlake" : "skylakex");
	for (line = strsep(&rest, "\n"); rest; line = strsep(&rest, "\n"))
		metric_define(model.index, line);
	metric_select_list(model.index, *line ? line : NULL, &selection);
	for (unsigned int i = 0; i < selection.nr; i++)
		evaluate(&model, selection.metrics[i]);
	free(selection.metrics);
	model_close(&model);
	free(text);
	return 0;
}
