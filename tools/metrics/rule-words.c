// SPDX-License-Identifier: MIT
/* Puts the verdict on a rule into words. */
#include <math.h>

#include "metrics/rule.h"

/* The terms of a rule with RULE_SNOOPS that involve no snoop: L2 misses, L3 hits and L3 misses. */
#define PLAIN_TERMS	0x7U

const char *rule_verdict_name(enum rule_verdict verdict)
{
	static const char * const names[] = {
		[RULE_CONSISTENT] = "consistent",
		[RULE_NOT_COMPARABLE] = "not-comparable",
		[RULE_INCONCLUSIVE] = "inconclusive",
		[RULE_INCOMPLETE] = "incomplete",
		[RULE_VIOLATED] = "violated",
	};

	return names[verdict];
}

/* With commas between the digits in any locale. A sum over rows can exceed 64 bits. */
static void print_count(FILE *out, double count)
{
	char digits[48];
	int length = snprintf(digits, sizeof(digits), "%.0f", MIN(count, 1e40));

	for (int i = 0; i < length; i++)
		fprintf(out, "%s%c", i && (length - i) % 3 == 0 ? "," : "", digits[i]);
}

double rule_gap_percent(const struct rule_case *judged)
{
	if (judged->bound->rule->flags & RULE_RATE || !judged->left ||
	    judged->verdict == RULE_NOT_COMPARABLE)
		return NAN;
	return 100 * (judged->left - judged->right) / judged->left;
}

static const struct pmutap_design *design_of(const struct rule_case *judged)
{
	return judged->rules->list->machine->design[judged->bound->type];
}

unsigned int rule_missing(const struct rule_case *judged, const char *names[RULE_MAX_TERMS])
{
	const struct bound_rule *bound = judged->bound;
	unsigned int count = 0;

	for (unsigned int i = 1; bound->rule->relation == RULE_EQUALS && i < bound->nr_terms; i++)
		if (!(judged->sample->present & BIT(i)))
			names[count++] = term_name(bound->terms[i], design_of(judged));
	return count;
}

static const struct pmutap_spec *spec_of(const struct rule_case *judged, unsigned int term)
{
	return &judged->rules->list->events[judged->sample->events[term]];
}

/* Prints it without its sign, and with enough digits to show that it is not zero. */
static void print_percent(FILE *out, double percent)
{
	percent = fabs(percent);
	if (percent < 0.1)
		fprintf(out, "%.3f%%", ceil(percent * 1000) / 1000);
	else
		fprintf(out, "%.1f%%", percent);
}

static void print_side(FILE *out, const struct rule_case *judged, unsigned int terms, double value)
{
	for (terms &= judged->sample->present; terms; terms &= terms - 1)
		fprintf(out, "%s%s", spec_of(judged, __builtin_ctz(terms))->label,
			terms & (terms - 1) ? " + " : " is ");
	print_count(out, value);
}

static void print_sides(FILE *out, const struct rule_case *judged)
{
	double gap = rule_gap_percent(judged);

	print_side(out, judged, 1, judged->left);
	fputs(", and ", out);
	print_side(out, judged, ~1U, judged->right);
	if (gap == 0) {
		fputs(": exactly the same", out);
	} else if (!isnan(gap)) {
		fputs(": ", out);
		print_percent(out, gap);
		if (gap < 0)
			fputs(" more", out);
		else
			fputs(judged->verdict == RULE_INCOMPLETE ? " short" : " less", out);
	}
	if (!isnan(gap) && judged->error > 0 && isfinite(judged->error)) {
		fputs(", give or take ", out);
		print_percent(out, 100 * judged->error / judged->left);
	}
	fputs(". ", out);
}

