// SPDX-License-Identifier: MIT
/* Writes the description: all that a reader needs, so that it needs no tables of its own. */
#include <json-c/json.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "events/text.h"
#include "lib/error.h"
#include "run/topology.h"
#include "saved/recording-describe.h"
#include "saved/recording-formula.h"

static const char * const socket_counters[] = {
	[PMUTAP_IMC_READS] = "reads",
	[PMUTAP_IMC_WRITES] = "writes",
	[PMUTAP_IMC_GT] = "gt",
	[PMUTAP_IMC_IA] = "ia",
	[PMUTAP_IMC_IO] = "io",
};

/**
 * struct scribe - the state while one object is made
 * @run: has started
 * @pages: of its measurement
 * @counters: for each event, its place in a sample, or -1 if it is not counted
 * @root: the object
 * @by_default: the user named no metric
 * @version: the oldest one of the format that has all the keys so far
 * @failed: memory ran out, and something is missing
 */
struct scribe {
	const struct run *run;
	const struct pmutap_header *pages;
	int *counters;
	struct json_object *root;
	bool by_default;
	unsigned int version;
	bool failed;
};

/* Adds @value to an object or, with a NULL @key, to an array. Returns it, or NULL on failure. */
static struct json_object *put(struct scribe *scribe, struct json_object *into, const char *key,
			       struct json_object *value)
{
	if (into && value &&
	    !(key ? json_object_object_add(into, key, value) : json_object_array_add(into, value)))
		return value;
	json_object_put(value);
	scribe->failed = true;
	return NULL;
}

static void put_number(struct scribe *scribe, struct json_object *into, const char *key,
		       int64_t number)
{
	put(scribe, into, key, json_object_new_int64(number));
}

/* json-c copies bytes that are not UTF-8, so they become U+FFFD here. */
static void put_text(struct scribe *scribe, struct json_object *into, const char *key,
		     const char *text)
{
	static const char replacement[] = "\xef\xbf\xbd";
	char *valid = malloc(strlen(text) * strlen(replacement) + 1), *at = valid;

	while (valid && *text) {
		size_t length = *text & 0x80 ? pmutap_utf8_length((const unsigned char *)text) : 1;

		at = length ? mempcpy(at, text, length) : stpcpy(at, replacement);
		text += length ?: 1;
	}
	put(scribe, into, key, valid ? json_object_new_string_len(valid, at - valid) : NULL);
	free(valid);
}

static void put_codes(struct scribe *scribe, struct json_object *into, const struct value *value)
{
	struct json_object *codes = put(scribe, into, "reasons", json_object_new_array());

	for_each_reason(reason, value->reasons)
		put_text(scribe, codes, NULL, pmutap_reasons[reason].code);
	if (value->detail)
		put_text(scribe, put(scribe, into, "details", json_object_new_object()),
			 pmutap_reasons[value->detail_of].code, value->detail);
}

/* For a reader that does not know the codes. */
static void put_quality(struct scribe *scribe, struct json_object *into, const char *quality_key,
			const char *reason_key, const struct value *value)
{
	char buffer[VALUE_TEXT_SIZE];
	const char *text = pmutap_value_describe(value, UINT64_MAX, buffer);

	put_text(scribe, into, quality_key, pmutap_quality_name(value_quality(value)));
	if (text)
		put_text(scribe, into, reason_key, text);
}

/* Adds an object with the reasons of @value to an array. */
static struct json_object *put_reasons(struct scribe *scribe, struct json_object *array,
				       struct value value)
{
	struct json_object *object = put(scribe, array, NULL, json_object_new_object());

	value.known = true;
	if (value.reasons) {
		put_codes(scribe, object, &value);
		put_quality(scribe, object, "quality", "reason", &value);
	}
	return object;
}

static unsigned int nr_counters(const struct pmutap_header *pages, enum source_domain domain)
{
	if (domain == DOMAIN_CPU)
		return pages->shape.nr_events;
	if (!pages->shape.nr_sockets)
		return 0;
	return pages->imc_kind == PMUTAP_IMC_CLIENT32 ? ARRAY_SIZE(socket_counters) :
							PMUTAP_IMC_WRITES + 1;
}

