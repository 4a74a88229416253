// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>

#include "saved/timeline.h"
#include "lib/error.h"

#define MIN_CELLS	64
#define MAX_CELLS	(1U << 17)

/* One period's amounts. Sums across units add rates, since their samples differ in length. */
struct rates {
	double sum;
	double per;
};

/**
 * struct group - what a sum over several units has gathered in this row
 * @series: where it goes
 * @members: units that belong to it
 * @offline: those of them that are offline or unreadable, and so add nothing
 * @heard: those that have given a rate
 * @slot: of their rates
 * @end_ns: of the latest
 * @rates: their sum
 */
struct group {
	struct timeline_series *series;
	unsigned int members;
	unsigned int offline;
	unsigned int heard;
	uint64_t slot;
	uint64_t end_ns;
	struct rates rates;
};

/* One metric of one unit. A machine's only socket has no series of its own. */
struct tap {
	const struct recording_metric *metric;
	struct timeline_series *series;
	struct group *groups[2];
	unsigned int nr_groups;
	uint64_t total;
	uint64_t total_per;
	uint64_t last_sum;
	uint64_t last_per;
};

/* @last_ns is the length of the last interval if that was regular, else 0. */
struct track {
	struct tap *taps;
	unsigned int nr_taps;
	uint64_t half_period_ns;
	uint64_t last_slot;
	uint64_t last_ns;
	uint64_t duration_ns;
	uint32_t flags;
	bool offline;
	bool was_online;
};

struct builder {
	struct timeline *timeline;
	struct track *tracks;
	struct tap *taps;
	struct group *groups;
	unsigned int nr_groups;
	bool out_of_memory;
};

static void lower_trust(struct recording_trust *trust, struct recording_trust other)
{
	if (other.quality > trust->quality || (other.quality == trust->quality && !trust->reason))
		*trust = other;
}

static struct recording_trust flags_trust(uint32_t flags)
{
	struct recording_trust trust;

	trust.quality = pmutap_flags_quality(flags, &trust.reason);
	return trust;
}

struct recording_trust timeline_unit_trust(const struct recording_metric *metric, uint32_t flags)
{
	struct recording_trust trust = metric->trust;

	lower_trust(&trust, metric->cpu_trust);
	lower_trust(&trust, flags_trust(flags));
	return trust;
}

void timeline_unit_scope(const struct recording_unit *unit, char scope[TIMELINE_SCOPE_SIZE])
{
	snprintf(scope, TIMELINE_SCOPE_SIZE, "%s%u", unit->kind == RECORDING_CPU ? "CPU" : "S",
		 unit->id);
}

static struct timeline_series *add_series(struct timeline *timeline,
					  const struct recording_metric *metric,
					  enum timeline_level level)
{
	struct timeline_series *series = &timeline->series[timeline->nr_series++];

	series->metric = metric;
	series->level = level;
	series->trust = metric->trust;
	series->peak = -1;
	return series;
}

static struct tap *last_tap(struct track *track)
{
	return &track->taps[track->nr_taps - 1];
}

/* Sums the units of one socket or, if @socket is negative, all of them. */
static void add_group(struct builder *builder, const struct recording_metric *metric, int socket)
{
	const struct recording_description *description = builder->timeline->description;
	struct group *group = &builder->groups[builder->nr_groups++];
	struct timeline_series *series;

	series = add_series(builder->timeline, metric, socket < 0 ? TIMELINE_ALL : TIMELINE_SOCKET);
	snprintf(series->scope, sizeof(series->scope), socket < 0 ? "all" : "S%d", socket);
	group->series = series;
	for (unsigned int i = 0; i < description->nr_units; i++) {
		const struct recording_unit *unit = &description->units[i];
		struct tap *tap;

		if (unit->kind != metric->kind || (socket >= 0 && (int)unit->socket != socket))
			continue;
		if (!recording_metric_covers(metric, unit)) {
			lower_trust(&series->trust, (struct recording_trust){
				PMUTAP_PARTIAL, "some core types cannot count it" });
			continue;
		}
		tap = last_tap(&builder->tracks[i]);
		tap->groups[tap->nr_groups++] = group;
		group->members++;
	}
}

