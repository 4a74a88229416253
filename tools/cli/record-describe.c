// SPDX-License-Identifier: MIT
/* Writes the description: all that a reader needs, so that it needs no tables of its own. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "saved/recording.h"
#include "output/output.h"
#include "cli/record.h"
#include "events/plan.h"
#include "events/util.h"
#include "run/topology.h"

static const char *const socket_metrics[] = {
	[PMUTAP_IMC_READS] = "dram-read-bytes",
	[PMUTAP_IMC_WRITES] = "dram-write-bytes",
	[PMUTAP_IMC_GT] = "gt-bytes",
	[PMUTAP_IMC_IA] = "ia-bytes",
	[PMUTAP_IMC_IO] = "io-bytes",
};

static const char *const socket_counters[] = { "reads", "writes", "gt", "ia", "io" };

struct scribe {
	FILE *out;
	const struct run *run;
	const struct pmutap_header *pages;
	struct cpu_mask online;
	struct cpu_mask recorded;
	bool first;
};

/* Lists do not nest directly, so one flag knows where the commas go. */
static void open_list(struct scribe *scribe, const char *key)
{
	fprintf(scribe->out, "\"%s\":[", key);
	scribe->first = true;
}

static void next_item(struct scribe *scribe)
{
	if (!scribe->first)
		putc(',', scribe->out);
	scribe->first = false;
}

static void put_item(struct scribe *scribe, const char *text)
{
	next_item(scribe);
	output_json_string(scribe->out, text);
}

static void put_text(struct scribe *scribe, const char *key, const char *text)
{
	fprintf(scribe->out, ",\"%s\":", key);
	output_json_string(scribe->out, text);
}

static void put_run(struct scribe *scribe)
{
	const struct pmutap_machine *machine = run_machine(scribe->run);
	char **command = run_options(scribe->run)->scope.command;
	time_t now = time(NULL);
	struct utsname names;
	char text[128];

	fprintf(scribe->out, "{\"version\":%d,\"period-ns\":%" PRIu64 ",\"start-ns\":%" PRIu64,
		RECORDING_VERSION, (uint64_t)scribe->pages->period_ns,
		(uint64_t)scribe->pages->shape.start_ns);
	put_text(scribe, "program", "pmutap " PMUTAP_VERSION);
	uname(&names);
	put_text(scribe, "host", names.nodename);
	snprintf(text, sizeof(text), "%X-%X-%X %s", machine->info.family, machine->info.model,
		 machine->info.stepping, machine->model->title);
	put_text(scribe, "model", text);
	strftime(text, sizeof(text), "%FT%TZ", gmtime(&now));
	put_text(scribe, "started", text);
	put_text(scribe, "scope", scope_follows_tasks(&run_options(scribe->run)->scope) ? "tasks" : "cpus");
	putc(',', scribe->out);
	open_list(scribe, "command");
	for (; command && *command; command++)
		put_item(scribe, *command);
	putc(']', scribe->out);
}

/* A sample's id and core type never change, so they need no consistent copy. */
static const struct pmutap_sample *latest(const struct scribe *scribe,
					  const struct pmutap_unit *unit)
{
	return (const void *)((const char *)unit + scribe->pages->latest_offset);
}

static void put_cpus(struct scribe *scribe)
{
	const struct pmutap_shape *shape = &scribe->pages->shape;

	fputs(",\"cpu\":{", scribe->out);
	open_list(scribe, "counters");
	for (unsigned int i = 0; i < shape->nr_events; i++)
		put_item(scribe, pmutap_pages_event(scribe->pages, i)->label);
	fputs("],", scribe->out);
	open_list(scribe, "units");
	for (unsigned int i = 0; i < shape->nr_cpus; i++) {
		const struct pmutap_sample *cpu = latest(scribe, pmutap_pages_cpu(scribe->pages, i));

		next_item(scribe);
		fprintf(scribe->out, "{\"id\":%u,\"core-type\":%u", cpu->id, cpu->core_type);
		if (cpu_mask_has(&scribe->online, cpu->id))
			fprintf(scribe->out, ",\"socket\":%d", MAX(topology_socket(cpu->id), 0));
		putc('}', scribe->out);
		cpu_mask_add(&scribe->recorded, cpu->id);
	}
	fputs("]}", scribe->out);
}

