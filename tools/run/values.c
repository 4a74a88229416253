// SPDX-License-Identifier: MIT
/* Decides what each sum is worth. */
#include <math.h>
#include <string.h>

#include "run/state.h"

/* The rest concern the hardware counters, which software events do not use. */
#define SOFTWARE_FLAGS	(PMUTAP_SAMPLE_LOST_TASK | PMUTAP_SAMPLE_SUSPENDED)
#define HARMLESS_FLAGS	(PMUTAP_SAMPLE_STOPPED | PMUTAP_SAMPLE_OFFLINE)

/* An estimate from fewer may have missed the one burst that makes up the count. */
#define FEW_COUNTS	100

/* By chance alone, a set with more than a few slices gets this close to its share of the time. */
#define FAIR_SHORTFALL	0.2

static const char too_short[] = "the run ended before counting began; shorten -D";

static void set_absent(struct run_value *value, enum run_absence absence, const char *reason)
{
	*value = (struct run_value){
		.quality = PMUTAP_UNAVAILABLE,
		.absence = absence,
		.reason = reason,
	};
}

static void apply_faults(const struct run *run, const struct group *group, unsigned int faults,
			 struct run_value *value)
{
	if (faults & PMUTAP_FAULT_SMT_LEAK && run->whole_cores &&
	    group->aggregate.kind != RUN_PER_CPU) {
		faults &= ~PMUTAP_FAULT_SMT_LEAK;
		value->note = "SMT siblings leak this event into each other; only sums over whole cores such as this are right";
	}
	if (faults)
		value_lower(value, PMUTAP_SUSPECT, pmutap_fault_text(faults));
}

static void apply_flags(uint32_t flags, struct run_value *value)
{
	const char *reason;
	enum pmutap_quality quality = pmutap_flags_quality(flags, &reason);

	if (quality == PMUTAP_UNAVAILABLE)
		set_absent(value, RUN_NOT_COUNTED, reason);
	value_lower(value, quality, reason);
	if (flags & SUMS_HOTPLUG)
		value_lower(value, PMUTAP_PARTIAL, "a CPU was offline for part of the time");
}

static void scale_up(const struct slices *slices, unsigned int nr_sets, struct run_value *value)
{
	uint64_t enabled_ns = value->enabled_ns;
	double missed;

	value->running_ns = MIN(slices->time_ns, enabled_ns);
	if (value->running_ns == enabled_ns)
		return;
	if (!value->running_ns) {
		set_absent(value, RUN_NOT_COUNTED,
			   "its set had no turn; measure for longer or use --passes");
		value->enabled_ns = enabled_ns;
		return;
	}
	value->quality = PMUTAP_ESTIMATED;
	value->count = slices_estimate(slices, enabled_ns);
	value->error = slices_error(slices, enabled_ns);
	/* Rotation stands still while this process is stopped, and no slice speaks for that time. */
	missed = 1 - (double)nr_sets * value->running_ns / enabled_ns;
	if (missed > FAIR_SHORTFALL)
		value->error = hypot(value->error, missed * value->count);
}

/* Why nothing in @sums was counted, or NULL. */
static const char *find_void(const struct run *run, const struct sums *sums)
{
	if (!run->report.elapsed_ns)
		return too_short;
	return sums->run_ns || run_counts_tasks(run) ? NULL : "the CPU was offline";
}

static void fill_type(const struct run *run, struct group *group, unsigned int type,
		      enum span span)
{
	const struct sums *sums = &group->cell[type]->sums[span];
	const char *nothing = find_void(run, sums);
	uint32_t flags = sums->flags & ~HARMLESS_FLAGS;

	for (unsigned int i = 0; i < run->list.nr_events; i++) {
		const struct column *column = &run->layout.column[i];
		const struct pmutap_spec *spec = &run->list.events[i];
		struct run_value *value = &group->aggregate.on[type][i];

		if (spec->unsupported || !spec->on[type].counters) {
			set_absent(value, RUN_NOT_SUPPORTED,
				   spec->unsupported ?: spec->origin[type].unsupported ?:
				   "the event is for another core type");
			continue;
		}
		if (nothing || column->index < 0) {
			set_absent(value, RUN_NOT_COUNTED, nothing ?: "its pass did not run");
			continue;
		}
		value->count = sums->event[i].count;
		value->raw = value->count;
		value->running_ns = sums->run_ns;
		value->enabled_ns = sums->run_ns;
		value->error = 0;
		value->spread = 0;
		value->reason = NULL;
		value->note = NULL;
		value->quality = PMUTAP_EXACT;
		if (column->set != PMUTAP_SET_ALWAYS)
			scale_up(&sums->event[i], run->layout.nr_sets, value);
		if (flags)
			apply_flags(spec->kind == PMUTAP_KIND_CORE ? flags :
				    flags & (SOFTWARE_FLAGS | SUMS_HOTPLUG), value);
		if (spec->faults && value->quality != PMUTAP_UNAVAILABLE)
			apply_faults(run, group, spec->faults, value);
	}
}

