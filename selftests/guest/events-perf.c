// SPDX-License-Identifier: MIT
/*
 * perf reads each event's text, and Linux's own driver programs it. The registers
 * must then hold what pmutap makes of the same text.
 *
 * machines: haswell alderlake
 * full-machines: sandybridge-ep broadwell-de skylake-sp icelake-sp sapphirerapids lunarlake
 * full-kernels:
 */
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "events/generic.h"
#include "events/text.h"
#include "lib/device.h"
#include "lib/events.h"

#define ENABLE		BIT(22)
#define INTERRUPT	BIT(20)

/* perf's own lists are older than the catalogue. Patterns match "MACHINE EVENT". */
static const struct difference {
	const char *pattern;
	const char *why;
} differences[] = {
	{ "@(sapphirerapids |alderlake cpu_core/)arith.idiv_active?(/)",
	  "Intel has since added a cmask of 1, to count cycles" },
	{ "broadwell-de l2_rqsts.@(code_rd|demand_data_rd|l2_pf|rfo)_hit",
	  "Intel has since added bit 7 to the umask" },
	{ "broadwell-de uops_retired.total_cycles", "Intel has since raised the cmask from 10 to 16" },
	{ "broadwell-de inst_retired.prec_dist",
	  "Intel allows counter 1 only; Linux enforces that on Broadwell only for sampling" },
};

/* The offcore masks that Linux changed between 6.12, which runs here, and 7.3. */
static const struct change {
	const char *pattern;
	__u64 old, new;		/* 0 if there is no such event */
} changes[] = {
	{ "icelake-sp LLC-loads", 0x3fc0010001, 0x10001 },
	{ "icelake-sp LLC-?(load-)misses", 0x3ffc020001, 0x3fbfc00001 },
	{ "icelake-sp LLC-stores", 0x3fc0010002, 0x3f3ffc0002 },
	{ "icelake-sp LLC-store-misses", 0x3ffc020002, 0x3f3fc00002 },
	{ "icelake-sp node-loads", 0x1fc4000001, 0x104000001 },
	{ "icelake-sp node-load-misses", 0x1ff8000001, 0x730000001 },
	{ "icelake-sp node-stores", 0x1fc4000002, 0x104000002 },
	{ "icelake-sp node-store-misses", 0x1ff8000002, 0x730000002 },
	{ "sapphirerapids node-loads", 0x10c000001, 0x104000001 },
	{ "sapphirerapids node-load-misses", 0x3fb3000001, 0x730000001 },
	{ "alderlake cpu_core/LLC-stores/", 0x3f3ffc0002, 0x10002 },
	{ "alderlake cpu_core/LLC-store-misses/", 0x3f3fc00002, 0x3fbfc00002 },
	{ "alderlake cpu_core/node-loads/", 0x10c000001, 0 },
	{ "alderlake cpu_core/node-load-misses/", 0x3fb3000001, 0 },
	{ "alderlake cpu_atom/LLC-load-misses/", 0x3f04000001, 0x3f84400001 },
	{ "alderlake cpu_atom/LLC-store-misses/", 0x3f04000002, 0x3f84400002 },
	{ "alderlake cpu_atom/ocr.demand_data_rd.l3_hit/", 0x3f803c0001, 0x1f803c0001 },
	{ "alderlake cpu_atom/ocr.demand_rfo.l3_hit/", 0x3f803c0002, 0x1f803c0002 },
	{ "lunarlake cpu_core/LLC-load-misses/", 0x3fbfc00001, 0x9e7fa000001 },
	{ "lunarlake cpu_core/LLC-stores/", 0x3f3ffc0002, 0x10002 },
	{ "lunarlake cpu_core/LLC-store-misses/", 0x3f3fc00002, 0x9e7fa000002 },
	{ "lunarlake cpu_core/node-loads/", 0x10c000001, 0 },
	{ "lunarlake cpu_core/node-load-misses/", 0x3fb3000001, 0 },
	{ "lunarlake cpu_atom/LLC-load-misses/", 0x3f04000001, 0x13fbfc00001 },
	{ "lunarlake cpu_atom/LLC-store-misses/", 0x3f04000002, 0x13fbfc00002 },
};

