// SPDX-License-Identifier: MIT
/*
 * Takes the readings. Each event gets a measurement of its own, on all the counters that it
 * may use at once, and counts this thread in user mode, so other work adds nothing to it.
 */
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <x86intrin.h>

#include "events/array.h"
#include "events/design.h"
#include "events/set.h"
#include "lib/error.h"
#include "lib/pmutap.h"
#include "verify/probe.h"

/*
 * A bad reading is taken again, because noise passes and a fault does not. Retries stop early
 * enough for the whole run to end within ten seconds.
 */
#define RETRIES		3
#define RETRY_SECONDS	6
#define PAGES_PERIOD	(10 * NSEC_PER_MSEC)

/* The cores of one type that have an L3, or those that lack one. */
struct kind {
	bool exists;
	int cpu;	/* one that this process may use, or -1 */
};

struct session {
	struct verify_report *report;
	struct cpu_mask allowed;
	/* Keeps the prefetchers off and the NMI watchdog paused from one event to the next. */
	struct pmutap_measurement *holder;
	struct pmutap_info info;	/* the counters, once @holder has started */
	struct kind kinds[PMUTAP_MAX_TYPES][2];	/* by core type, and by whether it lacks an L3 */
	bool prefetchers_off;
	unsigned int type;
	struct verify_stage stage;
	struct verify_trial trial;
};

struct meter {
	struct pmutap_measurement *measurement;
	void *before, *after;
	uint32_t counters;
};

bool verify_may_retry(const struct verify_report *report)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec < report->start.tv_sec + RETRY_SECONDS;
}

static size_t system_cache_bytes(const struct pmutap_model *model)
{
	return model->flags & PMUTAP_MODEL_SYSTEM_CACHE ? PMUTAP_SYSTEM_CACHE_BYTES : 0;
}

double verify_side_lines(const struct pmutap_model *model)
{
	if (system_cache_bytes(model))
		return system_cache_bytes(model) / LINE_BYTES;
	return topology_side_cache(model) == SIDE_CACHE_NONE ? 0 : INFINITY;
}

bool verify_add_row(struct verify_report *report, const char *event, const char *pmu,
		    struct verify_row row)
{
	if (!array_make_room(report->rows, report->nr_rows))
		return false;
	snprintf(row.event, sizeof(row.event), "%s", event);
	snprintf(row.pmu, sizeof(row.pmu), "%s", pmu);
	report->rows[report->nr_rows++] = row;
	report->totals[row.verdict]++;
	return true;
}

/* The counters that are free, or that already count this very event. */
static uint32_t usable_counters(const struct pmutap_core_type *type,
				const struct pmutap_encoding *encoding)
{
	uint32_t usable = type->free;

	for (int counter = 0; counter < PMUTAP_NR_COUNTERS; counter++)
		if (type->shared & BIT(counter))
			usable |= pmutap_encodings_share(&type->held[counter], encoding) &
				  BIT(counter);
	return usable & encoding->counters & type->counters;
}

static void close_meter(struct meter *meter)
{
	pmutap_measurement_close(meter->measurement);
	free(meter->before);
	free(meter->after);
}

static int open_meter(const struct session *session, const struct verify_probe *probe,
		      struct meter *meter)
{
	struct pmutap_event events[PMUTAP_NR_COUNTERS] = {};
	struct pmutap_start start = { .events = (uintptr_t)events, .flags = PMUTAP_START_TASKS };
	int result;

	meter->counters = usable_counters(&session->info.type[session->type], &probe->encoding);
	if (!meter->counters)
		return pmutap_fail(EBUSY, "its counters are in use; 'pmutap status' says by whom");
	for (uint32_t left = meter->counters; left; left &= left - 1) {
		struct pmutap_event *event = &events[start.nr_events++];

		event->set = PMUTAP_SET_ALWAYS;
		event->on[session->type] = probe->encoding;
		event->on[session->type].counters = left & -left;
	}
	if (session->prefetchers_off)
		start.prefetch_off = PMUTAP_PREFETCH_ALL;
	result = pmutap_measurement_open(&meter->measurement) ?:
		 pmutap_measurement_start(meter->measurement, &start) ?:
		 pmutap_measurement_attach(meter->measurement, 0, 0);
	if (result)
		return result;
	meter->before = calloc(1, pmutap_samples_size(&start.shape));
	meter->after = calloc(1, pmutap_samples_size(&start.shape));
	return meter->before && meter->after ? 0 : pmutap_fail_memory();
}

