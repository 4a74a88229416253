// SPDX-License-Identifier: MIT
/* Prometheus's text format, version 0.0.4. A value that is not known has no line. */
#include <inttypes.h>

#include "cli/export.h"
#include "events/parse.h"
#include "events/util.h"

static void print_family(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP pmutap_%s %s\n# TYPE pmutap_%s %s\n", name, help, name, type);
}

/* The parser admits only printable ASCII to an event's label, so no other escape is needed. */
static void print_label(FILE *out, const char *name, const char *text)
{
	fprintf(out, ",%s=\"", name);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			putc('\\', out);
		putc(*text, out);
	}
	putc('"', out);
}

static void print_quality(FILE *out, const struct total *total)
{
	print_label(out, "quality", pmutap_quality_name(total->quality));
	if (total->reason)
		print_label(out, "reason", total->reason);
	fputs("} 1\n", out);
}

static void print_bytes(FILE *out, const struct export_totals *totals, const char *name,
			const char *agent, enum pmutap_imc_value value)
{
	for (unsigned int i = 0; i < totals->nr_sockets; i++) {
		const struct export_socket *socket = &totals->sockets[i];

		if (!socket->lines[value].counted)
			continue;
		fprintf(out, "pmutap_%s{socket=\"%u\"", name, socket->id);
		if (agent)
			print_label(out, "agent", agent);
		fprintf(out, "} %" PRIu64 "\n", socket->lines[value].count * LINE_BYTES);
	}
}

static void print_sockets(FILE *out, const struct export_totals *totals)
{
	static const char reads[] = "dram_read_bytes_total", writes[] = "dram_write_bytes_total";
	static const char requests[] = "dram_request_bytes_total";

	print_family(out, reads, "counter", "Bytes that the memory controller read from DRAM.");
	print_bytes(out, totals, reads, NULL, PMUTAP_IMC_READS);
	print_family(out, writes, "counter", "Bytes that the memory controller wrote to DRAM.");
	print_bytes(out, totals, writes, NULL, PMUTAP_IMC_WRITES);
	if (run_info(totals->run)->imc_kind == PMUTAP_IMC_CLIENT32) {
		print_family(out, requests, "counter",
			     "Bytes requested by graphics (gt), the cores (ia) and devices (io).");
		print_bytes(out, totals, requests, "gt", PMUTAP_IMC_GT);
		print_bytes(out, totals, requests, "ia", PMUTAP_IMC_IA);
		print_bytes(out, totals, requests, "io", PMUTAP_IMC_IO);
	}
	print_family(out, "dram_bad_channels", "gauge", "Channels left out because they return garbage.");
	for (unsigned int i = 0; i < totals->nr_sockets; i++)
		fprintf(out, "pmutap_dram_bad_channels{socket=\"%u\"} %d\n", totals->sockets[i].id,
			__builtin_popcount(totals->sockets[i].bad_channels));
	print_family(out, "dram_quality_info", "gauge", "How far a socket's totals can be trusted.");
	for (unsigned int i = 0; i < totals->nr_sockets; i++) {
		fprintf(out, "pmutap_dram_quality_info{socket=\"%u\"", totals->sockets[i].id);
		print_quality(out, &totals->sockets[i].lines[PMUTAP_IMC_READS]);
	}
}

static void print_events(FILE *out, const struct export_totals *totals, bool qualities)
{
	const char *name = qualities ? "event_quality_info" : "events_total";

	print_family(out, name, qualities ? "gauge" : "counter",
		     qualities ? "How far an event's total can be trusted." : "Events counted.");
	for (unsigned int i = 0; i < totals->nr_scopes; i++) {
		const struct export_scope *scope = &totals->scopes[i];

		for (unsigned int event = 0; event < run_nr_events(totals->run); event++) {
			const struct total *total = &scope->totals[event];

			if (!total->counted && !(qualities && total->reason))
				continue;
			fprintf(out, "pmutap_%s{%s=\"%d\"", name,
				scope->aggregate->kind == RUN_PER_CPU ? "cpu" : "socket",
				scope->aggregate->id);
			print_label(out, "event", run_event(totals->run, event)->label);
			if (qualities)
				print_quality(out, total);
			else
				fprintf(out, "} %" PRIu64 "\n", total->count);
		}
	}
}

void export_print(FILE *out, const struct export_totals *totals, bool running)
{
	print_family(out, "running", "gauge", "1 while pmutap export runs, 0 once it has ended.");
	fprintf(out, "pmutap_running %d\n", running);
	print_family(out, "measured_seconds_total", "counter", "The time that the totals cover.");
	fprintf(out, "pmutap_measured_seconds_total %.6f\n", (double)totals->time_ns / NSEC_PER_SEC);
	if (totals->nr_sockets)
		print_sockets(out, totals);
	if (totals->nr_scopes) {
		print_events(out, totals, false);
		print_events(out, totals, true);
	}
}
