// SPDX-License-Identifier: MIT
#include "events/util.h"
#include "saved/recording-values.h"

struct recording_place recording_place_of(const struct recording_description *description,
					  const struct recording_interval *interval)
{
	const struct recording_instance *instance = &description->instances[interval->instance];

	return (struct recording_place){
		instance->domain == DOMAIN_CPU ? PLACE_CPU : PLACE_SOCKET, instance->id, interval, 1
	};
}

void recording_place_name(const struct recording_place *place, char name[RECORDING_NAME_SIZE])
{
	if (place->kind == PLACE_ALL)
		snprintf(name, RECORDING_NAME_SIZE, "all");
	else
		snprintf(name, RECORDING_NAME_SIZE, "%s%u", place->kind == PLACE_CPU ? "CPU" : "S",
			 place->id);
}

void recording_add_evidence(struct evidence *evidence,
			    const struct recording_description *description,
			    const struct recording_interval *interval)
{
	const struct recording_instance *instance = &description->instances[interval->instance];
	bool offline = interval->flags & PMUTAP_SAMPLE_OFFLINE;
	bool cpu = instance->domain == DOMAIN_CPU;
	/* Not 0, which evidence_add() takes to mean that there is no earlier sample. */
	const struct pmutap_sample old = { .time_ns = 1 };
	struct pmutap_sample now = {
		.time_ns = old.time_ns + interval->duration_ns,
		.run_ns = interval->run_ns,
		.flags = interval->flags,
	};

	evidence->reasons |= instance->reasons;
	if (!interval->duration_ns || (offline && !now.run_ns) ||
	    instance->reasons & REASON(NO_CONTROLLER))
		return;
	/* The last sample of a CPU that goes offline does not cover the time that follows. */
	if (offline)
		now.time_ns += description->period_ns;
	if (offline && cpu && !description->tasks &&
	    !description->domains[DOMAIN_CPU].flags_hotplug)
		now.flags |= PMUTAP_SAMPLE_HOTPLUG;
	evidence_add(evidence, &now, &old, cpu && description->tasks);
}

/* An input for a core type that the place lacks has neither a number nor a reason. */
static struct value judge_input(const struct recording_reader *reader,
				const struct recording_metric *metric,
				const struct recording_place *place, struct formula_input input,
				bool totals)
{
	const struct recording_description *description = recording_reader_description(reader);
	const struct recording_counter *counter =
		&description->domains[metric->domain].counters[input.column];
	struct evidence evidence = {
		.flags = description->smt ? PMUTAP_SAMPLE_SMT : 0,
		.whole_cores = description->whole_cores && place->kind != PLACE_CPU,
	};
	struct value value = {}, ending = {};
	bool found = false;
	uint64_t count = 0;

	for (const struct recording_interval *part = place->parts;
	     part < place->parts + place->nr_parts; part++) {
		const struct recording_instance *instance = &description->instances[part->instance];

		if (!recording_place_has(place, instance) ||
		    !recording_metric_covers(metric, instance) ||
		    (input.row != ROW_ALL && input.row != ROW_TYPE + instance->core_type))
			continue;
		found = true;
		count += part->counts[input.column];
		recording_add_evidence(&evidence, description, part);
		if (totals)
			recording_reader_explain(reader, part->instance, input.column, &ending);
	}
	if (!found)
		return value;
	evidence.reasons |= ending.reasons;
	pmutap_judge(&value, counter->source, counter->of_event, count, &evidence);
	pmutap_value_inherit(&value, &ending);
	if (!value.known && value.reasons & REASON(OFFLINE))
		pmutap_value_explain(&value, REASON_OFFLINE,
				     "it was offline or has no sample in this time");
	return value;
}

/* Finds the time that the place's counts cover, and whether some cores' work is missing. */
static uint64_t survey(const struct recording_description *description,
		       const struct recording_metric *metric, const struct recording_place *place,
		       uint64_t *duration_ns)
{
	uint64_t reasons = 0;

	for (const struct recording_interval *part = place->parts;
	     part < place->parts + place->nr_parts; part++) {
		const struct recording_instance *instance = &description->instances[part->instance];
		struct evidence evidence = {};

		if (instance->domain != metric->domain || !recording_place_has(place, instance))
			continue;
		recording_add_evidence(&evidence, description, part);
		if (metric->needs_l3 && instance->no_l3)
			reasons |= evidence.enabled_ns ? REASON(NO_L3) : 0;
		else if (!recording_metric_covers(metric, instance))
			reasons |= evidence.enabled_ns && !metric->one_type ? REASON(CORE_TYPE) : 0;
		else if (evidence.observed)
			*duration_ns = MAX(*duration_ns, part->duration_ns);
	}
	return reasons;
}

struct value recording_value(const struct recording_reader *reader,
			     const struct recording_metric *metric,
			     const struct recording_place *place, bool totals,
			     uint64_t *duration_ns)
{
	struct value inputs[NR_TYPE_ROWS][RECORDING_NR_COLUMNS], value;
	const struct formula *formula = &metric->formula;
	const struct value *rows[NR_TYPE_ROWS];
	uint64_t reasons;

	*duration_ns = 0;
	if (!metric->stored.known)
		return metric->stored;
	reasons = survey(recording_reader_description(reader), metric, place, duration_ns);
	for (unsigned int i = 0; i < formula->nr_inputs; i++) {
		struct formula_input input = formula->inputs[i];

		rows[input.row] = inputs[input.row];
		if (input.column == RECORDING_DURATION)
			inputs[input.row][input.column] = value_exact(*duration_ns * 1e-9);
		else
			inputs[input.row][input.column] = judge_input(reader, metric, place, input,
								      totals);
	}
	value = formula_evaluate(formula, rows);
	if (!metric->is_signed)
		metric_check_range(&value, metric->kind == METRIC_SHARE);
	value.reasons |= reasons;
	pmutap_value_inherit(&value, &metric->stored);
	if (place->kind == PLACE_CPU) {
		pmutap_value_inherit(&value, &metric->stored_for_cpu);
		value.known &= metric->stored_for_cpu.known;
	}
	value.known &= *duration_ns > 0;
	if (!value.known && !(value.reasons & REASONS_FLAWS))
		value.reasons |= REASON(NOT_RUN);
	return value;
}
