// SPDX-License-Identifier: MIT
/* The parts of an explanation that follow from the bits alone. */
#include <stdio.h>
#include <string.h>

#include "cli/explain.h"
#include "events/design.h"
#include "events/offcore.h"
#include "events/text.h"

#define MAX_RELATED	12

#define MSR_PMC0		0x0c1
#define MSR_PERFEVTSEL0		0x186
#define MSR_FIXED_CTR0		0x309
#define MSR_FIXED_CTR_CTRL	0x38d
#define MSR_GLOBAL_CTRL		0x38f
#define MSR_V6_PMC0		0x1900	/* with its selector above it, 4 apart */
#define NR_CLASSIC_COUNTERS	8

static const struct pmutap_layout *layout_of(const struct subject *subject)
{
	if (subject->origin->msr != PMUTAP_ADDRESS_OFFCORE)
		return NULL;
	return pmutap_offcore_layout(subject->machine, subject->type);
}

static void decode(const struct subject *subject, struct section *section, __u64 part)
{
	const struct pmutap_layout *layout = layout_of(subject);
	__u64 mask = subject->origin->msr_value & part, bits;
	const char *words;

	if (!layout)
		return;
	for (; (words = pmutap_offcore_field(layout, mask, &bits)); mask &= ~bits)
		section_add(section, "%s (0x%llx%s)", words, mask & bits,
			    bits & ~mask && part == PMUTAP_OFFCORE_REQUESTS ? ", in part" : "");
	if (mask)
		section_add(section, "bits that Intel does not explain one by one (0x%llx)", mask);
}

void explain_requests(const struct subject *subject, struct section *section)
{
	decode(subject, section, PMUTAP_OFFCORE_REQUESTS);
}

static __u64 snoop_bits(const struct subject *subject)
{
	const struct pmutap_layout *layout = layout_of(subject);

	return layout ? layout->snoops : 0;
}

void explain_suppliers(const struct subject *subject, struct section *section)
{
	decode(subject, section, ~(PMUTAP_OFFCORE_REQUESTS | snoop_bits(subject)));
}

void explain_snoops(const struct subject *subject, struct section *section)
{
	decode(subject, section, snoop_bits(subject));
}

/* Names an unlisted counterpart after the subject, if the parser would read that name so. */
static void name_counterpart(const struct subject *subject, const char *response, __u64 mask,
			     char *name, size_t size)
{
	const char *own = subject->spec->name ?: "", *request = pmutap_offcore_skip_prefix(own);

	if (request) {
		snprintf(name, size, "%.*s.%s", (int)(strchrnul(request, '.') - own), own,
			 response);
		if (pmutap_offcore_compose(layout_of(subject), &subject->table,
					   name + (request - own)) == mask)
			return;
	}
	snprintf(name, size, "OFFCORE_RESPONSE:offcore_rsp=0x%llx", mask);
}

static void add_counterparts(const struct subject *subject, struct section *section)
{
	static const struct {
		const char *words, *old_name, *name;
	} responses[PMUTAP_NR_RESPONSES] = {
		{ "that hit L3", "LLC_HIT.ANY_RESPONSE", "L3_HIT" },
		{ "that miss L3", "LLC_MISS.ANY_RESPONSE", "L3_MISS" },
		{ "served by local DRAM", "LLC_MISS.LOCAL_DRAM", "LOCAL_DRAM" },
		{ "served by remote DRAM", "LLC_MISS.REMOTE_DRAM", "REMOTE_DRAM" },
	};
	__u64 own = subject->origin->msr_value, requests = own & PMUTAP_OFFCORE_REQUESTS;
	bool old = strstr(subject->spec->name ?: "", ".LLC_");

	for (unsigned int i = 0; requests && i < PMUTAP_NR_RESPONSES; i++) {
		__u64 mask = requests | layout_of(subject)->responses[i];
		const struct pmutap_entry *entry = pmutap_table_match(&subject->table, 0, 0, mask);
		char name[PMUTAP_MAX_EVENT_TEXT + 32];

		if (mask == requests || mask == own)
			continue;
		if (!entry)
			name_counterpart(subject, old ? responses[i].old_name : responses[i].name,
					 mask, name, sizeof(name));
		section_add(section, "%s, 0x%llx: the same requests %s%s",
			    entry ? pmutap_entry_name(entry) : name, mask, responses[i].words,
			    entry ? "" : " (composed: Intel does not list it)");
	}
}