/* The lowest socket above @after that has a CPU, or -1. */
static int next_socket(const struct recording_description *description, int after)
{
	int next = -1;

	for (unsigned int i = 0; i < description->nr_units; i++) {
		int socket = description->units[i].socket;

		if (description->units[i].kind == RECORDING_CPU && socket > after &&
		    socket != RECORDING_NO_SOCKET && (next < 0 || socket < next))
			next = socket;
	}
	return next;
}

static unsigned int count_sockets(const struct recording_description *description)
{
	unsigned int count = 0;

	for (int socket = -1; (socket = next_socket(description, socket)) >= 0;)
		count++;
	return count;
}

static void add_metric(struct builder *builder, const struct recording_metric *metric,
		       bool several_sockets)
{
	const struct recording_description *description = builder->timeline->description;
	bool of_cpus = metric->kind == RECORDING_CPU;
	unsigned int covered = 0;

	for (unsigned int i = 0; i < description->nr_units; i++) {
		struct track *track = &builder->tracks[i];

		if (recording_metric_covers(metric, &description->units[i])) {
			track->taps[track->nr_taps++].metric = metric;
			covered++;
		}
	}
	add_group(builder, metric, -1);
	if (!covered || (!of_cpus && covered == 1))
		return;
	if (of_cpus && several_sockets)
		for (int socket = -1; (socket = next_socket(description, socket)) >= 0;)
			add_group(builder, metric, socket);
	for (unsigned int i = 0; i < description->nr_units; i++) {
		struct timeline_series *series;

		if (!recording_metric_covers(metric, &description->units[i]))
			continue;
		series = add_series(builder->timeline, metric,
				    of_cpus ? TIMELINE_CPU : TIMELINE_SOCKET);
		timeline_unit_scope(&description->units[i], series->scope);
		last_tap(&builder->tracks[i])->series = series;
	}
}

static int prepare(struct builder *builder, uint64_t from_ns, size_t cells)
{
	struct timeline *timeline = builder->timeline;
	const struct recording_description *description = timeline->description;
	size_t nr_taps = (size_t)description->nr_units * description->nr_metrics;
	unsigned int nr_sockets = count_sockets(description);
	size_t nr_groups = (size_t)(nr_sockets + 1) * description->nr_metrics;

	builder->tracks = calloc(description->nr_units, sizeof(*builder->tracks));
	builder->taps = calloc(nr_taps, sizeof(*builder->taps));
	builder->groups = calloc(nr_groups, sizeof(*builder->groups));
	timeline->series = calloc(nr_taps + nr_groups, sizeof(*timeline->series));
	if (!builder->tracks || !builder->taps || !builder->groups || !timeline->series)
		return -ENOMEM;

	for (unsigned int i = 0; i < description->nr_units; i++) {
		enum recording_kind kind = description->units[i].kind;
		uint64_t period_ns = recording_period_ns(description, kind);

		timeline->first_slot[kind] = from_ns / period_ns;
		builder->tracks[i].taps = builder->taps + (size_t)i * description->nr_metrics;
		builder->tracks[i].half_period_ns = period_ns / 2;
	}
	for (unsigned int i = 0; i < description->nr_metrics; i++)
		add_metric(builder, &description->metrics[i], nr_sockets > 1);
	for (unsigned int i = 0; cells && i < timeline->nr_series; i++) {
		size_t room = MIN(MAX(cells / timeline->nr_series, MIN_CELLS), MAX_CELLS);

		if (!outline_init(&timeline->series[i].outline, room & ~1UL))
			return -ENOMEM;
	}
	return 0;
}

static void flush_batch(struct builder *builder, struct timeline_series *series)
{
	uint64_t first_slot = builder->timeline->first_slot[series->metric->kind];
	uint64_t slot = series->next_slot - series->nr_batched;

	for (unsigned int i = 0; series->outline.cells && i < series->nr_batched; i++, slot++)
		if (slot > first_slot)
			outline_add(&series->outline, slot - first_slot - 1, series->batch[i]);
	if (!histogram_add(&series->histogram, series->batch, series->nr_batched))
		builder->out_of_memory = true;
	series->nr_batched = 0;
}