static int take_reading(const struct session *session, const struct meter *meter,
			const struct verify_workload *workload, struct verify_reading *reading)
{
	const struct pmutap_shape *shape = pmutap_measurement_shape(meter->measurement);
	const char *flaw = "the thread could not stay on its CPU";
	uint64_t ticks;
	bool ran;
	int result;

	verify_workload_prepare(&session->stage, workload);
	result = pmutap_measurement_snapshot(meter->measurement, meter->before);
	ticks = __rdtsc();
	ran = verify_workload_run(&session->stage, workload);
	ticks = __rdtsc() - ticks;
	result = result ?: pmutap_measurement_snapshot(meter->measurement, meter->after);
	if (result)
		return result;

	for (unsigned int i = 0; i < shape->nr_cpus; i++) {
		const struct pmutap_sample *before = pmutap_samples_cpu(shape, meter->before, i);
		const struct pmutap_sample *after = pmutap_samples_cpu(shape, meter->after, i);
		unsigned int event = 0;

		if (after->id != session->stage.cpu || !ran || sched_getcpu() != after->id ||
		    pmutap_flags_quality(after->flags & ~PMUTAP_SAMPLE_PREFETCH, &flaw))
			continue;
		*reading = (struct verify_reading){ .counters = meter->counters, .ticks = ticks };
		for (uint32_t left = meter->counters; left; left &= left - 1, event++)
			reading->count[__builtin_ctz(left)] = after->value[event] -
							      before->value[event];
		return 0;
	}
	return pmutap_fail(EIO, "%s", flaw);
}

/* Runs the workloads that have no good reading yet. Of two readings, the closer one is kept. */
static void measure(struct session *session, struct verify_probe *probe)
{
	const struct verify_trial *trial = &session->trial;
	struct meter meter = {};
	int result = 0;

	for (unsigned int i = 0; i < NR_WORKLOADS && !result && !*probe->obstacle; i++) {
		struct verify_reading *reading = &probe->readings[i], earlier = *reading;
		double excess;

		if (!verify_applies(trial, probe, i))
			continue;
		excess = verify_excess(trial, probe, i);
		if (earlier.counters && !excess)
			continue;
		if (!meter.measurement)
			result = open_meter(session, probe, &meter);
		result = result ?: take_reading(session, &meter, &verify_workloads[i], reading);
		if (earlier.counters && verify_excess(trial, probe, i) > excess)
			*reading = earlier;
	}
	if (result)
		snprintf(probe->obstacle, sizeof(probe->obstacle), "%s", pmutap_errmsg());
	close_meter(&meter);
}

static void begin_trial(struct session *session, unsigned int type, bool lacks_l3)
{
	const struct pmutap_machine *machine = &session->report->machine;
	bool has_both_kinds = session->kinds[type][!lacks_l3].exists;
	struct verify_trial *trial = &session->trial;

	session->type = type;
	session->stage = (struct verify_stage){
		.cpu = session->kinds[type][lacks_l3].cpu,
		.outer_l1 = machine->design[type]->outer_l1,
		.system_cache = system_cache_bytes(machine->model),
	};
	memset(trial, 0, sizeof(*trial));
	snprintf(trial->pmu, sizeof(trial->pmu), "%s%s", pmutap_role_name(machine->role[type]),
		 lacks_l3 && has_both_kinds ? " without L3" : "");
	trial->lacks_l3 = lacks_l3;
	trial->side_lines = verify_side_lines(machine->model);
	trial->counters = machine->info.type[type].counters;
	trial->prefetchers_off = session->prefetchers_off && machine->info.type[type].prefetchers;
	trial->hidden_prefetchers = machine->design[type]->hidden_prefetchers;
}

static int test_kind(struct session *session, unsigned int type, bool lacks_l3)
{
	int cpu = session->kinds[type][lacks_l3].cpu;
	struct verify_trial *trial = &session->trial;
	bool reachable = cpu >= 0 && verify_pin(cpu);

	begin_trial(session, type, lacks_l3);
	if (reachable)
		verify_stage_set_up(&session->stage, &session->allowed);
	verify_choose_probes(trial, &session->report->machine, type,
			     lacks_l3 || session->stage.cache[AT_L3]);
	for (unsigned int i = 0; reachable && i < NR_WORKLOADS; i++)
		trial->sizes[i] = verify_workload_size(&session->stage, &verify_workloads[i]);
	for (unsigned int i = 0; !reachable && i < trial->nr_probes; i++)
		strcpy(trial->probes[i].obstacle, "this process may run on no core of this kind");

	for (int round = 0; round <= RETRIES; round++)
		for (unsigned int i = 0; i < trial->nr_probes; i++)
			if (!round || verify_may_retry(session->report))
				measure(session, &trial->probes[i]);
	verify_stage_tear_down(&session->stage);
	return verify_judge(trial, session->report) ? 0 : pmutap_fail_memory();
}

