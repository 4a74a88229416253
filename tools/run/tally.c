// SPDX-License-Identifier: MIT
/* Adds the difference between two snapshots to the groups. */
#include <stdlib.h>
#include <string.h>

#include "run/state.h"

/* A CPU whose run time lags the clock by more than this was offline in between. */
#define OFFLINE_GAP_NS	(20 * NSEC_PER_MSEC)

int tally_open(struct run *run)
{
	size_t size = pmutap_samples_size(pmutap_measurement_shape(run->measurement));
	struct tally *tally = &run->tally;

	tally->sockets = run->options.cpus && !run->options.controller ? run->groups.sockets :
									 UINT32_MAX;
	tally->samples = calloc(1, size);
	tally->old_samples = calloc(1, size);
	return tally->samples && tally->old_samples ? 0 : pmutap_fail_memory();
}

void tally_close(struct run *run)
{
	struct tally *tally = &run->tally;

	free(tally->samples);
	free(tally->old_samples);
	free(tally->rows);
	free(tally->old_rows);
	free(tally->of_row);
	memset(tally, 0, sizeof(*tally));
	groups_drop_cells(run);
}

#define for_each_column(column, first)	\
	for (const struct column *column = (first); column; column = column->next)

/* Of the events that rotate, adds only those of @nr_sets sets from @set on. */
static struct cell *add_counts(struct run *run, struct group *group, unsigned int type,
			       const __u64 *now, const __u64 *old, unsigned int set,
			       unsigned int nr_sets)
{
	struct cell *cell = group->cell[type] ?: groups_new_cell(run, group, type);
	const struct layout *layout = &run->layout;

	if (!cell)
		return NULL;
	now += type * layout->type_stride;
	old += type * layout->type_stride;
	for_each_column(column, layout->always)
		cell->sums[SPAN_INTERVAL].event[column - layout->column].count +=
			now[column->index] - old[column->index];
	for (; nr_sets; nr_sets--, set++)
		for_each_column(column, layout->of_set[set])
			cell->slice_count[column - layout->column] +=
				now[column->index] - old[column->index];
	return cell;
}

static bool was_hotplugged(const struct run *run, const struct pmutap_sample *now,
			   const struct pmutap_sample *old)
{
	uint64_t since = old->time_ns ?: pmutap_measurement_shape(run->measurement)->start_ns;
	uint64_t run_ns = now->run_ns - old->run_ns;

	return run_ns && !run_counts_tasks(run) &&
	       ((now->flags | old->flags) & PMUTAP_SAMPLE_OFFLINE ||
		since + run_ns + OFFLINE_GAP_NS < now->time_ns);
}

static int add_cpu(struct run *run, const struct pmutap_sample *now,
		   const struct pmutap_sample *old, unsigned int set)
{
	uint32_t flags = now->flags | (was_hotplugged(run, now, old) ? SUMS_HOTPLUG : 0);
	struct groups *groups = &run->groups;
	struct group *into[2];

	if (!cpu_mask_has(&groups->placed, now->id)) {
		int err;

		if (!now->run_ns && now->flags & PMUTAP_SAMPLE_OFFLINE)
			return 0;
		err = groups_place_cpu(run, now->id);
		if (err)
			return err;
	}
	into[0] = groups->of_cpu[now->id];
	into[1] = groups->total;
	for (size_t i = 0; i < ARRAY_SIZE(into); i++) {
		struct cell *cell;

		if (!into[i])
			continue;
		cell = add_counts(run, into[i], now->core_type, now->value, old->value, set, 1);
		if (!cell)
			return pmutap_fail_memory();
		into[i]->aggregate.nr_cpus_on[now->core_type] += !cpu_mask_has(&groups->typed, now->id);
		cell->sums[SPAN_INTERVAL].run_ns += now->run_ns - old->run_ns;
		cell->sums[SPAN_INTERVAL].flags |= flags;
		if (run->layout.nr_sets)
			cell->slice_ns[set] += now->run_ns - old->run_ns;
	}
	cpu_mask_add(&groups->typed, now->id);
	return 0;
}

