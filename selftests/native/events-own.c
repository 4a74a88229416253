// SPDX-License-Identifier: MIT
/* The pmutap.* events against Intel's lists; reasons; and telling events by their encoding. */
#include "events/generic.h"
#include "events/span.h"
#include "lib/events.h"

#define NO_SNOOP_SENT	(BIT(31) | BIT(32))

#define SAME(cpu, role, own, name)	{ cpu, PMUTAP_ROLE_##role, "pmutap." own, name, false }
#define RESPONSE(cpu, role, own, name)	{ cpu, PMUTAP_ROLE_##role, "pmutap." own, name, true }

/* Intel's name for an event. Where it lists only demand reads, the responses must agree. */
static const struct listed {
	const char *cpu;
	enum pmutap_role role;
	const char *own, *name;
	bool response_only;
} listed[] = {
	SAME("6-2A", ONLY, "l2_hits", "L2_RQSTS.DEMAND_DATA_RD_HIT"),
	SAME("6-2A", ONLY, "l3_hits", "OCR.DEMAND_DATA_RD.LLC_HIT.ANY_RESPONSE"),
	SAME("6-2A", ONLY, "l3_misses", "OCR.DEMAND_DATA_RD.LLC_MISS.DRAM"),
	SAME("6-2A", ONLY, "dram_reads", "OCR.ALL_READS.LLC_MISS.DRAM"),
	SAME("6-2D", ONLY, "l3_misses", "OCR.DEMAND_DATA_RD.LLC_MISS.ANY_RESPONSE"),
	RESPONSE("6-2D", ONLY, "remote_reads", "OCR.DEMAND_DATA_RD.LLC_MISS.REMOTE_DRAM"),
	SAME("6-3E", ONLY, "local_reads", "OCR.ALL_READS.LLC_MISS.LOCAL_DRAM"),
	SAME("6-3A", ONLY, "l2_hits", "L2_RQSTS.DEMAND_DATA_RD_HIT"),
	SAME("6-3A", ONLY, "l3_hits", "OCR.DEMAND_DATA_RD.LLC_HIT.ANY_RESPONSE"),
	SAME("6-3A", ONLY, "l3_misses", "OCR.DEMAND_DATA_RD.LLC_MISS.DRAM"),
	SAME("6-3E", ONLY, "l3_misses", "OCR.DEMAND_DATA_RD.LLC_MISS.ANY_RESPONSE"),
	SAME("6-3C", ONLY, "l2_misses", "MEM_LOAD_UOPS_RETIRED.L2_MISS"),
	SAME("6-3C", ONLY, "l1_hits", "MEM_LOAD_UOPS_RETIRED.L1_HIT"),
	SAME("6-3C", ONLY, "l2_hits", "MEM_LOAD_UOPS_RETIRED.L2_HIT"),
	SAME("6-3C", ONLY, "l3_hits", "MEM_LOAD_UOPS_RETIRED.L3_HIT"),
	SAME("6-3C", ONLY, "l3_misses", "MEM_LOAD_UOPS_RETIRED.L3_MISS"),
	SAME("6-3C", ONLY, "dram_reads", "OCR.ALL_READS.L3_MISS.LOCAL_DRAM"),
	SAME("6-3F", ONLY, "local_reads", "OCR.ALL_READS.LLC_MISS.LOCAL_DRAM"),
	SAME("6-3F", ONLY, "remote_reads", "OCR.ALL_READS.LLC_MISS.REMOTE_DRAM"),
	SAME("6-4F", ONLY, "local_reads", "OCR.ALL_READS.LLC_MISS.LOCAL_DRAM"),
	SAME("6-4F", ONLY, "remote_reads", "OCR.ALL_READS.LLC_MISS.REMOTE_DRAM"),
	SAME("6-55-4", ONLY, "l1_misses", "MEM_LOAD_RETIRED.L1_MISS"),
	SAME("6-55-7", ONLY, "local_reads",
	     "OCR.ALL_READS.L3_MISS_LOCAL_DRAM.SNOOP_MISS_OR_NO_FWD"),
	SAME("6-55-7", ONLY, "remote_reads",
	     "OCR.ALL_READS.L3_MISS_REMOTE_DRAM.SNOOP_MISS_OR_NO_FWD"),
	RESPONSE("6-7E", ONLY, "dram_reads", "OCR.DEMAND_DATA_RD.DRAM"),
	SAME("6-6A", ONLY, "dram_reads", "OCR.READS_TO_CORE.DRAM"),
	SAME("6-6A", ONLY, "local_reads", "OCR.READS_TO_CORE.LOCAL_DRAM"),
	SAME("6-6A", ONLY, "cluster_reads", "OCR.READS_TO_CORE.SNC_DRAM"),
	SAME("6-6A", ONLY, "remote_reads", "OCR.READS_TO_CORE.REMOTE_DRAM"),
	SAME("6-8F", ONLY, "local_reads", "OCR.READS_TO_CORE.LOCAL_DRAM"),
	SAME("6-8F", ONLY, "cluster_reads", "OCR.READS_TO_CORE.SNC_DRAM"),
	SAME("6-8F", ONLY, "remote_reads", "OCR.READS_TO_CORE.REMOTE_DRAM"),
	SAME("6-AD", ONLY, "dram_reads", "OCR.READS_TO_CORE.DRAM"),
	SAME("6-AF", ONLY, "l1_misses", "MEM_LOAD_UOPS_RETIRED.L1_MISS"),
	SAME("6-AF", ONLY, "l2_misses", "MEM_LOAD_UOPS_RETIRED.L2_MISS"),
	SAME("6-AF", ONLY, "l3_hits", "MEM_LOAD_UOPS_RETIRED.L3_HIT"),
	SAME("6-97", ATOM, "l2_hits", "MEM_LOAD_UOPS_RETIRED.L2_HIT"),
	SAME("6-97", ATOM, "l3_hits", "MEM_LOAD_UOPS_RETIRED.L3_HIT"),
	SAME("6-97", ATOM, "l3_misses", "MEM_LOAD_UOPS_RETIRED.DRAM_HIT"),
	RESPONSE("6-97", CORE, "dram_reads", "OCR.DEMAND_DATA_RD.DRAM"),
	RESPONSE("6-AA", ATOM, "dram_reads", "OCR.DEMAND_DATA_RD.DRAM"),
	RESPONSE("6-BD", CORE, "dram_reads", "OCR.DEMAND_DATA_RD.DRAM"),
	RESPONSE("6-BD", ATOM, "dram_reads", "OCR.DEMAND_DATA_RD.DRAM"),
};

