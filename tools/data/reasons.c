// SPDX-License-Identifier: MIT
/* The texts hold no comma or double quote, so that they can stand in perf's CSV as they are. */
#include <assert.h>
#include <string.h>

#include "data/reasons.h"

static_assert(NR_REASONS <= 64, "a set of reasons is one uint64_t");

const struct reason_row pmutap_reasons[NR_REASONS] = {
	[REASON_WHOLE_CORES] = { "whole-cores",
		"SMT siblings leak this event into each other; only sums over whole cores such as this are right" },
	[REASON_DEMAND_REQUESTS] = { "demand-requests",
		"the load events of this core are wrong beyond the L1; demand requests are counted in their place" },
	[REASON_UNLISTED_PREFETCHES] = { "unlisted-prefetches",
		"Intel lists no prefetch requests for this core; its reads may leave them out" },
	[REASON_UNLISTED_MASK] = { "unlisted-mask",
		"Intel lists no offcore events for Xeon D; those of Broadwell-EP are used" },
	[REASON_NO_L3_PREFETCHES] = { "no-l3-prefetches",
		"core reads leave out lines that were prefetched into the L3 only" },
	[REASON_PREFETCHES_HIT] = { "prefetches-hit",
		"a line that a prefetcher fetches in time counts as a hit although it comes from DRAM; --prefetch=off shows all misses" },
	[REASON_CLUSTERS_REMOTE] = { "clusters-remote",
		"remote reads include the other sub-NUMA clusters of the same socket" },
	[REASON_SIDE_CACHE_HITS] = { "side-cache-hits",
		"the cores' reads may include those that the memory-side cache served in place of DRAM" },

	[REASON_STORED_NOTE] = { "stored-note", "the file has a note on this value" },
	[REASON_WHOLE_SOCKET] = { "whole-socket", "the whole socket's traffic" },
	[REASON_BAD_CHANNELS] = { "bad-channels",
		"channels that return garbage are left out; 'pmutap mem --channels' names them" },
	[REASON_FEWER_RUNS] = { "fewer-runs", "fewer runs were completed than -r asks for" },
	[REASON_FINDING] = { "finding", "this value has a likely explanation" },
	[REASON_PER_THREAD] = { "per-thread-form",
		"an approximation: with SMT on this core's slots and cycles are shared out by how long each thread ran alone" },

	[REASON_SCALED] = { "scaled", "it was counted for part of the time and is scaled up" },
	[REASON_IDLE_SUBTRACTED] = { "idle-subtracted",
		"the traffic of the idle machine is estimated and subtracted" },
	[REASON_SKEW] = { "skew",
		"the cores and the controller are read one after the other; that can put their difference this far below zero" },

	[REASON_STORED_PARTIAL] = { "stored-partial", "the file says that work is missing" },
	[REASON_ELSEWHERE] = { "elsewhere", "it is counted for the whole socket and shown once" },
	[REASON_UNDEFINED] = { "undefined", "nothing was counted that it could be divided by" },
	[REASON_NOT_RUN] = { "not-run", "no counted task ran here" },
	[REASON_UNSCALED] = { "unscaled", "it was counted for part of the time and is not scaled" },
	[REASON_NO_TURN] = { "no-turn",
		"its set had no turn while there was work; measure for longer or use --passes" },
	[REASON_NO_PASS] = { "no-pass", "its pass did not run" },
	[REASON_MISSED_RUN] = { "missed-run", "it was not counted in every run" },
	[REASON_TOO_SHORT] = { "too-short", "the run ended before counting began; shorten -D" },
	[REASON_CUT_SHORT] = { "cut-short", "the run was cut short" },
	[REASON_STILL_RUNNING] = { "still-running",
		"counted tasks were still running when the run ended" },
	[REASON_GAP] = { "gap",
		"the window begins or ends in a gap whose counts cannot be placed in time" },
	[REASON_OFFLINE] = { "offline", "a CPU was offline for some or all of the time" },
	[REASON_NEW_CPU] = { "new-cpu", "a CPU was plugged in after the start and is not counted" },
	[REASON_SLEPT] = { "slept", "work around a system sleep is missing" },
	[REASON_LOST_TASK] = { "lost-task",
		"a task could not be followed; raise the module's max_tasks" },
	[REASON_ROW_LIMIT] = { "row-limit",
		"there were more threads than the 65536 that can have a row; leave out --per-thread" },
	[REASON_REGION_NOT_ENDED] = { "region-not-ended",
		"the region was never ended; it is counted up to the thread's exit" },
	[REASON_REGION_NOT_BEGUN] = { "region-not-begun",
		"the region was ended without being begun" },
	[REASON_REGION_OPEN] = { "region-open",
		"the process exited while this thread was in the region" },
	[REASON_UNREPORTED] = { "unreported",
		"a process or thread that used regions did not report them" },
	[REASON_NOT_SPLIT] = { "not-split", "a remote read does not say which socket served it" },
	[REASON_SIDE_CACHE] = { "side-cache",
		"the cores count more reads than the controller as they can if a memory-side cache serves some; if this machine has none then run 'pmutap verify'" },
	[REASON_NO_L3] = { "no-l3",
		"work ran on cores that have no L3; their loads neither hit nor miss it" },
	[REASON_CORE_TYPE] = { "core-type",
		"some work ran on a core type that does not count this event" },
	[REASON_NO_CONTROLLER] = { "no-controller", "the memory controller could not be read" },
	[REASON_UNREADABLE] = { "unreadable", "the counters could not be set up or read" },
	[REASON_UNSUPPORTED] = { "unsupported", "this machine cannot count it" },

	[REASON_STORED_SUSPECT] = { "stored-suspect",
		"the file says that the value may be wrong; measure again" },
	[REASON_IMPOSSIBLE] = { "impossible",
		"this value is impossible. Its counts are not read at one instant; measure for longer and run 'pmutap verify' if it stays far off" },
	[REASON_RULE] = { "rule", "the counts break a consistency rule; run 'pmutap verify'" },
	[REASON_PASSES_DIFFER] = { "passes-differ",
		"the passes differed in their work; give each the same input and pin it to one core type" },
	[REASON_SMT_LEAK] = { "smt-leak",
		"with SMT on this event leaks counts between the two threads of a core; count whole cores or turn SMT off" },
	[REASON_UNDERCOUNT] = { "undercount",
		"Sandy Bridge-EP undercounts loads served by L3 or DRAM; use offcore events" },
	[REASON_OVERCOUNT] = { "overcount",
		"Sandy and Ivy Bridge count arithmetic again each time that it is retried for a cache miss; use it only as an upper bound" },
	[REASON_LLC_MISS] = { "llc-miss",
		"on Xeon D every L3 access looks like a miss; use the memory controller" },
	[REASON_UPPER_COUNTER] = { "upper-counter",
		"Broadwell's counters 4 to 7 read zero when they count user mode only; use counters 0 to 3" },
	[REASON_GARBAGE] = { "garbage",
		"a memory channel began to return garbage; measure again and it is left out" },
	[REASON_DEVICE_CLOSED] = { "device-closed",
		"the program closed the library's descriptor so the counters could not be checked; close descriptors before counting begins" },
	[REASON_PREFETCH_OFF] = { "prefetch-off",
		"another measurement switched prefetchers off; measure again when 'pmutap status' no longer lists it" },
	[REASON_STUCK] = { "stuck",
		"the counters stood still because a hypervisor or another tool froze them; measure again" },
	[REASON_OVERWRITTEN] = { "overwritten",
		"another tool overwrote the counters; end that tool and measure again" },
};

uint64_t pmutap_reasons_find(const char *code)
{
	for (unsigned int reason = 0; reason < NR_REASONS; reason++)
		if (!strcmp(pmutap_reasons[reason].code, code))
			return UINT64_C(1) << reason;
	return 0;
}