static void add_socket(struct run *run, struct run_socket *socket,
		       const struct pmutap_sample *now, const struct pmutap_sample *old)
{
	socket->id = now->id;
	socket->nr_channels = run->machine.info.channels[now->id];
	socket->run_ns += now->run_ns - old->run_ns;
	for (unsigned int i = 0; i < PMUTAP_IMC_CHANNEL_READS(socket->nr_channels); i++) {
		/* A sum falls when a channel is found to be bad. */
		if (now->value[i] < old->value[i]) {
			socket->quality = PMUTAP_SUSPECT;
			socket->reason = "a memory channel began to return garbage";
		} else {
			socket->lines[i] += now->value[i] - old->value[i];
		}
	}
	socket->bad_channels = now->value[PMUTAP_IMC_BAD_CHANNELS];
	if (!socket->nr_channels) {
		socket->quality = PMUTAP_UNAVAILABLE;
		socket->reason = pmutap_reason_cause(PMUTAP_REASON_IMC_HIDDEN);
	} else if (!socket->quality) {
		/* Tasks mean nothing to the controller. */
		socket->quality = pmutap_flags_quality(now->flags & ~PMUTAP_SAMPLE_LOST_TASK,
						       &socket->reason);
	}
}

static bool grow(void **array, size_t old_size, size_t size)
{
	char *grown = realloc(*array, size);

	if (!grown)
		return false;
	memset(grown + old_size, 0, size - old_size);
	*array = grown;
	return true;
}

static int read_rows(struct run *run)
{
	size_t size = pmutap_row_size(pmutap_measurement_shape(run->measurement));
	struct tally *tally = &run->tally;

	for (;;) {
		int nr = pmutap_measurement_rows(run->measurement, tally->rows, tally->room);
		size_t room = tally->room, wanted = nr + nr / 2;

		if (nr <= (int)room)
			return nr;
		if (!grow(&tally->rows, room * size, wanted * size) ||
		    !grow(&tally->old_rows, room * size, wanted * size) ||
		    !grow((void **)&tally->of_row, room * sizeof(void *), wanted * sizeof(void *)))
			return pmutap_fail_memory();
		tally->room = wanted;
	}
}

static int add_row(struct run *run, struct group *group, const struct pmutap_row *now,
		   const struct pmutap_row *old)
{
	const struct layout *layout = &run->layout;
	unsigned int nr_clocks = layout->nr_sets ?: 1;

	if (!*group->aggregate.name || memcmp(now->comm, old->comm, sizeof(now->comm)))
		groups_name_thread(group, now);
	for (unsigned int type = 0; type < run_nr_types(run); type++) {
		/* Rows are read after the change of set, so they also have a bit of the next. */
		struct cell *cell = add_counts(run, group, type, now->value, old->value, 0,
					       layout->nr_sets);
		unsigned int clock = layout->clocks + type * nr_clocks;

		if (!cell)
			return pmutap_fail_memory();
		for (unsigned int set = 0; set < nr_clocks; set++, clock++) {
			uint64_t run_ns = layout->clocks ? now->value[clock] - old->value[clock] :
							   now->run_ns - old->run_ns;

			cell->sums[SPAN_INTERVAL].run_ns += run_ns;
			if (layout->nr_sets)
				cell->slice_ns[set] += run_ns;
		}
		cell->sums[SPAN_INTERVAL].flags |= now->flags;
	}
	return 0;
}

static void swap(void **a, void **b)
{
	void *was_a = *a;

	*a = *b;
	*b = was_a;
}