static unsigned int nr_socket_counters(const struct scribe *scribe)
{
	return scribe->pages->imc_kind == PMUTAP_IMC_CLIENT32 ? ARRAY_SIZE(socket_counters) :
	       PMUTAP_IMC_WRITES + 1;
}

static void put_sockets(struct scribe *scribe)
{
	const struct pmutap_header *pages = scribe->pages;

	if (!pages->shape.nr_sockets)
		return;
	fprintf(scribe->out, ",\"socket\":{\"step\":%" PRIu64 ",",
		(uint64_t)(pages->socket_period_ns / pages->period_ns));
	open_list(scribe, "counters");
	for (unsigned int i = 0; i < nr_socket_counters(scribe); i++)
		put_item(scribe, socket_counters[i]);
	fputs("],", scribe->out);
	open_list(scribe, "units");
	for (unsigned int i = 0; i < pages->shape.nr_sockets; i++) {
		next_item(scribe);
		fprintf(scribe->out, "{\"id\":%u}", latest(scribe, pmutap_pages_socket(pages, i))->id);
	}
	fputs("]}", scribe->out);
}

static void open_metric(struct scribe *scribe, const char *source, const char *name,
			const char *unit)
{
	next_item(scribe);
	fprintf(scribe->out, "{\"source\":\"%s\"", source);
	put_text(scribe, "name", name);
	put_text(scribe, "unit", unit);
}

static void close_metric(struct scribe *scribe, enum pmutap_quality quality, const char *reason)
{
	put_text(scribe, "quality", pmutap_quality_name(quality));
	if (reason)
		put_text(scribe, "reason", reason);
	putc('}', scribe->out);
}

static void put_socket_metric(struct scribe *scribe, const char *name, unsigned int counter)
{
	const struct pmutap_header *pages = scribe->pages;
	const char *note = NULL;

	open_metric(scribe, "socket", name, "B");
	if (!pages->shape.nr_sockets || counter >= nr_socket_counters(scribe)) {
		note = pmutap_reason_cause(run_info(scribe->run)->imc_reason ?: PMUTAP_REASON_IMC_BUSY);
		close_metric(scribe, PMUTAP_UNAVAILABLE,
			     pages->shape.nr_sockets ? "this controller lacks the counter" : note);
		return;
	}
	for (unsigned int i = 0; i < pages->shape.nr_sockets; i++)
		if (latest(scribe, pmutap_pages_socket(pages, i))->value[PMUTAP_IMC_BAD_CHANNELS])
			note = "channels that return garbage are left out; 'pmutap mem' names them";
	fprintf(scribe->out, ",\"sum\":[{\"counter\":%u,\"factor\":%d}]", counter, LINE_BYTES);
	close_metric(scribe, PMUTAP_EXACT, note);
}

/* What is known of the terms of one metric. */
struct findings {
	unsigned int core_types;
	unsigned int faults;
	const char *missing;
	const char *caveat;
};

static void put_sum(struct scribe *scribe, const char *key, const struct record_term *terms,
		    unsigned int nr_terms, unsigned int factor, struct findings *findings)
{
	const char *comma = "";

	fprintf(scribe->out, ",\"%s\":[", key);
	for (const struct record_term *term = terms; term < terms + nr_terms; term++) {
		unsigned int core_types = 0;

		findings->missing = term->missing ?: findings->missing;
		findings->caveat = findings->caveat ?: term->caveat;
		for (unsigned int i = 0; i < term->nr_events; i++) {
			const struct pmutap_spec *spec = run_event(scribe->run, term->event[i]);
			int counter = run_plan(scribe->run)->index[term->event[i]];

			findings->missing = spec->unsupported ?: findings->missing;
			if (counter < 0)
				continue;
			fprintf(scribe->out, "%s{\"counter\":%d,\"factor\":%u}", comma, counter, factor);
			comma = ",";
			findings->faults |= spec->faults;
			for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
				core_types |= !!spec->on[type].counters << type;
		}
		findings->core_types &= core_types;
	}
	putc(']', scribe->out);
}

