// SPDX-License-Identifier: MIT
/* Binds the table of rules to a list of events, and applies it to rows. */
#include <stdlib.h>

#include "metrics/rule.h"

struct binder {
	struct rules *rules;
	bool *is_twin;		/* of an earlier event, which stands for both */
	bool *compared;		/* with an event of its own kind */
	uint64_t terms;		/* of all events together */
	unsigned int room;
};

static bool is(const struct binder *binder, unsigned int event, enum term term)
{
	return (binder->rules->meanings[event].terms & BIT(term)) && !binder->is_twin[event];
}

/* The controller has no modes or core types, and goes with all. */
static bool same_scope(const struct meaning *a, const struct meaning *b)
{
	return !a->types || !b->types || (a->types == b->types && a->modes == b->modes);
}

static void find_twins(struct binder *binder)
{
	struct rules *rules = binder->rules;

	for (unsigned int i = 0; i < rules->list->nr_events; i++) {
		const struct meaning *a = &rules->meanings[i];

		rules->twins[i] = RULE_NO_EVENT;
		for (unsigned int j = i + 1; a->terms && j < rules->list->nr_events; j++) {
			const struct meaning *b = &rules->meanings[j];

			if (a->terms == b->terms && a->offcore == b->offcore && same_scope(a, b)) {
				rules->twins[i] = j;
				binder->is_twin[j] = true;
				break;
			}
		}
	}
}

/* Scope apart, whether @rule speaks of these two events. */
static bool related(const struct binder *binder, const struct rule *rule, unsigned int left,
		    unsigned int right)
{
	const struct meaning *outer = &binder->rules->meanings[left];
	const struct meaning *inner = &binder->rules->meanings[right];

	if (left == right)
		return false;
	if (rule->flags & RULE_MASKS)
		return term_offcore_covers(outer, inner);
	return rule->relation == RULE_UNLIKE ||
	       !(inner->offcore & ~outer->offcore & PMUTAP_OFFCORE_REQUESTS);
}

/* The first event that is @term in the scope of @near. */
static int find_near(const struct binder *binder, enum term term, unsigned int near)
{
	const struct rules *rules = binder->rules;

	for (unsigned int i = 0; i < rules->list->nr_events; i++)
		if (is(binder, i, term) && same_scope(&rules->meanings[i], &rules->meanings[near]))
			return i;
	return RULE_NO_EVENT;
}

/* Fills in right term @slot: the event with the widest mask, or else notes a stranger. */
static void find_right(const struct binder *binder, struct bound_rule *bound, unsigned int slot)
{
	const struct meaning *meanings = binder->rules->meanings;
	const struct rule *rule = bound->rule;
	int left = bound->events[0], stranger = RULE_NO_EVENT, best = RULE_NO_EVENT;

	for (unsigned int i = 0; i < binder->rules->list->nr_events; i++) {
		if (!is(binder, i, rule->terms[slot]) || !related(binder, rule, left, i))
			continue;
		if (same_scope(&meanings[left], &meanings[i]) || rule->relation == RULE_UNLIKE) {
			if (best < 0 || __builtin_popcountll(meanings[i].offcore) >
					__builtin_popcountll(meanings[best].offcore))
				best = i;
		} else if (stranger < 0 && find_near(binder, rule->terms[0], i) < 0) {
			stranger = i;
		}
	}
	bound->events[slot] = best;
	/* Nobody means to compare loads with cycles of another scope. */
	if (best < 0 && stranger >= 0 &&
	    (rule->relation != RULE_RATE || (rule->flags & RULE_PROGRESS)))
		bound->stranger = stranger;
}

static struct bound_rule unbound(const struct rule *rule, int left)
{
	struct bound_rule bound = {
		.rule = rule,
		.events = { left, [1 ... RULE_MAX_TERMS - 1] = RULE_NO_EVENT },
		.stranger = RULE_NO_EVENT,
	};

	while (bound.nr_terms < RULE_MAX_TERMS && rule->terms[bound.nr_terms])
		bound.nr_terms++;
	return bound;
}

static bool holds_on_all(const struct rule *rule, const struct pmutap_machine *machine,
			 unsigned int types)
{
	for (unsigned int type = 0; rule->holds_on && type < machine->info.nr_types; type++)
		if (types & BIT(type) && !rule->holds_on(machine->design[type]))
			return false;
	return true;
}

