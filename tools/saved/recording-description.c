// SPDX-License-Identifier: MIT
/*
 * Reads the JSON objects at the head and at the end of a recording. Unknown keys are ignored,
 * so that they can grow.
 */
#include <json-c/json.h>
#include <stdlib.h>

#include "lib/error.h"
#include "saved/recording.h"

#define MAX_ID		65535
#define MAX_CORE_TYPE	31

const char * const recording_domain_names[RECORDING_NR_DOMAINS] = {
	[DOMAIN_CPU] = "cpu",
	[DOMAIN_SOCKET] = "socket",
};

const char * const recording_kind_names[METRIC_RATE + 1] = {
	[METRIC_COUNT] = "amount",
	[METRIC_AMOUNT] = "amount",
	[METRIC_SIZE] = "ratio",
	[METRIC_RATIO] = "ratio",
	[METRIC_SHARE] = "share",
	[METRIC_RATE] = "ratio",
};

static int bad_key(const char *key)
{
	return pmutap_fail(EBADMSG, "its description has a missing or bad \"%s\"", key);
}

static struct json_object *member(struct json_object *object, const char *key, enum json_type type)
{
	struct json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

static const char *text_or(struct json_object *object, const char *key, const char *absent)
{
	return json_object_get_string(member(object, key, json_type_string)) ?: absent;
}

static bool is_true(struct json_object *object, const char *key)
{
	return json_object_get_boolean(member(object, key, json_type_boolean));
}

/* These two return -1 for anything but a whole number from 0 to @max. */
static int64_t whole(struct json_object *value, int64_t max)
{
	int64_t number = json_object_get_int64(value);

	return json_object_is_type(value, json_type_int) && number >= 0 && number <= max ?
	       number : -1;
}

static int64_t whole_or(struct json_object *object, const char *key, int64_t max, int64_t absent)
{
	struct json_object *value = json_object_object_get(object, key);

	return value ? whole(value, max) : absent;
}

static size_t length(struct json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* NULL if @array is shorter, or no array. */
static struct json_object *entry(struct json_object *array, size_t index)
{
	return index < length(array) ? json_object_array_get_idx(array, index) : NULL;
}

static struct json_object *parse_json(const char *text, size_t size)
{
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *json;

	if (!tokener)
		return NULL;
	json = json_tokener_parse_ex(tokener, text, size);
	json_tokener_free(tokener);
	return json;
}

/* Quoted as for a shell, so that the boundaries of the arguments show. */
static char *join_command(struct json_object *words)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	for (size_t i = 0; i < length(words); i++) {
		const char *word = json_object_get_string(json_object_array_get_idx(words, i)) ?: "";
		const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";

		fprintf(out, "%s%s", i ? " " : "", quote);
		for (; *word; word++) {
			if (*word == '\'')
				fputs("'\\'", out);
			fputc(*word, out);
		}
		fputs(quote, out);
	}
	fclose(out);
	return text;
}

/* A quality that a later release has invented counts as suspect. */
static void restore(struct value *value, struct json_object *object, const char *quality_key,
		    const char *reason_key)
{
	enum pmutap_quality quality;

	if (!pmutap_quality_parse(text_or(object, quality_key, "exact"), &quality))
		quality = PMUTAP_SUSPECT;
	pmutap_value_restore(value, quality, text_or(object, reason_key, NULL));
}

/* Takes the codes of "reasons". Returns false if there is no such list, or a code is not known. */
static bool parse_codes(struct value *value, struct json_object *object)
{
	struct json_object *codes = member(object, "reasons", json_type_array);
	struct json_object *details = member(object, "details", json_type_object);
	bool all_known = codes;

	for (size_t i = 0; i < length(codes); i++) {
		const char *code = json_object_get_string(entry(codes, i)) ?: "";
		uint64_t reason = pmutap_reasons_find(code);

		if (reason)
			pmutap_value_explain(value, pmutap_reasons_gravest(reason),
					     text_or(details, code, NULL));
		else
			all_known = false;
	}
	return all_known;
}

/* "quality" and "reason" stand in for codes that the file lacks or that this release does. */
static struct value parse_reasons(struct json_object *object)
{
	struct value value = { .known = strcmp(text_or(object, "quality", ""), "unavailable") };

	if (!parse_codes(&value, object))
		restore(&value, object, "quality", "reason");
	return value;
}

static void parse_counter(struct recording_counter *counter, enum source_domain domain,
			  struct json_object *event)
{
	counter->source = &pmutap_sources[domain == DOMAIN_CPU ? SOURCE_CORE : SOURCE_CONTROLLER];
	for (unsigned int i = 0; i < NR_SOURCES; i++)
		if (!strcmp(text_or(event, "source", ""), pmutap_sources[i].name))
			counter->source = &pmutap_sources[i];
	counter->of_event = parse_reasons(event).reasons;
}

static int parse_domain(struct recording_description *description, enum source_domain domain,
			struct json_object *object)
{
	struct json_object *instances = json_object_object_get(object, "units");
	struct json_object *events = json_object_object_get(object, "events");
	struct recording_domain *shared = &description->domains[domain];
	int64_t step = whole_or(object, "step", PMUTAP_MAX_PERIOD, 1);
	size_t nr_counters = length(json_object_object_get(object, "counters"));

