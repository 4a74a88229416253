/* SPDX-License-Identifier: MIT */
/*
 * Formulas in the syntax of perf's metrics. From the loosest binding to the tightest:
 *
 *	A if C else B     |     ^     &     < >     + -     * / %     unary -
 *
 * with min(A, B), max(A, B), d_ratio(A, B), numbers, names and #literals. In a name, "@"
 * stands for "/", and a backslash makes the next character part of it. perf lacks join(A, B),
 * with which a recording stores OP_JOIN.
 *
 * A formula is compiled once into steps for a stack machine. What does not depend on a
 * count is folded then, so the names in a branch that is never taken are not looked up.
 * Functions that can fail return a negative errno value and set pmutap_errmsg().
 */
#ifndef PMUTAP_METRICS_FORMULA_H
#define PMUTAP_METRICS_FORMULA_H

#include "lib/value.h"

#define FORMULA_MAX_LENGTH	8192	/* bytes of a formula that a user defines */
#define FORMULA_MAX_EXPANDED	524288	/* bytes of a formula and of all that its names stand for */
#define FORMULA_MAX_STEPS	16384
#define FORMULA_MAX_INPUTS	256
#define FORMULA_MAX_NESTING	64	/* of parentheses, conditions and names that are formulas */
#define FORMULA_MAX_STACK	128

enum formula_op {
	OP_NUMBER,
	OP_INPUT,
	OP_IF,		/* takes C, A and B */
	/* The rest take two operands. */
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_LESS,
	OP_GREATER,
	OP_AND,
	OP_XOR,
	OP_OR,
	OP_MIN,
	OP_MAX,
	OP_RATIO,
	OP_JOIN,	/* a sum over core types, which needs only one of its operands */
};

struct formula_step {
	enum formula_op op;
	unsigned int input;	/* for OP_INPUT */
	double number;		/* for OP_NUMBER */
};

/* Where formula_evaluate() finds an input: in rows[row][column]. */
struct formula_input {
	unsigned int row, column;
};

/* A compiled formula; start with all zero. */
struct formula {
	struct formula_step *steps;	/* in postfix order */
	unsigned int nr_steps;
	struct formula_input *inputs;	/* the distinct values that it reads */
	unsigned int nr_inputs;
	uint64_t notes;			/* reasons that every result gets */
	size_t position;		/* of the name that is being resolved in its text, from 1 */
	size_t expanded;		/* private */
	unsigned int nesting;		/* private */
	unsigned int height;		/* private */
};

/*
 * Gives a name its meaning, by appending one operand to @formula with the calls below. The
 * name of a literal begins with '#'. @function is NULL, or the word before the parentheses in
 * a call such as has_event(NAME).
 */
struct formula_names {
	int (*resolve)(void *data, struct formula *formula, const char *function, const char *name);
	void *data;
};

/* Each of these three appends one operand. After a failure, only formula_free() may follow. */
int formula_compile(struct formula *formula, const char *text, const struct formula_names *names);
int formula_push_number(struct formula *formula, double number);
int formula_push_input(struct formula *formula, unsigned int row, unsigned int column);

/* Likewise, with a copy of a formula that has been compiled. */
int formula_push_copy(struct formula *formula, const struct formula *other);

/* Combines the last two operands. */
int formula_push_op(struct formula *formula, enum formula_op op);

/* Leaves @formula all zero. */
void formula_free(struct formula *formula);

/*
 * The bare number, from one number for each entry of formula->inputs. As in perf, a division
 * by zero gives NaN.
 */
double formula_compute(const struct formula *formula, const double *inputs);

/*
 * The result with its error and reasons. It has all reasons of its inputs, and no number if
 * an input that it needs has none or if it divides by zero.
 */
struct value formula_evaluate(const struct formula *formula, const struct value * const *rows);

/*
 * For a condition: 1 if it holds, 0 if not, and NaN if that cannot be known. An operand of "&"
 * or "|" that lacks an input is left out.
 */
double formula_test(const struct formula *formula, const struct value * const *rows);

#endif