static const char *const forms[] = {
	"r412e", "r4f2e:u", "branches:k", "cpu/event=0xc4,umask=0,cmask=3,inv,edge/u",
	"cpu/config=0x1d1/", "cpu/branch-misses/", "l1d-read-miss", "LLC-misses", "dTLB-store-miss",
	"{cycles:u,instructions:k}",
};

static char events[100000];

static struct {
	unsigned int equal, changed, absent, refused, explained, wrong;
} tally;

/* What Linux has programmed, as pmutap would write it; a fixed counter has no code. */
static struct pmutap_encoding read_registers(int cpu, const struct pmutap_core_type *core)
{
	uint64_t fixed = msr_read(cpu, 0x38d), enabled = msr_read(cpu, 0x38f);

	for (unsigned int n = 0; n < PMUTAP_NR_FIXED; n++, fixed >>= 4)
		if (fixed & 3)
			return (struct pmutap_encoding){
				.config = (fixed & 1 ? PMUTAP_CONFIG_KERNEL : 0) |
					  (fixed & 2 ? PMUTAP_CONFIG_USER : 0),
				.counters = PMUTAP_FIXED(n),
			};
	for (unsigned int n = 0; n < PMUTAP_NR_GENERAL; n++) {
		uint32_t address = machine.info.pmu_version >= 6 ? 0x1901 + 4 * n : 0x186 + n;
		uint64_t selector = core->counters & enabled & BIT(n) ? msr_read(cpu, address) : 0;

		if (selector & ENABLE)
			return (struct pmutap_encoding){
				.config = selector & ~(ENABLE | INTERRUPT),
				.counters = BIT(n),
			};
	}
	return (struct pmutap_encoding){};
}

/* Returns no counters if Linux refuses the event. @extra says which further MSR to read. */
static struct pmutap_encoding program(struct perf_event_attr *attr, unsigned int type, __u32 extra)
{
	int cpu = machine.role[type] == PMUTAP_ROLE_ATOM ? 2 : 0;
	struct pmutap_encoding found = {};
	int fd;

	tap_require(move_to(cpu));
	fd = syscall(SYS_perf_event_open, attr, -1, cpu, -1, 0);
	if (fd < 0)
		return found;
	found = read_registers(cpu, &machine.info.type[type]);
	if (extra)
		found.extra_value = msr_read(cpu, extra == PMUTAP_EXTRA_OFFCORE ? 0x1a6 : 0x3f7);
	close(fd);
	return found;
}

static const struct change *find_change(const char *subject)
{
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++)
		if (!fnmatch(changes[i].pattern, subject, FNM_EXTMATCH))
			return &changes[i];
	return NULL;
}

static void judge_change(const struct change *change, struct perf_event_attr *attr,
			 unsigned int type)
{
	const struct pmutap_encoding *ours = &list.events->on[type];
	struct pmutap_encoding theirs = program(attr, type, PMUTAP_EXTRA_OFFCORE);

	printf("# %s: 0x%llx; perf 0x%llx\n", change->pattern, ours->extra_value,
	       theirs.extra_value);
	if (theirs.extra_value == change->old && ours->extra_value == change->new &&
	    (!change->new || ours->config == theirs.config))
		tally.changed++;
	else
		tally.wrong++;
}

static void judge(const char *name, struct perf_event_attr *attr, unsigned int type)
{
	const struct pmutap_encoding *ours = &list.events->on[type];
	const struct change *change;
	struct pmutap_encoding theirs;
	char subject[512];
	__u64 mask;

	snprintf(subject, sizeof(subject), "%s %s", getenv("PMUTAP_MACHINE"), name);
	change = find_change(subject);
	if (change) {
		judge_change(change, attr, type);
		return;
	}
	theirs = program(attr, type, ours->extra);
	mask = theirs.counters & PMUTAP_ALL_FIXED ? LEVELS : ~0ULL;
	if (!ours->counters && list.events->origin[type].known) {
		/* events-catalogue checks the reasons. */
		tally.refused++;
		return;
	}
	if (!ours->counters && !theirs.counters) {
		tally.absent++;
		return;
	}
	if (ours->counters & theirs.counters && !((ours->config ^ theirs.config) & mask) &&
	    ours->extra_value == theirs.extra_value) {
		tally.equal++;
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(differences); i++) {
		if (!fnmatch(differences[i].pattern, subject, FNM_EXTMATCH)) {
			printf("# %s: %s\n", name, differences[i].why);
			tally.explained++;
			return;
		}
	}
	printf("# %s: 0x%llx 0x%llx on 0x%x; perf 0x%llx 0x%llx on 0x%x\n", name, ours->config,
	       ours->extra_value, ours->counters, theirs.config, theirs.extra_value,
	       theirs.counters);
	tally.wrong++;
}