/*
 * Intel's names for the events of arithmetic and fills, the best first. On every core whose
 * list has one, pmutap's event must be that.
 */
static const struct {
	const char *own, *names;
} everywhere[] = {
#define ARITHMETIC(name)	"FP_ARITH_INST_RETIRED." name " FP_ARITH_OPS_RETIRED." name
	{ "pmutap.single_scalar", ARITHMETIC("SCALAR_SINGLE") " FP_COMP_OPS_EXE.SSE_SCALAR_SINGLE" },
	{ "pmutap.single_128", ARITHMETIC("128B_PACKED_SINGLE") " FP_COMP_OPS_EXE.SSE_PACKED_SINGLE" },
	{ "pmutap.single_256", ARITHMETIC("256B_PACKED_SINGLE") " SIMD_FP_256.PACKED_SINGLE" },
	{ "pmutap.single_512", ARITHMETIC("512B_PACKED_SINGLE") },
	{ "pmutap.double_scalar", ARITHMETIC("SCALAR_DOUBLE") " FP_COMP_OPS_EXE.SSE_SCALAR_DOUBLE" },
	{ "pmutap.double_128", ARITHMETIC("128B_PACKED_DOUBLE") " FP_COMP_OPS_EXE.SSE_PACKED_DOUBLE" },
	{ "pmutap.double_256", ARITHMETIC("256B_PACKED_DOUBLE") " SIMD_FP_256.PACKED_DOUBLE" },
	{ "pmutap.double_512", ARITHMETIC("512B_PACKED_DOUBLE") },
	{ "pmutap.one_lane", ARITHMETIC("SCALAR") },
	{ "pmutap.four_lanes", ARITHMETIC("4_FLOPS") },
	/* The lists of Skylake-SP give 8_FLOPS the umask of 4_FLOPS, so its parts are used. */
	{ "pmutap.eight_lanes",
	  "FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE+FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE" },
	{ "pmutap.single_flops", "FP_FLOPS_RETIRED.FP32" },
	{ "pmutap.double_flops", "FP_FLOPS_RETIRED.FP64" },
	{ "pmutap.l1_fills", "L1D.L1_REPLACEMENT L1D.REPLACEMENT" },
	{ "pmutap.l2_fills",
	  "L2_LINES_IN.ALL L2_LINES_IN.I+L2_LINES_IN.S+L2_LINES_IN.E+L2_LINES_IN.M+L2_LINES_IN.F L2_LINES_IN.S+L2_LINES_IN.E+L2_LINES_IN.M+L2_LINES_IN.F" },
	{ "pmutap.load_walks", "DTLB_LOAD_MISSES.WALK_COMPLETED" },
	{ "pmutap.store_walks", "DTLB_STORE_MISSES.WALK_COMPLETED" },
	{ "pmutap.code_walks", "ITLB_MISSES.WALK_COMPLETED" },
};