	if (step < 1 || (uint64_t)step > PMUTAP_MAX_PERIOD / description->period_ns)
		return bad_key("step");
	if (nr_counters > RECORDING_MAX_COUNTERS)
		return pmutap_fail(E2BIG, "it has more than %d counters", RECORDING_MAX_COUNTERS);
	shared->step = step;
	shared->flags_hotplug = events;
	shared->nr_counters = nr_counters;
	for (size_t i = 0; i < nr_counters; i++)
		parse_counter(&shared->counters[i], domain, entry(events, i));

	for (size_t i = 0; i < length(instances); i++) {
		struct json_object *instance = entry(instances, i);
		int64_t id = whole_or(instance, "id", MAX_ID, -1);
		int64_t socket = whole_or(instance, "socket", MAX_ID, RECORDING_NO_SOCKET);
		int64_t core_type = whole_or(instance, "core-type", MAX_CORE_TYPE, 0);

		if (id < 0 || socket < 0 || core_type < 0)
			return bad_key("units");
		description->instances[description->nr_instances++] = (struct recording_instance){
			.domain = domain,
			.id = id,
			.socket = domain == DOMAIN_SOCKET ? id : socket,
			.core_type = core_type,
			.reasons = parse_reasons(instance).reasons,
		};
	}
	return 0;
}

static int parse_domains(struct recording_description *description)
{
	struct json_object *objects[RECORDING_NR_DOMAINS];
	size_t nr_instances = 0;
	int err = 0;

	for (unsigned int domain = 0; domain < RECORDING_NR_DOMAINS; domain++) {
		objects[domain] = json_object_object_get(description->json,
							 recording_domain_names[domain]);
		nr_instances += length(json_object_object_get(objects[domain], "units"));
	}
	if (!nr_instances)
		return bad_key("units");
	if (nr_instances > RECORDING_MAX_INSTANCES)
		return pmutap_fail(E2BIG, "it has more than %d CPUs and sockets",
				   RECORDING_MAX_INSTANCES);
	description->instances = calloc(nr_instances, sizeof(*description->instances));
	if (!description->instances)
		return pmutap_fail_memory();
	for (unsigned int domain = 0; domain < RECORDING_NR_DOMAINS && !err; domain++)
		err = parse_domain(description, domain, objects[domain]);
	return err;
}

/* Appends the list of terms under @key to @formula, as one operand. */
static int push_sum(struct formula *formula, struct json_object *metric, const char *key,
		    int64_t nr_counters)
{
	struct json_object *terms = json_object_object_get(metric, key);
	int err = length(terms) && length(terms) <= RECORDING_MAX_TERMS ? 0 : bad_key(key);

	for (size_t i = 0; !err && i < length(terms); i++) {
		int64_t counter = whole_or(entry(terms, i), "counter", nr_counters - 1, -1);
		int64_t factor = whole_or(entry(terms, i), "factor", RECORDING_MAX_FACTOR, 1);

		if (counter < 0 || factor < 0)
			return bad_key(key);
		err = formula_push_input(formula, ROW_ALL, counter);
		if (!err && factor != 1)
			err = formula_push_number(formula, factor) ?:
			      formula_push_op(formula, OP_MULTIPLY);
		if (!err && i)
			err = formula_push_op(formula, OP_ADD);
	}
	return err;
}

/* A name is duration_time, "c3" for counter 3, or "c3.1" for its part on core type 1. */
static int resolve(void *data, struct formula *formula, const char *function, const char *name)
{
	const unsigned int *nr_counters = data;
	unsigned int counter, type = 0;
	int end = 0, fields;

	if (!function && !strcmp(name, "duration_time"))
		return formula_push_input(formula, ROW_ALL, RECORDING_DURATION);
	fields = sscanf(name, "c%2u%n.%1u%n", &counter, &end, &type, &end);
	if (function || fields < 1 || name[end] || counter >= *nr_counters || type >= PMUTAP_MAX_TYPES)
		return -EINVAL;
	return formula_push_input(formula, fields == 1 ? ROW_ALL : ROW_TYPE + type, counter);
}

static int parse_formula(struct recording_metric *metric, struct json_object *object,
			 unsigned int nr_counters)
{
	const struct formula_names names = { resolve, &nr_counters };
	const char *text = text_or(object, "formula", NULL);
	bool ratio = length(json_object_object_get(object, "per"));
	struct formula *formula = &metric->formula;
	int err;

	metric->kind = ratio ? METRIC_RATIO : METRIC_AMOUNT;
	if (!metric->stored.known)
		return 0;
	if (text)
		return formula_compile(formula, text, &names) ? bad_key("formula") : 0;
	err = push_sum(formula, object, "sum", nr_counters);
	if (err || !ratio)
		return err;
	return push_sum(formula, object, "per", nr_counters) ?: formula_push_op(formula, OP_DIVIDE);
}

static int parse_metric(const struct recording_description *description,
			struct recording_metric *metric, struct json_object *object)
{
	bool has_formula = member(object, "formula", json_type_string);
	const char *types_key = has_formula ? "formula-core-types" : "core-types";
	int64_t core_types = whole_or(object, types_key, UINT32_MAX, UINT32_MAX);
	int err;

