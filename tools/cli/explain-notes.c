// SPDX-License-Identifier: MIT
/* What is known about events beyond Intel's descriptions: their blind spots and errata. */
#include "cli/explain.h"
#include "events/design.h"
#include "events/offcore.h"
#include "events/span.h"

#define BRIDGES		PMUTAP_CORES(SANDYBRIDGE, BROADWELL)

/* Holds for a range of event codes whose umask has one of @umask_bits. */
static const struct note {
	unsigned int cores;
	__u8 first, last, umask_bits;
	const char *text;
} notes[] = {
	{ PMUTAP_ALL_CORES, 0xd1, 0xd3, 0xff,
	  "Retired demand loads only: no stores, code reads, write-backs or prefetches." },
	{ PMUTAP_ALL_CORES, 0xd1, 0xd3, 0xff,
	  "A line that a prefetcher fetched in time is a hit, so misses understate DRAM traffic." },
	{ PMUTAP_P_CORES, 0xd1, 0xd1, 0x49,
	  "A load of a line that is on its way is a fill-buffer hit, not an L1 hit or miss." },
	{ BRIDGES, 0xd1, 0xd1, 0x04,
	  "It leaves out L3 hits that needed a snoop: add XSNP_HIT, XSNP_HITM and XSNP_MISS." },
	{ PMUTAP_CORE(SANDYBRIDGE), 0xd1, 0xd1, 0x06,
	  "256-bit AVX loads do not count as L2 or L3 hits; offcore events see them." },
	{ PMUTAP_ALL_CORES, 0xd0, 0xd0, 0x80,
	  "It counts accesses that retired, not cache lines, and no hardware prefetches." },
	{ PMUTAP_ALL_CORES, 0x2e, 0x2e, 0xff,
	  "This core's reads only: no write-backs, and no traffic from graphics or devices." },
	{ PMUTAP_P_CORES, 0x2e, 0x2e, 0xff,
	  "Unlike the load events it takes in stores, code, speculation and L2 prefetches." },
	{ PMUTAP_P_CORES, 0x24, 0x24, 0xff,
	  "It counts requests, speculative ones too, so it is not a sum of retired loads." },
	{ PMUTAP_CORES(SANDYBRIDGE, REDWOODCOVE), 0x51, 0x51, 0x01,
	  "It counts lines, also those that stores and prefetchers bring in, not loads." },
};

static void add_offcore_omissions(const struct subject *subject, struct section *section,
				  const struct pmutap_layout *layout)
{
	const __u64 prefetches = 0x3f0, l3_prefetches = 0x380;
	__u64 mask = subject->origin->msr_value;

	section_add(section, "This is a core event, not an uncore one: %s",
		    "it sees this thread's requests, and no other core, graphics unit or device.");
	if (!(mask & prefetches))
		section_add(section, "It leaves out the L2 and L3 prefetchers, %s",
			    "which fetch most lines of a stream.");
	else if (!(mask & l3_prefetches))
		section_add(section,
			    "It takes in L2 prefetches, but leaves out prefetches into L3.");
	else
		section_add(section,
			    "It takes in prefetches, so it can far exceed the load events.");
	if (mask & PMUTAP_OFFCORE_WRITEBACK)
		section_add(section, "Its write-backs are lines that leave L2, not L3.");
	else
		section_add(section, "It leaves out write-backs.");
	section_add(section,
		    "No such event exists for DRAM writes, which cannot be tied to a core; %s",
		    "'pmutap mem' and 'pmutap numa' get them from the memory controller.");
	if (layout->responses[PMUTAP_RESPONSE_REMOTE_DRAM])
		section_add(section, "Local and remote DRAM add up to less than all L3 misses: %s",
			    "another socket's cache serves the rest.");
}

static void add_threshold(struct section *section, __u64 config)
{
	static const char *const tests[2][2] = {
		{ "at least", "fewer than" }, { "exactly", "other than" },
	};
	unsigned int cmask = config >> 24 & 0xff;

	section_add(section, "It counts %s with %s %u occurrence%s, not the occurrences.",
		    config & PMUTAP_CONFIG_EDGE ? "the starts of runs of cycles" : "cycles",
		    tests[!!(config & PMUTAP_CONFIG_EQUAL)][!!(config & PMUTAP_CONFIG_INVERT)],
		    cmask, cmask == 1 ? "" : "s");
}

