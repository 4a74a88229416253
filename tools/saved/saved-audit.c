// SPDX-License-Identifier: MIT
/*
 * Gathers counts into rows. Each scope keeps the row that is being read and the one
 * before it, which is judged once its neighbours on both sides are known.
 */
#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "saved/saved-audit.h"
#include "saved/saved-names.h"

/* perf reads its events one by one, so an interval's edges differ between them. */
#define SKEW_SECONDS	0.001
/* It also takes the time stamp before it reads, and may be held up in between. */
#define LATE_SECONDS	0.1
/* It rotates events at each timer tick, 250 a second on most kernels. */
#define SLICE_SECONDS	0.004

struct cell {
	double value, error;
	float running, running_seconds;
	enum pmutap_quality quality;
	bool filled;
};

struct place {
	uint64_t table, line;
	double time, seconds;
	unsigned int nr_cpus;
	bool timed, filled, uneven;
};

struct scope {
	const char *name;
	struct scope *next, *next_in_table;
	struct place older, newer;
	unsigned int nr_slots;
	struct slot {
		struct cell older, newer;
		double oldest;
	} *slots;
	char text[];
};

struct gatherer {
	struct saved_audit *audit;
	struct saved_names *names;
	void *tree;
	struct scope *scopes, **last_scope, *in_table;
	size_t nr_scopes, nr_cells;
	uint64_t file_table, table;	/* a repeated event starts a table that the file hides */
	uint64_t nr_counts, nr_uncounted;
	bool multiplexed, counting_mode;
	double sets;			/* the most that a sampled count was scaled up by */
	double samples[PMUTAP_MAX_EVENTS];
	double skew[PMUTAP_MAX_EVENTS];
	struct rule_count counts[PMUTAP_MAX_EVENTS];
};

/* perf gives no error. Assume that slices differ by as much as their mean, and do not mix well. */
static double multiplexing_error(const struct cell *cell, double seconds)
{
	double share = cell->running < 1 ? cell->running : 0.5;
	double slices = (cell->running_seconds ?: share * (seconds ?: 1)) / SLICE_SECONDS;

	return slices > 0 ? cell->value * (1 - share) * (0.1 + 2 / sqrt(slices)) : INFINITY;
}

static struct rule_count count_of(const struct cell *cell, double seconds)
{
	struct rule_count count = { cell->value, cell->error, cell->quality };

	if (!cell->filled)
		return (struct rule_count){ .quality = PMUTAP_UNAVAILABLE };
	if (cell->running < 1)
		count.quality = MAX(count.quality, PMUTAP_ESTIMATED);
	if (!count.error && (cell->running < 1 || count.quality == PMUTAP_ESTIMATED))
		count.error = MAX(multiplexing_error(cell, seconds), 1);
	return count;
}

static int bind_again(struct gatherer *gatherer)
{
	struct saved_findings *findings = &gatherer->audit->findings;
	const struct pmutap_list *list;
	unsigned int flags;

	if (saved_findings_settle(findings, gatherer->samples))
		return -ENOMEM;
	list = saved_names_list(gatherer->names, &flags);
	return list ? saved_findings_bind(findings, list, flags) : -ENOMEM;
}

static int judge_older(struct gatherer *gatherer, const struct scope *scope)
{
	struct saved_findings *findings = &gatherer->audit->findings;
	const struct place *place = &scope->older;
	double seconds = place->seconds ? place->seconds + LATE_SECONDS : 0;
	double edge = place->seconds > SKEW_SECONDS ? SKEW_SECONDS / place->seconds : 1;
	struct saved_row row = {
		{ gatherer->counts, seconds, seconds * place->nr_cpus },
		gatherer->skew, scope->name, place->line, place->timed, place->time,
	};
	const struct pmutap_list *list;

	if (saved_names_changed(gatherer->names) && bind_again(gatherer))
		return -ENOMEM;
	list = findings->rules->list;
	for (unsigned int i = 0; i < list->nr_events; i++) {
		static const struct slot empty;
		const struct slot *slot = i < scope->nr_slots ? &scope->slots[i] : &empty;
		const struct pmutap_spec *spec = &list->events[i];
		struct rule_count *count = &gatherer->counts[i];

		*count = count_of(&slot->older, place->seconds);
		if (place->uneven && count->quality != PMUTAP_UNAVAILABLE)
			count->quality = PMUTAP_PARTIAL;
		gatherer->skew[i] = edge * MAX(slot->oldest, slot->newer.value);
		if (count->quality != PMUTAP_EXACT)
			continue;
		if (spec->source == PMUTAP_SOURCE_DURATION && !seconds)
			row.row.seconds = count->value / NSEC_PER_SEC + LATE_SECONDS;
		if (spec->source == PMUTAP_SOURCE_CPU && spec->kind == PMUTAP_KIND_TIME)
			row.row.cpu_seconds = count->value / NSEC_PER_SEC + SKEW_SECONDS;
	}
	saved_findings_add(findings, &row);
	return 0;
}

