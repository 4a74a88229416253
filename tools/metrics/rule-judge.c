// SPDX-License-Identifier: MIT
/* Weighs the gap between the sides of a rule. Documentation/checking.md has the policy. */
#include <math.h>

#include "metrics/rule.h"

/* Good events on silicon are off by a few percent. */
#define TOLERANCE	0.05
/* Counters are read one after the other, and the reader's own work falls in between. */
#define FEW_EVENTS	300
/* A long log has many rows, so 95% is too little: ask for about four standard errors. */
#define ERROR_FACTOR	2
/* For bursts and periods that an estimate's own error does not show. */
#define ESTIMATE_BIAS	0.15
/* Beyond this error, sides that agree prove nothing. */
#define VAGUE		0.3
/* The share of its loads that late prefetches may hide from a demand-only offcore event. */
#define LATE_PREFETCH	0.75
/* Xeon D's fault gives 0.001%. A stream on a good chip comes close, but seldom this close. */
#define ALL_MISS_KNOWN	0.01
#define ALL_MISS_GUESS	0.001
#define ALL_MISS_COUNT	1000
#define STALLED_CYCLES	100000

static bool better(const struct rule_count *count, const struct rule_count *than)
{
	if (count->quality != than->quality)
		return count->quality < than->quality;
	return count->error * than->value < than->error * count->value;
}

bool rule_gather(const struct rules *rules, const struct bound_rule *bound,
		 const struct rule_counts *row, struct rule_sample *sample)
{
	enum term left = bound->rule->terms[0];

	sample->present = 0;
	for (unsigned int i = 0; i < bound->nr_terms; i++) {
		int best = bound->events[i];

		sample->events[i] = RULE_NO_EVENT;
		if (best == RULE_NO_EVENT)
			continue;
		for (int twin = rules->twins[best]; twin >= 0; twin = rules->twins[twin])
			if (better(&row->counts[twin], &row->counts[best]))
				best = twin;
		if (row->counts[best].quality == PMUTAP_UNAVAILABLE)
			continue;
		sample->present |= BIT(i);
		sample->counts[i] = row->counts[best];
		sample->events[i] = best;
	}
	if (left >= TERM_SECONDS) {
		double seconds = left == TERM_SECONDS ? row->seconds : row->cpu_seconds;

		sample->counts[0] = (struct rule_count){ .value = seconds };
		sample->present |= seconds > 0;
	}
	if (!(sample->present & 1))
		return false;
	return sample->present > 1 || (bound->stranger != RULE_NO_EVENT &&
				       row->counts[bound->stranger].quality != PMUTAP_UNAVAILABLE);
}

struct side {
	double value;
	double variance;
	unsigned int terms;
	bool estimated;
	bool partial;
};

static struct side add_up(const struct rule_sample *sample, unsigned int terms, double factor)
{
	struct side side = { .terms = terms & sample->present };

	for (terms = side.terms; terms; terms &= terms - 1) {
		const struct rule_count *count = &sample->counts[__builtin_ctz(terms)];

		side.value += factor * count->value;
		side.variance += factor * count->error * factor * count->error;
		side.estimated |= count->quality == PMUTAP_ESTIMATED || count->error > 0;
		side.partial |= count->quality == PMUTAP_PARTIAL;
	}
	return side;
}

/* The first erratum that puts a figure on how much @event may count too little, or NULL. */
static const struct pmutap_erratum *lossy_erratum(const struct rules *rules,
						  const struct bound_rule *bound, int event)
{
	const struct pmutap_list *list = rules->list;
	const struct pmutap_erratum *erratum;

	if (event == RULE_NO_EVENT)
		return NULL;
	for_each_erratum(erratum, list->machine->design[bound->type]->errata)
		if (erratum->loss &&
		    pmutap_erratum_covers(erratum, list->events[event].on[bound->type].config))
			return erratum;
	return NULL;
}

/* How much errata may have taken from @low. */
static double errata_loss(const struct rules *rules, const struct bound_rule *bound,
			  const struct rule_sample *sample, const struct side *low,
			  struct rule_outcome *outcome)
{
	double total = 0, largest = -1;

	for (unsigned int terms = low->terms; terms; terms &= terms - 1) {
		unsigned int i = __builtin_ctz(terms);
		const struct pmutap_erratum *erratum = lossy_erratum(rules, bound,
								     sample->events[i]);
		double loss;

		if (!erratum)
			continue;
		loss = sample->counts[i].value * erratum->loss / (1 - erratum->loss);
		total += loss;
		if (loss > largest) {
			largest = loss;
			outcome->erratum = erratum;
		}
	}
	return total;
}

