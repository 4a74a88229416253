// SPDX-License-Identifier: MIT
#include <string.h>

#include "events/plan.h"
#include "events/text.h"

static void print_event(const struct pmutap_machine *machine, const struct pmutap_spec *spec,
			const struct pmutap_event *event, int width, FILE *out)
{
	char text[512] = "";

	for (unsigned int type = 0; type < machine->info.nr_types; type++) {
		const struct pmutap_encoding *on = &event->on[type];

		if (machine->info.nr_types > 1)
			pmutap_append(text, sizeof(text), "%s%s: ", type ? "; " : "",
				      pmutap_role_name(machine->role[type]));
		if (!on->counters) {
			pmutap_append(text, sizeof(text), "not supported");
			continue;
		}
		pmutap_append(text, sizeof(text), "config 0x%llx, ", spec->origin[type].config);
		if (on->extra)
			pmutap_append(text, sizeof(text), "%s 0x%llx, ",
				      on->extra == PMUTAP_EXTRA_OFFCORE ? "offcore" : "frontend",
				      on->extra_value);
		pmutap_append(text, sizeof(text), "counter%s ", powerof2(on->counters) ? "" : "s");
		pmutap_append_counters(text, sizeof(text), on->counters);
	}
	fprintf(out, "  %-*s  %s\n", width, spec->label,
		spec->kind == PMUTAP_KIND_CORE ? text : "software");
}

static void print_set(const struct pmutap_plan *plan, const struct pmutap_list *list,
		      unsigned int set, int width, FILE *out)
{
	bool first = true;

	for (unsigned int i = 0; i < list->nr_events; i++) {
		const struct pmutap_spec *spec = &list->events[i];
		const struct pmutap_event *event =
			plan->index[i] < 0 ? NULL : &plan->events[plan->index[i]];

		if (spec->unsupported || (event ? event->set : PMUTAP_SET_ALWAYS) != set)
			continue;
		if (first && set != PMUTAP_SET_ALWAYS)
			fprintf(out, "Set %u:\n", set + 1);
		else if (first)
			fputs(plan->nr_sets ? "Always:\n" : "Set 1:\n", out);
		first = false;
		if (event)
			print_event(list->machine, spec, event, width, out);
		else
			fprintf(out, "  %-*s  %s\n", width, spec->label,
				spec->source == PMUTAP_SOURCE_IMC ? "memory controller" :
								    "wall time");
	}
}

void pmutap_plan_print(const struct pmutap_plan *plan, const struct pmutap_list *list, FILE *out)
{
	const char *heading = "Not supported:\n";
	int width = 0;

	for (unsigned int i = 0; i < list->nr_events; i++)
		width = MAX(width, (int)strlen(list->events[i].label));
	if (plan->nr_sets)
		fprintf(out, "%u sets, which take turns on the counters\n", plan->nr_sets);
	else
		fputs("1 set, which counts all the time\n", out);

	print_set(plan, list, PMUTAP_SET_ALWAYS, width, out);
	for (unsigned int set = 0; set < plan->nr_sets; set++)
		print_set(plan, list, set, width, out);
	for (unsigned int i = 0; i < list->nr_events; i++) {
		if (!list->events[i].unsupported)
			continue;
		fprintf(out, "%s  %-*s  %s\n", heading, width, list->events[i].label,
			list->events[i].unsupported);
		heading = "";
	}
}
