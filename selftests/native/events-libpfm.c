// SPDX-License-Identifier: MIT
/* Encodings against libpfm4's, for every name that both know. */
#include <fnmatch.h>
#include <perfmon/pfmlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/events.h"

/* libpfm gives a whole PERFEVTSEL: with the levels, the interrupt and the enable bit. */
#define CONTROL_BITS	0x530000ULL

static const char *const pmus[][2] = {
	{ "snb", "sandybridge" }, { "snb_ep", "jaketown" }, { "ivb", "ivybridge" },
	{ "ivb_ep", "ivytown" }, { "hsw", "haswell" }, { "hsw_ep", "haswellx" },
	{ "bdw", "broadwell" }, { "bdw_ep", "broadwellx" }, { "skl", "skylake" },
	{ "skx", "skylakex" }, { "clx", "cascadelakex" }, { "icl", "icelake" },
	{ "icx", "icelakex" }, { "spr", "sapphirerapids" },
};

/* Where the two differ, pmutap has the value of Intel's list. Patterns match "PMU::NAME". */
static const struct difference {
	const char *pattern;
	const char *why;
} differences[] = {
	{ "snb*::BR_*_RETIRED:ALL_BRANCHES",
	  "libpfm gives the name to the precise event that Intel calls ALL_BRANCHES_PEBS" },
	{ "ivb*::MOVE_ELIMINATION:INT_*", "libpfm has the two umasks the other way round" },
	{ "ivb_ep::MEM_LOAD_UOPS_LLC_MISS_RETIRED:LOCAL_DRAM",
	  "libpfm keeps Sandy Bridge's umask 0x01; Intel's for Ivy Bridge-EP is 0x03" },
	{ "@(hsw|bdw)*::L2_RQSTS:*_HIT", "Intel's umask also has the hit bit 0x80" },
	{ "@(hsw|bdw)*::L2_RQSTS:L2_PF_MISS",
	  "libpfm adds bit 0x08, the L1 prefetcher's requests" },
	{ "@(skl|skx|clx)::UOPS_RETIRED:*_CYCLES",
	  "libpfm counts by micro-operation, Intel by slot" },
	{ "*::UOPS_RETIRED:TOTAL_CYCLES",
	  "a cmask of 10 or of 16 is never reached: the same count" },
	{ "@(icl|icx|spr)::@(INST_RETIRED:ANY|CPU_CLK_UNHALTED:THREAD)",
	  "libpfm has another code for the fixed counter; pmutap has perf's" },
	{ "@(icl|icx)::MEM_LOAD_MISC_RETIRED:UC", "libpfm has event 0xc4, the branches, for 0xd4" },
	{ "@(icl|icx|spr)::TOPDOWN:*_SLOTS", "libpfm drops the event code 0xa4" },
	{ "hsw::OFFCORE_RESPONSE_0:*:L3_HIT:*",
	  "libpfm's L3_HIT lacks bit 21, the forwarding state" },
	{ "skl::OFFCORE_RESPONSE_0:*:SNP_ANY", "libpfm's SNP_ANY lacks bit 30, SPL_HIT" },
	{ "spr::ARITH:*_ACTIVE", "libpfm lacks the cmask of 1 that turns these into cycles" },
	{ "spr::EXE:AMX_BUSY", "libpfm takes event 0xb7 for the offcore event of older cores" },
	{ "spr::@(INT_MISC:UNKNOWN_BRANCH_CYCLES|UOPS_RETIRED:MS)",
	  "libpfm puts the value of the front-end MSR into the umask" },
	{ "spr::MEM_TRANS_RETIRED:STORE_SAMPLE",
	  "libpfm adds the load-latency umask; both only sample" },
};

static struct tally {
	unsigned int equal, unexplained;
	unsigned int explained[ARRAY_SIZE(differences)];
} *tally;

static void judge(const char *name, const struct pmutap_origin *ours, const uint64_t theirs[2])
{
	if (ours->config == (theirs[0] & ~CONTROL_BITS) && ours->msr_value == theirs[1]) {
		tally->equal++;
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(differences); i++) {
		if (!fnmatch(differences[i].pattern, name, FNM_EXTMATCH)) {
			tally->explained[i]++;
			return;
		}
	}
	printf("# %s: 0x%llx 0x%llx, libpfm 0x%llx 0x%lx\n", name, ours->config, ours->msr_value,
	       theirs[0] & ~CONTROL_BITS, theirs[1]);
	tally->unexplained++;
}

/* Both are given the same text. */
static void compare(const char *name)
{
	uint64_t codes[8] = {};
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = 8, .size = sizeof(arg) };

	if (pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg))
		return;
	if (parse(name)) {
		printf("# %s\n", pmutap_errmsg());
		tally->unexplained++;
	} else {
		judge(name, list.events->origin, codes);
	}
}

static void compare_listed(const char *pmu)
{
	struct pmutap_table table = table_of(0);

	for (unsigned int i = 0; i < table.nr_entries; i++) {
		char name[256];

		/* libpfm's umask is all that follows the first dot. */
		snprintf(name, sizeof(name), "%s::%s", pmu, pmutap_entry_name(&table.entries[i]));
		for (char *dot = name, separator = ':'; (dot = strchr(dot, '.')); separator = '_')
			*dot = separator;
		compare(name);
	}
}

/* Before Ice Lake, libpfm has only the parts of an offcore mask. */
static void compare_composed(const char *pmu)
{
	static const char *const requests[] = {
		"DMND_DATA_RD", "DMND_RFO", "DMND_DATA_RD:DMND_CODE_RD", "PF_DATA_RD", "OTHER",
	}, *const responses[] = {
		"ANY_RESPONSE", "L3_HIT:SNP_ANY", "L3_HIT:SNP_HITM", "L3_MISS_LOCAL:SNP_MISS",
		"LLC_MISS_LOCAL:SNP_MISS:SNP_NO_FWD",
	};

	for (size_t i = 0; i < ARRAY_SIZE(requests) * ARRAY_SIZE(responses); i++) {
		char name[256];

		snprintf(name, sizeof(name), "%s::OFFCORE_RESPONSE_0:%s:%s", pmu,
			 requests[i % ARRAY_SIZE(requests)], responses[i / ARRAY_SIZE(requests)]);
		compare(name);
	}
}

int main(void)
{
	tally = mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	tap_require(tally != MAP_FAILED);

	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++) {
		struct tally before = *tally;
		int status;

		/* libpfm takes a forced PMU once in the life of a process. */
		if (!fork()) {
			setenv("LIBPFM_FORCE_PMU", pmus[i][0], 1);
			tap_require(pfm_initialize() == PFM_SUCCESS);
			use_cpu(pmus[i][1]);
			compare_listed(pmus[i][0]);
			compare_composed(pmus[i][0]);
			exit(0);
		}
		tap_require(wait(&status) > 0 && !status);
		tap_ok(tally->unexplained == before.unexplained &&
			       tally->equal > before.equal + 100,
		       "%s: %u encodings are libpfm's", pmus[i][1], tally->equal - before.equal);
	}
	printf("# %u equal\n", tally->equal);
	for (size_t i = 0; i < ARRAY_SIZE(differences); i++)
		printf("# %u differ: %s\n", tally->explained[i], differences[i].why);
	return tap_done();
}
