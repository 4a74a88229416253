// SPDX-License-Identifier: MIT
/* A formula is stored as sums only if it is one, and its text gives the same result. */
#include <stdlib.h>

#include "events/util.h"
#include "lib/tap.h"
#include "saved/recording-formula.h"
#include "saved/recording-values.h"

/* The events a, b and c are counters 2, 0 and 1, and count 7, 3 and 5. */
static const int counters[] = { 2, 0, 1 };
static const double counts[RECORDING_NR_COLUMNS] = { 3, 5, 7 };

static int resolve(void *data __attribute__((unused)), struct formula *formula,
		   const char *function __attribute__((unused)), const char *name)
{
	return formula_push_input(formula, ROW_ALL, *name - 'a');
}

static double add_up(const struct recording_sum *sum)
{
	return sum->factor[0] * counts[0] + sum->factor[1] * counts[1] + sum->factor[2] * counts[2];
}

static double read_back(const struct formula *formula)
{
	struct recording_description description = {};
	const double *rows[NR_TYPE_ROWS];
	double result;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	tap_require(out);
	fputs("{\"version\":2,\"period-ns\":1,\"cpu\":{\"counters\":[0,0,0],\"units\":[{\"id\":0}]},", out);
	fputs("\"metrics\":[{\"name\":\"m\",\"source\":\"cpu\",\"formula\":\"", out);
	recording_formula_print(out, formula, counters);
	fputs("\"}]}", out);
	fclose(out);
	tap_require(!recording_description_parse(&description, text, size));
	recording_set_rows(rows, counts, 0);
	result = recording_compute(&description.metrics->formula, rows);
	recording_description_release(&description);
	free(text);
	return result;
}

int main(void)
{
	static const struct {
		const char *text;
		double result;
		bool is_sums;
	} cases[] = {
		{ "a", 7, true },
		{ "64 * (a + b * 2) + a", 839, true },
		{ "100 * b / (a + 0 + c)", 25, true },
		{ "0 * a", 0, true },
		{ "a - (c - b)", 5, false },
		{ "a * b", 21, false },
		{ "a + 1", 8, false },
		{ "a * 0.5", 3.5, false },
		{ "a / 2", 3.5, false },
		{ "-a * 1e20", -7e20, false },
		{ "b / (a + c) * 100", 25, false },
		{ "a % c + min(a, b) * max(a, c) + d_ratio(a, b - b)", 23, false },
		{ "(a if b > c else b + c if b < c else 1) + (a & b) + (a ^ b) + (a | b)", 10, false },
		{ "join(a, b + NaN)", 7, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct recording_sum sum = {}, per = {};
		struct formula formula = {};
		double as_sums;
		bool is_sums;

		tap_require(!formula_compile(&formula, cases[i].text, &(struct formula_names){ resolve, NULL }));
		is_sums = recording_formula_sums(&formula, counters, &sum, &per);
		as_sums = add_up(&sum);
		if (per.used)
			as_sums /= add_up(&per);
		tap_ok(is_sums == cases[i].is_sums && read_back(&formula) == cases[i].result &&
		       (!is_sums || as_sums == cases[i].result),
		       "%s", cases[i].text);
		formula_free(&formula);
	}
	return tap_done();
}