static bool scribe_open(struct scribe *scribe)
{
	const struct run *run = scribe->run;

	scribe->counters = calloc(run_nr_events(run) + 1, sizeof(*scribe->counters));
	if (!scribe->counters)
		return false;
	for (unsigned int i = 0; i < run_nr_events(run); i++) {
		const struct pmutap_spec *spec = run_event(run, i);
		int counter = source_field(spec, run_plan(run)->index[i]);

		if (spec->unsupported || counter >= (int)nr_counters(scribe->pages, source_of(spec)->domain))
			counter = -1;
		scribe->counters[i] = counter;
	}
	scribe->root = json_object_new_object();
	return true;
}

static char *scribe_close(struct scribe *scribe)
{
	const char *json = json_object_to_json_string_ext(scribe->root, JSON_C_TO_STRING_NOSLASHESCAPE);
	char *text = json && !scribe->failed ? strdup(json) : NULL;

	json_object_put(scribe->root);
	free(scribe->counters);
	return text;
}

/* The first event that a counter stands for, or -1. */
static int event_of(const struct scribe *scribe, enum source_domain domain, int counter)
{
	for (unsigned int i = 0; i < run_nr_events(scribe->run); i++)
		if (scribe->counters[i] == counter &&
		    source_of(run_event(scribe->run, i))->domain == domain)
			return i;
	return -1;
}

static uint64_t reasons_of_event(const struct run *run, const struct pmutap_spec *spec)
{
	if (source_of(spec)->domain == DOMAIN_SOCKET && run_options(run)->scope.kind != SCOPE_ALL_CPUS)
		return spec->reasons | REASON(WHOLE_SOCKET);
	return spec->reasons;
}

static void put_run(struct scribe *scribe)
{
	const struct pmutap_machine *machine = run_machine(scribe->run);
	const struct scope *scope = &run_options(scribe->run)->scope;
	struct json_object *root = scribe->root, *words;
	time_t now = time(NULL);
	struct utsname names;
	char text[128];

	put_number(scribe, root, "period-ns", scribe->pages->period_ns);
	put_number(scribe, root, "start-ns", scribe->pages->shape.start_ns);
	put_text(scribe, root, "program", "pmutap " PMUTAP_VERSION);
	uname(&names);
	put_text(scribe, root, "host", names.nodename);
	snprintf(text, sizeof(text), "%X-%X-%X %s", machine->info.family, machine->info.model,
		 machine->info.stepping, machine->model->title);
	put_text(scribe, root, "model", text);
	strftime(text, sizeof(text), "%FT%TZ", gmtime(&now));
	put_text(scribe, root, "started", text);
	put_text(scribe, root, "scope", scope_follows_tasks(scope) ? "tasks" : "cpus");
	put(scribe, root, "smt", json_object_new_boolean(run_info(scribe->run)->flags & PMUTAP_INFO_SMT));
	put(scribe, root, "whole-cores", json_object_new_boolean(pmutap_scope_has_whole_cores(scope)));
	words = put(scribe, root, "command", json_object_new_array());
	for (char **word = scope->command; word && *word; word++)
		put_text(scribe, words, NULL, *word);
}

/* Begins the object of a domain, with its counters. */
static struct json_object *put_domain(struct scribe *scribe, enum source_domain domain)
{
	struct json_object *object = put(scribe, scribe->root, recording_domain_names[domain],
					 json_object_new_object());
	struct json_object *names = put(scribe, object, "counters", json_object_new_array());
	struct json_object *events = put(scribe, object, "events", json_object_new_array());

	for (unsigned int i = 0; i < nr_counters(scribe->pages, domain); i++) {
		int event = event_of(scribe, domain, i);
		const struct pmutap_spec *spec = event < 0 ? NULL : run_event(scribe->run, event);
		struct value value = { .reasons = spec ? reasons_of_event(scribe->run, spec) : 0 };
		struct json_object *about = put_reasons(scribe, events, value);

		put_text(scribe, names, NULL, domain == DOMAIN_SOCKET ? socket_counters[i] :
			 pmutap_pages_event(scribe->pages, i)->label);
		if (spec)
			put_text(scribe, about, "source", source_of(spec)->name);
	}
	return object;
}