static inline void add_value(struct builder *builder, struct timeline_series *series,
			     struct rates rates, uint64_t slot, uint64_t end_ns)
{
	float value = rates.sum;

	if (series->metric->per.nr_terms)
		value = rates.per ? rates.sum / rates.per : NAN;
	if (series->nr_batched == HISTOGRAM_BATCH || slot != series->next_slot)
		flush_batch(builder, series);
	series->batch[series->nr_batched++] = value;
	series->next_slot = slot + 1;
	if (value > series->peak) {
		series->peak = value;
		series->peak_ns = end_ns;
	}
}

static void note_offline(struct track *track, bool offline)
{
	track->offline = offline;
	for (struct tap *tap = track->taps; tap < track->taps + track->nr_taps; tap++)
		for (unsigned int i = 0; i < tap->nr_groups; i++)
			tap->groups[i]->offline += offline ? 1 : -1;
}

static inline void join_group(struct group *group, struct rates rates,
			      const struct recording_interval *interval)
{
	if (group->heard && group->slot != interval->slot)
		return;
	group->heard++;
	group->slot = interval->slot;
	group->end_ns = MAX(group->end_ns, interval->end_ns);
	group->rates.sum += rates.sum;
	group->rates.per += rates.per;
}

/*
 * After a late tick comes a sample that is too short to give a rate of its own, as
 * a few counts would make a false peak. It is judged together with the long one.
 */
static void add_interval(struct builder *builder, const struct recording_interval *interval)
{
	struct track *track = &builder->tracks[interval->unit];
	bool offline = interval->flags & (PMUTAP_SAMPLE_OFFLINE | PMUTAP_SAMPLE_FAILED);
	bool brief = interval->duration_ns < track->half_period_ns && track->was_online;
	bool usable = interval->regular && (!brief || track->last_ns);
	int64_t duration_ns = interval->duration_ns + (brief ? track->last_ns : 0);
	double per_second = usable ? (double)NSEC_PER_SEC / duration_ns : 0;

	if (offline != track->offline)
		note_offline(track, offline);
	for (struct tap *tap = track->taps; tap < track->taps + track->nr_taps; tap++) {
		uint64_t sum = recording_sum_value(&tap->metric->sum, interval->counts);
		uint64_t per = recording_sum_value(&tap->metric->per, interval->counts);
		struct rates rates = {
			(sum + (brief ? tap->last_sum : 0)) * per_second,
			(per + (brief ? tap->last_per : 0)) * per_second,
		};

		tap->total += sum;
		tap->total_per += per;
		tap->last_sum = sum;
		tap->last_per = per;
		if (!usable)
			continue;
		if (tap->series)
			add_value(builder, tap->series, rates, interval->slot, interval->end_ns);
		for (unsigned int i = 0; i < tap->nr_groups; i++)
			join_group(tap->groups[i], rates, interval);
	}
	track->was_online |= !offline;
	track->last_ns = interval->regular ? interval->duration_ns : 0;
	track->last_slot = interval->slot;
	track->duration_ns += interval->duration_ns;
	track->flags |= interval->flags;
	builder->timeline->missed += interval->missed;
	builder->timeline->lost += interval->lost;
}

/* A sum that lacks a member would be too low, so it is a gap instead. */
static void end_row(struct builder *builder)
{
	for (unsigned int i = 0; i < builder->nr_groups; i++) {
		struct group *group = &builder->groups[i];

		if (!group->heard)
			continue;
		if (group->heard + group->offline == group->members)
			add_value(builder, group->series, group->rates, group->slot, group->end_ns);
		group->heard = 0;
		group->end_ns = 0;
		group->rates = (struct rates){ 0 };
	}
}

