// SPDX-License-Identifier: MIT
/*
 * perf's generic events on every core, against Linux 7.3.
 *
 * The figures are those that intel_pmu_init() in arch/x86/events/intel/core.c of Linux 7.3.11
 * leaves in its event maps and extra_regs for each model. "slots" is from its sysfs events.
 */
#include "events/generic.h"
#include "events/span.h"
#include "events/text.h"
#include "lib/events.h"

#define ARCHITECTURAL \
	"cycles=3c instructions=c0 cache-references=4f2e cache-misses=412e branches=c4 " \
	"branch-misses=c5 bus-cycles=13c "

/**
 * struct core - what Linux does on some cores
 * @cores: MODEL in hex; on a hybrid CPU MODEL/0, /1 and /2 for its P-, E- and low-power E-cores
 * @offcore_codes: the event and umask for each offcore MSR
 * @valid_bits: of the two offcore MSRs and the front-end MSR
 * @events: NAME=CONFIG or NAME=CONFIG/MASK, in hex. Linux has none that is not here.
 */
static const struct core {
	const char *cores;
	__u16 offcore_codes[2];
	__u64 valid_bits[PMUTAP_NR_EXTRA_MSRS];
	const char *events;
} cores[] = {
	{
		"2A", { 0x1b7, 0x1bb },
		{ 0x3f807f8fff, 0x3f807f8fff, 0 },
		ARCHITECTURAL
		"stalled-cycles-frontend=180010e stalled-cycles-backend=18001b1 ref-cycles=300 "
		"L1-dcache-loads=f1d0 L1-dcache-load-misses=151 L1-dcache-stores=f2d0 "
		"L1-dcache-store-misses=851 L1-dcache-prefetch-misses=24e "
		"L1-icache-load-misses=280 LLC-loads=1b7/10081 LLC-load-misses=1b7/3fffc00081 "
		"LLC-stores=1b7/10102 LLC-store-misses=1b7/3fffc00102 LLC-prefetches=1b7/10030 "
		"LLC-prefetch-misses=1b7/3fffc00030 dTLB-loads=81d0 dTLB-load-misses=108 "
		"dTLB-stores=82d0 dTLB-store-misses=149 iTLB-loads=1085 iTLB-load-misses=185 "
		"branch-loads=c4 branch-load-misses=c5 node-loads=1b7/1fffc00081 "
		"node-load-misses=1b7/1fff800081 node-stores=1b7/1fffc00102 "
		"node-store-misses=1b7/1fff800102 node-prefetches=1b7/1fffc00030 "
		"node-prefetch-misses=1b7/1fff800030 "
	}, {
		"2D", { 0x1b7, 0x1bb },
		{ 0x3fffff8fff, 0x3fffff8fff, 0 },
		ARCHITECTURAL
		"stalled-cycles-frontend=180010e stalled-cycles-backend=18001b1 ref-cycles=300 "
		"L1-dcache-loads=f1d0 L1-dcache-load-misses=151 L1-dcache-stores=f2d0 "
		"L1-dcache-store-misses=851 L1-dcache-prefetch-misses=24e "
		"L1-icache-load-misses=280 LLC-loads=1b7/10081 LLC-load-misses=1b7/3fffc00081 "
		"LLC-stores=1b7/10102 LLC-store-misses=1b7/3fffc00102 LLC-prefetches=1b7/10030 "
		"LLC-prefetch-misses=1b7/3fffc00030 dTLB-loads=81d0 dTLB-load-misses=108 "
		"dTLB-stores=82d0 dTLB-store-misses=149 iTLB-loads=1085 iTLB-load-misses=185 "
		"branch-loads=c4 branch-load-misses=c5 node-loads=1b7/1fffc00081 "
		"node-load-misses=1b7/1fff800081 node-stores=1b7/1fffc00102 "
		"node-store-misses=1b7/1fff800102 node-prefetches=1b7/1fffc00030 "
		"node-prefetch-misses=1b7/1fff800030 "
	}, {
		"3A", { 0x1b7, 0x1bb },
		{ 0x3f807f8fff, 0x3f807f8fff, 0 },
		ARCHITECTURAL
		"stalled-cycles-frontend=180010e ref-cycles=300 L1-dcache-loads=f1d0 "
		"L1-dcache-load-misses=151 L1-dcache-stores=f2d0 L1-dcache-store-misses=851 "
		"L1-dcache-prefetch-misses=24e L1-icache-load-misses=280 LLC-loads=1b7/10081 "
		"LLC-load-misses=1b7/3fffc00081 LLC-stores=1b7/10102 "
		"LLC-store-misses=1b7/3fffc00102 LLC-prefetches=1b7/10030 "
		"LLC-prefetch-misses=1b7/3fffc00030 dTLB-loads=81d0 dTLB-load-misses=8108 "
		"dTLB-stores=82d0 dTLB-store-misses=149 iTLB-loads=1085 iTLB-load-misses=185 "
		"branch-loads=c4 branch-load-misses=c5 node-loads=1b7/1fffc00081 "
		"node-load-misses=1b7/1fff800081 node-stores=1b7/1fffc00102 "
		"node-store-misses=1b7/1fff800102 node-prefetches=1b7/1fffc00030 "
		"node-prefetch-misses=1b7/1fff800030 "
	}, {
		"3E", { 0x1b7, 0x1bb },
		{ 0x3fffff8fff, 0x3fffff8fff, 0 },
		ARCHITECTURAL
		"stalled-cycles-frontend=180010e ref-cycles=300 L1-dcache-loads=f1d0 "
		"L1-dcache-load-misses=151 L1-dcache-stores=f2d0 L1-dcache-store-misses=851 "
		"L1-dcache-prefetch-misses=24e L1-icache-load-misses=280 LLC-loads=1b7/10081 "
		"LLC-load-misses=1b7/3fffc00081 LLC-stores=1b7/10102 "
		"LLC-store-misses=1b7/3fffc00102 LLC-prefetches=1b7/10030 "
		"LLC-prefetch-misses=1b7/3fffc00030 dTLB-loads=81d0 dTLB-load-misses=8108 "
		"dTLB-stores=82d0 dTLB-store-misses=149 iTLB-loads=1085 iTLB-load-misses=185 "
		"branch-loads=c4 branch-load-misses=c5 node-loads=1b7/1fffc00081 "
		"node-load-misses=1b7/1fff800081 node-stores=1b7/1fffc00102 "
		"node-store-misses=1b7/1fff800102 node-prefetches=1b7/1fffc00030 "
		"node-prefetch-misses=1b7/1fff800030 "
	}, {
		"3C 45 46 3F", { 0x1b7, 0x1bb },
		{ 0x3fffff8fff, 0x3fffff8fff, 0 },
		ARCHITECTURAL
		"ref-cycles=300 L1-dcache-loads=81d0 L1-dcache-load-misses=151 "
		"L1-dcache-stores=82d0 L1-icache-load-misses=280 LLC-loads=1b7/10001 "
		"LLC-load-misses=1b7/3fb8400001 LLC-stores=1b7/10002 "
		"LLC-store-misses=1b7/3fb8400002 dTLB-loads=81d0 dTLB-load-misses=108 "
		"dTLB-stores=82d0 dTLB-store-misses=149 iTLB-loads=6085 iTLB-load-misses=185 "
		"branch-loads=c4 branch-load-misses=c5 node-loads=1b7/1f80400001 "
		"node-load-misses=1b7/1fb8000001 node-stores=1b7/1f80400002 "
		"node-store-misses=1b7/1fb8000002 "
	}, {
		"3D 47 4F 56", { 0x1b7, 0x1bb },
		{ 0x3fffff8fff, 0x3fffff8fff, 0 },
		ARCHITECTURAL
		"ref-cycles=300 L1-dcache-loads=81d0 L1-dcache-load-misses=151 "
		"L1-dcache-stores=82d0 L1-icache-load-misses=280 LLC-loads=1b7/10001 "
		"LLC-load-misses=1b7/1fbc000001 LLC-stores=1b7/10002 "
		"LLC-store-misses=1b7/1fbc000002 dTLB-loads=81d0 dTLB-load-misses=108 "
		"dTLB-stores=82d0 dTLB-store-misses=149 iTLB-loads=6085 iTLB-load-misses=185 "
		"branch-loads=c4 branch-load-misses=c5 node-loads=1b7/1f84000001 "
		"node-load-misses=1b7/1fb8000001 node-stores=1b7/1f84000002 "
		"node-store-misses=1b7/1fb8000002 "
	}, {
		"5E 4E 8E 9E A5 A6 55", { 0x1b7, 0x1bb },
		{ 0x3fffff8fff, 0x3fffff8fff, 0x7fff17 },
		ARCHITECTURAL
		"ref-cycles=300 L1-dcache-loads=81d0 L1-dcache-load-misses=151 "
		"L1-dcache-stores=82d0 L1-icache-load-misses=283 LLC-loads=1b7/3fc0010001 "
		"LLC-load-misses=1b7/3ffc020001 LLC-stores=1b7/3fc0010002 "
		"LLC-store-misses=1b7/3ffc020002 dTLB-loads=81d0 dTLB-load-misses=e08 "
		"dTLB-stores=82d0 dTLB-store-misses=e49 iTLB-loads=2085 iTLB-load-misses=e85 "
		"branch-loads=c4 branch-load-misses=c5 node-loads=1b7/1fc4000001 "
		"node-load-misses=1b7/1ff8000001 node-stores=1b7/1fc4000002 "
		"node-store-misses=1b7/1ff8000002 "
	}, {
		"7E 7D 8C 8D A7", { 0x1b7, 0x1bb },
		{ 0x3fffffbfff, 0x3fffffbfff, 0x7fff17 },
		ARCHITECTURAL
		"ref-cycles=300 L1-dcache-loads=81d0 L1-dcache-load-misses=151 "
		"L1-dcache-stores=82d0 L1-icache-load-misses=283 LLC-loads=1b7/3fc0010001 "
		"LLC-load-misses=1b7/3ffc020001 LLC-stores=1b7/3fc0010002 "
		"LLC-store-misses=1b7/3ffc020002 dTLB-loads=81d0 dTLB-load-misses=e08 "
		"dTLB-stores=82d0 dTLB-store-misses=e49 iTLB-load-misses=e85 branch-loads=c4 "
		"branch-load-misses=c5 node-loads=1b7/1fc4000001 node-load-misses=1b7/1ff8000001 "
		"node-stores=1b7/1fc4000002 node-store-misses=1b7/1ff8000002 slots=400 "
	}, {
		"6A 6C", { 0x1b7, 0x1bb },
		{ 0x3fffffbfff, 0x3fffffbfff, 0x7fff17 },
		ARCHITECTURAL
		"ref-cycles=300 L1-dcache-loads=81d0 L1-dcache-load-misses=151 "
		"L1-dcache-stores=82d0 L1-icache-load-misses=283 LLC-loads=1b7/10001 "
		"LLC-load-misses=1b7/3fbfc00001 LLC-stores=1b7/3f3ffc0002 "
		"LLC-store-misses=1b7/3f3fc00002 dTLB-loads=81d0 dTLB-load-misses=e08 "
		"dTLB-stores=82d0 dTLB-store-misses=e49 iTLB-load-misses=e85 branch-loads=c4 "
		"branch-load-misses=c5 node-loads=1b7/104000001 node-load-misses=1b7/730000001 "
		"node-stores=1b7/104000002 node-store-misses=1b7/730000002 slots=400 "
	}, {
		"97/0 9A/0 B7/0 BA/0 BF/0 AA/0 AC/0 B5/0", { 0x12a, 0x12b },
		{ 0x3fffffffff, 0x3fffffffff, 0x7fff1f },
		ARCHITECTURAL
		"ref-cycles=13c L1-dcache-loads=81d0 L1-dcache-load-misses=e124 "
		"L1-dcache-stores=82d0 L1-icache-load-misses=e424 LLC-loads=12a/10001 "
		"LLC-load-misses=12a/3fbfc00001 LLC-stores=12a/10002 "
		"LLC-store-misses=12a/3fbfc00002 dTLB-loads=81d0 dTLB-load-misses=e12 "
		"dTLB-stores=82d0 dTLB-store-misses=e13 iTLB-load-misses=e11 branch-loads=4c4 "
		"branch-load-misses=4c5 slots=400 "
	}, {
		"97/1 9A/1 B7/1 BA/1 BF/1 BE", { 0x1b7, 0x2b7 },
		{ 0x8003f03fffffffff, 0x3f03fffffffff, 0 },
		ARCHITECTURAL
		"ref-cycles=13c L1-dcache-loads=81d0 L1-dcache-stores=82d0 L1-icache-loads=380 "
		"L1-icache-load-misses=280 LLC-loads=1b7/10001 LLC-load-misses=1b7/3f84400001 "
		"LLC-stores=1b7/10002 LLC-store-misses=1b7/3f84400002 dTLB-loads=81d0 "
		"dTLB-load-misses=e08 dTLB-stores=82d0 dTLB-store-misses=e49 iTLB-load-misses=481 "
		"branch-loads=c4 branch-load-misses=c5 "
	}, {
		"8F CF AD AE", { 0x12a, 0x12b },
		{ 0x3fffffffff, 0x3fffffffff, 0x7fff1f },
		ARCHITECTURAL
		"ref-cycles=13c L1-dcache-loads=81d0 L1-dcache-load-misses=e124 "
		"L1-dcache-stores=82d0 L1-icache-load-misses=e424 LLC-loads=12a/10001 "
		"LLC-load-misses=12a/3fbfc00001 LLC-stores=12a/3f3ffc0002 "
		"LLC-store-misses=12a/3f3fc00002 dTLB-loads=81d0 dTLB-load-misses=e12 "
		"dTLB-stores=82d0 dTLB-store-misses=e13 iTLB-load-misses=e11 branch-loads=4c4 "
		"branch-load-misses=4c5 node-loads=12a/104000001 node-load-misses=12a/730000001 "
		"slots=400 "
	}, {
		"AA/1 AC/1 B5/1 AF B6 C5/2", { 0x1b7, 0x2b7 },
		{ 0x800ff3ffffffffff, 0xff3ffffffffff, 0 },
		ARCHITECTURAL
		"ref-cycles=13c L1-dcache-loads=81d0 L1-dcache-stores=82d0 L1-icache-loads=380 "
		"L1-icache-load-misses=280 LLC-loads=1b7/10001 LLC-load-misses=1b7/3fbfc00001 "
		"LLC-stores=1b7/10002 LLC-store-misses=1b7/3fbfc00002 dTLB-loads=81d0 "
		"dTLB-load-misses=e08 dTLB-stores=82d0 dTLB-store-misses=e49 iTLB-load-misses=481 "
		"branch-loads=c4 branch-load-misses=c5 "
	}, {
		"BD/0", { 0x12a, 0x12b },
		{ 0xfffffffffff, 0xfffffffffff, 0x7fff1f },
		ARCHITECTURAL
		"ref-cycles=13c L1-dcache-loads=81d0 L1-dcache-load-misses=e124 "
		"L1-dcache-stores=82d0 L1-icache-load-misses=e424 LLC-loads=12a/10001 "
		"LLC-load-misses=12a/9e7fa000001 LLC-stores=12a/10002 "
		"LLC-store-misses=12a/9e7fa000002 dTLB-loads=81d0 dTLB-load-misses=e12 "
		"dTLB-stores=82d0 dTLB-store-misses=e13 iTLB-load-misses=e11 branch-loads=4c4 "
		"branch-load-misses=4c5 slots=400 "
	}, {
		"BD/1 C6/1 C5/1", { 0x1b7, 0x2b7 },
		{ 0x800ff3ffffffffff, 0xff3ffffffffff, 0 },
		ARCHITECTURAL
		"ref-cycles=13c L1-dcache-loads=81d0 L1-dcache-stores=82d0 L1-icache-loads=380 "
		"L1-icache-load-misses=280 LLC-loads=1b7/10001 LLC-load-misses=1b7/13fbfc00001 "
		"LLC-stores=1b7/10002 LLC-store-misses=1b7/13fbfc00002 dTLB-loads=81d0 "
		"dTLB-load-misses=e08 dTLB-stores=82d0 dTLB-store-misses=e49 iTLB-load-misses=481 "
		"branch-loads=c4 branch-load-misses=c5 "
	}, {
		"C6/0 C5/0", { 0x12a, 0x12b },
		{ 0xfffffffffff, 0xfffffffffff, 0x7fff1f },
		ARCHITECTURAL
		"ref-cycles=13c L1-dcache-loads=81d0 L1-dcache-load-misses=e124 "
		"L1-dcache-stores=82d0 L1-icache-load-misses=e424 LLC-loads=12a/10001 "
		"LLC-load-misses=12a/fe7f8000001 LLC-stores=12a/10002 "
		"LLC-store-misses=12a/fe7f8000002 dTLB-loads=81d0 dTLB-load-misses=e12 "
		"dTLB-stores=82d0 dTLB-store-misses=e13 iTLB-load-misses=e11 branch-loads=4c4 "
		"branch-load-misses=4c5 slots=400 "
	},
};

