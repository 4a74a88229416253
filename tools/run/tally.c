// SPDX-License-Identifier: MIT
/* Adds the difference between two snapshots to the groups. */
#include <stdlib.h>
#include <string.h>

#include "run/state.h"

int tally_open(struct run *run)
{
	size_t size = pmutap_samples_size(pmutap_measurement_shape(run->measurement));
	struct tally *tally = &run->tally;

	memset(tally->reasons, 0, sizeof(tally->reasons));
	no_l3_open(run);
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
	memset(tally, 0, offsetof(struct tally, reasons));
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

static int add_cpu(struct run *run, const struct pmutap_sample *now,
		   struct pmutap_sample *old, unsigned int set)
{
	bool no_l3 = run->no_l3.wanted && no_l3_skip_cpu(run, now, old);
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
		if (!cpu_mask_has(&groups->typed, now->id))
			into[i]->place.nr_cpus[ROW_TYPE + now->core_type]++;
		evidence_add(&cell->sums[SPAN_INTERVAL].evidence, now, old, run_follows_tasks(run));
		if (no_l3)
			cell->sums[SPAN_INTERVAL].evidence.no_l3_ns += now->run_ns - old->run_ns;
		if (run->layout.nr_sets)
			cell->slice_ns[set] += now->run_ns - old->run_ns;
	}
	cpu_mask_add(&groups->typed, now->id);
	return 0;
}

/*
 * A channel has only reads and writes. A socket's sums go down when the module finds a bad channel
 * and takes it out; such a step is not added.
 */
static int add_traffic(struct run *run, struct group *group, const struct pmutap_sample *now,
		       const struct pmutap_sample *old)
{
	struct cell *cell = group->cell[CELL_CONTROLLER] ?:
			    groups_new_cell(run, group, CELL_CONTROLLER);
	bool channel = group->place.kind == PLACE_CHANNEL;
	struct sums *sums;

	if (!cell)
		return pmutap_fail_memory();
	sums = &cell->sums[SPAN_INTERVAL];
	for_each_column(column, run->layout.of_sockets) {
		unsigned int field = column->index;

		if (channel && field > PMUTAP_IMC_WRITES)
			continue;
		if (channel)
			field += PMUTAP_IMC_CHANNEL_READS(group->place.id);
		if (now->value[field] > old->value[field])
			sums->event[column - run->layout.column].count += now->value[field] -
									  old->value[field];
	}
	if (channel)
		evidence_add(&sums->evidence, now, old, false);
	else
		pmutap_evidence_add_socket(&sums->evidence, now, old,
					   run->machine.info.channels[now->id]);
	return 0;
}

static int add_socket(struct run *run, const struct pmutap_sample *now,
		      const struct pmutap_sample *old)
{
	const struct run_options *options = &run->options;
	struct groups *groups = &run->groups;
	struct group **channels = groups->of_channel[now->id];
	int err = 0;

	if (options->with_sockets && !groups->of_socket[now->id])
		err = groups_place_socket(run, now->id);
	else if (!options->with_sockets && options->scope.kind == SCOPE_SOME_CPUS &&
		 !(groups->sockets & BIT(now->id)))
		return 0;
	run->tally.bad_channels[now->id] = now->value[PMUTAP_IMC_BAD_CHANNELS];
	if (!err && groups->total)
		err = add_traffic(run, groups->total, now, old);
	if (!err && groups->of_socket[now->id])
		err = add_traffic(run, groups->of_socket[now->id], now, old);
	for (unsigned int i = 0; !err && i < PMUTAP_MAX_CHANNELS && channels[i]; i++)
		err = add_traffic(run, channels[i], now, old);
	return err;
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
		   struct pmutap_row *old)
{
	const struct layout *layout = &run->layout;
	unsigned int nr_clocks = layout->nr_sets ?: 1;