/* The config of the first of @names that the list has, or 0. A+B is both umasks on one counter. */
static __u64 listed_config(const struct pmutap_table *table, const char *names)
{
	struct span word;

	while (span_next_word(&names, &word)) {
		char text[128], *rest = text;
		__u64 config = 0;

		span_copy(text, sizeof(text), word);
		while (rest) {
			const struct pmutap_entry *entry = pmutap_table_find(table, strsep(&rest, "+"));

			if (!entry)
				break;
			config |= entry->config;
			if (!rest)
				return config;
		}
	}
	return 0;
}

/* Lists before those of Linux 7.3 lack events, so only with the latter must each be listed. */
static bool agrees_with_list(unsigned int type, bool is_complete)
{
	struct pmutap_table table = table_of(type);
	bool agrees = true;

	for (size_t i = 0; i < ARRAY_SIZE(everywhere); i++) {
		__u64 intel = listed_config(&table, everywhere[i].names);
		struct pmutap_origin ours = {};

		pmutap_generic_encode(pmutap_generic_find(everywhere[i].own), &machine, type, &ours);
		if (ours.config == intel || (!intel && !is_complete))
			continue;
		printf("# %s is %#llx, but listed as %#llx\n", everywhere[i].own, ours.config, intel);
		agrees = false;
	}
	return agrees;
}

static bool lists_are_recent(void)
{
	use_cpu("pantherlake");
	return table_of(0).nr_entries;
}

static struct pmutap_encoding encoding_of(const char *name, unsigned int type)
{
	tap_require(!parse(name));
	return list.events->on[type];
}

static __u64 mask_of(const char *name)
{
	return encoding_of(name, 0).extra_value;
}

static void test_listed(const struct listed *row)
{
	unsigned int type = 0, shift = row->response_only ? 16 : 0;
	struct pmutap_encoding ours, intel;

	use_cpu(row->cpu);
	machine.info.nr_sockets = 2;
	while (machine.role[type] != row->role)
		tap_require(++type < machine.info.nr_types);
	ours = encoding_of(row->own, type);
	intel = encoding_of(row->name, type);
	tap_ok(ours.counters && ours.config == intel.config &&
	       ours.extra_value >> shift == intel.extra_value >> shift,
	       "%s: %s is %s", row->cpu, row->own, row->name);
}

/* Every event that a design has can be counted, and has no fault but the SMT leak. */
static bool all_sound(unsigned int type)
{
	static const char *const names[] = {
		"pmutap.l1_hits", "pmutap.l1_misses", "pmutap.l2_hits", "pmutap.l2_misses",
		"pmutap.l3_hits", "pmutap.l3_snooped_hits", "pmutap.l3_misses", "pmutap.dram_reads",
		"pmutap.local_reads", "pmutap.cluster_reads", "pmutap.remote_reads",
		"pmutap.remote_rfos",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		bool counted = encoding_of(names[i], type).counters;

		if (counted != pmutap_generic_exists(&machine, type, names[i]) ||
		    list.events->reasons & REASONS_SUSPECT & ~REASON(SMT_LEAK))
			return false;
	}
	return pmutap_generic_exists(&machine, type, "pmutap.dram_reads");
}

