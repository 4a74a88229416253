// SPDX-License-Identifier: MIT
/* Which CPUs and threads are added up, and what their aggregates are called. */
#include <stdlib.h>
#include <string.h>

#include "run/state.h"

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = *(void * const *)left, *b = *(void * const *)right;

	for (size_t i = 0; i < ARRAY_SIZE(a->key); i++)
		if (a->key[i] != b->key[i])
			return a->key[i] < b->key[i] ? -1 : 1;
	return 0;
}

static struct group *new_group(const struct run *run, const struct group *model)
{
	struct group *group;

	group = calloc(1, sizeof(*group) + run_nr_values(run) * sizeof(struct run_value));
	if (!group)
		return NULL;
	*group = *model;
	group->aggregate.value = (struct run_value *)(group + 1);
	for (unsigned int type = 0; type < run_nr_types(run); type++)
		group->aggregate.on[type] = group->aggregate.value +
			(run_nr_types(run) > 1 ? (1 + type) * run->list.nr_events : 0);
	return group;
}

static void sort_groups(struct groups *groups)
{
	if (groups->nr_sorted < groups->nr)
		qsort(groups->list, groups->nr, sizeof(*groups->list), compare_groups);
	groups->nr_sorted = groups->nr;
}

/* Searches the groups that were there at the last sort. */
static struct group *find_group(const struct groups *groups, const struct group *model)
{
	struct group **found;

	if (!groups->nr_sorted)
		return NULL;
	found = bsearch(&model, groups->list, groups->nr_sorted, sizeof(*groups->list),
			compare_groups);
	return found ? *found : NULL;
}

static struct group *add_group(struct run *run, const struct group *model)
{
	struct groups *groups = &run->groups;
	struct run_aggregate **last;
	struct group *group;

	if (groups->nr == groups->room) {
		unsigned int room = 2 * groups->room ?: 16;
		void *list = reallocarray(groups->list, room, sizeof(*groups->list));

		if (!list)
			return NULL;
		groups->list = list;
		groups->room = room;
	}
	group = new_group(run, model);
	if (!group)
		return NULL;
	last = &groups->list[groups->nr];
	*last = &group->aggregate;
	if (groups->nr_sorted == groups->nr && (!groups->nr || compare_groups(last - 1, last) < 0))
		groups->nr_sorted++;
	groups->nr++;
	return group;
}

static void describe(struct group *group, enum run_aggregation kind, unsigned int cpu, int socket)
{
	struct run_aggregate *aggregate = &group->aggregate;
	const size_t size = sizeof(aggregate->name);
	int *key = group->key;

	*group = (struct group){ .aggregate = { .kind = kind, .socket = socket } };
	switch (kind) {
	case RUN_PER_CPU:
		key[1] = cpu;
		aggregate->id = cpu;
		aggregate->socket = -1;
		snprintf(aggregate->name, size, "CPU%u", cpu);
		break;
	case RUN_PER_NODE:
		key[1] = topology_node(cpu);
		aggregate->id = key[1];
		snprintf(aggregate->name, size, "N%d", key[1]);
		break;
	case RUN_PER_CORE:
		key[1] = socket;
		key[2] = topology_die(cpu);
		key[3] = topology_core(cpu);
		aggregate->id = key[3];
		snprintf(aggregate->name, size, "S%d-D%d-C%d", socket, key[2], key[3]);
		break;
	case RUN_PER_DIE:
		key[1] = socket;
		key[2] = topology_die(cpu);
		aggregate->id = key[2];
		snprintf(aggregate->name, size, "S%d-D%d", socket, key[2]);
		break;
	default:
		key[0] = 1;	/* after any threads */
		key[1] = socket;
		aggregate->id = socket;
		snprintf(aggregate->name, size, "S%d", socket);
	}
}

static bool has_controller_event(const struct run *run)
{
	for (unsigned int i = 0; i < run->list.nr_events; i++)
		if (run->list.events[i].source == PMUTAP_SOURCE_IMC)
			return true;
	return false;
}

