// SPDX-License-Identifier: MIT
#include <search.h>
#include <stdlib.h>

#include "lib/error.h"
#include "saved/region-merge.h"

/* A call reads its counters one after another, so they may disagree by this much each time. */
#define READ_SKEW	100

/* After an exec, the same process announces itself again. */
struct process {
	struct region_origin origin;
	unsigned int nr_owed;	/* announcements without a report */
};

/* The file that is being added. */
struct reading {
	struct region_merge *merge;
	uint64_t reasons;
	unsigned int nr_owed;
	bool incomplete;	/* a line is damaged, or tells of something that was not counted */
	int err;
};

struct walk {
	void (*visit)(void *data, const struct region *region);
	void *data;
};

static int compare_texts(const void *left, const void *right)
{
	return strcmp(left, right);
}

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int compare_origins(const void *left, const void *right)
{
	const struct region_origin *a = left, *b = right;

	return compare_numbers(a->rank, b->rank) ?: strcmp(a->host, b->host) ?:
	       compare_numbers(a->pid, b->pid);
}

static int compare_regions(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	return strcmp(a->name, b->name) ?: compare_origins(&a->origin, &b->origin) ?:
	       compare_numbers(a->thread, b->thread);
}

/*
 * The item of @tree that equals @key. If there is none, one of @size bytes is added, which
 * starts with the key and is zero after it. NULL if memory runs out.
 */
static void *find_or_add(void **tree, const void *key, size_t key_size, size_t size,
			 int (*compare)(const void *left, const void *right))
{
	void **found = tfind(key, tree, compare), *item;

	if (found)
		return *found;
	item = calloc(1, size);
	if (item && tsearch(memcpy(item, key, key_size), tree, compare))
		return item;
	free(item);
	return NULL;
}

/* Replaces a text, unless it is NULL, by a copy that lasts. False if memory runs out. */
static bool keep(struct region_merge *merge, const char **text)
{
	size_t size;

	if (!*text)
		return true;
	size = strlen(*text) + 1;
	*text = find_or_add(&merge->texts, *text, size, size, compare_texts);
	return *text;
}

static struct region *find_region(const struct region_merge *merge, void **tree,
				  const struct region *key)
{
	size_t size = sizeof(*key) + merge->list->nr_events * sizeof(key->sum[0]);

	return find_or_add(tree, key, sizeof(*key), size, compare_regions);
}

int region_merge_find_event(const struct pmutap_list *list, const char *label)
{
	for (unsigned int i = 0; i < list->nr_events; i++)
		if (!strcmp(list->events[i].text, label) || !strcmp(list->events[i].label, label))
			return i;
	return -1;
}

static int take_count(struct region_merge *merge, const struct region_line *line)
{
	struct region key = { .name = line->count.region, .origin.host = "" }, *region;
	int event = region_merge_find_event(merge->list, line->count.event);
	struct value part = line->count.value;

	if (event < 0)
		return 0;
	if (merge->per_thread) {
		key.origin = (struct region_origin){ line->host, line->rank, line->pid };
		key.thread = line->count.thread;
	}
	part.reasons &= ~merge->excused;
	if (!(part.reasons & BIT(part.detail_of)))
		part.detail = NULL;
	if (!keep(merge, &key.name) || !keep(merge, &key.origin.host) || !keep(merge, &part.detail))
		return pmutap_fail_memory();
	region = find_region(merge, &merge->of_run, &key);
	if (!region)
		return pmutap_fail_memory();
	pmutap_value_add(&region->sum[event].value, &part);
	region->sum[event].calls += line->count.calls;
	region->sum[event].nr_runs = 1;
	return 0;
}

/* Every rank of a job may have the same error, so each text is passed on only once. */
static int take_error(struct reading *reading, const struct region_line *line)
{
	struct region_merge *merge = reading->merge;
	const char *error = line->error;

	reading->incomplete = true;
	if (tfind(error, &merge->texts, compare_texts))
		return 0;
	merge->complain(line);
	return keep(merge, &error) ? 0 : pmutap_fail_memory();
}