static void print_rate(FILE *out, const struct rule_case *judged)
{
	bool timed = judged->bound->terms[0] != TERM_CYCLES;
	double limit = judged->bound->factor;

	print_side(out, judged, ~1U, judged->right);
	if (timed) {
		fprintf(out, " in at most %.3f s%s: %.3g a second, and the limit is %.3g. ",
			judged->left,
			judged->bound->terms[0] == TERM_SECONDS ? "" : " of CPU time",
			judged->right / judged->left, limit);
		return;
	}
	fputs(", and ", out);
	print_side(out, judged, 1, judged->left);
	if (judged->left)
		fprintf(out, ": %.3g a cycle, and the limit is %.0f",
			judged->right / judged->left, limit);
	fputs(". ", out);
}

/* Also gives the gap that a user finds who adds up only the L3 hits and misses. */
static void print_without_snoops(FILE *out, const struct rule_case *judged)
{
	const struct rule_sample *sample = judged->sample;
	double left = judged->left;

	if ((sample->present & PLAIN_TERMS) != PLAIN_TERMS || sample->present == PLAIN_TERMS ||
	    !left)
		return;
	fprintf(out, " Without them the gap is %.1f%%; with them it is %.1f%%.",
		100 * (left - (double)(sample->values[1].number + sample->values[2].number)) / left,
		rule_gap_percent(judged));
}

static void print_scopes(FILE *out, const struct rule_case *judged)
{
	static const char * const modes[] = { "", "user mode only", "kernel mode only",
					      "user and kernel mode" };
	const struct rules *rules = judged->rules;
	int left = judged->sample->events[0], other = judged->bound->other_scope;
	const struct meaning *a = &rules->meanings[left], *b = &rules->meanings[other];
	const struct pmutap_spec *events = rules->list->events;

	if (a->modes != b->modes)
		fprintf(out, "%s counts in %s, but %s in %s. ", events[left].label,
			modes[a->modes / PMUTAP_CONFIG_USER], events[other].label,
			modes[b->modes / PMUTAP_CONFIG_USER]);
	else
		fprintf(out, "%s and %s count on different core types. ", events[left].label,
			events[other].label);
	fputs("Count them alike before you compare them.", out);
}

static void print_missing(FILE *out, const struct rule_case *judged)
{
	const char *names[RULE_MAX_TERMS];
	unsigned int count = rule_missing(judged, names);

	fprintf(out, " Count %s", names[0]);
	for (unsigned int i = 1; i < count; i++)
		fprintf(out, "%s%s", i + 1 < count ? ", " : " and ", names[i]);
	fputs(" too.", out);
}

static void print_fault(FILE *out, const struct rule_case *judged)
{
	const struct pmutap_machine *machine = judged->rules->list->machine;
	uint64_t faults = 0;

	for (unsigned int i = 0; i < judged->bound->nr_terms; i++)
		if (judged->sample->events[i] != RULE_NO_EVENT)
			faults |= pmutap_spec_reasons_now(machine, spec_of(judged, i));
	faults &= REASONS_SUSPECT;
	fputs(" These counts cannot all be right.", out);
	if (faults)
		fprintf(out, " This CPU has a known fault: %s.",
			pmutap_reasons[pmutap_reasons_gravest(faults)].text);
	if (judged->erratum)
		fprintf(out, " Intel's errata (%s) apply, but the gap is more than is put down to them.",
			judged->erratum->ids);
}

static const char *all_miss_words(enum rule_verdict verdict)
{
	if (verdict == RULE_VIOLATED)
		return "That every reference misses is a known fault of the event on Xeon D-1500: both events count L2 misses. The machine is not broken, and its L3 works. Use the memory controller instead.";
	if (verdict == RULE_INCONCLUSIVE)
		return "Every reference seems to miss. A pure stream through memory looks like this, and so does a known fault of the event on Xeon D-1500. Give --cpu, or run 'pmutap verify' on that machine.";
	return "Nearly every reference misses, as in a pure stream through memory. This model has no known fault that would explain it otherwise.";
}

