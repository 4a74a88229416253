// SPDX-License-Identifier: MIT
/* The parts of an explanation that follow from the bits alone. */
#include <stdio.h>
#include <string.h>

#include "data/msrs.h"
#include "data/notes.h"
#include "events/design.h"
#include "events/offcore.h"
#include "events/text.h"
#include "output/explain.h"

#define MAX_RELATED	12

static const struct pmutap_layout *layout_of(const struct subject *subject)
{
	if (subject->origin->msr != PMUTAP_ADDRESS_OFFCORE)
		return NULL;
	return pmutap_offcore_layout(subject->machine, subject->type);
}

void explain_encoding(const struct subject *subject, struct section *section)
{
	const struct pmutap_origin *origin = subject->origin;
	__u32 counters = subject->spec->on[subject->type].counters;
	__u64 config = origin->config;
	char text[256] = "";

	if (config & PMUTAP_CONFIG_UMASK2)
		pmutap_append(text, sizeof(text), ", second umask 0x%02llx", config >> 40);
	if (config & PMUTAP_CONFIG_CMASK)
		pmutap_append(text, sizeof(text), ", cmask %llu", config >> 24 & 0xff);
	section_add(section, "config 0x%llx: event 0x%02llx, umask 0x%02llx%s%s%s%s%s", config,
		    config & 0xff, config >> 8 & 0xff, text,
		    config & PMUTAP_CONFIG_INVERT ? ", inv" : "",
		    config & PMUTAP_CONFIG_EDGE ? ", edge" : "",
		    config & PMUTAP_CONFIG_EQUAL ? ", eq" : "",
		    config & PMUTAP_SELECT_ANYTHREAD ? ", AnyThread" : "");
	if (origin->msr)
		section_add(section, "MSR 0x%x: 0x%llx", origin->msr, origin->msr_value);
	if (origin->msr == PMUTAP_ADDRESS_OFFCORE && subject->design->offcore_code[1]) {
		config &= ~PMUTAP_CONFIG_CODE;
		section_add(section, "or MSR 0x1a7 with config 0x%llx; %s",
			    config | subject->design->offcore_code[1],
			    "a name's _0 or _1 only names the MSR, and pmutap takes a free one");
	}
	text[0] = '\0';
	pmutap_append_counters(text, sizeof(text), counters);
	if (counters)
		section_add(section, "counters: %s", text);
}

/* Names the fields of the offcore mask that lie within the bits of @part. */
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

/*
 * Makes a name for a mask that Intel does not list, from the subject's request and @response.
 * If the parser would give that name another mask, the mask is spelt out instead.
 */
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

/* Adds the events that have the same requests as the subject, and another response. */
static void add_counterparts(const struct subject *subject, struct section *section)
{
	__u64 own = subject->origin->msr_value, requests = own & PMUTAP_OFFCORE_REQUESTS;
	bool old = strstr(subject->spec->name ?: "", ".LLC_");

	for (unsigned int i = 0; requests && i < PMUTAP_NR_RESPONSES; i++) {
		const struct response_name *response = &response_names[i];
		__u64 mask = requests | layout_of(subject)->responses[i];
		const struct pmutap_entry *entry = pmutap_table_match(&subject->table, 0, 0, mask);
		char name[PMUTAP_MAX_EVENT_TEXT + 32];

		if (mask == requests || mask == own)
			continue;
		if (!entry)
			name_counterpart(subject, old ? response->old_name : response->name, mask,
					 name, sizeof(name));
		section_add(section, "%s, 0x%llx: the same requests %s%s",
			    entry ? pmutap_entry_name(entry) : name, mask, response->words,
			    entry ? "" : " (composed: Intel does not list it)");
	}
}

void explain_related(const struct subject *subject, struct section *section)
{
	__u8 code = subject->origin->config;
	unsigned int most = event_is_load_source(code) ? 2 * MAX_RELATED : MAX_RELATED, nr_more = 0;

	if (layout_of(subject)) {
		add_counterparts(subject, section);
		return;
	}
	for (unsigned int i = 0; code && i < subject->table.nr_entries; i++) {
		const struct pmutap_entry *entry = &subject->table.entries[i];

		if (!events_related(code, entry->config) ||
		    entry->flags & PMUTAP_ENTRY_DEPRECATED ||
		    (entry == subject->origin->entry && subject->origin->exact))
			continue;
		if (section->nr_items < most)
			section_add(section, "%s", pmutap_entry_name(entry));
		else
			nr_more++;
	}
	if (nr_more && section->out->format == FORMAT_TEXT)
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
	counter = msr_of_counter(n);
	selector = msr_of_selector(n);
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
