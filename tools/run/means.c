// SPDX-License-Identifier: MIT
/* One report from several runs: each event comes from its pass, as the mean of the repeats. */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "run/state.h"

/* Passes whose instructions differ by more than this did not do the same work. */
#define SAME_WORK_PCT	1.0

struct mean {
	struct run_value sum;	/* @error holds a sum of squares */
	double squares;		/* of the counts' distances from their mean */
	unsigned int nr;
};

static uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

/* Welford's step: what @next adds to the squares of @nr earlier values that add up to @sum. */
static double more_squares(double sum, unsigned int nr, double next)
{
	return nr ? pow(next - sum / nr, 2) * nr / (nr + 1) : 0;
}

static double standard_error(double squares, unsigned int nr)
{
	return nr > 1 ? sqrt(squares / (nr - 1) / nr) : 0;
}

static void add_value(struct mean *mean, const struct run_value *value)
{
	struct run_value *sum = &mean->sum;

	if (value->quality == PMUTAP_UNAVAILABLE) {
		if (!mean->nr)
			*sum = *value;
		return;
	}
	if (!mean->nr)
		*sum = (struct run_value){};
	mean->squares += more_squares(sum->count, mean->nr++, value->count);
	sum->count += value->count;
	sum->raw += value->raw;
	sum->running_ns += value->running_ns;
	sum->enabled_ns += value->enabled_ns;
	sum->error += value->error * value->error;
	sum->note = sum->note ?: value->note;
	value_lower(sum, value->quality, value->reason);
}

static void add_witness(struct run *run)
{
	const struct pmutap_shape *shape = pmutap_measurement_shape(run->measurement);
	int index = run->plan.index[run->list.nr_events];
	struct means *means = &run->means;
	uint64_t instructions = 0;

	for (unsigned int i = 0; index >= 0 && i < shape->nr_cpus; i++) {
		struct pmutap_sample *last = pmutap_samples_cpu(shape, run->tally.old_samples, i);

		instructions += last->value[index + last->core_type * run->layout.type_stride];
	}
	means->fewest = means->most ? MIN(means->fewest, instructions) : instructions;
	means->most = MAX(means->most, instructions);
}

int means_add(struct run *run)
{
	const struct run_report *report = &run->report;
	unsigned int nr_values = run_nr_values(run), pass = run->pass;
	struct means *means = &run->means;
	struct group *group;

	for_each_group(group, run) {
		if (!group->means)
			group->means = calloc(nr_values + 1, sizeof(*group->means));
		if (!group->means)
			return pmutap_fail_memory();
		for (unsigned int i = 0; i < nr_values; i++) {
			struct mean *mean = &group->means[i];

			/* The first pass also leaves the reason for events whose pass never runs. */
			if (!pass || pass == run_pass_of(run, i % report->nr_events))
				add_value(mean, &group->aggregate.value[i]);
		}
	}
	if (run_nr_passes(run) > 1)
		add_witness(run);
	if (pass)
		return 0;
	means->elapsed_squares += more_squares(means->elapsed_ns, means->nr_runs++,
					       report->elapsed_ns);
	means->elapsed_ns += report->elapsed_ns;
	means->user_ns += timeval_ns(run->workload.usage.ru_utime);
	means->system_ns += timeval_ns(run->workload.usage.ru_stime);
	means->nr_sockets = MAX(means->nr_sockets, report->nr_sockets);
	for (unsigned int i = 0; i < report->nr_sockets; i++)
		tally_merge_socket(&means->socket[i], &report->socket[i]);
	means->nr_socket_runs += !!report->nr_sockets;
	return 0;
}

static uint64_t divide(uint64_t sum, unsigned int nr)
{
	return (sum + nr / 2) / nr;
}

static void fill_value(const struct means *means, const struct mean *mean, struct run_value *value)
{
	*value = mean->sum;
	if (!mean->nr)
		return;
	value->count = divide(value->count, mean->nr);
	value->raw = divide(value->raw, mean->nr);
	value->running_ns = divide(value->running_ns, mean->nr);
	value->enabled_ns = divide(value->enabled_ns, mean->nr);
	value->error = sqrt(value->error) / mean->nr;
	value->spread = standard_error(mean->squares, mean->nr);
	if (mean->nr < means->nr_runs)
		value_lower(value, PMUTAP_PARTIAL, "it was not counted in every run");
	if (*means->note)
		value->note = means->note;
}

static void compare_passes(struct means *means)
{
	double pct = means->most ? 100.0 * (means->most - means->fewest) / means->most : 0;

	if (pct <= SAME_WORK_PCT)
		return;
	snprintf(means->note, sizeof(means->note),
		 "the passes differed by %.1f%% in instructions; compare only counts of one set",
		 pct);
	warnx("%s", means->note);
}

void means_fill(struct run *run)
{
	struct run_report *report = &run->report;
	struct means *means = &run->means;
	struct group *group;

	compare_passes(means);
	for_each_group(group, run)
		for (unsigned int i = 0; i < run_nr_values(run); i++)
			fill_value(means, &group->means[i], &group->aggregate.value[i]);
	report->nr_runs = means->nr_runs;
	report->elapsed_ns = divide(means->elapsed_ns, means->nr_runs);
	report->time_ns = report->elapsed_ns;
	report->elapsed_spread_ns = standard_error(means->elapsed_squares, means->nr_runs);
	report->user_ns = divide(means->user_ns, means->nr_runs);
	report->system_ns = divide(means->system_ns, means->nr_runs);
	report->nr_sockets = means->nr_sockets;
	report->socket = means->socket;
	for (unsigned int i = 0; i < means->nr_sockets; i++) {
		struct run_socket *socket = &means->socket[i];

		socket->run_ns = divide(socket->run_ns, means->nr_socket_runs);
		for (size_t value = 0; value < ARRAY_SIZE(socket->lines); value++)
			socket->lines[value] = divide(socket->lines[value], means->nr_socket_runs);
	}
}