/* Takes the last CPU of each kind, as the first ones get most interrupts. */
static int find_cpus(struct session *session)
{
	const struct pmutap_shape *shape = pmutap_measurement_shape(session->holder);
	const struct pmutap_model *model = session->report->machine.model;
	void *samples = malloc(pmutap_samples_size(shape));
	int result = samples ? pmutap_measurement_snapshot(session->holder, samples) :
			       pmutap_fail_memory();

	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++) {
		session->kinds[type][false].cpu = -1;
		session->kinds[type][true].cpu = -1;
	}
	for (unsigned int i = 0; !result && i < shape->nr_cpus; i++) {
		const struct pmutap_sample *sample = pmutap_samples_cpu(shape, samples, i);
		struct kind *kind;

		if (sample->flags & PMUTAP_SAMPLE_OFFLINE)
			continue;
		kind = &session->kinds[sample->core_type][topology_lacks_l3(model, sample->id)];
		kind->exists = true;
		if (cpu_mask_has(&session->allowed, sample->id))
			kind->cpu = sample->id;
	}
	free(samples);
	return result;
}

static int start_holder(struct session *session, const char *name)
{
	struct verify_report *report = session->report;
	struct pmutap_event event = { .set = PMUTAP_SET_ALWAYS, .label = "instructions:u" };
	struct pmutap_start start = { .events = (uintptr_t)&event, .nr_events = 1,
				      .flags = PMUTAP_START_TASKS };

	for (unsigned int type = 0; type < report->machine.info.nr_types; type++) {
		uint32_t counters = report->machine.info.type[type].counters;

		event.on[type].config = PMUTAP_CODE_INSTRUCTIONS | PMUTAP_CONFIG_USER;
		event.on[type].counters = (counters & PMUTAP_FIXED(0)) | PMUTAP_ALL_GENERAL;
	}
	if (name && strlen(name) >= sizeof(start.name))
		return pmutap_fail(EINVAL, "--name takes at most %zu characters",
				   sizeof(start.name) - 1);
	if (name) {
		strcpy(start.name, name);
		start.period_ns = PAGES_PERIOD;
	}
	start.prefetch_off = PMUTAP_PREFETCH_ALL;
	session->prefetchers_off = !pmutap_measurement_start(session->holder, &start);
	if (!session->prefetchers_off) {
		int result;

		snprintf(report->prefetch_note, sizeof(report->prefetch_note), "%s",
			 pmutap_errmsg());
		start.prefetch_off = 0;
		start.error = (struct pmutap_error){};
		result = pmutap_measurement_start(session->holder, &start);
		if (result)
			return result;
	}
	return pmutap_measurement_attach(session->holder, 0, 0) ?:
	       pmutap_measurement_info(session->holder, &session->info) ?: find_cpus(session);
}

static int test_all(struct session *session, const char *name)
{
	struct verify_report *report = session->report;
	int result = pmutap_measurement_open(&session->holder) ?:
		     pmutap_measurement_info(session->holder, &session->info);

	if (result)
		return result;
	pmutap_machine_from_info(&report->machine, &session->info);
	result = start_holder(session, name);
	for (unsigned int type = 0; !result && type < session->info.nr_types; type++) {
		const struct kind *kinds = session->kinds[type];

		/* A type whose CPUs are all offline still gets its rows, as untested. */
		if (kinds[false].exists || !kinds[true].exists)
			result = test_kind(session, type, false);
		if (!result && kinds[true].exists)
			result = test_kind(session, type, true);
	}
	return result ?: verify_controller(report, &session->allowed);
}

int verify_run(struct verify_report *report, const char *name)
{
	struct session *session = calloc(1, sizeof(*session));
	int result;

	*report = (struct verify_report){};
	if (!session)
		return pmutap_fail_memory();
	session->report = report;
	clock_gettime(CLOCK_MONOTONIC, &report->start);
	if (sched_getaffinity(0, sizeof(session->allowed), (cpu_set_t *)&session->allowed)) {
		result = pmutap_fail(errno, "cannot tell which CPUs this process may use: %m");
	} else {
		result = test_all(session, name);
		verify_confine(&session->allowed);
	}
	pmutap_measurement_close(session->holder);
	free(session);
	return result;
}