/* What, short of a fault, can explain that @high exceeds @low by more than the tolerance. */
static enum rule_cause excuse(const struct rules *rules, const struct bound_rule *bound,
			      const struct rule_sample *sample, const struct side *high,
			      const struct side *low, struct rule_outcome *outcome)
{
	const struct rule *rule = bound->rule;
	double excess = high->value * (1 - TOLERANCE) - low->value;
	double loss = errata_loss(rules, bound, sample, low, outcome);

	if (high->partial || low->partial)
		return CAUSE_PARTIAL;
	/* An estimate may have slept through a burst that an exact count saw. */
	if (low->estimated && !high->estimated)
		return CAUSE_ERROR;
	if (high->estimated) {
		excess -= ERROR_FACTOR * outcome->error + ESTIMATE_BIAS * high->value;
		if (excess <= 0)
			return CAUSE_ERROR;
	}
	excess -= FEW_EVENTS * (rule->terms[0] == TERM_CYCLES ? bound->limit : 1);
	if (excess <= 0)
		return CAUSE_FEW;
	if (excess <= loss)
		return CAUSE_ERRATUM;
	if ((rule->flags & RULE_PREFETCH) && excess <= LATE_PREFETCH * high->value &&
	    !(rules->meanings[sample->events[0]].offcore & PMUTAP_OFFCORE_L2_PREFETCH))
		return CAUSE_PREFETCH;
	if ((rule->flags & RULE_CONTROLLER) &&
	    ((rules->flags & RULES_MODEL_GUESSED) ||
	     (rules->list->machine->model->flags & PMUTAP_MODEL_SIDE_CACHE)))
		return CAUSE_SIDE_CACHE;
	return CAUSE_GAP;
}

static void judge_all_miss(const struct rules *rules, struct rule_outcome *outcome)
{
	const struct pmutap_model *model = rules->list->machine->model;
	bool guessed = rules->flags & RULES_MODEL_GUESSED;
	bool faulty = !guessed && (model->flags & PMUTAP_MODEL_XEON_D);
	double close = faulty ? ALL_MISS_KNOWN : ALL_MISS_GUESS;

	if (outcome->left < ALL_MISS_COUNT ||
	    fabs(outcome->left - outcome->right) > close * outcome->left)
		return;
	outcome->cause = CAUSE_ALL_MISS;
	if (faulty)
		outcome->verdict = RULE_VIOLATED;
	else if (guessed && pmutap_generation_has(model, PMUTAP_MODEL_XEON_D))
		outcome->verdict = RULE_INCONCLUSIVE;
}

/* For sides that agree as far as the rule asks. */
static void judge_agreement(const struct rules *rules, const struct bound_rule *bound,
			    const struct side *left, const struct side *right,
			    struct rule_outcome *outcome)
{
	const struct rule *rule = bound->rule;
	double room = rule->relation == RULE_EQUAL ? 0 : MAX(left->value - right->value, 0);

	if (outcome->error > room + VAGUE * left->value && rule->relation != RULE_RATE) {
		outcome->verdict = RULE_INCONCLUSIVE;
		outcome->cause = CAUSE_ERROR;
	} else if (rule->flags & RULE_LLC) {
		judge_all_miss(rules, outcome);
	} else if ((rule->flags & RULE_PROGRESS) && !right->value && !right->estimated &&
		   !right->partial && outcome->left >= STALLED_CYCLES) {
		outcome->verdict = RULE_VIOLATED;
		outcome->cause = CAUSE_NO_PROGRESS;
	}
}

struct rule_outcome rule_judge(const struct rules *rules, const struct bound_rule *bound,
			       const struct rule_sample *sample)
{
	const struct rule *rule = bound->rule;
	struct side left = add_up(sample, 1, bound->limit), right = add_up(sample, ~1U, 1);
	bool over = left.value < right.value * (1 - TOLERANCE);
	bool under = rule->relation == RULE_EQUAL && right.value < left.value * (1 - TOLERANCE);
	struct rule_outcome outcome = {
		.left = sample->counts[0].value,
		.right = right.value,
		.error = sqrt(left.variance + right.variance),
	};

	if (rule->relation == RULE_UNLIKE) {
		outcome.verdict = RULE_NOT_COMPARABLE;
		return outcome;
	}
	if (under && sample->present != BIT(bound->nr_terms) - 1) {
		outcome.verdict = RULE_INCOMPLETE;
	} else if (over || under) {
		outcome.cause = excuse(rules, bound, sample, over ? &right : &left,
				       over ? &left : &right, &outcome);
		outcome.verdict = outcome.cause == CAUSE_GAP ? RULE_VIOLATED : RULE_INCONCLUSIVE;
	} else if (right.terms) {
		judge_agreement(rules, bound, &left, &right, &outcome);
	}
	if (bound->stranger != RULE_NO_EVENT && outcome.verdict != RULE_VIOLATED) {
		outcome.verdict = RULE_NOT_COMPARABLE;
		outcome.cause = CAUSE_SCOPE;
	}
	return outcome;
}