static int shift_rows(struct gatherer *gatherer, struct scope *scope)
{
	if (scope->older.filled && judge_older(gatherer, scope))
		return -ENOMEM;
	scope->older = scope->newer;
	scope->newer = (struct place){};
	for (struct slot *slot = scope->slots; slot < scope->slots + scope->nr_slots; slot++)
		*slot = (struct slot){ .older = slot->newer, .oldest = slot->older.value };
	return 0;
}

static int too_much(struct gatherer *gatherer, const struct saved_count *count)
{
	snprintf(gatherer->audit->error, SAVED_ERROR_SIZE,
		 "line %llu: there are more than %d CPUs and threads, or %d pairs of one and an event; split the file",
		 (unsigned long long)count->line, SAVED_MAX_SCOPES, SAVED_MAX_CELLS);
	return -E2BIG;
}

static int compare_scopes(const void *a, const void *b)
{
	return strcmp(((const struct scope *)a)->name, ((const struct scope *)b)->name);
}

static struct scope *find_scope(struct gatherer *gatherer, const char *name)
{
	struct scope **found = tfind(&(struct scope){ .name = name }, &gatherer->tree,
				     compare_scopes);
	struct scope *scope;

	if (found)
		return *found;
	scope = calloc(1, sizeof(*scope) + strlen(name) + 1);
	if (!scope)
		return NULL;
	scope->name = strcpy(scope->text, name);
	if (!tsearch(scope, &gatherer->tree, compare_scopes)) {
		free(scope);
		return NULL;
	}
	*gatherer->last_scope = scope;
	gatherer->last_scope = &scope->next;
	gatherer->nr_scopes++;
	return scope;
}

static void free_scope(void *scope)
{
	free(((struct scope *)scope)->slots);
	free(scope);
}

static bool make_slot(struct gatherer *gatherer, struct scope *scope, unsigned int event)
{
	struct slot *slots;

	if (event < scope->nr_slots)
		return true;
	slots = reallocarray(scope->slots, event + 1, sizeof(*slots));
	if (!slots)
		return false;
	memset(slots + scope->nr_slots, 0, (event + 1 - scope->nr_slots) * sizeof(*slots));
	gatherer->nr_cells += event + 1 - scope->nr_slots;
	scope->slots = slots;
	scope->nr_slots = event + 1;
	return true;
}

/* One run can count an event twice, in two groups. Then the counts agree, or are estimates. */
static bool starts_another_run(const struct cell *cell, const struct saved_count *count)
{
	if (count->timed)
		return false;
	return !count->delimited ||
	       (cell->running == 1 && count->running == 1 && !cell->error && !count->error &&
		fabs(cell->value - count->value) > 0.01 * cell->value);
}

static void start_table(struct gatherer *gatherer)
{
	gatherer->table++;
	gatherer->in_table = NULL;
}

static int store(struct gatherer *gatherer, struct scope *scope, unsigned int event,
		 const struct saved_count *count)
{
	struct cell *cell = &scope->slots[event].newer;

	if (count->table != gatherer->file_table)
		start_table(gatherer);
	gatherer->file_table = count->table;
	if (scope->newer.table == gatherer->table && cell->filled) {
		if (starts_another_run(cell, count))
			start_table(gatherer);
		else if (count->quality == PMUTAP_UNAVAILABLE ||
			 (cell->quality != PMUTAP_UNAVAILABLE && cell->running >= count->running))
			return 0;
	}
	if (scope->newer.table != gatherer->table) {
		if (shift_rows(gatherer, scope))
			return -ENOMEM;
		scope->newer = (struct place){ gatherer->table, count->line, count->time,
					       count->seconds, 0, count->timed, true, false };
		scope->next_in_table = gatherer->in_table;
		gatherer->in_table = scope;
	}
	/* Events of the socket are shown as if on one CPU. */
	scope->newer.nr_cpus = MAX(scope->newer.nr_cpus, count->nr_cpus);
	*cell = (struct cell){ count->value, count->error, MIN(count->running, 1),
			       count->running_seconds, count->quality, true };
	gatherer->samples[event] = count->period ? count->samples : -1;
	return 0;
}