	if (!*group->place.name || memcmp(now->comm, old->comm, sizeof(now->comm)))
		groups_name_thread(group, now);
	for (unsigned int type = 0; type < run_nr_types(run); type++) {
		bool no_l3 = run->no_l3.types && no_l3_skip_row(run, type, now, old);
		/* Rows are read after the change of set, so they can hold counts of any set. */
		struct cell *cell = add_counts(run, group, type, now->value, old->value, 0,
					       layout->nr_sets);
		unsigned int clock = layout->clocks + type * nr_clocks;
		struct evidence *evidence;

		if (!cell)
			return pmutap_fail_memory();
		evidence = &cell->sums[SPAN_INTERVAL].evidence;
		for (unsigned int set = 0; set < nr_clocks; set++, clock++) {
			uint64_t run_ns = layout->clocks ? now->value[clock] - old->value[clock] :
							   now->run_ns - old->run_ns;

			evidence->enabled_ns += run_ns;
			if (no_l3)
				evidence->no_l3_ns += run_ns;
			if (layout->nr_sets)
				cell->slice_ns[set] += run_ns;
		}
		evidence->flags |= now->flags;
		evidence->observed = true;
	}
	group->ended = now->flags & PMUTAP_SAMPLE_STOPPED;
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
		if (tally->of_row[i]->done)
			continue;
		err = add_row(run, tally->of_row[i], now,
			      pmutap_rows_at(shape, tally->old_rows, i));
		if (err)
			return err;
	}
	tally->rows_full = nr == PMUTAP_MAX_ROWS;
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

int tally_add(struct run *run, unsigned int set, bool with_sockets)
{
	const struct pmutap_shape *shape = pmutap_measurement_shape(run->measurement);
	struct tally *tally = &run->tally;
	struct group *group;
	int err = 0;

	run->no_l3.types = 0;
	if (run->formulas.context.supplied & BIT(SUPPLIED_SKEW))
		supplied_add_skew(run, with_sockets);
	for (unsigned int i = 0; !err && i < shape->nr_cpus; i++)
		err = add_cpu(run, pmutap_samples_cpu(shape, tally->samples, i),
			      pmutap_samples_cpu(shape, tally->old_samples, i), set);
	for (unsigned int i = 0; !err && with_sockets && i < shape->nr_sockets; i++)
		err = add_socket(run, pmutap_samples_socket(shape, tally->samples, i),
				 pmutap_samples_socket(shape, tally->old_samples, i));
	/* Sockets that were not read keep their last samples, for the next difference. */
	if (!with_sockets)
		memcpy(pmutap_samples_socket(shape, tally->samples, 0),
		       pmutap_samples_socket(shape, tally->old_samples, 0),
		       (size_t)shape->nr_sockets * shape->socket_sample_size);
	swap(&tally->samples, &tally->old_samples);
	if (!err && run->options.scope.rows == PLACE_THREAD)
		err = add_rows(run);
	if (!run->layout.nr_sets)
		return err;
	for_each_group(group, run)
		for (unsigned int type = 0; !group->done && type < run_nr_types(run); type++)
			end_slice(run, group->cell[type], set);
	return err;
}

static void keep_cell(const struct layout *layout, struct cell *cell, bool controller)
{
	const struct sums *from = &cell->sums[SPAN_INTERVAL];
	struct sums *into = &cell->sums[SPAN_RUN];

	evidence_merge(&into->evidence, &from->evidence);
	for_each_column(column, controller ? layout->of_sockets : layout->always)
		into->event[column - layout->column].count +=
			from->event[column - layout->column].count;
	for (unsigned int set = 0; !controller && set < layout->nr_sets; set++)
		for_each_column(column, layout->of_set[set])
			slices_merge(&into->event[column - layout->column],
				     &from->event[column - layout->column]);
}

void tally_keep_interval(struct run *run)
{
	struct group *group;

	run->tally.reasons[SPAN_RUN] |= run->tally.reasons[SPAN_INTERVAL];
	/* What one interval gains the next one loses, so skew does not add up. */
	run->tally.skew_lines[SPAN_RUN] = MAX(run->tally.skew_lines[SPAN_RUN],
					      run->tally.skew_lines[SPAN_INTERVAL]);
	for_each_group(group, run)
		for (unsigned int i = 0; !group->done && i < NR_CELLS; i++)
			if (group->cell[i])
				keep_cell(&run->layout, group->cell[i], i == CELL_CONTROLLER);
}

void tally_clear_interval(struct run *run, bool kept)
{
	unsigned int nr_events = run->list.nr_events;
	struct group *group;

	run->tally.reasons[SPAN_INTERVAL] = 0;
	run->tally.skew_lines[SPAN_INTERVAL] = 0;
	for_each_group(group, run) {
		for (unsigned int i = 0; !group->done && i < NR_CELLS; i++) {
			struct cell *cell = group->cell[i];

			if (!cell)
				continue;
			cell->sums[SPAN_INTERVAL].evidence = (struct evidence){};
			memset(cell->sums[SPAN_INTERVAL].event, 0,
			       nr_events * sizeof(struct slices));
			if (!kept)
				memset(cell->last, 0, nr_events * sizeof(*cell->last));
		}
		group->done = group->ended && kept;
	}
}