static void test_model(const struct pmutap_model *model)
{
	bool sound = true, listed_alike = true, recent = lists_are_recent();
	char cpu[32];

	snprintf(cpu, sizeof(cpu), "%u-%X-%X", model->family, model->number, model->first_stepping);
	use_cpu(cpu);
	for (unsigned int type = 0; type < machine.info.nr_types; type++) {
		sound &= all_sound(type);
		listed_alike &= agrees_with_list(type, recent);
	}
	tap_ok(listed_alike, "%s: its events for arithmetic and fills are Intel's", cpu);
	tap_ok(sound, "%s: its own events can be counted", cpu);
	if (!(model->flags & PMUTAP_MODEL_SERVER) || model->flags & PMUTAP_MODEL_XEON_D)
		return;
	machine.info.nr_sockets = 2;
	tap_equal(mask_of("pmutap.dram_reads"),
		  mask_of("pmutap.local_reads") | mask_of("pmutap.cluster_reads") |
		  mask_of("pmutap.remote_reads"), "%s: DRAM is local, cluster and remote", cpu);
}

static void test_one_socket(const char *cpu)
{
	use_cpu(cpu);
	machine.info.nr_sockets = 1;
	tap_equal(mask_of("pmutap.dram_reads") & mask_of("pmutap.local_reads") & NO_SNOOP_SENT,
		  NO_SNOOP_SENT, "%s: on one socket, a read needs no answer to a snoop", cpu);
}

static void test_reasons(void)
{
	use_cpu("6-3C/nosmt");
	tap_require(!parse("pmutap.l3_misses:u"));
	tap_equal(list.events->reasons, REASON(SMT_LEAK), "the leak is named while SMT is off");
	tap_equal(pmutap_spec_reasons_now(&machine, list.events), 0, "but does not apply then");

	use_cpu("6-3A");
	list.flags = PMUTAP_PARSE_NO_FAULTS;
	tap_require(!parse("pmutap.l1_hits,pmutap.l3_misses"));
	tap_ok(!list.events[0].reasons && list.events[1].reasons == REASON(DEMAND_REQUESTS),
	       "without faults, the notes stay");
	list.flags = 0;

	use_cpu("6-56");
	tap_require(!parse("pmutap.l3_misses"));
	tap_ok(!list.events->on->counters && strstr(list.events->unsupported, "Xeon D"),
	       "Xeon D has no event for L3 misses, and says why");
}

static void test_identity(void)
{
	static const struct {
		const char *cpu, *event, *generic;
		bool same;
	} rows[] = {
		{ "6-3C", "cpu_clk_unhalted.thread", "cycles", true },
		{ "6-3C", "cpu_clk_unhalted.thread_p:u", "cycles", true },
		{ "6-3C", "r3c", "cycles", true },
		{ "6-3C", "r200", "cycles", true },
		{ "6-3C", "inst_retired.any", "instructions", true },
		{ "6-3C", "cycles:c1", "cycles", false },
		{ "6-3C", "bus-cycles", "ref-cycles", false },
		{ "6-3C", "LLC-loads", "LLC-load-misses", false },
		{ "6-3C", "cpu-clock", "task-clock", true },
		{ "6-3C", "page-faults", "cycles", false },
		{ "6-3C", "uncore_imc/cas_count_read/", "data_reads", true },
		{ "6-8F", "cpu_clk_unhalted.ref_tsc", "ref-cycles", true },
		{ "6-97", "cpu_atom/inst_retired.any/", "instructions", true },
		{ "6-97", "r20d1", "pmutap.l3_misses", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct pmutap_generic *generic = pmutap_generic_find(rows[i].generic);

		use_cpu(rows[i].cpu);
		tap_require(generic && !parse(rows[i].event));
		tap_equal(pmutap_spec_is_generic(&machine, list.events, generic), rows[i].same,
			  "%s: %s is%s %s", rows[i].cpu, rows[i].event, rows[i].same ? "" : " not",
			  rows[i].generic);
	}
}

int main(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(listed); i++)
		test_listed(&listed[i]);
	for (size_t i = 0; pmutap_model_at(i); i++)
		if (pmutap_design_is_complete(pmutap_model_at(i)->designs[0]))
			test_model(pmutap_model_at(i));
	test_one_socket("6-56");
	test_one_socket("6-55");
	test_one_socket("6-3F");
	test_reasons();
	test_identity();
	return tap_done();
}