static void print_cause(FILE *out, const struct rule_case *judged)
{
	static const char * const causes[] = {
		[CAUSE_FEW] = "So few events can fall between the reads of two counters. Count for longer.",
		[CAUSE_ERROR] = "These counts are estimates, from sampling or multiplexing, and too uncertain to tell.",
		[CAUSE_PARTIAL] = "The counts do not cover the same work: one is partial, or they come from passes that differed.",
		[CAUSE_PREFETCH] = "But a load that waits for a prefetch can count as a miss, and this mask leaves out prefetches.",
		[CAUSE_SIDE_CACHE] = "But on some models a memory-side cache or another socket serves reads that this controller never sees.",
		[CAUSE_NO_PROGRESS] = "The instruction counter did not count.",
	};

	if (judged->cause == CAUSE_ALL_MISS)
		fprintf(out, " %s", all_miss_words(judged->verdict));
	else if (judged->cause == CAUSE_ERRATUM)
		fprintf(out, " Intel's errata (%s) let some of these events count too little, which may be all of the gap.",
			judged->erratum->ids);
	else if (judged->cause != CAUSE_GAP)
		fprintf(out, " %s", causes[judged->cause]);
	else if (judged->verdict == RULE_INCOMPLETE)
		print_missing(out, judged);
	else if (judged->verdict == RULE_VIOLATED)
		print_fault(out, judged);
}

void rule_describe(FILE *out, const struct rule_case *judged)
{
	const struct rule *rule = judged->bound->rule;

	if (judged->cause == CAUSE_SCOPE) {
		print_scopes(out, judged);
		return;
	}
	if (rule->flags & RULE_RATE)
		print_rate(out, judged);
	else
		print_sides(out, judged);
	if (rule->relation == RULE_UNLIKE)
		fputs("They count different things. ", out);
	fputs(rule->meaning, out);
	if (rule->flags & RULE_SNOOPS)
		print_without_snoops(out, judged);
	print_cause(out, judged);
}

/* Prints the event to count for a term. Returns false if there is none, or none is needed. */
static bool print_event(FILE *out, const struct rule_case *judged, unsigned int term,
			const char *before)
{
	const struct bound_rule *bound = judged->bound;
	const char *name = term_name(bound->terms[term], design_of(judged));
	int event = bound->events[term];
	const struct meaning *meaning;

	if (event == RULE_NO_EVENT) {
		if (!name || (bound->rule->relation != RULE_EQUALS && bound->other_scope < 0))
			return false;
		fprintf(out, "%s%s", before, name);
		return true;
	}
	meaning = &judged->rules->meanings[event];
	name = name ?: judged->rules->list->events[event].name;
	if (name)
		fprintf(out, "%s%s", before, name);
	else if (meaning->terms & BIT(TERM_OFFCORE))
		fprintf(out, "%soffcore_response:offcore_rsp=%#llx", before,
			(unsigned long long)meaning->offcore);
	else
		return false;
	return true;
}

static void print_count_again(FILE *out, const struct rule_case *judged)
{
	int first = judged->bound->events[0];
	unsigned int modes = first < 0 ? 0 : judged->rules->meanings[first].modes;
	const char *before = " -e ";

	fputs("pmutap stat --passes", out);
	if (modes == PMUTAP_CONFIG_USER)
		fputs(" --all-user", out);
	if (modes == PMUTAP_CONFIG_KERNEL)
		fputs(" --all-kernel", out);
	for (unsigned int term = 0; term < judged->bound->nr_terms; term++)
		if (print_event(out, judged, term, before))
			before = ",";
	fputs(" -- COMMAND", out);
}

void rule_next_step(FILE *out, const struct rule_case *judged)
{
	if (judged->verdict == RULE_CONSISTENT || judged->bound->rule->relation == RULE_UNLIKE)
		return;
	if (judged->verdict == RULE_VIOLATED && judged->cause == CAUSE_ALL_MISS)
		fputs("pmutap mem -- COMMAND", out);
	else if (judged->verdict == RULE_VIOLATED || judged->cause == CAUSE_ALL_MISS ||
		 judged->cause == CAUSE_ERRATUM || judged->cause == CAUSE_PREFETCH ||
		 judged->cause == CAUSE_SIDE_CACHE)
		fputs("pmutap verify", out);
	else
		print_count_again(out, judged);
}
