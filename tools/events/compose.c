// SPDX-License-Identifier: MIT
/*
 * Composes the masks of offcore events that Intel does not list. The names of requests and
 * responses come from the tables here and from the listed events, whose names have the form
 * REQUEST.RESPONSE. Intel's files of requests and responses are not used, as Linux lacks them.
 */
#include <stdio.h>
#include <string.h>

#include "events/design.h"
#include "events/offcore.h"
#include "events/parse.h"
#include "events/text.h"

#define NAME_SIZE	(PMUTAP_MAX_EVENT_TEXT + 1)

/* A list ends with a word that has no bits. */
struct word {
	__u64 bits;
	const char *text;
};

/*
 * A core has one of these requests if its bits make up whole fields of the core's layout.
 * So PF_L2_RFO does not exist where Intel describes the L2 prefetches only as one field.
 */
static const struct word request_words[] = {
	{ 0x1, "DEMAND_DATA_RD" }, { 0x2, "DEMAND_RFO" }, { 0x4, "DEMAND_CODE_RD" },
	{ 0x1, "DMND_DATA_RD" }, { 0x2, "DMND_RFO" }, { 0x4, "DMND_CODE_RD" },
	{ 0x4, "DMND_IFETCH" }, { 0x8, "COREWB" }, { 0x8, "WB" },
	{ 0x10, "PF_L2_DATA_RD" }, { 0x20, "PF_L2_RFO" }, { 0x40, "PF_L2_CODE_RD" },
	{ 0x10, "PF_DATA_RD" }, { 0x20, "PF_RFO" }, { 0x40, "PF_IFETCH" },
	{ 0x80, "PF_L3_DATA_RD" }, { 0x100, "PF_L3_RFO" }, { 0x200, "PF_L3_CODE_RD" },
	{ 0x70, "HWPF_L2" }, { 0x2380, "HWPF_L3" },
	{ 0x800, "STREAMING_STORES" }, { 0x800, "STREAMING_WR" }, { 0x8000, "OTHER" },
	{}
};

/* Combined requests of Sandy Bridge to Broadwell. A few listed events deviate from these bits. */
static const struct word bridge_words[] = {
	{ 0x90, "ALL_PF_DATA_RD" }, { 0x120, "ALL_PF_RFO" }, { 0x240, "ALL_PF_CODE_RD" },
	{ 0x91, "ALL_DATA_RD" }, { 0x122, "ALL_RFO" }, { 0x244, "ALL_CODE_RD" },
	{ 0x77, "ALL_DEMAND_MLC_PREF_READS" }, { 0x8fff, "ALL_REQUESTS" },
	{ 0x8fff, "ANY_REQUEST" },
	{}
};

static const struct word response_words[] = {
	{ BIT(PMUTAP_RESPONSE_L3_HIT), "L3_HIT" },
	{ BIT(PMUTAP_RESPONSE_L3_MISS), "L3_MISS" },
	{ BIT(PMUTAP_RESPONSE_LOCAL_DRAM), "LOCAL_DRAM" },
	{ BIT(PMUTAP_RESPONSE_LOCAL_DRAM), "L3_MISS_LOCAL" },
	{ BIT(PMUTAP_RESPONSE_LOCAL_DRAM), "L3_MISS_LOCAL_DRAM" },
	{ BIT(PMUTAP_RESPONSE_REMOTE_DRAM), "REMOTE_DRAM" },
	{ BIT(PMUTAP_RESPONSE_REMOTE_DRAM), "L3_MISS_REMOTE" },
	{ BIT(PMUTAP_RESPONSE_REMOTE_DRAM), "L3_MISS_REMOTE_DRAM" },
	{}
};

static const struct word snoop_words[] = {
	{ UINT64_MAX, "ANY_SNOOP" }, { UINT64_MAX, "SNP_ANY" }, { UINT64_MAX, "ANY_RESPONSE" },
	{ BIT(31), "SNOOP_NONE" }, { BIT(31), "SNP_NONE" },
	{ BIT(32), "SNOOP_NOT_NEEDED" }, { BIT(32), "SNP_NOT_NEEDED" },
	{ BIT(32), "NO_SNOOP_NEEDED" },
	{ BIT(33), "SNOOP_MISS" }, { BIT(33), "SNP_MISS" },
	{ BIT(34), "SNOOP_HIT_NO_FWD" }, { BIT(34), "SNP_NO_FWD" },
	{ BIT(34), "HIT_OTHER_CORE_NO_FWD" },
	{ BIT(35), "SNOOP_HIT_WITH_FWD" }, { BIT(35), "SNP_FWD" },
	{ BIT(35), "HIT_OTHER_CORE_FWD" },
	{ BIT(36), "SNOOP_HITM" }, { BIT(36), "SNP_HITM" }, { BIT(36), "HITM_OTHER_CORE" },
	{ BIT(37), "SNOOP_NON_DRAM" },
	{}
};

/* The longest run of words that the start of @name has matched so far. */
struct match {
	const char *name;
	const char *rest;
	__u64 bits;
};

const char *pmutap_offcore_skip_prefix(const char *name)
{
	const char *rest = pmutap_name_skip(name, "OFFCORE_RESPONSE");

	if (!rest)
		return pmutap_name_skip(name, "OCR");
	/* libpfm and LIKWID name the MSR, which is for the module to choose. */
	return pmutap_name_skip(rest, "0") ?: pmutap_name_skip(rest, "1") ?: rest;
}