/* Of a set of core types, the one with the largest cores; type 0 if the set is empty. */
static unsigned int leading_type(const struct pmutap_machine *machine, unsigned int types)
{
	unsigned int best = types ? __builtin_ctz(types) : 0;

	for (unsigned int type = best; type < machine->info.nr_types; type++)
		if (types & BIT(type) && machine->role[type] < machine->role[best])
			best = type;
	return best;
}

/* Keeps @bound if it has something to say. Returns false if memory runs out. */
static bool add(struct binder *binder, struct bound_rule *bound)
{
	struct rules *rules = binder->rules;
	const struct pmutap_machine *machine = rules->list->machine;
	const struct rule *rule = bound->rule;
	unsigned int types = 0, nr_right = 0;

	for (unsigned int i = 0; i < bound->nr_terms; i++) {
		if (bound->events[i] < 0)
			continue;
		types |= rules->meanings[bound->events[i]].types;
		nr_right += i > 0;
	}
	if ((!nr_right && bound->stranger < 0) || !holds_on_all(rule, machine, types))
		return true;
	if (rule->only_if && find_near(binder, rule->only_if, bound->events[0]) < 0)
		return true;
	if (rule->unless && find_near(binder, rule->unless, bound->events[0]) >= 0)
		return true;
	/* Events that each have a proper partner were not counted for each other's sake. */
	if (rule->relation == RULE_UNLIKE && binder->compared[bound->events[0]] &&
	    binder->compared[bound->events[1]])
		return true;

	if (rules->nr_bound == binder->room) {
		struct bound_rule *more = reallocarray(rules->bound, 2 * binder->room + 8,
						       sizeof(*more));

		if (!more)
			return false;
		rules->bound = more;
		binder->room = 2 * binder->room + 8;
	}
	bound->type = leading_type(machine, types);
	bound->limit = 1;
	if (rule->limit && rules->flags & RULES_MODEL_GUESSED)
		bound->limit = rule->limit(pmutap_model_find(0, 0, 0), &pmutap_unknown_design);
	else if (rule->limit)
		bound->limit = rule->limit(machine->model, machine->design[bound->type]);
	rules->bound[rules->nr_bound++] = *bound;
	if (rule->relation == RULE_UNLIKE)
		return true;
	rules->nr_fallible++;
	for (unsigned int i = 0; nr_right && rule->relation != RULE_RATE && i < bound->nr_terms; i++)
		if (bound->events[i] >= 0)
			binder->compared[bound->events[i]] = true;
	return true;
}

static bool bind_each_left(struct binder *binder, const struct rule *rule)
{
	for (unsigned int left = 0; left < binder->rules->list->nr_events; left++) {
		struct bound_rule bound;

		if (!is(binder, left, rule->terms[0]))
			continue;
		bound = unbound(rule, left);
		for (unsigned int slot = 1; slot < bound.nr_terms; slot++)
			find_right(binder, &bound, slot);
		if (!add(binder, &bound))
			return false;
	}
	return true;
}

static bool bind_each_right(struct binder *binder, const struct rule *rule)
{
	const struct meaning *meanings = binder->rules->meanings;
	unsigned int nr_events = binder->rules->list->nr_events;

	for (unsigned int right = 0; right < nr_events; right++) {
		struct bound_rule bound;
		int left = RULE_NO_EVENT;

		if (!is(binder, right, rule->terms[1]))
			continue;
		for (unsigned int i = 0; i < nr_events && left < 0; i++)
			if (is(binder, i, rule->terms[0]) && related(binder, rule, i, right) &&
			    same_scope(&meanings[i], &meanings[right]))
				left = i;
		if (left < 0 && rule->terms[0] < TERM_SECONDS)
			continue;
		bound = unbound(rule, left);
		bound.events[1] = right;
		if (!add(binder, &bound))
			return false;
	}
	return true;
}

static bool make_hints(struct rules *rules)
{
	unsigned int *next;

	rules->hints = calloc(rules->nr_fallible + 1, sizeof(*rules->hints));
	rules->hint_events = calloc(rules->nr_fallible + 1, RULE_MAX_TERMS * sizeof(*next));
	if (!rules->hints || !rules->hint_events)
		return false;

	next = rules->hint_events;
	for (unsigned int i = 0; i < rules->nr_fallible; i++) {
		const struct bound_rule *bound = &rules->bound[i];
		unsigned int count = 0;

		/* A rate has so much room that it needs no common slices. */
		if (bound->rule->relation == RULE_RATE)
			continue;
		for (unsigned int slot = 0; slot < bound->nr_terms; slot++)
			if (bound->events[slot] >= 0 && rules->meanings[bound->events[slot]].types)
				next[count++] = bound->events[slot];
		if (count < 2)
			continue;
		rules->hints[rules->nr_hints++] = (struct pmutap_hint){ next, count };
		next += count;
	}
	return true;
}