/* Events that answer the same question: 0xd1 to 0xd3 are one family under several names. */
static bool is_related(__u8 own, __u8 other)
{
	return own == other || (own >= 0xd1 && own <= 0xd3 && other >= 0xd1 && other <= 0xd3);
}

void explain_related(const struct subject *subject, struct section *section)
{
	__u8 code = subject->origin->config;
	unsigned int nr_more = 0;

	if (layout_of(subject)) {
		add_counterparts(subject, section);
		return;
	}
	for (unsigned int i = 0; code && i < subject->table.nr_entries; i++) {
		const struct pmutap_entry *entry = &subject->table.entries[i];

		if (!is_related(code, entry->config) || entry->flags & PMUTAP_ENTRY_DEPRECATED ||
		    (entry == subject->origin->entry && subject->origin->exact))
			continue;
		if (section->nr_items < MAX_RELATED * (is_related(code, 0xd2) ? 2 : 1))
			section_add(section, "%s", pmutap_entry_name(entry));
		else
			nr_more++;
	}
	if (nr_more && !section->json)
		section_add(section, "and %u more, which 'pmutap list' shows", nr_more);
}

static void add_fixed_writes(struct section *section, unsigned int n, __u64 config)
{
	unsigned int control = (config & PMUTAP_CONFIG_KERNEL ? 1 : 0) |
			       (config & PMUTAP_CONFIG_USER ? 2 : 0);

	section_add(section, "clear bits %u-%u of MSR 0x%x (stop fixed counter %u)", 4 * n,
		    4 * n + 3, MSR_FIXED_CTR_CTRL, n);
	section_add(section, "wrmsr 0x%x 0x0 (clear it)", MSR_FIXED_CTR0 + n);
	section_add(section, "set 0x%x in MSR 0x%x (its privilege levels)", control << 4 * n,
		    MSR_FIXED_CTR_CTRL);
	section_add(section, "set bit %u of MSR 0x%x (global enable)", 32 + n, MSR_GLOBAL_CTRL);
	section_add(section, "then read it: rdmsr 0x%x, or rdpmc 0x%x", MSR_FIXED_CTR0 + n,
		    1U << 30 | n);
}

void explain_writes(const struct subject *subject, struct section *section)
{
	const struct pmutap_encoding *encoding = &subject->spec->on[subject->type];
	unsigned int n, counter, selector;

	if (!encoding->counters)
		return;
	n = __builtin_ctz(encoding->counters);
	if (n >= PMUTAP_NR_GENERAL) {
		add_fixed_writes(section, n - PMUTAP_NR_GENERAL, encoding->config);
		return;
	}
	counter = n < NR_CLASSIC_COUNTERS ? MSR_PMC0 + n : MSR_V6_PMC0 + 4 * n;
	selector = n < NR_CLASSIC_COUNTERS ? MSR_PERFEVTSEL0 + n : counter + 1;
	section_add(section, "wrmsr 0x%x 0x0 (stop counter %u)", selector, n);
	if (encoding->extra)
		section_add(section, "wrmsr 0x%x 0x%llx (the %s)", subject->origin->msr,
			    encoding->extra_value,
			    encoding->extra == PMUTAP_EXTRA_OFFCORE ? "offcore mask" : "filter");
	section_add(section, "wrmsr 0x%x 0x0 (clear the counter)", counter);
	section_add(section, "wrmsr 0x%x 0x%llx (PERFEVTSEL%u: config, privilege levels, enable)",
		    selector, encoding->config | PMUTAP_SELECT_ENABLE, n);
	section_add(section, "set bit %u of MSR 0x%x (global enable)", n, MSR_GLOBAL_CTRL);
	section_add(section, "then read it: rdmsr 0x%x, or rdpmc 0x%x", counter, n);
}