static void add_types(const struct run *run, struct group *group, unsigned int event)
{
	struct run_value *sum = &group->aggregate.value[event];
	const struct run_value *missing = NULL;
	bool any = false;

	*sum = (struct run_value){};
	for (unsigned int type = 0; type < run_nr_types(run); type++) {
		const struct run_value *part = &group->aggregate.on[type][event];

		if (!group->cell[type])
			continue;
		/* A type that lacks the event or was offline adds nothing; see mark_lacking(). */
		if (part->quality == PMUTAP_UNAVAILABLE && !part->enabled_ns) {
			missing = missing && missing->absence == RUN_NOT_COUNTED ? missing : part;
			continue;
		}
		any = true;
		sum->count += part->count;
		sum->raw += part->raw;
		sum->running_ns += part->running_ns;
		sum->enabled_ns += part->enabled_ns;
		sum->error = hypot(sum->error, part->error);
		sum->note = sum->note ?: part->note;
		value_lower(sum, part->quality, part->reason);
	}
	if (!any)
		*sum = *missing;
}

static void mark_lacking(const struct run *run, struct group *group, enum span span)
{
	for (unsigned int type = 0; type < run_nr_types(run); type++) {
		if (!group->cell[type] || !group->cell[type]->sums[span].run_ns)
			continue;
		for (unsigned int i = 0; i < run->list.nr_events; i++) {
			const struct run_value *part = &group->aggregate.on[type][i];

			if (run->list.events[i].source == PMUTAP_SOURCE_CPU &&
			    part->quality == PMUTAP_UNAVAILABLE)
				value_lower(&group->aggregate.value[i], PMUTAP_PARTIAL,
					    "it was not counted on every core type");
		}
	}
}

static void name_bad_channels(struct run *run)
{
	const struct run_report *report = &run->report;
	char *at = run->channel_note, *end = at + sizeof(run->channel_note);

	*at = '\0';
	for (unsigned int i = 0; i < report->nr_sockets; i++) {
		const struct run_socket *socket = &report->socket[i];

		for (uint32_t bad = socket->bad_channels; bad && at < end; bad &= bad - 1)
			at += snprintf(at, end - at, "%s S%u/%d", at > run->channel_note ? "" :
				       "the whole socket's traffic; channels that return garbage are left out:",
				       socket->id, __builtin_ctz(bad));
	}
}

static void fill_controller(const struct run *run, const struct group *group,
			    const struct pmutap_spec *spec, struct run_value *value)
{
	const struct run_report *report = &run->report;
	const struct run_socket *lost = NULL;

	*value = (struct run_value){};
	if (run_counts_tasks(run) || run->options.cpus || group->aggregate.kind == RUN_PER_NODE)
		value->note = "the whole socket's traffic";
	for (unsigned int i = 0; i < report->nr_sockets; i++) {
		const struct run_socket *socket = &report->socket[i];

		if (!(group->sockets & BIT(socket->id)))
			continue;
		if (socket->quality == PMUTAP_UNAVAILABLE) {
			lost = socket;
			continue;
		}
		value->count += socket->lines[spec->imc_value];
		value->enabled_ns += socket->run_ns;
		value_lower(value, socket->quality, socket->reason);
		if (socket->bad_channels)
			value->note = run->channel_note;
	}
	value->raw = value->count;
	value->running_ns = value->enabled_ns;
	if (!value->enabled_ns)
		set_absent(value, RUN_NOT_COUNTED, lost ? lost->reason :
			   report->controller_reason ?: "the socket had no CPU online");
	else if (lost)
		value_lower(value, PMUTAP_PARTIAL, lost->reason);
}