static bool bind_all(struct binder *binder)
{
	struct rules *rules = binder->rules;
	const struct pmutap_list *list = rules->list;

	binder->terms = BIT(TERM_SECONDS) | BIT(TERM_CPU_SECONDS);
	for (unsigned int i = 0; i < list->nr_events; i++) {
		rules->meanings[i] = term_meaning(list->machine, &list->events[i]);
		binder->terms |= rules->meanings[i].terms;
	}
	find_twins(binder);
	for (const struct rule *rule = rule_table; rule->name; rule++) {
		if (!(binder->terms & BIT(rule->terms[0])))
			continue;
		if (!(rule->flags & RULE_EACH ? bind_each_right : bind_each_left)(binder, rule))
			return false;
	}
	return make_hints(rules);
}

struct rules *rules_bind(const struct pmutap_list *list, unsigned int flags)
{
	size_t room = list->nr_events + 1;
	struct rules *rules = calloc(1, sizeof(*rules));
	struct binder binder = { .rules = rules };

	if (!rules)
		return NULL;
	rules->list = list;
	rules->flags = flags;
	rules->meanings = calloc(room, sizeof(*rules->meanings));
	rules->twins = calloc(room, sizeof(*rules->twins));
	binder.is_twin = calloc(room, sizeof(bool));
	binder.compared = calloc(room, sizeof(bool));
	if (!rules->meanings || !rules->twins || !binder.is_twin || !binder.compared ||
	    !bind_all(&binder)) {
		rules_free(rules);
		rules = NULL;
	}
	free(binder.is_twin);
	free(binder.compared);
	return rules;
}

void rules_free(struct rules *rules)
{
	if (!rules)
		return;
	free(rules->meanings);
	free(rules->twins);
	free(rules->bound);
	free(rules->hints);
	free(rules->hint_events);
	free(rules);
}

unsigned int rules_hints(const struct rules *rules, const struct pmutap_hint **hints)
{
	*hints = rules->hints;
	return rules->nr_hints;
}

bool rules_can_fail(const struct rules *rules)
{
	return rules->nr_fallible;
}

static bool any_suspect(const struct rule_sample *sample)
{
	for (unsigned int terms = sample->present; terms; terms &= terms - 1)
		if (sample->counts[__builtin_ctz(terms)].quality == PMUTAP_SUSPECT)
			return true;
	return false;
}

void rules_apply(const struct rules *rules, const struct rule_row *row)
{
	unsigned int nr_events = rules->list->nr_events;
	struct rule_count counts[PMUTAP_MAX_EVENTS];
	struct rule_counts all = { counts, row->seconds, row->cpu_seconds };

	for (unsigned int i = 0; i < nr_events; i++) {
		const struct value *value = &row->values[i];

		counts[i] = (struct rule_count){ value->number, value->error, value_quality(value) };
		if (row->is_vague && row->is_vague(row->data, i))
			counts[i].error = __builtin_inf();
		if (!row->sockets && rules->meanings[i].terms & BIT(TERM_DRAM))
			counts[i].quality = PMUTAP_UNAVAILABLE;
	}
	for (unsigned int i = rules->nr_fallible; i--;) {
		const struct bound_rule *bound = &rules->bound[i];
		struct rule_outcome outcome;
		struct rule_sample sample;

		if (!rule_gather(rules, bound, &all, &sample))
			continue;
		outcome = rule_judge(rules, bound, &sample);
		if (outcome.verdict != RULE_VIOLATED || any_suspect(&sample))
			continue;
		/* Xeon D's references are right. Elsewhere any term may be the wrong one. */
		for (unsigned int term = outcome.cause == CAUSE_ALL_MISS; term < bound->nr_terms; term++)
			for (unsigned int part = 0; sample.events[term] >= 0 && part <= row->nr_parts; part++) {
				struct value *value = &row->values[part * nr_events + sample.events[term]];

				if (value->known)
					pmutap_value_explain(value, REASON_RULE, bound->rule->reason);
			}
	}
}