static int place(struct run *run, unsigned int cpu, bool controller_event)
{
	enum run_aggregation kind = run->options.aggregation;
	bool by_place = kind != RUN_ALL && kind != RUN_PER_CPU && kind != RUN_PER_THREAD;
	struct groups *groups = &run->groups;
	struct group model, *group;
	uint32_t new_socket = 0;
	int socket = -1;

	cpu_mask_add(&groups->placed, cpu);
	if (groups->total)
		groups->total->aggregate.nr_cpus++;
	if (by_place || run->options.cpus || (controller_event && kind != RUN_ALL))
		socket = topology_socket(cpu);
	if (socket >= 0 && socket < PMUTAP_MAX_SOCKETS)
		new_socket = BIT(socket) & ~groups->sockets;
	groups->sockets |= new_socket;
	/* Beside threads, a socket has a group only to show its controller. */
	if (kind == RUN_ALL || (kind == RUN_PER_THREAD && !new_socket))
		return 0;

	describe(&model, kind == RUN_PER_THREAD ? RUN_PER_SOCKET : kind, cpu, socket);
	sort_groups(groups);
	group = find_group(groups, &model) ?: add_group(run, &model);
	if (!group)
		return pmutap_fail_memory();
	group->aggregate.nr_cpus++;
	group->sockets |= new_socket;
	if (kind != RUN_PER_THREAD)
		groups->of_cpu[cpu] = group;
	return 0;
}

int groups_place_cpu(struct run *run, unsigned int cpu)
{
	return place(run, cpu, has_controller_event(run));
}

/* An offline CPU has no topology, so those that are online are placed before counting. */
int groups_open(struct run *run)
{
	static const struct group all = {
		.aggregate = { .kind = RUN_ALL, .name = "all", .socket = -1 },
		.sockets = UINT32_MAX,
	};
	const struct run_options *options = &run->options;
	bool controller_event = has_controller_event(run);
	struct groups *groups = &run->groups;
	struct cpu_mask online;
	int err = topology_online(&online);

	if (err)
		return err;
	groups->of_cpu = calloc(TOPOLOGY_MAX_CPUS, sizeof(*groups->of_cpu));
	if (!groups->of_cpu)
		return pmutap_fail_memory();
	if (options->aggregation == RUN_ALL || options->with_total) {
		groups->total = new_group(run, &all);
		if (!groups->total)
			return pmutap_fail_memory();
	}
	for_each_cpu(cpu, &online) {
		if (options->cpus && !cpu_mask_has(&run->cpus, cpu))
			continue;
		err = place(run, cpu, controller_event);
		if (err)
			return err;
	}
	if (cpu_mask_next(&groups->placed, 0) == TOPOLOGY_MAX_CPUS)
		return pmutap_fail(EINVAL, "-C %s names no CPU that is online; lscpu lists them",
				   options->cpus);
	run->whole_cores = !run_counts_tasks(run) &&
			   (!options->cpus || topology_whole_cores(&groups->placed));
	return 0;
}

void groups_name_thread(struct group *group, const struct pmutap_row *row)
{
	snprintf(group->aggregate.name, sizeof(group->aggregate.name), "%.*s-%d",
		 PMUTAP_COMM_SIZE, row->comm, row->tid);
}

struct group *groups_of_thread(struct run *run, const struct pmutap_row *row)
{
	const struct group model = {
		.aggregate = { .kind = RUN_PER_THREAD, .id = row->tid, .socket = -1 },
		.key = { 0, row->tid },
	};

	return find_group(&run->groups, &model) ?: add_group(run, &model);
}

struct cell *groups_new_cell(struct run *run, struct group *group, unsigned int type)
{
	unsigned int nr_events = run->list.nr_events;
	struct slices *slices;
	struct cell *cell;

	cell = calloc(1, sizeof(*cell) + nr_events * (NR_SPANS * sizeof(*slices) + sizeof(*cell->last)) +
			 (nr_events + run->layout.nr_sets) * sizeof(uint64_t));
	if (!cell)
		return NULL;
	slices = (struct slices *)(cell + 1);
	for (unsigned int span = 0; span < NR_SPANS; span++, slices += nr_events)
		cell->sums[span].event = slices;
	cell->last = (struct slice *)slices;
	cell->slice_count = (uint64_t *)(cell->last + nr_events);
	cell->slice_ns = cell->slice_count + nr_events;
	group->aggregate.types |= BIT(type);
	group->cell[type] = cell;
	return cell;
}

void groups_drop_cells(struct run *run)
{
	struct group *group;

	for_each_group(group, run) {
		for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++) {
			free(group->cell[type]);
			group->cell[type] = NULL;
		}
	}
}

void groups_publish(struct run *run)
{
	struct run_report *report = &run->report;
	struct groups *groups = &run->groups;

	sort_groups(groups);
	report->total = groups->total ? &groups->total->aggregate : NULL;
	report->aggregate = run->options.aggregation == RUN_ALL ? &report->total : groups->list;
	report->nr_aggregates = run->options.aggregation == RUN_ALL ? 1 : groups->nr;
}

void groups_close(struct run *run)
{
	struct group *group;

	groups_drop_cells(run);
	for_each_group(group, run) {
		free(group->means);
		free(group);
	}
	free(run->groups.list);
	free(run->groups.of_cpu);
	run->groups = (struct groups){};
}
