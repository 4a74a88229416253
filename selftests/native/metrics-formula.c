// SPDX-License-Identifier: MIT
/* The evaluator: perf's grammar, its limits, and how quality and errors pass through it. */
#include <math.h>
#include <string.h>

#include "events/util.h"
#include "lib/tap.h"
#include "metrics/formula.h"

#define NR_TRIALS	4000

/* Names are the letters a to d. Any other name is an error, unless it is never looked up. */
static struct value inputs[4];
static char last_name[64];

static int resolve(void *data, struct formula *formula, const char *function, const char *name)
{
	snprintf(last_name, sizeof(last_name), "%s", name);
	if (function || *name == '#')
		return formula_push_number(formula, !strcmp(name, "#on") || !strcmp(name, "a"));
	if (!strcmp(name, "itself"))
		return formula_compile(formula, "1 + itself", &(struct formula_names){ resolve, data });
	if (*name < 'a' || *name > 'd' || name[1])
		return -ENOENT;
	return formula_push_input(formula, 0, *name - 'a');
}

static int evaluate(const char *text, struct value *value)
{
	const struct value *rows[] = { inputs };
	struct formula formula = {};
	int err = formula_compile(&formula, text, &(struct formula_names){ resolve, NULL });

	*value = err ? (struct value){} : formula_evaluate(&formula, rows);
	formula_free(&formula);
	return err;
}

static struct value value_of(const char *text)
{
	struct value value;

	evaluate(text, &value);
	return value;
}

static void set_exact(void)
{
	inputs[0] = value_exact(12);
	inputs[1] = value_exact(3);
	inputs[2] = value_exact(2);
	inputs[3] = value_exact(0);
}

static void test_grammar(void)
{
	static const struct {
		const char *text;
		double number;
	} cases[] = {
		{ "a - b - c", 7 }, { "a / b / c", 2 }, { "a + b * c", 18 }, { "(a + b) * c", 30 },
		{ "a % 5", 2 }, { "-a + - -b", -9 }, { "a * -c", -24 }, { " 1e3+.5+2.\t", 1002.5 },
		{ "25e-2", 0.25 }, { "min(a, b) + max(c, d)", 5 }, { "d_ratio(a, d) + d_ratio(a, b)", 4 },
		/* Comparisons bind more tightly than the logical operators, and those have an order. */
		{ "a > b & c > b", 0 }, { "a > b | c > b", 1 }, { "a | d & d", 1 }, { "a ^ b", 0 },
		{ "d ^ b & c", 1 }, { "b + c < a", 1 },
		{ "a if b else c", 12 }, { "a if d else c", 2 }, { "a if d else b if c else d", 3 },
		{ "a + b if d else c + b", 5 }, { "(a if d else b) if c else d", 3 },
		{ "max((a if d else b), c)", 3 },
		/* Only the branch that is taken is looked up. */
		{ "a if #on else unknown", 12 }, { "unknown if #off else b", 3 },
		{ "a if has_event(a) & 2 > 1 else unknown", 12 },
		/* A division by zero does no harm where the result does not depend on it. */
		{ "a / d if d else c", 2 }, { "d & a / d", 0 },
	};

	set_exact();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct value value = value_of(cases[i].text);

		tap_ok(value_quality(&value) == PMUTAP_EXACT && value.number == cases[i].number,
		       "%s is %g", cases[i].text, cases[i].number);
	}
	value_of("cpu@x\\,cmask\\=1@k");
	tap_ok(!strcmp(last_name, "cpu/x,cmask=1/k"), "a name has escapes, and @ for /");
	value_of("4k_alias");
	tap_ok(!strcmp(last_name, "4k_alias"), "a name may begin with a digit");
}

static void test_refusals(void)
{
	static const char * const bad[] = {
		"", "a +", "(a", "a)", "a b", "a >= b", "a == b", "!a", "a if b", "min(a)", "a $ b",
		"a\\", "a if #on else (", "has_event(a + b)",
	};
	size_t size = 10 * FORMULA_MAX_STEPS;
	char *text = calloc(1, size + 2);
	struct value value;

	tap_require(text);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		tap_equal(evaluate(bad[i], &value), -EINVAL, "'%s' is refused", bad[i]);
	tap_equal(evaluate("itself", &value), -E2BIG, "a formula that refers to itself is refused");
	memset(text, '(', size);
	tap_equal(evaluate(text, &value), -E2BIG, "so is one that is nested too deeply");
	for (size_t i = 0; i <= size; i++)
		text[i] = i % 2 ? '+' : 'a';
	tap_equal(evaluate(text, &value), -E2BIG, "and one that is too long");
	free(text);
}