static int take_count(void *data, const struct saved_count *count)
{
	struct gatherer *gatherer = data;
	char *message = gatherer->audit->error;
	struct pmutap_diagnostic error;
	int event = saved_names_find(gatherer->names, count->label, &error);
	struct scope *scope;

	if (event < 0 && event != -ENOMEM)
		snprintf(message, SAVED_ERROR_SIZE, "line %llu: %.900s",
			 (unsigned long long)count->line, error.text);
	if (event < 0 || event == SAVED_NO_EVENT)
		return MIN(event, 0);
	if (count->problem && event != SAVED_NO_RULE) {
		snprintf(message, SAVED_ERROR_SIZE, "line %llu: the count '%s' of %s %s",
			 (unsigned long long)count->line, count->text, count->label,
			 count->problem);
		return -EINVAL;
	}
	if (count->quality == PMUTAP_UNAVAILABLE)
		gatherer->nr_uncounted++;
	else
		gatherer->nr_counts++;
	if (event == SAVED_NO_RULE)
		return 0;

	gatherer->multiplexed |= count->running < 1 && count->value && !count->error;
	gatherer->counting_mode |= count->samples && !count->period;
	if (count->samples && count->period)
		gatherer->sets = MAX(gatherer->sets, count->value / count->samples / count->period);
	scope = find_scope(gatherer, count->scope);
	if (!scope || !make_slot(gatherer, scope, event))
		return -ENOMEM;
	if (gatherer->nr_scopes > SAVED_MAX_SCOPES || gatherer->nr_cells > SAVED_MAX_CELLS)
		return too_much(gatherer, count);
	return store(gatherer, scope, event, count);
}

static void take_elapsed(void *data, uint64_t table, double seconds)
{
	struct gatherer *gatherer = data;

	if (table != gatherer->file_table)
		return;
	for (struct scope *scope = gatherer->in_table; scope; scope = scope->next_in_table)
		scope->newer.seconds = seconds;
}

static void take_uneven(void *data)
{
	struct scope *scope = ((struct gatherer *)data)->in_table;

	/* The newest scopes come first. */
	for (; scope && !scope->newer.uneven; scope = scope->next_in_table)
		scope->newer.uneven = true;
}

static void take_cpu(void *data, const char *line)
{
	saved_names_hint(((struct gatherer *)data)->names, line);
}

static void print_assumed(FILE *out, const struct gatherer *gatherer)
{
	saved_names_assumption(gatherer->names, out);
	if (gatherer->sets >= 1.5)
		fprintf(out, " The counts were sampled, and multiplexed over %.0f sets (count / samples / period).",
			gatherer->sets);
	else if (gatherer->sets)
		fputs(" The counts were sampled.", out);
	if (gatherer->counting_mode)
		fputs(" The table gives no period, so the events were counted, not sampled, and its sample counts say nothing about error.",
		      out);
	if (gatherer->multiplexed)
		fputs(" Some counts were multiplexed; their error is a cautious guess from the time that they ran.",
		      out);
	saved_names_ignored(gatherer->names, out);
}

static void print_no_counts(FILE *out, const struct gatherer *gatherer)
{
	if (gatherer->nr_uncounted)
		fputs("there are no counts: each event is <not counted> or <not supported>.", out);
	else
		fputs("no counts were found. check reads the output of 'perf stat', which goes to stderr, of 'pmutap stat', and VTune's tables of hardware events. The metrics of mem, numa and cache are not counts; those views apply the rules themselves.",
		      out);
	saved_names_ignored(gatherer->names, out);
}

static int finish(struct gatherer *gatherer)
{
	struct saved_audit *audit = gatherer->audit;
	size_t size;
	FILE *out;

	for (int row = 0; row < 2; row++)
		for (struct scope *scope = gatherer->scopes; scope; scope = scope->next)
			if (shift_rows(gatherer, scope))
				return -ENOMEM;
	if (saved_findings_settle(&audit->findings, gatherer->samples))
		return -ENOMEM;

	out = open_memstream(&audit->assumed, &size);
	if (!out)
		return -ENOMEM;
	(gatherer->nr_counts ? print_assumed : print_no_counts)(out, gatherer);
	if (fclose(out))
		return -ENOMEM;
	if (gatherer->nr_counts)
		return 0;
	snprintf(audit->error, sizeof(audit->error), "%s", audit->assumed);
	return -ENODATA;
}

int saved_audit(struct saved_audit *audit, FILE *file, const struct pmutap_machine *machine)
{
	struct gatherer *gatherer = calloc(1, sizeof(*gatherer));
	struct saved_sink sink = { gatherer, take_count, take_elapsed, take_uneven, take_cpu };
	int result = -ENOMEM;

	*audit = (struct saved_audit){};
	if (gatherer) {
		gatherer->audit = audit;
		gatherer->last_scope = &gatherer->scopes;
		gatherer->file_table = UINT64_MAX;
		gatherer->names = saved_names_new(machine);
		if (gatherer->names)
			result = saved_read(file, &sink, audit->error) ?: finish(gatherer);
		saved_names_free(gatherer->names);
		tdestroy(gatherer->tree, free_scope);
		free(gatherer);
	}
	if (result == -ENOMEM)
		strcpy(audit->error, "out of memory");
	return result;
}

void saved_audit_free(struct saved_audit *audit)
{
	saved_findings_free(&audit->findings);
	free(audit->assumed);
}
