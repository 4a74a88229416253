// SPDX-License-Identifier: MIT
/*
 * There is nothing to rotate, so the planner is not needed: the module places the
 * events, and knows who is in the way.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lib/error.h"
#include "lib/named.h"

int pmutap_named_parse(struct pmutap_named *named, const char *events,
		       const struct pmutap_options *options)
{
	struct pmutap_diagnostic diagnostic;
	struct pmutap_info info;
	int err;

	named->tasks = !(options->flags & PMUTAP_COUNT_CPUS);
	named->whole_machine = !named->tasks && !options->cpus;
	err = pmutap_measurement_open(&named->measurement) ?:
	      pmutap_measurement_info(named->measurement, &info);
	if (err)
		return err;
	pmutap_machine_from_info(&named->machine, &info);
	named->list.machine = &named->machine;
	err = pmutap_list_parse(&named->list, events, &diagnostic);
	if (err)
		return pmutap_fail(-err, "%s", diagnostic.text);
	if (named->tasks && named->list.nr_events > PMUTAP_MAX_SLOT_EVENTS)
		return pmutap_fail(E2BIG, "a thread can count at most %d events; leave some out",
				   PMUTAP_MAX_SLOT_EVENTS);
	for (unsigned int i = 0; info.core_reason && i < named->list.nr_events; i++) {
		const struct pmutap_spec *spec = &named->list.events[i];

		if (spec->source == PMUTAP_SOURCE_CPU && spec->kind == PMUTAP_KIND_CORE)
			return pmutap_fail(ENODEV, "cannot count %s: %s; %s", spec->label,
					   pmutap_reason_cause(info.core_reason),
					   pmutap_reason_advice(info.core_reason));
	}
	return 0;
}

const char *pmutap_named_obstacle(const struct pmutap_named *named, unsigned int index)
{
	const struct pmutap_spec *spec = &named->list.events[index];

	if (spec->source == PMUTAP_SOURCE_DURATION)
		return "wall time is not a counter; count task-clock, or read a clock";
	if (spec->source == PMUTAP_SOURCE_IMC && named->tasks)
		return "memory-controller traffic cannot be tied to a thread; count whole CPUs";
	return spec->unsupported;
}

int pmutap_named_start(struct pmutap_named *named, const struct pmutap_options *options)
{
	struct pmutap_event *events = calloc(named->list.nr_events, sizeof(*events));
	struct pmutap_start start = {
		.events = (uintptr_t)events,
		.nr_events = named->list.nr_events,
		.cpus = (uintptr_t)options->cpus,
		.cpus_size = MIN(options->cpus_size, UINT32_MAX),
		.flags = named->tasks ? PMUTAP_START_TASKS | PMUTAP_START_RDPMC : 0,
		.prefetch_off = options->prefetch_off,
	};
	int err;

	if (!events)
		return pmutap_fail_memory();
	for (unsigned int i = 0; i < start.nr_events; i++) {
		const struct pmutap_spec *spec = &named->list.events[i];

		events[i].set = PMUTAP_SET_ALWAYS;
		snprintf(events[i].label, sizeof(events[i].label), "%s", spec->label);
		/* An event without encodings keeps its place, and takes no counter. */
		events[i].kind = PMUTAP_KIND_TIME;
		if (pmutap_named_obstacle(named, i))
			continue;
		if (spec->source == PMUTAP_SOURCE_IMC) {
			start.flags |= PMUTAP_START_IMC;
		} else {
			events[i].kind = spec->kind;
			memcpy(events[i].on, spec->on, sizeof(spec->on));
		}
	}
	err = pmutap_measurement_start(named->measurement, &start);
	free(events);
	if (err)
		return err;
	named->samples = malloc(pmutap_samples_size(&start.shape));
	return named->samples ? 0 : pmutap_fail_memory();
}

void pmutap_named_close(struct pmutap_named *named)
{
	pmutap_measurement_close(named->measurement);
	pmutap_list_free(&named->list);
	free(named->samples);
	*named = (struct pmutap_named){};
}

void pmutap_named_check(struct pmutap_named *named)
{
	const struct pmutap_shape *shape = pmutap_measurement_shape(named->measurement);

	if (pmutap_measurement_snapshot(named->measurement, named->samples)) {
		named->flags |= PMUTAP_SAMPLE_FAILED;
		return;
	}
	for (unsigned int i = 0; i < shape->nr_cpus; i++) {
		const struct pmutap_sample *sample = pmutap_samples_cpu(shape, named->samples, i);

		named->flags |= sample->flags;
		if (sample->run_ns)
			named->types_run |= BIT(sample->core_type);
	}
	for (unsigned int i = 0; i < shape->nr_sockets; i++)
		named->flags |= pmutap_samples_socket(shape, named->samples, i)->flags;
}

static bool misses_a_type(const struct pmutap_named *named, const struct pmutap_spec *spec)
{
	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
		if ((named->types_run & BIT(type)) && !spec->on[type].counters)
			return spec->source == PMUTAP_SOURCE_CPU && !spec->one_type;
	return false;
}

enum pmutap_quality pmutap_named_quality(const struct pmutap_named *named, unsigned int index,
					 const char **reason)
{
	const struct pmutap_spec *spec = &named->list.events[index];
	unsigned int faults = spec->faults & ~(named->whole_machine ? PMUTAP_FAULT_SMT_LEAK : 0);
	enum pmutap_quality quality;

	*reason = pmutap_named_obstacle(named, index);
	if (*reason)
		return PMUTAP_UNAVAILABLE;
	/* Nothing is inherited here: a thread that was refused knows it, and harms no other. */
	quality = pmutap_flags_quality(named->flags & ~PMUTAP_SAMPLE_LOST_TASK, reason);
	if (quality < PMUTAP_SUSPECT && faults) {
		*reason = pmutap_fault_text(faults);
		return PMUTAP_SUSPECT;
	}
	if (quality < PMUTAP_PARTIAL && misses_a_type(named, spec)) {
		*reason = "some work ran on a core type that does not count this event";
		return PMUTAP_PARTIAL;
	}
	return quality;
}
