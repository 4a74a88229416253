// SPDX-License-Identifier: MIT
/* Any text is refused or gives a formula that can be evaluated. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "metrics/formula.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int resolve(void *data, struct formula *formula, const char *function, const char *name)
{
	if (function || *name == '#')
		return formula_push_number(formula, strlen(name) % 2);
	return formula_push_input(formula, 0, (unsigned char)*name % 3);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct value inputs[] = {
		value_exact(7),
		{ .number = 5, .error = 6, .reasons = REASON(SCALED), .known = true },
		value_missing(REASON_NO_TURN, NULL),
	}, *rows[] = { inputs };
	char *text = strndup((const char *)data, size);
	struct formula formula = {};

	if (!formula_compile(&formula, text, &(struct formula_names){ resolve, NULL })) {
		struct value value = formula_evaluate(&formula, rows);

		assert(formula.height == 1 && (value.known || value.reasons));
	}
	formula_free(&formula);
	free(text);
	return 0;
}