static void put_cpus(struct scribe *scribe)
{
	const struct pmutap_header *pages = scribe->pages;
	struct json_object *cpus = put(scribe, put_domain(scribe, DOMAIN_CPU), "units",
				       json_object_new_array());
	struct cpu_mask online = {};

	topology_online(&online);
	for (unsigned int i = 0; i < pages->shape.nr_cpus; i++) {
		const struct pmutap_sample *sample = recording_latest(pages, pmutap_pages_cpu(pages, i));
		struct json_object *cpu = put(scribe, cpus, NULL, json_object_new_object());

		put_number(scribe, cpu, "id", sample->id);
		put_number(scribe, cpu, "core-type", sample->core_type);
		if (cpu_mask_has(&online, sample->id))
			put_number(scribe, cpu, "socket", MAX(topology_socket(sample->id), 0));
	}
}

static void put_sockets(struct scribe *scribe, const uint64_t *reasons)
{
	const struct pmutap_header *pages = scribe->pages;
	struct json_object *domain = put_domain(scribe, DOMAIN_SOCKET);
	struct json_object *sockets = put(scribe, domain, "units", json_object_new_array());

	put_number(scribe, domain, "step", pages->socket_period_ns / pages->period_ns);
	for (unsigned int i = 0; i < pages->shape.nr_sockets; i++)
		put_number(scribe, put_reasons(scribe, sockets, (struct value){ .reasons = reasons[i] }),
			   "id", recording_latest(pages, pmutap_pages_socket(pages, i))->id);
}

/* The first input that is an event of @domain, or NULL. */
static const struct formula_input *find_input(const struct run *run, const struct formula *formula,
					      enum source_domain domain)
{
	for (unsigned int i = 0; i < formula->nr_inputs; i++)
		if (formula->inputs[i].row != ROW_SUPPLIED &&
		    source_of(run_event(run, formula->inputs[i].column))->domain == domain)
			return &formula->inputs[i];
	return NULL;
}

static const struct formula *formula_on(const struct scribe *scribe,
					const struct bound_metric *bound, unsigned int type)
{
	return &bound->on[run_info(scribe->run)->nr_types > 1 ? ROW_TYPE + type : ROW_ALL];
}

static bool is_counted(const struct scribe *scribe, unsigned int event, unsigned int type)
{
	const struct pmutap_spec *spec = run_event(scribe->run, event);

	return scribe->counters[event] >= 0 &&
	       (source_of(spec)->domain == DOMAIN_SOCKET || spec->on[type].counters);
}

/* Why a core type cannot give the result of @formula, or else an empty value. */
static struct value find_obstacle(const struct scribe *scribe, const struct formula *formula,
				  unsigned int type)
{
	uint32_t imc_reason = run_info(scribe->run)->imc_reason;

	for (unsigned int i = 0; i < formula->nr_inputs; i++) {
		const struct formula_input *input = &formula->inputs[i];
		const struct pmutap_spec *spec;

		if (input->row == ROW_SUPPLIED || is_counted(scribe, input->column, type))
			continue;
		spec = run_event(scribe->run, input->column);
		if (source_of(spec)->domain == DOMAIN_SOCKET && imc_reason)
			return value_missing(REASON_UNSUPPORTED, pmutap_reason_cause(imc_reason));
		if (source_of(spec)->domain == DOMAIN_SOCKET && !spec->unsupported)
			return value_missing(REASON_NO_CONTROLLER, run_no_controller(scribe->run));
		return value_missing(REASON_UNSUPPORTED,
				     spec->unsupported ?: spec->origin[type].unsupported);
	}
	return (struct value){};
}

/*
 * One sum serves all core types if each counter has the same factor on all that count it,
 * because the other types leave it at zero. @counted has the counters of this type, and
 * @earlier those of the types before it.
 */
static bool merge_sum(struct recording_sum *all, const struct recording_sum *own, uint64_t counted,
		      uint64_t earlier)
{
	for (unsigned int i = 0; i < RECORDING_MAX_COUNTERS; i++) {
		if (counted & earlier & BIT(i) && all->factor[i] != own->factor[i])
			return false;
		all->factor[i] |= own->factor[i];
	}
	all->used |= own->used;
	return __builtin_popcountll(all->used) <= RECORDING_MAX_TERMS;
}

