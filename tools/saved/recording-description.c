// SPDX-License-Identifier: MIT
/* The JSON object at the head of a recording. Unknown keys are ignored, so it can grow. */
#include <json-c/json.h>
#include <stdlib.h>

#include "saved/recording.h"
#include "lib/error.h"

#define MAX_ID		65535
#define MAX_CORE_TYPE	31
#define MAX_FACTOR	UINT32_MAX

static const char *const kind_names[RECORDING_NR_KINDS] = { "cpu", "socket" };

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

static int parse_source(struct recording_description *description, enum recording_kind kind,
			struct json_object *object)
{
	struct json_object *units = json_object_object_get(object, "units");
	struct recording_source *source = &description->source[kind];
	int64_t step = whole_or(object, "step", PMUTAP_MAX_PERIOD, 1);
	size_t nr_counters = length(json_object_object_get(object, "counters"));

	if (step < 1 || (uint64_t)step > PMUTAP_MAX_PERIOD / description->period_ns)
		return bad_key("step");
	if (nr_counters > RECORDING_MAX_COUNTERS)
		return pmutap_fail(E2BIG, "it has more than %d counters", RECORDING_MAX_COUNTERS);
	source->step = step;
	source->nr_counters = nr_counters;

	for (size_t i = 0; i < length(units); i++) {
		struct json_object *unit = json_object_array_get_idx(units, i);
		int64_t id = whole_or(unit, "id", MAX_ID, -1);
		int64_t socket = whole_or(unit, "socket", MAX_ID, RECORDING_NO_SOCKET);
		int64_t core_type = whole_or(unit, "core-type", MAX_CORE_TYPE, 0);

		if (id < 0 || socket < 0 || core_type < 0)
			return bad_key("units");
		description->units[description->nr_units++] =
			(struct recording_unit){ kind, id, socket, core_type };
	}
	return 0;
}

static int parse_sources(struct recording_description *description)
{
	struct json_object *source[RECORDING_NR_KINDS];
	size_t nr_units = 0;
	int err = 0;

	for (int kind = 0; kind < RECORDING_NR_KINDS; kind++) {
		source[kind] = json_object_object_get(description->json, kind_names[kind]);
		nr_units += length(json_object_object_get(source[kind], "units"));
	}
	if (!nr_units)
		return bad_key("units");
	if (nr_units > RECORDING_MAX_UNITS)
		return pmutap_fail(E2BIG, "it has more than %d CPUs and sockets",
				   RECORDING_MAX_UNITS);
	description->units = calloc(nr_units, sizeof(*description->units));
	if (!description->units)
		return pmutap_fail(ENOMEM, "%m");
	for (int kind = 0; kind < RECORDING_NR_KINDS && !err; kind++)
		err = parse_source(description, kind, source[kind]);
	return err;
}

static bool parse_sum(struct recording_sum *sum, struct json_object *terms, int64_t nr_counters)
{
	if (length(terms) > RECORDING_MAX_TERMS)
		return false;
	for (; sum->nr_terms < length(terms); sum->nr_terms++) {
		struct json_object *term = json_object_array_get_idx(terms, sum->nr_terms);
		int64_t counter = whole_or(term, "counter", nr_counters - 1, -1);
		int64_t factor = whole_or(term, "factor", MAX_FACTOR, 1);

		if (counter < 0 || factor < 0)
			return false;
		sum->term[sum->nr_terms].counter = counter;
		sum->term[sum->nr_terms].factor = factor;
	}
	return true;
}

/* A quality that a later release has invented counts as suspect. */
static struct recording_trust parse_trust(struct json_object *metric, const char *quality_key,
					  const char *reason_key)
{
	const char *name = text_or(metric, quality_key, pmutap_quality_name(PMUTAP_EXACT));
	struct recording_trust trust = { PMUTAP_SUSPECT, text_or(metric, reason_key, NULL) };

	for (enum pmutap_quality quality = PMUTAP_EXACT; quality <= PMUTAP_UNAVAILABLE; quality++)
		if (!strcmp(name, pmutap_quality_name(quality)))
			trust.quality = quality;
	return trust;
}

static int parse_metric(const struct recording_description *description,
			struct recording_metric *metric, struct json_object *object)
{
	int64_t core_types = whole_or(object, "core-types", UINT32_MAX, UINT32_MAX);
	unsigned int nr_counters;

	while (strcmp(text_or(object, "source", ""), kind_names[metric->kind]))
		if (++metric->kind == RECORDING_NR_KINDS)
			return bad_key("source");
	nr_counters = description->source[metric->kind].nr_counters;
	metric->name = text_or(object, "name", NULL);
	metric->unit = text_or(object, "unit", "");
	metric->core_types = core_types;
	metric->trust = parse_trust(object, "quality", "reason");
	metric->cpu_trust = parse_trust(object, "cpu-quality", "cpu-reason");
	if (!metric->name)
		return bad_key("name");
	if (core_types < 0)
		return bad_key("core-types");
	if (!parse_sum(&metric->sum, json_object_object_get(object, "sum"), nr_counters) ||
	    (!metric->sum.nr_terms && metric->trust.quality != PMUTAP_UNAVAILABLE))
		return bad_key("sum");
	if (!parse_sum(&metric->per, json_object_object_get(object, "per"), nr_counters))
		return bad_key("per");
	return 0;
}

static int parse_metrics(struct recording_description *description)
{
	struct json_object *metrics = json_object_object_get(description->json, "metrics");
	int err = 0;

	if (!length(metrics))
		return bad_key("metrics");
	if (length(metrics) > RECORDING_MAX_METRICS ||
	    length(metrics) * description->nr_units > RECORDING_MAX_SERIES)
		return pmutap_fail(E2BIG, "it has more than %d metrics, or %d over all CPUs",
				   RECORDING_MAX_METRICS, RECORDING_MAX_SERIES);
	description->nr_metrics = length(metrics);
	for (unsigned int i = 0; i < description->nr_metrics && !err; i++)
		err = parse_metric(description, &description->metrics[i],
				   json_object_array_get_idx(metrics, i));
	return err;
}

int recording_description_parse(struct recording_description *description, const char *text,
				size_t size)
{
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *json;
	int64_t version, period;

	if (!tokener)
		return pmutap_fail(ENOMEM, "%m");
	json = json_tokener_parse_ex(tokener, text, size);
	json_tokener_free(tokener);
	description->json = json;

	version = whole_or(json, "version", INT64_MAX, -1);
	if (version < 1)
		return bad_key("version");
	if (version > RECORDING_VERSION)
		return pmutap_fail(EPROTONOSUPPORT,
				   "it has format %lld, and this pmutap reads up to %d; use a newer one",
				   (long long)version, RECORDING_VERSION);
	period = whole_or(json, "period-ns", PMUTAP_MAX_PERIOD, -1);
	if (period < 1)
		return bad_key("period-ns");
	description->period_ns = period;
	description->host = text_or(json, "host", "");
	description->model = text_or(json, "model", "");
	description->started = text_or(json, "started", "");
	description->tasks = !strcmp(text_or(json, "scope", ""), "tasks");
	description->command = join_command(json_object_object_get(json, "command"));
	if (!description->command)
		return pmutap_fail(ENOMEM, "%m");
	return parse_sources(description) ?: parse_metrics(description);
}

void recording_description_release(struct recording_description *description)
{
	json_object_put(description->json);
	free(description->command);
	free(description->units);
}
