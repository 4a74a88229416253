// SPDX-License-Identifier: MIT
/*
 * The count of one event between samples of a measurement's pages, by the rules of stat.
 *
 * An encoding does not tell an event's known faults. So a label can have a second string after
 * its NUL, such as "pmutap: smt-leak whole-cores". Its words are the codes of reasons, or ONE_TYPE.
 */
#include <stdlib.h>

#include "events/text.h"
#include "events/util.h"
#include "lib/error.h"
#include "lib/estimate.h"
#include "lib/pages.h"

#define MARK		"pmutap:"
#define ONE_TYPE	"one-core-type"

/* The arguments of pmutap_pages_count(), and what the event's label says. */
struct question {
	const struct pmutap_header *pages;
	unsigned int index;
	const char *now, *old;
	unsigned int nr_cpus;

	const struct pmutap_event *event;
	struct sums_layout layout;
	uint64_t reasons;
	bool one_type;
};

uint32_t pmutap_pages_quiet_flags(const struct pmutap_header *pages)
{
	uint32_t flags = 0;

	for (unsigned int i = 0; i < pages->shape.nr_cpus; i++) {
		struct pmutap_sample head;

		if (!pmutap_unit_read(pmutap_pages_cpu(pages, i), pages->latest_offset, sizeof(head),
				      &head))
			flags |= head.flags;
	}
	return flags & PMUTAP_SAMPLE_LOST_TASK;
}

void pmutap_pages_label(struct pmutap_event *event, const struct pmutap_spec *spec,
			bool whole_cores)
{
	uint64_t reasons = spec->reasons & REASONS_FLAWS & ~REASON(NO_L3);
	char words[sizeof(event->label) - 1] = "";
	size_t length = strlen(spec->label);

	/* The pages leave no core out, so a twin NAME.with_l3 is just NAME in them. */
	if (spec->reasons & REASON(NO_L3))
		length = strrchr(spec->label, '.') - spec->label;
	if (reasons & REASON(SMT_LEAK) && whole_cores)
		reasons |= REASON(WHOLE_CORES);
	if (reasons || spec->one_type)
		strcpy(words, spec->one_type ? MARK " " ONE_TYPE : MARK);
	for_each_reason(reason, reasons)
		pmutap_append(words, sizeof(words), " %s", pmutap_reasons[reason].code);
	length = MIN(length, sizeof(words) - (*words ? strlen(words) + 1 : 0));
	memset(event->label, 0, sizeof(event->label));
	memcpy(event->label, spec->label, length);
	memcpy(event->label + length + 1, words, strlen(words));
}

static void read_label(struct question *question)
{
	char label[PMUTAP_LABEL_SIZE + 2] = "", *rest;

	memcpy(label, question->event->label, PMUTAP_LABEL_SIZE);
	rest = label + strlen(label) + 1;
	if (strcmp(strsep(&rest, " "), MARK))
		return;
	while (rest) {
		const char *word = strsep(&rest, " ");

		if (!strcmp(word, ONE_TYPE))
			question->one_type = true;
		else
			question->reasons |= pmutap_reasons_find(word) ?: REASON(STORED_SUSPECT);
	}
}

/* Adds up the samples of one core type. Returns false if none of its CPUs was ever online. */
static bool add_samples(const struct question *question, unsigned int type, __u64 *sums,
			struct evidence *evidence)
{
	static const struct pmutap_sample start;
	const struct pmutap_header *pages = question->pages;
	bool found = false;

	memset(sums, 0, sums_size(&question->layout));
	for (size_t i = 0; i < question->nr_cpus; i++) {
		size_t at = i * pages->shape.cpu_sample_size;
		const struct pmutap_sample *now = (const void *)(question->now + at), *old = &start;

		if (now->core_type != type || (now->flags & PMUTAP_SAMPLE_OFFLINE && !now->run_ns))
			continue;
		if (question->old)
			old = (const void *)(question->old + at);
		pmutap_sums_add(&question->layout, sums, now->value, question->old ? old->value : NULL);
		evidence_add(evidence, now, old, pages->flags & PMUTAP_START_TASKS);
		found = true;
	}
	return found;
}

static struct value judge_type(const struct question *question, const __u64 *sums,
			       struct evidence *evidence)
{
	const struct pmutap_event *event = question->event;
	enum pmutap_source source = event->kind == PMUTAP_KIND_CORE ? SOURCE_CORE : SOURCE_SOFTWARE;
	const struct pmutap_header *pages = question->pages;
	uint32_t set = question->layout.nr_sets ? event->set : PMUTAP_SET_ALWAYS;
	struct value value;

	/* The owner selects the sets itself, and the pages do not say when. */
	if (set != event->set)
		evidence->reasons |= REASON(UNSCALED);
	if (pages->flags & PMUTAP_PAGES_SMT)
		evidence->flags |= PMUTAP_SAMPLE_SMT;
	if (evidence->flags & PMUTAP_SAMPLE_QUIET)
		evidence->flags |= pmutap_pages_quiet_flags(pages);
	evidence->whole_cores = question->reasons & REASON(WHOLE_CORES) &&
				question->nr_cpus == pages->shape.nr_cpus;
	judge_sums(&value, &pmutap_sources[source], question->reasons & ~REASON(WHOLE_CORES),
		   &(struct sums_entry){ &question->layout, sums, question->index, set }, evidence);
	return value;
}

static struct value add_types(const struct question *question, __u64 *sums)
{
	struct value sum = {};
	bool online = false;

	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++) {
		struct evidence evidence = {};
		struct value part;

		if (!add_samples(question, type, sums, &evidence))
			continue;
		online = true;
		if (question->event->on[type].counters) {
			part = judge_type(question, sums, &evidence);
			pmutap_value_add(&sum, &part);
		} else if (evidence.enabled_ns && !question->one_type) {
			sum.reasons |= REASON(CORE_TYPE);
		}
	}
	if (!sum.known && !sum.reasons)
		sum.reasons = online ? REASON(CORE_TYPE) : REASON(OFFLINE);
	return sum;
}

int pmutap_pages_count(const struct pmutap_header *pages, unsigned int event, const void *now,
		       const void *old, unsigned int nr_cpus, struct pmutap_count *count)
{
	struct question question = { pages, event, now, old, .nr_cpus = nr_cpus };
	struct value value;
	__u64 *sums;

	if (event >= pages->shape.nr_events || !nr_cpus || nr_cpus > pages->shape.nr_cpus)
		return pmutap_fail(EINVAL, "cannot give event %u of %u CPUs: the measurement has %u events and %u CPUs",
				   event, nr_cpus, pages->shape.nr_events, pages->shape.nr_cpus);
	sums = malloc(pages->shape.cpu_sample_size);
	if (!sums)
		return pmutap_fail_memory();
	question.event = pmutap_pages_event(pages, event);
	question.layout = pmutap_sums_layout(&pages->shape);
	read_label(&question);
	value = add_types(&question, sums);
	free(sums);
	*count = (struct pmutap_count){
		.value = value.known ? MIN(value.number, UINT64_MAX) : 0,
		.error = value.error,
		.quality = value_quality(&value),
	};
	if (count->quality != PMUTAP_EXACT)
		count->reason = value_reason_text(&value, pmutap_reasons_gravest(value.reasons));
	return 0;
}
