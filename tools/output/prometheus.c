// SPDX-License-Identifier: MIT
#include "output/format.h"
#include "output/prometheus.h"

/* The cells of recorded_traffic[]. The agents are there only if the controller tells them apart. */
enum { READS, WRITES, FIRST_AGENT };

struct printer {
	struct writer *out;
	const struct exported *exported;
	const struct run_report *report;
};

#define for_each_place(place, report)	\
	for (unsigned int at_ = 0;	\
	     at_ < (report)->nr_places && ((place) = (report)->places[at_]); at_++)

static void begin_sample(struct writer *out, const struct place *place)
{
	char id[FORMAT_NUMBER_SIZE];

	*format_integer(id, place->id) = '\0';
	row_begin(out);
	row_word(out, place->kind == PLACE_CPU ? "cpu" : "socket", id);
}

/* Prints the number or, with @quality, a 1 whose labels say how far it can be trusted. */
static void put_sample(struct writer *out, const struct place *place, const char *key,
		       const char *name, const struct value *value, unsigned int decimals,
		       bool quality)
{
	if (quality ? value_is_elsewhere(value) : !value->known)
		return;
	begin_sample(out, place);
	if (key)
		row_text(out, key, name);
	if (quality) {
		row_quality(out, value);
		row_integer(out, NULL, 1);
	} else {
		row_value(out, NULL, value, decimals);
	}
	row_end(out);
}

static void put_metric(const struct printer *printer, const struct bound_metric *bound,
		       const char *key, const char *name, bool quality)
{
	const struct place *place;

	for_each_place(place, printer->report) {
		struct value value = metric_value(bound, place->value, ROW_ALL);

		put_sample(printer->out, place, key, name, &value, metric_decimals(bound->metric),
			   quality);
	}
}

static void put_traffic(const struct printer *printer)
{
	static const char * const agents[] = { "gt", "ia", "io" };
	const struct bound_view *traffic = &printer->exported->traffic;
	struct writer *out = printer->out;
	const struct place *place;

	writer_family(out, "pmutap_dram_read_bytes_total", "counter",
		      "Bytes that the memory controller read from DRAM.");
	put_metric(printer, traffic->cells[READS].metric, NULL, NULL, false);
	writer_family(out, "pmutap_dram_write_bytes_total", "counter",
		      "Bytes that the memory controller wrote to DRAM.");
	put_metric(printer, traffic->cells[WRITES].metric, NULL, NULL, false);
	if (traffic->nr_cells > FIRST_AGENT)
		writer_family(out, "pmutap_dram_request_bytes_total", "counter",
			      "Bytes requested by graphics (gt), the cores (ia) and devices (io).");
	for (unsigned int i = FIRST_AGENT; i < traffic->nr_cells; i++)
		put_metric(printer, traffic->cells[i].metric, "agent", agents[i - FIRST_AGENT],
			   false);

	writer_family(out, "pmutap_dram_bad_channels", "gauge",
		      "Channels left out because they return garbage.");
	for_each_place(place, printer->report) {
		if (place->kind != PLACE_SOCKET)
			continue;
		begin_sample(out, place);
		row_integer(out, NULL, run_nr_bad_channels(printer->exported->run, place->id));
		row_end(out);
	}
	writer_family(out, "pmutap_dram_quality_info", "gauge",
		      "How far a socket's totals can be trusted.");
	put_metric(printer, traffic->cells[READS].metric, NULL, NULL, true);
}

static void put_events(const struct printer *printer, bool quality)
{
	const struct place *place;

	for_each_place(place, printer->report)
		for (unsigned int i = 0; i < printer->exported->nr_events; i++)
			put_sample(printer->out, place, "event",
				   run_event(printer->exported->run, i)->label,
				   &place->value[ROW_ALL][i], 0, quality);
}

/*
 * Prints a family of the user's metrics that do, or do not, add up. None is a counter: a
 * difference of two counts can fall, which Prometheus would take for a reset.
 */
static void put_metrics(const struct printer *printer, bool totals, bool quality, const char *name,
			const char *help)
{
	bool first = true;

	for (unsigned int i = 0; i < printer->exported->nr_metrics; i++) {
		const struct bound_metric *bound = run_metric(printer->exported->run, i);

		if (metric_adds_up(bound->metric) != totals)
			continue;
		if (first)
			writer_family(printer->out, name, "gauge", help);
		first = false;
		put_metric(printer, bound, "metric", metric_label(bound->metric), quality);
	}
}

void prometheus_print_state(struct writer *out, bool running, uint64_t time_ns)
{
	writer_family(out, "pmutap_running", "gauge", "1 while pmutap export runs, 0 once it has ended.");
	row_begin(out);
	row_integer(out, NULL, running);
	row_end(out);
	writer_family(out, "pmutap_measured_seconds_total", "counter", "The time that the totals cover.");
	row_begin(out);
	row_real(out, NULL, (double)time_ns / NSEC_PER_SEC, 6);
	row_end(out);
}

void prometheus_print_gauges(struct writer *out, const struct exported *exported,
			     const struct run_report *report)
{
	const struct printer printer = { out, exported, report };

	put_metrics(&printer, false, false, "pmutap_metric", "A metric of the last interval.");
	put_metrics(&printer, false, true, "pmutap_metric_quality_info",
		    "How far a metric of the last interval can be trusted.");
}

void prometheus_print_totals(struct writer *out, const struct exported *exported,
			     const struct run_report *report)
{
	const struct printer printer = { out, exported, report };

	if (!run_no_controller(exported->run))
		put_traffic(&printer);
	if (exported->nr_events) {
		writer_family(out, "pmutap_events_total", "counter", "Events counted.");
		put_events(&printer, false);
		writer_family(out, "pmutap_event_quality_info", "gauge",
			      "How far an event's total can be trusted.");
		put_events(&printer, true);
	}
	put_metrics(&printer, true, false, "pmutap_amount", "A metric that adds up over time.");
	put_metrics(&printer, true, true, "pmutap_amount_quality_info",
		    "How far the total of such a metric can be trusted.");
}