static __u64 field(const char *line, const char *key)
{
	const char *found = strstr(line, key);

	return found ? strtoull(found + strlen(key), NULL, 0) : 0;
}

/* A line of "perf evlist -v": NAME: type: 4, size: 128, config: 0x412e, ... */
static void judge_line(char *line)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = field(line, ": type: "),
		.config = field(line, " config: "),
		.config1 = field(line, "config1 }: "),
		.exclude_user = field(line, "exclude_user: "),
		.exclude_kernel = field(line, "exclude_kernel: "),
	};
	char *end = strstr(line, ": ");
	unsigned int type = 0;

	tap_require(end);
	*end = '\0';
	while (machine.role[type] && !strstr(line, pmutap_role_name(machine.role[type])))
		tap_require(++type < machine.info.nr_types);
	if (parse(line)) {
		printf("# %s\n", pmutap_errmsg());
		tally.wrong++;
	} else {
		judge(line, &attr, type);
	}
}

/* Consumes the events that have been added. */
static void compare(const char *title, unsigned int least)
{
	char *line = NULL;
	size_t size = 0;
	FILE *perf;

	memset(&tally, 0, sizeof(tally));
	setenv("EVENTS", events, 1);
	perf = popen("if perf stat record -o /tmp/stat -e \"$EVENTS\" true 2>/tmp/errors;"
		     "then perf evlist -v -i /tmp/stat; else cat /tmp/errors >&2; fi", "r");
	tap_require(perf);
	while (getline(&line, &size, perf) > 0)
		judge_line(line);
	tap_ok(!pclose(perf) && !tally.wrong && tally.equal + tally.changed >= least,
	       "%s: %u equal, %u as in 7.3, %u absent in both, %u refused by pmutap, %u differ for a reason",
	       title, tally.equal, tally.changed, tally.absent, tally.refused, tally.explained);
	free(line);
	events[0] = '\0';
}

static void add_event(const char *name)
{
	pmutap_append(events, sizeof(events), "%s%s", events[0] ? "," : "", name);
}

static void compare_generic(void)
{
	const struct pmutap_generic *generic;

	for (size_t i = 0; (generic = pmutap_generic_at(i)); i++)
		if (pmutap_generic_is_core(generic) && strcmp(generic->name, "slots"))
			add_event(generic->name);
	compare("generic names", 20);
}

static void compare_listed(void)
{
	FILE *perf = popen("perf list --raw-dump pmu", "r");
	unsigned int nr = 0;
	char name[256];

	tap_require(perf);
	while (fscanf(perf, "%255s", name) == 1)
		if (strchr(name, '.') && !parse(name) && list.events->source == SOURCE_CORE &&
		    list.events->name && !list.events->nr_warnings &&
		    (is_full_run() || !(nr++ % 8)))
			add_event(name);
	tap_require(!pclose(perf));
	/* Debian 12's perf is older than Lunar Lake. */
	if (events[0] || strcmp(machine.model->name, "lunarlake"))
		compare("Intel's names", 25);
}

int main(void)
{
	struct pmutap_info info = raw_info();

	pmutap_machine_from_info(&machine, &info);
	list.flags = PMUTAP_PARSE_NO_FAULTS;
	tap_require(write_file(WATCHDOG, "0"));
	compare_generic();
	/* On a hybrid CPU perf has no PMU called "cpu". */
	if (info.nr_types == 1) {
		for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
			add_event(forms[i]);
		compare("raw codes, terms and modifiers", 10);
	}
	compare_listed();
	return tap_done();
}