static bool find_sums(const struct scribe *scribe, const struct bound_metric *bound,
		      enum source_domain domain, unsigned int types, struct recording_sum *sum,
		      struct recording_sum *per)
{
	uint64_t earlier = 0;

	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++) {
		struct recording_sum own_sum = {}, own_per = {};
		uint64_t counted = 0;

		if (!(types & BIT(type)))
			continue;
		for (unsigned int i = 0; i < run_nr_events(scribe->run); i++)
			if (source_of(run_event(scribe->run, i))->domain == domain &&
			    is_counted(scribe, i, type))
				counted |= BIT(scribe->counters[i]);
		if (!recording_formula_sums(formula_on(scribe, bound, type), scribe->counters, &own_sum,
					    &own_per) ||
		    !merge_sum(sum, &own_sum, counted, earlier) ||
		    !merge_sum(per, &own_per, counted, earlier))
			return false;
		earlier |= counted;
	}
	/* A reader of version 1 takes a metric for an amount exactly if it has no denominator. */
	return metric_adds_up(bound->metric) == !per->used;
}

static void put_sum(struct scribe *scribe, struct json_object *metric, const char *key,
		    const struct recording_sum *sum)
{
	struct json_object *terms = put(scribe, metric, key, json_object_new_array());

	for (unsigned int i = 0; i < RECORDING_MAX_COUNTERS; i++) {
		struct json_object *term;

		if (!(sum->used & BIT(i)))
			continue;
		term = put(scribe, terms, NULL, json_object_new_object());
		put_number(scribe, term, "counter", i);
		put_number(scribe, term, "factor", sum->factor[i]);
	}
}

/* Stores the metric as sums, and returns true, if that is possible for all of @types. */
static bool put_sums(struct scribe *scribe, struct json_object *metric,
		     const struct bound_metric *bound, enum source_domain domain, unsigned int types)
{
	struct recording_sum sum = {}, per = {};

	if (!find_sums(scribe, bound, domain, types, &sum, &per))
		return false;
	put_sum(scribe, metric, "sum", &sum);
	if (per.used)
		put_sum(scribe, metric, "per", &per);
	if (domain == DOMAIN_CPU)
		put_number(scribe, metric, "core-types", types);
	return true;
}

static void put_formula(struct scribe *scribe, struct json_object *metric,
			const struct bound_metric *bound, unsigned int types)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	put_number(scribe, metric, "formula-core-types", types);
	if (out)
		recording_formula_print(out, &bound->on[ROW_ALL], scribe->counters);
	if (out && !fclose(out) && text)
		put_text(scribe, metric, "formula", text);
	else
		scribe->failed = true;
	free(text);
}

/*
 * Stores how the metric is computed, and returns whether that includes sums. Any reader must
 * open a default recording, so one of version 1 gets the core types for which sums will do.
 */
static bool put_computation(struct scribe *scribe, struct json_object *metric,
			    const struct bound_metric *bound, enum source_domain domain,
			    unsigned int types)
{
	if (put_sums(scribe, metric, bound, domain, types))
		return true;
	put_formula(scribe, metric, bound, types);
	if (!scribe->by_default) {
		scribe->version = 2;
		return false;
	}
	for (unsigned int some = types; (some = (some - 1) & types);)
		if (put_sums(scribe, metric, bound, domain, some))
			return true;
	return false;
}

/* The reasons that a result will have if nothing happens during the run. */
static struct value foresee(const struct scribe *scribe, const struct formula *formula,
			    bool whole_cores)
{
	const struct evidence evidence = {
		.flags = run_info(scribe->run)->flags & PMUTAP_INFO_SMT ? PMUTAP_SAMPLE_SMT : 0,
		.observed = true,
		.whole_cores = whole_cores,
	};
	struct value result = { .reasons = formula->notes, .known = true };

	for (unsigned int i = 0; i < formula->nr_inputs; i++) {
		const struct pmutap_spec *spec;
		struct value input;

		if (formula->inputs[i].row == ROW_SUPPLIED)
			continue;
		spec = run_event(scribe->run, formula->inputs[i].column);
		pmutap_judge(&input, source_of(spec), spec->reasons, 0, &evidence);
		pmutap_value_inherit(&result, &input);
	}
	return result;
}