/* An event that does not come from the CPUs is shown by one group, as perf does. */
static void fill_other(const struct run *run, const struct group *group,
		       const struct pmutap_spec *spec, struct run_value *value)
{
	bool first = group == run->groups.total || &group->aggregate == run->report.aggregate[0];
	uint64_t elapsed_ns = run->report.elapsed_ns;

	if (spec->source == PMUTAP_SOURCE_IMC ? !group->sockets : !first)
		set_absent(value, spec->source == PMUTAP_SOURCE_IMC &&
			   group->aggregate.kind == RUN_PER_NODE ? RUN_NOT_COUNTED : RUN_ELSEWHERE,
			   "it is counted for the whole socket and shown with its first node");
	else if (spec->unsupported)
		set_absent(value, RUN_NOT_SUPPORTED, spec->unsupported);
	else if (!elapsed_ns)
		set_absent(value, RUN_NOT_COUNTED, too_short);
	else if (spec->source == PMUTAP_SOURCE_IMC)
		fill_controller(run, group, spec, value);
	else
		*value = (struct run_value){
			.count = elapsed_ns, .raw = elapsed_ns,
			.running_ns = elapsed_ns, .enabled_ns = elapsed_ns,
		};
}

static void apply_rules(const struct run *run, struct group *group, uint64_t run_ns)
{
	/* A part of the machine also uses the controllers of other sockets. */
	bool all_sockets = group == run->groups.total && !run->options.cpus;
	struct run_aggregate *aggregate = &group->aggregate;
	unsigned int nr_events = run->list.nr_events;
	const struct rule_row row = {
		.counts = run->rule_counts,
		.seconds = run->report.elapsed_ns * 1e-9,
		.cpu_seconds = run_ns * 1e-9,
	};

	for (unsigned int i = 0; i < nr_events; i++) {
		const struct run_value *value = &aggregate->value[i];

		run->rule_counts[i] = (struct rule_count){
			value->count, value->error, value->quality
		};
		if (value->error && value->raw < FEW_COUNTS)
			run->rule_counts[i].error = INFINITY;
		if (!all_sockets && run->list.events[i].source == PMUTAP_SOURCE_IMC)
			run->rule_counts[i].quality = PMUTAP_UNAVAILABLE;
	}
	if (!rules_apply(run->rules, &row, run->rule_reasons))
		return;
	for (unsigned int i = 0; i < nr_events; i++) {
		const char *reason = run->rule_reasons[i];

		if (!reason)
			continue;
		run->rule_reasons[i] = NULL;
		value_lower(&aggregate->value[i], PMUTAP_SUSPECT, reason);
		for (unsigned int type = 0; type < run_nr_types(run); type++)
			value_lower(&aggregate->on[type][i], PMUTAP_SUSPECT, reason);
	}
}

static void fill_group(const struct run *run, struct group *group, enum span span)
{
	bool hybrid = run_nr_types(run) > 1, has_cell = false;
	uint64_t run_ns = 0;

	for (unsigned int type = 0; type < run_nr_types(run); type++) {
		if (!group->cell[type])
			continue;
		fill_type(run, group, type, span);
		run_ns += group->cell[type]->sums[span].run_ns;
		has_cell = true;
	}
	for (unsigned int i = 0; i < run->list.nr_events; i++) {
		const struct pmutap_spec *spec = &run->list.events[i];
		struct run_value *value = &group->aggregate.value[i];

		if (spec->source != PMUTAP_SOURCE_CPU)
			fill_other(run, group, spec, value);
		else if (!has_cell && group->aggregate.kind == RUN_PER_SOCKET &&
			 run->options.aggregation == RUN_PER_THREAD)
			set_absent(value, RUN_ELSEWHERE, "it is shown for each thread");
		else if (!has_cell)
			set_absent(value, spec->unsupported ? RUN_NOT_SUPPORTED : RUN_NOT_COUNTED,
				   spec->unsupported ?: "it was gone before this run");
		else if (hybrid)
			add_types(run, group, i);
	}
	if (run->rule_counts)
		apply_rules(run, group, run_ns);
	if (hybrid)
		mark_lacking(run, group, span);
}

void values_fill(struct run *run, enum span span)
{
	struct run_report *report = &run->report;
	struct group *group;

	groups_publish(run);
	report->nr_events = run->list.nr_events;
	report->nr_sets = run->plan.nr_sets ?: 1;
	report->socket = run->tally.socket[span];
	for (unsigned int i = 0; !report->elapsed_ns && i < report->nr_sockets; i++) {
		report->socket[i].quality = PMUTAP_UNAVAILABLE;
		report->socket[i].reason = too_short;
	}
	name_bad_channels(run);
	for_each_group(group, run)
		fill_group(run, group, span);
}
