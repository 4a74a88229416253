// SPDX-License-Identifier: MIT
/* What the tool makes of real machines, and of CPUs whose further MSRs the module does not know. */
#include "../../kmod/tests/real-cpus.h"
#include "lib/events.h"

#define ARCHITECTURAL \
	"cycles,instructions,ref-cycles,branches,branch-misses,cache-references,cache-misses"

/* Describes a machine as the module does, with one type for each id. Returns the core's type. */
static unsigned int add_core(struct pmutap_info *info, const struct real_core *core)
{
	unsigned int type = 0;

	while (type < info->nr_types && info->type[type].id != core->id)
		type++;
	info->nr_types = MAX(info->nr_types, type + 1);
	info->type[type].id = core->id;
	return type;
}

static void test_real_cpu(const struct real_cpu *cpu)
{
	struct pmutap_info info = { .family = 6, .model = cpu->model, .stepping = cpu->stepping };
	const struct real_core *core;

	for_each_real_core(core, cpu) {
		unsigned int type = add_core(&info, core);
		const struct pmutap_design *design;
		__u32 counters;

		pmutap_machine_from_info(&machine, &info);
		design = machine.design[type];
		counters = design->counters | design->counters_no_smt;
		tap_ok(!strcmp(design->name, core->design->name) &&
		       !strcmp(pmutap_role_name(machine.role[type]), core->pmu) &&
		       design->config_bits == core->design->new_fields &&
		       !(core->general & ~counters) && counters >> PMUTAP_NR_GENERAL == core->fixed,
		       "%s (6-%X): %s is %s", cpu->brand, cpu->model, core->pmu, core->design->name);
	}
}

static void test_spelling(const char *text, unsigned int family, unsigned int model)
{
	tap_ok(!pmutap_machine_from_text(&machine, text) && machine.info.family == family &&
	       machine.info.model == model, "%s is model %X of family %u", text, model, family);
}

/* Bartlett Lake is in no map file, and is not hybrid. The E-cores' list has no L1D.REPLACEMENT. */
static void test_bartlett_lake(void)
{
	use_cpu("6-D7");
	tap_ok(!parse("cpu/l1d.replacement/") && list.events->on[0].config == (0x151 | LEVELS),
	       "Bartlett Lake has the events of Raptor Lake's P-cores");
}

static bool all_counted(const char *events)
{
	tap_require(!parse(events));
	for (unsigned int i = 0; i < list.nr_events; i++)
		for (unsigned int type = 0; type < machine.info.nr_types; type++)
			if (!list.events[i].on[type].counters)
				return false;
	return true;
}

static void expect_refusal(const char *cpu, const char *event, const char *reason)
{
	tap_ok(!parse(event) && list.events->unsupported && strstr(list.events->unsupported, reason),
	       "%s: %s is refused with '%s'", cpu, event, reason);
}

/* Linux 7.3 has the codes, in intel_pnc_extra_regs and intel_arw_extra_regs. */
static void test_other_families(void)
{
	use_cpu("18-1");
	tap_ok(all_counted(ARCHITECTURAL), "Nova Lake counts the architectural events");
	expect_refusal("Nova Lake", "cpu_core/event=0xd6,umask=1/", "off-module");
	expect_refusal("Nova Lake", "cpu_atom/event=0xb7,umask=4/", "off-module");

	use_cpu("19-1");
	tap_ok(all_counted(ARCHITECTURAL), "Diamond Rapids counts the architectural events");
	expect_refusal("Diamond Rapids", "r14f", "off-module");
	expect_refusal("Diamond Rapids", "cpu/event=0x2a,umask=1,offcore_rsp=0x10001/", "off-module");
	expect_refusal("Diamond Rapids", "LLC-load-misses", "does not know");
}

static void test_unknown_family(void)
{
	struct pmutap_info info = { .family = 30, .model = 0x3c, .nr_types = 1 };

	info.type[0].counters = 0x0700ff;
	info.type[0].config_bits = 0xffffffff;
	pmutap_machine_from_info(&machine, &info);
	tap_ok(all_counted(ARCHITECTURAL), "an unknown family counts the architectural events");
	expect_refusal("an unknown family", "r12a", "offcore response MSRs");
	expect_refusal("an unknown family", "r1b7", "offcore response MSRs");
}

int main(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(real_cpus); i++)
		test_real_cpu(&real_cpus[i]);
	test_spelling("18-3", 18, 3);
	test_spelling("12-3", 18, 3);
	test_spelling("GenuineIntel-19-1-0", 19, 1);
	test_spelling("novalake", 18, 1);
	test_spelling("Wildcat Lake", 6, 0xd5);
	test_bartlett_lake();
	test_other_families();
	test_unknown_family();
	return tap_done();
}