void explain_omissions(const struct subject *subject, struct section *section)
{
	const struct pmutap_layout *layout = pmutap_offcore_layout(subject->machine, subject->type);
	__u64 config = subject->origin->config;
	__u8 event = config, umask = config >> 8;

	if (subject->origin->msr == PMUTAP_ADDRESS_OFFCORE && layout)
		add_offcore_omissions(subject, section, layout);
	for (const struct note *note = notes; note < notes + ARRAY_SIZE(notes); note++)
		if (note->cores & BIT(subject->core) && note->first <= event &&
		    event <= note->last && umask & note->umask_bits)
			section_add(section, "%s", note->text);
	if (config & PMUTAP_CONFIG_CMASK)
		add_threshold(section, config);
}

#define LEAK \
	"with SMT on, counts are lost, and leak into the sibling thread's counter of the same number"
#define LOAD_SOURCE	"loads may be booked to the wrong cache level or source"
#define UNSIZED		", by an amount that is not known"

/* An erratum with cores holds for a range of events even where Intel's list does not name it. */
static const struct erratum {
	const char *id;
	const char *effect;
	unsigned int cores;
	unsigned int flags;
	__u8 first, last;
} errata[] = {
	{ "BJ122", LEAK, PMUTAP_CORE(SANDYBRIDGE), 0, 0xd0, 0xd3 },
	{ "BV98", LEAK, PMUTAP_CORE(IVYBRIDGE), 0, 0xd0, 0xd3 },
	{ "HSD29", LEAK, PMUTAP_CORE(HASWELL), 0, 0xd0, 0xd3 },
	{ "BT241", "probably why loads from L3 or DRAM count low, in one report 3000-fold",
	  PMUTAP_CORE(SANDYBRIDGE), PMUTAP_MODEL_SERVER, 0xd1, 0xd3 },
	{ "BDE70", "probably why on Xeon D L3 hits look like misses, so misses equal references",
	  PMUTAP_CORE(BROADWELL), PMUTAP_MODEL_XEON_D, 0x2e, 0x2e },
	{ .id = "HSD25", .effect = LOAD_SOURCE "; snooped HITM loads were seen 40% too low" },
	{ .id = "HSM26", .effect = LOAD_SOURCE "; snooped HITM loads were seen 40% too low" },
	{ .id = "HSD74", .effect = LOAD_SOURCE UNSIZED },
	{ .id = "BDM100", .effect = LOAD_SOURCE UNSIZED },
	{ .id = "HSD76", .effect = "L2 hits and locked loads may be miscounted" UNSIZED },
	{ .id = "BDM35", .effect = "L2 hits may be miscounted" UNSIZED },
	{ .id = "HSD78", .effect = "demand requests to L2 may be miscounted" UNSIZED },
	{ .id = "HSM80", .effect = "demand requests to L2 may be miscounted" UNSIZED },
	{ .id = "HSD61", .effect = "outstanding offcore requests are unreliable with SMT on" },
	{ .id = "HSD62", .effect = "outstanding offcore requests are unreliable with SMT on" },
	{ .id = "BDM76", .effect = "outstanding offcore requests may be miscounted" UNSIZED },
	{ .id = "ADL038", .effect = "outstanding data reads may be miscounted" UNSIZED },
	{ .id = "SKL057", .effect = "some L3 traffic is left out; prefer offcore events" },
};

static bool is_implied(const struct subject *subject, const struct erratum *erratum)
{
	__u8 event = subject->origin->config;

	return erratum->cores & BIT(subject->core) && erratum->first <= event &&
	       event <= erratum->last && !(erratum->flags & ~subject->machine->model->flags);
}

static void add_errata(const struct subject *subject, struct section *section, bool in_words)
{
	const struct pmutap_entry *entry = subject->origin->entry;
	const char *ids = entry ? pmutap_entry_text(entry, PMUTAP_STRING_ERRATA) : "";
	const struct erratum *erratum, *end = errata + ARRAY_SIZE(errata);
	struct span id;

	for (erratum = errata; erratum < end; erratum++)
		if (is_implied(subject, erratum))
			section_add(section, "%s%s%s", erratum->id, in_words ? ": " : "",
				    in_words ? erratum->effect : "");
	while (span_next_word(&ids, &id)) {
		for (erratum = errata; erratum < end; erratum++)
			if (span_is(id, erratum->id))
				break;
		if (erratum == end || !is_implied(subject, erratum))
			section_add(section, "%.*s%s%s", (int)id.length, id.start,
				    in_words ? ": " : "",
				    !in_words ? "" : erratum < end ? erratum->effect :
				    "see Intel's specification update for this CPU");
	}
}

void explain_erratum_ids(const struct subject *subject, struct section *section)
{
	add_errata(subject, section, false);
}

void explain_errata(const struct subject *subject, struct section *section)
{
	add_errata(subject, section, true);
}