static struct json_object *put_metric(struct scribe *scribe, struct json_object *metrics,
				      const struct bound_metric *bound)
{
	const struct formula *formula = &bound->on[ROW_ALL];
	enum source_domain domain = find_input(scribe->run, formula, DOMAIN_SOCKET) ? DOMAIN_SOCKET :
										      DOMAIN_CPU;
	struct json_object *object = put(scribe, metrics, NULL, json_object_new_object());
	struct value value = value_missing(REASON_UNSUPPORTED, bound->blocked), for_cpu;
	const struct metric *metric = bound->metric;
	unsigned int types = 0;

	put_text(scribe, object, "source", recording_domain_names[domain]);
	put_text(scribe, object, "name", metric->name);
	/* Plots put a prefix before the unit and "/s" after it, so bytes get their symbol. */
	put_text(scribe, object, "unit", strcmp(metric->unit, "bytes") ? metric->unit : "B");
	put_text(scribe, object, "kind", recording_kind_names[metric->kind]);
	for (unsigned int type = 0; !bound->blocked && type < MAX(run_info(scribe->run)->nr_types, 1);
	     type++) {
		value = find_obstacle(scribe, formula_on(scribe, bound, type), type);
		types |= value.reasons ? 0 : BIT(type);
	}
	if (!types) {
		put_codes(scribe, object, &value);
		put_quality(scribe, object, "quality", "reason", &value);
		return object;
	}
	put_codes(scribe, object, &(struct value){ .reasons = formula->notes });
	value = foresee(scribe, formula, pmutap_scope_has_whole_cores(&run_options(scribe->run)->scope));
	for_cpu = foresee(scribe, formula, false);
	if (!put_computation(scribe, object, bound, domain, types) && scribe->by_default)
		value = value_missing(REASON_UNSUPPORTED, "it is a formula, which needs a newer reader");
	put_quality(scribe, object, "quality", "reason", &value);
	if (for_cpu.reasons != value.reasons)
		put_quality(scribe, object, "cpu-quality", "cpu-reason", &for_cpu);
	return object;
}

/* An event is a metric whose formula is just that event or, for the controller, its bytes. */
static void put_event(struct scribe *scribe, struct json_object *metrics, unsigned int event)
{
	const struct pmutap_spec *spec = run_event(scribe->run, event);
	struct metric metric = { .name = spec->label, .unit = *spec->unit ? "ns" : "events" };
	struct formula_step steps[] = {
		{ .op = OP_INPUT }, { .op = OP_NUMBER, .number = LINE_BYTES }, { .op = OP_MULTIPLY },
	};
	struct formula_input input = { ROW_ALL, event };
	struct formula formula = { .steps = steps, .nr_steps = 1, .inputs = &input, .nr_inputs = 1 };
	struct bound_metric bound = { .metric = &metric };
	struct json_object *object;

	if (source_of(spec)->domain == DOMAIN_SOCKET) {
		metric.unit = "bytes";
		formula.nr_steps = ARRAY_SIZE(steps);
	} else if (source_of(spec)->domain == DOMAIN_RUN) {
		bound.blocked = "it is no counter; each sample has its own duration";
	}
	for (unsigned int row = 0; row < NR_TYPE_ROWS; row++)
		bound.on[row] = formula;
	object = put_metric(scribe, metrics, &bound);
	if (spec->one_type)
		put(scribe, object, "one-core-type", json_object_new_boolean(true));
}

char *recording_describe(const struct recording_contents *contents,
			 const struct pmutap_header *pages, const uint64_t *socket_reasons)
{
	struct scribe scribe = {
		.run = contents->run, .pages = pages, .by_default = contents->by_default, .version = 1
	};
	const struct bound_metric *bound;
	struct json_object *metrics;

	if (!scribe_open(&scribe))
		return NULL;
	put_run(&scribe);
	put_cpus(&scribe);
	if (pages->shape.nr_sockets)
		put_sockets(&scribe, socket_reasons);
	metrics = put(&scribe, scribe.root, "metrics", json_object_new_array());
	for (unsigned int i = 0; i < contents->nr_traffic; i++)
		put_metric(&scribe, metrics, run_metric(scribe.run, i));
	for (unsigned int i = 0; i < contents->nr_events; i++)
		put_event(&scribe, metrics, i);
	for (unsigned int i = contents->nr_traffic; (bound = run_metric(scribe.run, i)); i++)
		put_metric(&scribe, metrics, bound);
	put_number(&scribe, scribe.root, "version", scribe.version);
	return scribe_close(&scribe);
}