/* Appends an event in the form of the table, if the core type knows it. */
static void describe(const char *name, unsigned int type, char *text, size_t size)
{
	const struct pmutap_origin *origin;

	tap_require(!parse(name));
	origin = &list.events->origin[type];
	if (!origin->known)
		return;
	pmutap_append(text, size, "%s=%llx", name, origin->config);
	if (origin->msr_value)
		pmutap_append(text, size, "/%llx", origin->msr_value);
}

static bool has_word(const char *words, const char *wanted)
{
	struct span word;

	while (span_next_word(&words, &word))
		if (span_is(word, wanted))
			return true;
	return false;
}

static bool events_agree(const struct core *core, unsigned int type)
{
	const struct pmutap_generic *generic;
	const char *events = core->events;
	unsigned int nr_equal = 0, nr_linux = 0, nr_wrong = 0;
	struct span word;

	for (size_t i = 0; (generic = pmutap_generic_at(i)); i++) {
		char ours[128] = "";

		if (pmutap_generic_is_core(generic))
			describe(generic->name, type, ours, sizeof(ours));
		if (has_word(core->events, ours)) {
			nr_equal++;
		} else if (*ours) {
			printf("# Linux does not have %s\n", ours);
			nr_wrong++;
		}
	}
	while (span_next_word(&events, &word))
		nr_linux++;
	if (nr_equal != nr_linux)
		printf("# %u of Linux's %u events are equal\n", nr_equal, nr_linux);
	return !nr_wrong && nr_equal == nr_linux;
}

static void test_core(const struct core *core, struct span which)
{
	char cpu[16] = "6-", *slash;
	unsigned int type;

	span_copy(cpu + 2, sizeof(cpu) - 2, which);
	slash = strchrnul(cpu, '/');
	type = *slash ? slash[1] - '0' : 0;
	*slash = '\0';
	use_cpu(cpu);
	tap_require(type < machine.info.nr_types);
	tap_ok(events_agree(core, type), "%s, %s: generic events", cpu,
	       pmutap_role_name(machine.role[type]));
	tap_ok(!memcmp(machine.info.type[type].extra_bits, core->valid_bits,
		       sizeof(core->valid_bits)) &&
	       !memcmp(machine.design[type]->offcore_code, core->offcore_codes,
		       sizeof(core->offcore_codes)),
	       "%s, %s: offcore codes and valid bits", cpu, pmutap_role_name(machine.role[type]));
}

int main(void)
{
	for (const struct core *core = cores; core < cores + ARRAY_SIZE(cores); core++) {
		const char *rest = core->cores;
		struct span which;

		while (span_next_word(&rest, &which))
			test_core(core, which);
	}
	return tap_done();
}