/* A ratio in per cent if there are @nr_per terms at @per. */
static void put_cpu_metric(struct scribe *scribe, const struct record_term *term,
			   const struct record_term *per, unsigned int nr_per)
{
	struct findings findings = { .core_types = ~0U };

	open_metric(scribe, "cpu", term->name, term->unit);
	put_sum(scribe, "sum", term, 1, nr_per ? 100 : 1, &findings);
	if (nr_per)
		put_sum(scribe, "per", per, nr_per, 1, &findings);
	fprintf(scribe->out, ",\"core-types\":%u", findings.core_types);
	if (findings.faults & PMUTAP_FAULT_SMT_LEAK &&
	    pmutap_scope_has_whole_cores(&run_options(scribe->run)->scope)) {
		put_text(scribe, "cpu-quality", pmutap_quality_name(PMUTAP_SUSPECT));
		put_text(scribe, "cpu-reason", pmutap_fault_text(PMUTAP_FAULT_SMT_LEAK));
		findings.faults &= ~PMUTAP_FAULT_SMT_LEAK;
	}
	if (!findings.core_types)
		close_metric(scribe, PMUTAP_UNAVAILABLE, findings.missing ?: "no CPU counts it");
	else if (findings.faults)
		close_metric(scribe, PMUTAP_SUSPECT, pmutap_fault_text(findings.faults));
	else
		close_metric(scribe, findings.caveat ? PMUTAP_PARTIAL : PMUTAP_EXACT, findings.caveat);
}

/* From Ice Lake on, a read from another node of the same socket is neither local nor remote. */
static const char *cluster_caveat(const struct scribe *scribe)
{
	struct metric_event event;

	if (metrics_event(run_machine(scribe->run), 0, METRIC_CLUSTER_READS, &event) ||
	    !topology_has_clusters(run_info(scribe->run)->nr_sockets))
		return NULL;
	return "reads from the socket's other nodes are left out; 'pmutap numa' counts them";
}

static void put_default_metrics(struct scribe *scribe, const struct record_term *terms)
{
	struct record_term reads[] = { terms[METRIC_LOCAL_READS], terms[METRIC_REMOTE_READS] };
	struct record_term share = terms[METRIC_REMOTE_READS];

	if (share.name) {
		share.name = "remote-share";
		share.unit = "%";
		share.caveat = cluster_caveat(scribe) ?: share.caveat;
		put_cpu_metric(scribe, &share, reads, ARRAY_SIZE(reads));
	}
	for (int i = METRIC_INSTRUCTIONS + 1; i < METRIC_NR_TERMS; i++)
		if (terms[i].name)
			put_cpu_metric(scribe, &terms[i], NULL, 0);
	put_cpu_metric(scribe, &terms[METRIC_INSTRUCTIONS], NULL, 0);
}

static void put_event_metrics(struct scribe *scribe)
{
	for (unsigned int i = 0; i < run_nr_events(scribe->run); i++) {
		const struct pmutap_spec *spec = run_event(scribe->run, i);
		struct record_term term = { spec->label, *spec->unit ? "ns" : "events", 1, { i },
					    NULL, NULL };

		if (spec->source == PMUTAP_SOURCE_IMC)
			put_socket_metric(scribe, spec->label, spec->imc_value);
		else
			put_cpu_metric(scribe, &term, NULL, 0);
	}
}

char *record_describe(const struct run *run, const struct pmutap_header *pages,
		      const struct record_term *terms)
{
	struct scribe scribe = { .run = run, .pages = pages };
	char *text = NULL;
	size_t size;

	scribe.out = open_memstream(&text, &size);
	if (!scribe.out)
		return NULL;
	topology_online(&scribe.online);
	put_run(&scribe);
	put_cpus(&scribe);
	put_sockets(&scribe);
	putc(',', scribe.out);
	open_list(&scribe, "metrics");
	for (unsigned int i = 0; i < nr_socket_counters(&scribe); i++)
		put_socket_metric(&scribe, socket_metrics[i], i);
	if (terms)
		put_default_metrics(&scribe, terms);
	else
		put_event_metrics(&scribe);
	fputs("]}", scribe.out);
	fclose(scribe.out);
	return text;
}