static int take_state(struct reading *reading, const struct region_line *line)
{
	struct region_origin key = { line->host, line->rank, line->pid };
	struct region_merge *merge = reading->merge;
	struct process *process;

	if (!keep(merge, &key.host))
		return pmutap_fail_memory();
	process = find_or_add(&merge->processes, &key, sizeof(key), sizeof(*process),
			      compare_origins);
	if (!process)
		return pmutap_fail_memory();
	if (line->kind == REGION_LINE_ANNOUNCED) {
		process->nr_owed++;
		reading->nr_owed++;
	} else if (process->nr_owed) {
		process->nr_owed--;
		reading->nr_owed--;
	} else {
		/* It was left over from an earlier run, so its counts do not belong to this one. */
		reading->incomplete = true;
	}
	return 0;
}

static int take_line(const struct region_line *line, void *data)
{
	struct reading *reading = data;

	if (line->kind == REGION_LINE_COUNT)
		return take_count(reading->merge, line);
	if (line->kind == REGION_LINE_ERROR)
		return take_error(reading, line);
	return take_state(reading, line);
}

/* A sum over all threads needs every report. One thread's count needs only its own process's. */
static bool lacks_a_report(const struct reading *reading, const struct region *region)
{
	struct process **process;

	if (!reading->merge->per_thread)
		return reading->incomplete || reading->nr_owed;
	process = tfind(&region->origin, &reading->merge->processes, compare_origins);
	return process && (*process)->nr_owed;
}

static void apply_rules(const struct region_merge *merge, struct region *region)
{
	struct value values[PMUTAP_MAX_EVENTS];

	for (unsigned int i = 0; i < merge->list->nr_events; i++) {
		values[i] = region->sum[i].value;
		values[i].error = (double)READ_SKEW * region->sum[i].calls;
	}
	rules_apply(merge->rules, &(struct rule_row){ .values = values });
	for (unsigned int i = 0; i < merge->list->nr_events; i++)
		pmutap_value_inherit(&region->sum[i].value, &values[i]);
}

static int add_to_all_runs(const struct reading *reading, struct region *region)
{
	struct region_merge *merge = reading->merge;
	struct region *total = find_region(merge, &merge->of_all_runs, region);
	uint64_t reasons = reading->reasons;

	if (!total)
		return pmutap_fail_memory();
	if (lacks_a_report(reading, region))
		reasons |= REASON(UNREPORTED);
	for (unsigned int i = 0; i < merge->list->nr_events; i++)
		if (region->sum[i].nr_runs)
			region->sum[i].value.reasons |= reasons;
	apply_rules(merge, region);
	for (unsigned int i = 0; i < merge->list->nr_events; i++) {
		pmutap_value_add(&total->sum[i].value, &region->sum[i].value);
		total->sum[i].calls += region->sum[i].calls;
		total->sum[i].nr_runs += region->sum[i].nr_runs;
	}
	return 0;
}

static void end_region(const void *node, VISIT visit, void *data)
{
	struct reading *reading = data;

	if (!reading->err && (visit == postorder || visit == leaf))
		reading->err = add_to_all_runs(reading, *(struct region * const *)node);
}

static void free_tree(void **tree)
{
	tdestroy(*tree, free);
	*tree = NULL;
}

int region_merge_add(struct region_merge *merge, const char *path, uint64_t reasons)
{
	struct reading reading = { .merge = merge, .reasons = reasons };
	int err = region_file_read(path, take_line, &reading);

	reading.incomplete |= err != 0;
	merge->nr_unreported += reading.nr_owed;
	twalk_r(merge->of_run, end_region, &reading);
	free_tree(&merge->of_run);
	free_tree(&merge->processes);
	return reading.err ?: err;
}

static void visit_region(const void *node, VISIT visit, void *data)
{
	const struct walk *walk = data;

	if (visit == postorder || visit == leaf)
		walk->visit(walk->data, *(struct region * const *)node);
}

void region_merge_walk(const struct region_merge *merge,
		       void (*visit)(void *data, const struct region *region), void *data)
{
	struct walk walk = { visit, data };

	twalk_r(merge->of_all_runs, visit_region, &walk);
}

void region_merge_clear(struct region_merge *merge)
{
	free_tree(&merge->of_all_runs);
	free_tree(&merge->texts);
	merge->nr_unreported = 0;
}