/* Copies @name with L3 in place of LLC, because Intel's lists use both. */
static void respell(char out[NAME_SIZE], const char *name, size_t length)
{
	const char *end = name + MIN(length, NAME_SIZE - 1);

	for (; name < end; name++) {
		if (end - name >= 3 && !strncasecmp(name, "LLC", 3)) {
			out = stpcpy(out, "L3");
			name += 2;
		} else {
			*out++ = *name;
		}
	}
	*out = '\0';
}

static void offer(struct match *match, const char *words, __u64 bits)
{
	const char *rest = pmutap_name_skip(match->name, words);

	if (bits && rest && (!match->rest || rest > match->rest)) {
		match->rest = rest;
		match->bits = bits;
	}
}

static struct match match_words(const char *name, const struct word *word)
{
	struct match match = { .name = name };

	for (; word->bits; word++)
		offer(&match, word->text, word->bits);
	return match;
}

/* Whether @bits is made of whole fields of the layout. */
static bool is_documented(const struct pmutap_layout *layout, __u64 bits)
{
	__u64 field;

	while (pmutap_offcore_field(layout, bits, &field) && !(field & ~bits))
		bits &= ~field;
	return !bits;
}

/* Splits a listed offcore name at its second dot. Returns the response, or NULL. */
static const char *split(const struct pmutap_entry *entry, const char **request)
{
	const char *dot;

	if (entry->msr != PMUTAP_ADDRESS_OFFCORE || entry->flags & PMUTAP_ENTRY_DEPRECATED)
		return NULL;
	*request = pmutap_offcore_skip_prefix(pmutap_entry_name(entry));
	dot = *request ? strchr(*request, '.') : NULL;
	return dot ? dot + 1 : NULL;
}

static struct match match_request(const struct pmutap_layout *layout,
				  const struct pmutap_table *table, const char *name)
{
	bool bridge = is_documented(layout, 0x8fff);
	struct match match = { .name = name };
	const struct word *word;

	for (word = request_words; word->bits; word++)
		if (is_documented(layout, word->bits))
			offer(&match, word->text, word->bits);
	for (word = bridge_words; bridge && word->bits; word++)
		offer(&match, word->text, word->bits);
	offer(&match, "ALL_READS", layout->all_reads);

	for (unsigned int i = 0; i < table->nr_entries; i++) {
		const struct pmutap_entry *entry = &table->entries[i];
		const char *request, *response = split(entry, &request);
		char words[NAME_SIZE];

		/* A bit above 37 could belong to the request or to the response. */
		if (!response || (layout->snoops && entry->msr_value >> 38) ||
		    pmutap_fold(*request) != pmutap_fold(*name))
			continue;
		respell(words, request, response - 1 - request);
		offer(&match, words, entry->msr_value & PMUTAP_OFFCORE_REQUESTS);
	}
	return match;
}

/* If the bits of a response differ between listed events, those for demand data reads win. */
static __u64 listed_response(const struct pmutap_table *table, const char *name)
{
	__u64 bits = 0;

	for (unsigned int i = 0; i < table->nr_entries; i++) {
		const struct pmutap_entry *entry = &table->entries[i];
		bool general = (entry->msr_value & PMUTAP_OFFCORE_REQUESTS) ==
			       PMUTAP_OFFCORE_DEMAND_READ;
		const char *request, *response;
		char words[NAME_SIZE];

		response = !bits || general ? split(entry, &request) : NULL;
		if (!response)
			continue;
		respell(words, response, strlen(response));
		if (!pmutap_name_compare(words, name))
			bits = entry->msr_value & ~PMUTAP_OFFCORE_REQUESTS;
	}
	return bits;
}

/* SUPPLIER[.SNOOP]...: the snoops replace those that the supplier has by default. */
static __u64 built_response(const struct pmutap_layout *layout, const char *name)
{
	struct match match = match_words(name, response_words);
	__u64 bits, snoops = 0;

	if (!match.rest)
		return 0;
	bits = layout->responses[__builtin_ctzll(match.bits)];
	while (*match.rest) {
		match = match_words(match.rest, snoop_words);
		if (!match.rest || !layout->snoops)
			return 0;
		snoops |= match.bits & layout->snoops;
	}
	return bits && snoops ? (bits & ~layout->snoops) | snoops : bits;
}

__u64 pmutap_offcore_compose(const struct pmutap_layout *layout, const struct pmutap_table *table,
			     const char *name)
{
	__u64 requests = 0, response;
	char words[NAME_SIZE];

	respell(words, name, strlen(name));
	for (name = words; *name;) {
		struct match match = match_request(layout, table, name);

		if (!match.rest)
			break;
		/* Refuse a request that adds no bit, which also limits the work for a long name. */
		if (!(match.bits & ~requests))
			return 0;
		requests |= match.bits;
		name = match.rest;
	}
	if (!requests)
		return 0;
	if (!*name || !pmutap_name_compare(name, "ANY_RESPONSE") ||
	    !pmutap_name_compare(name, "ANY"))
		return requests | PMUTAP_OFFCORE_ANY;
	response = listed_response(table, name) ?: built_response(layout, name);
	return response ? requests | response : 0;
}