static int add_rows(struct run *run)
{
	const struct pmutap_shape *shape = pmutap_measurement_shape(run->measurement);
	struct tally *tally = &run->tally;
	int nr = read_rows(run);

	for (int i = 0; i < nr; i++) {
		const struct pmutap_row *now = pmutap_rows_at(shape, tally->rows, i);
		int err;

		if (!tally->of_row[i])
			tally->of_row[i] = groups_of_thread(run, now);
		if (!tally->of_row[i])
			return pmutap_fail_memory();
		err = add_row(run, tally->of_row[i], now, pmutap_rows_at(shape, tally->old_rows, i));
		if (err)
			return err;
	}
	swap(&tally->rows, &tally->old_rows);
	return MIN(nr, 0);
}

static void end_slice(const struct run *run, struct cell *cell, unsigned int set)
{
	if (!cell)
		return;
	for_each_column(column, run->layout.of_set[set]) {
		size_t i = column - run->layout.column;

		slices_add(&cell->sums[SPAN_INTERVAL].event[i], &cell->last[i],
			   (struct slice){ cell->slice_count[i], cell->slice_ns[set] });
		cell->slice_count[i] = 0;
	}
	cell->slice_ns[set] = 0;
}

int tally_add(struct run *run, unsigned int set)
{
	const struct pmutap_shape *shape = pmutap_measurement_shape(run->measurement);
	struct tally *tally = &run->tally;
	unsigned int nr_sockets = 0;
	struct group *group;
	int err = 0;

	for (unsigned int i = 0; !err && i < shape->nr_cpus; i++)
		err = add_cpu(run, pmutap_samples_cpu(shape, tally->samples, i),
			      pmutap_samples_cpu(shape, tally->old_samples, i), set);
	for (unsigned int i = 0; i < shape->nr_sockets; i++) {
		const struct pmutap_sample *now = pmutap_samples_socket(shape, tally->samples, i);

		if (tally->sockets & BIT(now->id))
			add_socket(run, &tally->socket[SPAN_INTERVAL][nr_sockets++], now,
				   pmutap_samples_socket(shape, tally->old_samples, i));
	}
	run->report.nr_sockets = nr_sockets;
	swap(&tally->samples, &tally->old_samples);
	if (!err && run->options.aggregation == RUN_PER_THREAD)
		err = add_rows(run);
	if (run->layout.nr_sets)
		for_each_group(group, run)
			for (unsigned int type = 0; type < run_nr_types(run); type++)
				end_slice(run, group->cell[type], set);
	return err;
}

void tally_merge_socket(struct run_socket *into, const struct run_socket *from)
{
	into->id = from->id;
	into->nr_channels = from->nr_channels;
	into->bad_channels |= from->bad_channels;
	into->run_ns += from->run_ns;
	if (from->quality > into->quality) {
		into->quality = from->quality;
		into->reason = from->reason;
	}
	for (unsigned int i = 0; i < PMUTAP_IMC_CHANNEL_READS(from->nr_channels); i++)
		into->lines[i] += from->lines[i];
}

static void end_interval(struct cell *cell, unsigned int nr_events, bool keep)
{
	struct sums *from = &cell->sums[SPAN_INTERVAL], *into = &cell->sums[SPAN_RUN];

	if (keep) {
		into->run_ns += from->run_ns;
		into->flags |= from->flags;
		for (unsigned int i = 0; i < nr_events; i++)
			slices_merge(&into->event[i], &from->event[i]);
	} else {
		memset(cell->last, 0, nr_events * sizeof(*cell->last));
	}
	from->run_ns = 0;
	from->flags = 0;
	memset(from->event, 0, nr_events * sizeof(*from->event));
}

void tally_end_interval(struct run *run, bool keep)
{
	struct tally *tally = &run->tally;
	struct group *group;

	for_each_group(group, run)
		for (unsigned int type = 0; type < run_nr_types(run); type++)
			if (group->cell[type])
				end_interval(group->cell[type], run->list.nr_events, keep);
	for (unsigned int i = 0; i < run->report.nr_sockets; i++) {
		struct run_socket *socket = &tally->socket[SPAN_INTERVAL][i];

		if (keep)
			tally_merge_socket(&tally->socket[SPAN_RUN][i], socket);
		memset(socket, 0, sizeof(*socket));
	}
}