/* The reasons of a counter that neither its samples nor the head of the file can show. */
static struct value find_ending(const struct scribe *scribe, int event, const struct place *all)
{
	struct value ending = {};
	const struct value *total;

	if (event < 0)
		return ending;
	total = &all->value[ROW_ALL][event];
	ending.reasons = run_reasons(scribe->run, source_of(run_event(scribe->run, event)));
	if (total->reasons & REASON(RULE))
		pmutap_value_explain(&ending, REASON_RULE, value_reason_text(total, REASON_RULE));
	return ending;
}

char *recording_describe_end(const struct run *run, const struct pmutap_header *pages,
			     const uint64_t *socket_reasons, const struct run_report *total)
{
	struct scribe scribe = { .run = run, .pages = pages };

	if (!scribe_open(&scribe))
		return NULL;
	for (unsigned int domain = 0; domain < RECORDING_NR_DOMAINS; domain++) {
		struct json_object *object = put(&scribe, scribe.root, recording_domain_names[domain],
						 json_object_new_object());
		struct json_object *list = put(&scribe, object, "events", json_object_new_array());

		for (unsigned int i = 0; i < nr_counters(pages, domain); i++)
			put_reasons(&scribe, list,
				    find_ending(&scribe, event_of(&scribe, domain, i), total->places[0]));
		if (domain != DOMAIN_SOCKET)
			continue;
		list = put(&scribe, object, "units", json_object_new_array());
		for (unsigned int i = 0; i < pages->shape.nr_sockets; i++)
			put_reasons(&scribe, list, (struct value){ .reasons = socket_reasons[i] });
	}
	return scribe_close(&scribe);
}

/* NULL, or why the samples of one CPU or socket cannot give the result of @formula. */
static const char *find_misfit(const struct run *run, const struct formula *formula)
{
	for (unsigned int i = 0; i < formula->nr_inputs; i++) {
		const struct formula_input *input = &formula->inputs[i];

		if (input->row == ROW_SUPPLIED && input->column == SUPPLIED_IDLE_READS)
			return "it needs the traffic of the idle machine";
		if (input->row == ROW_SUPPLIED && input->column != SUPPLIED_DURATION)
			return "it is read from resctrl, which has no samples";
		if (input->row != ROW_SUPPLIED && input->row >= ROW_OTHER_SOCKET)
			return "it needs the counts of the other socket";
	}
	if (find_input(run, formula, DOMAIN_CPU) && find_input(run, formula, DOMAIN_SOCKET))
		return "it combines the cores and the memory controller, which are sampled separately";
	return NULL;
}

int recording_check_contents(const struct recording_contents *contents)
{
	const struct bound_metric *bound;
	unsigned int nr_metrics = 0, nr_of_cpus = 0;

	for (; (bound = run_metric(contents->run, nr_metrics)); nr_metrics++) {
		const char *misfit = find_misfit(contents->run, &bound->on[ROW_ALL]);

		if (misfit)
			return pmutap_fail(EINVAL, "a recording cannot hold %s: %s; use 'pmutap stat -M'",
					   bound->metric->name, misfit);
	}
	for (unsigned int i = 0; i < run_nr_events(contents->run); i++)
		nr_of_cpus += source_of(run_event(contents->run, i))->domain == DOMAIN_CPU;
	if (nr_metrics + contents->nr_events > RECORDING_MAX_METRICS ||
	    nr_of_cpus > RECORDING_MAX_COUNTERS)
		return pmutap_fail(E2BIG, "a recording holds at most %u events and metrics; leave some out",
				   RECORDING_MAX_METRICS - contents->nr_traffic);
	return 0;
}
