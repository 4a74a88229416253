// SPDX-License-Identifier: MIT
/*
 * The module starts whatever the planner allows, also beside another measurement.
 *
 * machines: haswell alderlake
 * full-machines: sandybridge-ep broadwell-de sapphirerapids lunarlake partial-pmu meteorlake
 */
#include "events/text.h"
#include "lib/device.h"
#include "lib/events.h"

static void refresh(void)
{
	struct pmutap_info info = raw_info();

	pmutap_machine_from_info(&machine, &info);
}

/* A description that is made up for --cpu must be the one that the module gives. */
static void test_description(void)
{
	struct pmutap_machine real = machine;
	bool same = true;
	char text[32];

	snprintf(text, sizeof(text), "6-%X-%X%s", real.info.model, real.info.stepping,
		 real.info.flags & PMUTAP_INFO_SMT ? "" : "/nosmt");
	use_cpu(text);
	for (unsigned int i = 0; i < real.info.nr_types; i++) {
		const struct pmutap_core_type *is = &real.info.type[i];
		unsigned int index = real.role[i] ? real.role[i] - PMUTAP_ROLE_CORE : 0;
		const struct pmutap_core_type *made = &machine.info.type[index];

		same &= made->counters == is->counters && made->extras == is->extras &&
			made->config_bits == is->config_bits &&
			!memcmp(made->extra_bits, is->extra_bits, sizeof(is->extra_bits));
	}
	tap_ok(same && machine.info.nr_types == real.info.nr_types &&
		       machine.info.imc_kind == real.info.imc_kind,
	       "--cpu %s describes this machine", text);
	tap_ok(!pmutap_machine_from_text(&machine, NULL) &&
	       machine.model == real.model, "and so does CPUID");
}

static void random_list(unsigned int nr_events)
{
	static const char *const common[] = {
		"cycles",     "instructions", "ref-cycles", "LLC-loads",  "LLC-load-misses",
		"LLC-stores", "r148",	      "branches",   "task-clock",
	};
	static const char *const modifiers[] = { "", "", "", "", ":u", ":k", ":D" };

	pmutap_list_free(&list);
	while (list.nr_events < nr_events) {
		bool group = !(random() % 5);
		char text[512] = "";

		for (int i = 0; i <= group; i++) {
			struct pmutap_table table = table_of(random() % machine.info.nr_types);
			const char *listed =
				pmutap_entry_name(&table.entries[random() % table.nr_entries]);

			pmutap_append(text, sizeof(text), "%s%s%s%s", i ? "," : group ? "{" : "",
				      random() % 3 ? listed : common[random() % ARRAY_SIZE(common)],
				      modifiers[random() % ARRAY_SIZE(modifiers)], i ? "}" : "");
		}
		tap_require(!pmutap_list_parse(&list, text));
	}
}

static unsigned int nr_started, nr_rotating, nr_failed;

/* Returns whether the measurement runs. With @pass, it is the last set alone. */
static bool start_random(struct raw *raw, unsigned int nr_events, bool pass)
{
	struct pmutap_event events[32];
	struct pmutap_plan plan;
	int code;

	refresh();
	random_list(nr_events);
	if (pmutap_plan_make(&plan, &list, NULL, 0) || !plan.nr_events) {
		pmutap_plan_free(&plan);
		return false;
	}
	pmutap_plan_pass(&plan, plan.nr_sets - 1, events);
	code = raw_start(raw, (struct pmutap_start){ .nr_sets = pass ? 0 : plan.nr_sets },
			 pass ? events : plan.events, plan.nr_events);
	if (code) {
		printf("# reason %u for event %d of:\n", raw->start.error.reason,
		       raw->start.error.event);
		for (unsigned int i = 0; i < plan.nr_events; i++)
			printf("#   %s in set %u\n", plan.events[i].label, plan.events[i].set);
	}
	nr_started += !code;
	nr_failed += !!code;
	nr_rotating += !code && plan.nr_sets;
	pmutap_plan_free(&plan);
	return !code;
}

int main(void)
{
	unsigned int rounds = is_full_run() ? 1500 : 100;
	static struct raw first, second;

	tap_require(write_file(WATCHDOG, "0"));
	refresh();
	if (!(machine.info.flags & PMUTAP_INFO_GUEST))
		test_description();
	for (unsigned int round = 0; round < rounds; round++) {
		bool held;

		srandom(round + 1);
		held = round % 4 && start_random(&first, round % 4, false);
		if (start_random(&second, 4 + random() % 14, !(round % 5)))
			close(second.fd);
		if (held)
			close(first.fd);
	}
	tap_ok(!nr_failed && nr_rotating > rounds / 10, "%u plans started, %u of them with sets",
	       nr_started, nr_rotating);
	return tap_done();
}