static void add_totals(struct timeline_series *series, const struct track *track,
		       const struct tap *tap, struct recording_trust trust)
{
	series->total += tap->total;
	series->total_per += tap->total_per;
	if (!track->was_online && !tap->total && track->flags & PMUTAP_SAMPLE_OFFLINE)
		return;
	if (trust.quality != PMUTAP_UNAVAILABLE)
		series->duration_ns = MAX(series->duration_ns, track->duration_ns);
	if (track->flags & PMUTAP_SAMPLE_OFFLINE)
		lower_trust(&series->trust, (struct recording_trust){
			PMUTAP_PARTIAL, "a CPU was offline for part of the time" });
	/* A sum lacks only the share of a unit that could not be read. */
	if (trust.quality == PMUTAP_UNAVAILABLE && series != tap->series)
		trust.quality = PMUTAP_PARTIAL;
	lower_trust(&series->trust, trust);
}

static void finish(struct builder *builder)
{
	struct timeline *timeline = builder->timeline;
	const struct recording_description *description = timeline->description;
	uint64_t slots[RECORDING_NR_KINDS] = { 0 };

	for (unsigned int i = 0; i < description->nr_units; i++) {
		const struct track *track = &builder->tracks[i];
		enum recording_kind kind = description->units[i].kind;

		slots[kind] = MAX(slots[kind], track->last_slot);
		timeline->duration_ns = MAX(timeline->duration_ns, track->duration_ns);
		for (struct tap *tap = track->taps; tap < track->taps + track->nr_taps; tap++) {
			if (tap->series)
				add_totals(tap->series, track, tap,
					   timeline_unit_trust(tap->metric, track->flags));
			for (unsigned int j = 0; j < tap->nr_groups; j++)
				add_totals(tap->groups[j]->series, track, tap,
					   flags_trust(track->flags));
		}
	}
	for (unsigned int i = 0; i < timeline->nr_series; i++) {
		struct timeline_series *series = &timeline->series[i];
		enum recording_kind kind = series->metric->kind;

		flush_batch(builder, series);
		if (!series->duration_ns)
			lower_trust(&series->trust, (struct recording_trust){
				PMUTAP_UNAVAILABLE, "it was offline, unreadable or never sampled" });
		if (series->outline.cells && slots[kind] > timeline->first_slot[kind])
			outline_reach(&series->outline, slots[kind] - timeline->first_slot[kind]);
	}
}

int timeline_read(struct timeline *timeline, struct recording_reader *reader, uint64_t from_ns,
		  size_t cells)
{
	struct builder builder = { .timeline = timeline };
	const struct recording_interval *row;
	int size = 0;

	timeline->description = recording_reader_description(reader);
	builder.out_of_memory = prepare(&builder, from_ns, cells);
	while (!builder.out_of_memory && (size = recording_reader_next(reader, &row)) > 0) {
		for (int i = 0; i < size; i++)
			add_interval(&builder, &row[i]);
		end_row(&builder);
		timeline->samples += size;
	}
	if (!builder.out_of_memory && !size)
		finish(&builder);
	if (builder.out_of_memory)
		size = pmutap_fail(ENOMEM, "%m");
	timeline->complete = recording_reader_complete(reader);
	free(builder.tracks);
	free(builder.taps);
	free(builder.groups);
	return size;
}

void timeline_release(struct timeline *timeline)
{
	for (unsigned int i = 0; i < timeline->nr_series; i++) {
		histogram_release(&timeline->series[i].histogram);
		outline_release(&timeline->series[i].outline);
	}
	free(timeline->series);
}

double timeline_mean(const struct timeline_series *series)
{
	if (series->trust.quality == PMUTAP_UNAVAILABLE)
		return NAN;
	if (series->metric->per.nr_terms)
		return series->total_per ? (double)series->total / series->total_per : NAN;
	return (double)series->total * NSEC_PER_SEC / series->duration_ns;
}

double timeline_peak(const struct timeline_series *series)
{
	bool known = series->histogram.count && series->trust.quality != PMUTAP_UNAVAILABLE;

	return known ? series->peak : NAN;
}

double timeline_percentile(const struct timeline_series *series, double percent)
{
	double peak = timeline_peak(series);

	return isnan(peak) ? NAN : fmin(histogram_percentile(&series->histogram, percent), peak);
}