	while (strcmp(text_or(object, "source", ""), recording_domain_names[metric->domain]))
		if (++metric->domain == RECORDING_NR_DOMAINS)
			return bad_key("source");
	metric->name = text_or(object, "name", NULL);
	metric->unit = text_or(object, "unit", "");
	metric->core_types = core_types;
	metric->one_type = is_true(object, "one-core-type");
	if (!metric->name)
		return bad_key("name");
	if (core_types < 0)
		return bad_key(types_key);

	metric->stored = parse_reasons(object);
	/* It may be unavailable only to a reader that does not know formulas. */
	metric->stored.known |= has_formula;
	metric->formula.notes = metric->stored.reasons & REASONS_FIXED_NOTES;
	metric->stored.reasons &= ~REASONS_FIXED_NOTES;
	metric->stored_for_cpu.known = true;
	if (!member(object, "reasons", json_type_array))
		restore(&metric->stored_for_cpu, object, "cpu-quality", "cpu-reason");

	err = parse_formula(metric, object, description->domains[metric->domain].nr_counters);
	for (enum metric_kind kind = METRIC_RATIO; kind <= METRIC_SHARE; kind++)
		if (!strcmp(text_or(object, "kind", ""), recording_kind_names[kind]))
			metric->kind = kind;
	return err;
}

static int parse_metrics(struct recording_description *description)
{
	struct json_object *metrics = json_object_object_get(description->json, "metrics");
	int err = 0;

	if (!length(metrics))
		return bad_key("metrics");
	if (length(metrics) > RECORDING_MAX_METRICS ||
	    length(metrics) * description->nr_instances > RECORDING_MAX_SERIES)
		return pmutap_fail(E2BIG, "it has more than %d metrics, or %d over all CPUs",
				   RECORDING_MAX_METRICS, RECORDING_MAX_SERIES);
	description->nr_metrics = length(metrics);
	for (unsigned int i = 0; i < description->nr_metrics && !err; i++)
		err = parse_metric(description, &description->metrics[i], entry(metrics, i));
	return err;
}

int recording_description_parse(struct recording_description *description, const char *text,
				size_t size)
{
	struct json_object *json = parse_json(text, size);
	int64_t version = whole_or(json, "version", INT64_MAX, -1);
	int64_t period = whole_or(json, "period-ns", PMUTAP_MAX_PERIOD, -1);

	description->json = json;
	if (version < 1)
		return bad_key("version");
	if (version > RECORDING_VERSION)
		return pmutap_fail(EPROTONOSUPPORT,
				   "it has format %lld, and this pmutap reads up to %d; use a newer one",
				   (long long)version, RECORDING_VERSION);
	if (period < 1)
		return bad_key("period-ns");
	description->period_ns = period;
	description->host = text_or(json, "host", "");
	description->model = text_or(json, "model", "");
	description->started = text_or(json, "started", "");
	description->tasks = !strcmp(text_or(json, "scope", ""), "tasks");
	description->smt = is_true(json, "smt");
	description->whole_cores = is_true(json, "whole-cores");
	description->command = join_command(json_object_object_get(json, "command"));
	if (!description->command)
		return pmutap_fail_memory();
	return parse_domains(description) ?: parse_metrics(description);
}

bool recording_description_end(struct recording_description *description, const char *text,
			       size_t size)
{
	struct recording_instance *instance = description->instances;
	struct recording_instance *end = instance + description->nr_instances;

	if (description->ending_json)
		return false;
	description->ending_json = parse_json(text, size);
	for (unsigned int domain = 0; domain < RECORDING_NR_DOMAINS; domain++) {
		struct json_object *object = json_object_object_get(description->ending_json,
								    recording_domain_names[domain]);
		struct json_object *events = json_object_object_get(object, "events");
		struct json_object *instances = json_object_object_get(object, "units");
		struct recording_domain *shared = &description->domains[domain];

		for (unsigned int i = 0; i < shared->nr_counters; i++)
			shared->counters[i].ending = parse_reasons(entry(events, i));
		for (size_t i = 0; instance < end && instance->domain == domain; i++, instance++)
			instance->ending = parse_reasons(entry(instances, i)).reasons;
	}
	return json_object_is_type(description->ending_json, json_type_object);
}

void recording_description_release(struct recording_description *description)
{
	for (unsigned int i = 0; i < description->nr_metrics; i++)
		formula_free(&description->metrics[i].formula);
	json_object_put(description->json);
	json_object_put(description->ending_json);
	free(description->command);
	free(description->instances);
}
