// SPDX-License-Identifier: MIT
/* The figures that perf derives from its generic events. */
#include <string.h>

#include "cli/stat.h"
#include "events/util.h"

#define MODES	(PMUTAP_CONFIG_USER | PMUTAP_CONFIG_KERNEL)

/* Names are lists of synonyms, each followed by a space. */
#define CYCLES	"cycles cpu-cycles "

struct stat_ratio {
	const char *names;
	const char *divisor;
	const char *unit;
	bool percent;
};

static const struct stat_ratio ratios[] = {
	{ "instructions ", CYCLES, "insn per cycle", false },
	{ "branch-misses ", "branches branch-instructions ", "of all branches", true },
	{ "cache-misses ", "cache-references ", "of all cache refs", true },
	{ "stalled-cycles-frontend idle-cycles-frontend ", CYCLES, "frontend cycles idle", true },
	{ "stalled-cycles-backend idle-cycles-backend ", CYCLES, "backend cycles idle", true },
	{ "L1-dcache-load-misses ", "L1-dcache-loads ", "of all L1-dcache accesses", true },
	{ "L1-icache-load-misses ", "L1-icache-loads ", "of all L1-icache accesses", true },
	{ "LLC-load-misses ", "LLC-loads ", "of all LL-cache accesses", true },
	{ "dTLB-load-misses ", "dTLB-loads ", "of all dTLB cache accesses", true },
	{ "iTLB-load-misses ", "iTLB-loads ", "of all iTLB cache accesses", true },
};

/* These two are divided by time; any other event gets a rate if there is a clock. */
static const struct stat_ratio frequency = { .unit = "GHz" };
static const struct stat_ratio utilization = { .unit = "CPUs utilized" };

/* Whether @spec was written as one of @names, apart from a PMU and modifiers. */
static bool is_one_of(const struct pmutap_spec *spec, const char *names)
{
	const char *slash = strchr(spec->label, '/');
	const char *name = slash ? slash + 1 : spec->label;
	size_t length = strcspn(name, ":/");

	for (; *names; names = strchr(names, ' ') + 1)
		if (!strncasecmp(names, name, length) && names[length] == ' ')
			return true;
	return false;
}

static bool is_clock(const struct pmutap_spec *spec)
{
	return spec->source == PMUTAP_SOURCE_CPU && spec->kind == PMUTAP_KIND_TIME;
}

static bool same_modes(const struct pmutap_spec *a, const struct pmutap_spec *b)
{
	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
		if (a->on[type].counters && b->on[type].counters)
			return !((a->on[type].config ^ b->on[type].config) & MODES);
	return false;
}

/* One from the event's own group is the best. */
static int find_divisor(const struct stat_state *stat, const struct stat_event *event)
{
	int found = -1;

	for (unsigned int i = 0; i < stat->nr_events; i++) {
		const struct pmutap_spec *other = stat->events[i].spec;

		if (!same_modes(event->spec, other) || !is_one_of(other, event->ratio->divisor))
			continue;
		if (other->group == event->spec->group)
			return i;
		if (found < 0)
			found = i;
	}
	return found;
}

int stat_ratios_bind(struct stat_state *stat)
{
	int clock = -1, err = 0;

	for (unsigned int i = stat->nr_events; i--;)
		if (is_clock(stat->events[i].spec))
			clock = i;
	for (unsigned int i = 0; !err && i < stat->nr_events; i++) {
		struct stat_event *event = &stat->events[i];

		event->divisor = clock;
		if (is_clock(event->spec))
			event->ratio = &utilization;
		else if (is_one_of(event->spec, CYCLES))
			event->ratio = &frequency;
		for (size_t r = 0; !event->ratio && r < ARRAY_SIZE(ratios); r++) {
			if (!is_one_of(event->spec, ratios[r].names))
				continue;
			event->ratio = &ratios[r];
			event->divisor = find_divisor(stat, event);
			if (event->divisor >= 0)
				err = run_keep_together(stat->run,
							(unsigned int[]){ i, event->divisor }, 2);
		}
	}
	return err;
}

static struct stat_metric rate(double per_second)
{
	static const char * const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;

	for (; per_second > 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		per_second /= 1000;
	return (struct stat_metric){ .value = per_second, .unit = units[unit], .decimals = 3 };
}

void stat_ratio_compute(const struct stat_state *stat, const struct stat_event *event, int type,
			struct stat_row *row)
{
	const struct stat_ratio *ratio = event->ratio;
	const struct run_value *value, *divisor;
	double quotient;

	row->metric.unit = NULL;
	if (event->divisor < 0 || row->value.quality == PMUTAP_UNAVAILABLE)
		return;
	value = &stat_values(row->aggregate, type)[event - stat->events];
	if (ratio == &utilization) {
		quotient = (double)value->count / stat->report->elapsed_ns;
		row->metric = (struct stat_metric){ quotient, ratio->unit, 3, false };
		return;
	}
	/* The row's quality is all that a reader sees, so the divisor must not be much worse. */
	divisor = &stat_values(row->aggregate, type)[event->divisor];
	if (!divisor->count || divisor->quality > MAX(value->quality, PMUTAP_ESTIMATED))
		return;
	quotient = (double)value->count / divisor->count;
	if (!ratio)
		row->metric = rate(quotient * event->spec->scale * NSEC_PER_SEC);
	else if (ratio == &frequency)
		row->metric = (struct stat_metric){ quotient, ratio->unit, 3, false };
	else if (!ratio->percent)
		row->metric = (struct stat_metric){ quotient, ratio->unit, 2, false };
	else if (quotient <= 1)
		row->metric = (struct stat_metric){ 100 * quotient, ratio->unit, 2, true };
}