static void test_quality(void)
{
	static const char * const undefined[] = {
		"a / d", "max(d / d, 0)", "max(0, d / d)", "min(a / d, b)", "min(b, a / d)",
		"b if a / d > 1 else c", "b if 0 / 0 else c",
	};
	struct value value;

	set_exact();
	for (size_t i = 0; i < ARRAY_SIZE(undefined); i++) {
		value = value_of(undefined[i]);
		tap_ok(!value.known && value.reasons == REASON(UNDEFINED),
		       "%s has no number if d is 0, and says why", undefined[i]);
	}

	inputs[0].reasons = REASON(SLEPT);
	inputs[1].reasons = REASON(OVERWRITTEN) | REASON(UNLISTED_MASK);
	value = value_of("a + b + c");
	tap_ok(value_quality(&value) == PMUTAP_SUSPECT &&
	       value.reasons == (inputs[0].reasons | inputs[1].reasons),
	       "a result has all reasons of its inputs, and the worst quality");

	inputs[1] = value_missing(REASON_UNSUPPORTED, "detail");
	value = value_of("max(b, 0) + c");
	tap_ok(!value.known && !strcmp(value_reason_text(&value, REASON_UNSUPPORTED), "detail"),
	       "no operator makes up for a missing input");

	inputs[0] = value_exact(UINT64_MAX);
	tap_ok((uint64_t)value_of("a").number == UINT64_MAX, "a count keeps its 64 bits");
}

static struct value estimate(double number, double error)
{
	return (struct value){ .number = number, .error = error, .reasons = REASON(SCALED),
			       .known = true };
}

static void test_errors(void)
{
	set_exact();
	inputs[0] = estimate(100, 10);
	inputs[1] = estimate(50, 5);
	tap_ok(value_of("a - b").error == 15, "the errors of a difference add up");
	tap_ok(fabs(value_of("a / b").error - (110.0 / 45 - 2)) < 1e-9, "a ratio takes the worse corner");
	tap_ok(value_of("a + c - a").error == 0, "an input that cancels adds no error");
	inputs[1] = estimate(0, 5);
	tap_ok(value_of("a * b").number == 0 && value_of("a * b").error == 550,
	       "an estimate of 0 has an interval too");
	inputs[1] = estimate(4, 5);
	tap_ok(isinf(value_of("a / b").error), "a divisor that may be 0 leaves no bound");
	tap_ok(isinf(value_of("c / (a - 97)").error), "also if it is a difference");
}

/* By the Box-Muller transform. */
static double draw_normal(unsigned short seed[3])
{
	return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

/*
 * Inputs whose intervals hold 95% of the time, with errors that are independent or the same.
 * In 4,000 trials, three standard errors of a true 95% are 1 point.
 */
static void test_coverage(void)
{
	static const char * const formulas[] = {
		"a + b + c", "a - b", "a / b", "100 * a / (a + b)", "a * b / c", "max(a - b, 0) / c",
	};
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t f = 0; f < 2 * ARRAY_SIZE(formulas); f++) {
		const char *text = formulas[f / 2];
		unsigned int covered = 0;

		for (unsigned int trial = 0; trial < NR_TRIALS; trial++) {
			double common = draw_normal(seed), truth;
			struct value value;

			for (unsigned int i = 0; i < 3; i++)
				inputs[i] = value_exact(1000 + 9000 * erand48(seed));
			truth = value_of(text).number;
			for (unsigned int i = 0; i < 3; i++) {
				double deviation = inputs[i].number * 0.15 * erand48(seed);

				inputs[i] = estimate(inputs[i].number +
						     deviation * (f % 2 ? common : draw_normal(seed)),
						     1.96 * deviation);
			}
			value = value_of(text);
			covered += fabsl(value.number - truth) <= value.error;
		}
		tap_between(covered, NR_TRIALS * 94 / 100, NR_TRIALS, "%s holds the truth, with %s errors",
			    text, f % 2 ? "equal" : "independent");
	}
}

int main(void)
{
	test_grammar();
	test_refusals();
	test_quality();
	test_errors();
	test_coverage();
	return tap_done();
}
