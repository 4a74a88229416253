// SPDX-License-Identifier: MIT
/* One line for each event that a search finds. */
#include <stdio.h>
#include <string.h>

#include "events/design.h"
#include "events/generic.h"
#include "output/buffer.h"
#include "output/events.h"
#include "output/format.h"

#define NAME_WIDTH	41
#define MIN_GAP		2	/* blanks after a name */

static void row_hex(struct writer *out, const char *key, bool known, __u64 number)
{
	char text[FORMAT_NUMBER_SIZE];

	if (known)
		snprintf(text, sizeof(text), "0x%llx", number);
	row_text(out, key, known ? text : NULL);
}

static void row_counters(struct writer *out, __u32 counters)
{
	row_list_begin(out, "counters");
	for (__u32 left = counters; left; left &= left - 1) {
		unsigned int n = __builtin_ctz(left);
		char name[FORMAT_NUMBER_SIZE];

		if (n < PMUTAP_NR_GENERAL) {
			row_integer(out, NULL, n);
		} else {
			snprintf(name, sizeof(name), "fixed%u", n - PMUTAP_NR_GENERAL);
			row_text(out, NULL, name);
		}
	}
	row_list_end(out);
}

void list_row_begin(struct writer *out, const char *name, const char *core_type,
		    const struct pmutap_origin *origin, __u32 counters)
{
	row_begin(out);
	row_text(out, "name", name);
	row_text(out, "core-type", core_type);
	row_hex(out, "config", origin->known, origin->config);
	row_hex(out, "msr-address", origin->known && origin->msr, origin->msr);
	row_hex(out, "msr-value", origin->known && origin->msr, origin->msr_value);
	row_counters(out, counters);
}

void list_print_line(struct writer *out, const char *name, const char *core_type,
		     const char *mark, const char *brief)
{
	size_t length = strlen(name);

	writer_bytes(out, name, length);
	writer_blanks(out, NAME_WIDTH - MIN(length, NAME_WIDTH - MIN_GAP));
	if (core_type)
		writer_printf(out, "[%s] ", core_type);
	if (mark)
		writer_printf(out, "[%s] ", mark);
	writer_bytes(out, brief, strlen(brief));
	writer_bytes(out, "\n", 1);
}

/* JSON has a row for each core type that counts a hardware event. */
static void print_generic(struct writer *out, const struct pmutap_machine *machine,
			  const struct pmutap_spec *spec, const struct pmutap_generic *generic)
{
	if (out->format != FORMAT_JSON) {
		list_print_line(out, spec->label, NULL, NULL, generic->description);
		return;
	}
	if (!pmutap_generic_is_core(generic)) {
		list_row_begin(out, spec->label, NULL, spec->origin, 0);
		row_text(out, "description", generic->description);
		row_end(out);
		return;
	}
	for (unsigned int type = 0; type < machine->info.nr_types; type++) {
		if (spec->origin[type].unsupported)
			continue;
		list_row_begin(out, spec->label, pmutap_role_name(machine->role[type]),
			       &spec->origin[type], spec->on[type].counters);
		row_text(out, "description", generic->description);
		row_end(out);
	}
}

/* Only the parser can tell whether this machine has a generic event. */
static bool list_generic(struct writer *out, const struct pmutap_machine *machine,
			 const struct pmutap_generic *generic, const struct search *search)
{
	struct pmutap_list list = { .machine = machine };
	bool supported;
	char name[64];

	if (pmutap_generic_pmu(generic))
		snprintf(name, sizeof(name), "%s/%s/", pmutap_generic_pmu(generic), generic->name);
	else
		snprintf(name, sizeof(name), "%s", generic->name);
	if (!search_matches(search, name, generic->description))
		return false;
	/* A generic name is always valid, so only a lack of memory can make this fail. */
	buffer_check(!pmutap_list_parse(&list, name));
	supported = !list.events->unsupported;
	if (supported)
		print_generic(out, machine, list.events, generic);
	pmutap_list_free(&list);
	return supported;
}

static void print_entry(struct writer *out, const struct pmutap_machine *machine, unsigned int type,
			const struct pmutap_entry *entry)
{
	const char *brief = pmutap_entry_text(entry, PMUTAP_STRING_BRIEF);
	const char *role = pmutap_role_name(machine->role[type]);
	struct pmutap_origin origin;
	__u32 counters;

	if (out->format != FORMAT_JSON) {
		list_print_line(out, pmutap_entry_name(entry), machine->info.nr_types > 1 ? role : NULL,
				entry->flags & PMUTAP_ENTRY_DEPRECATED ? "deprecated" : NULL, brief);
		return;
	}
	origin = pmutap_entry_origin(entry);
	counters = pmutap_design_counters(machine->design[type], entry->config, entry);
	list_row_begin(out, pmutap_entry_name(entry), role, &origin,
		       counters & machine->info.type[type].counters);
	row_text(out, "description", brief);
	row_end(out);
}

bool list_print(struct writer *out, const struct pmutap_machine *machine,
		const struct pmutap_table tables[PMUTAP_MAX_TYPES], const struct search *search)
{
	const struct pmutap_generic *generic;
	bool found = false;

	for (size_t i = 0; (generic = pmutap_generic_at(i)); i++)
		found |= list_generic(out, machine, generic, search);
	for (unsigned int type = 0; type < machine->info.nr_types; type++) {
		for (unsigned int i = 0; i < tables[type].nr_entries; i++) {
			const struct pmutap_entry *entry = &tables[type].entries[i];

			if (!search_matches(search, pmutap_entry_name(entry),
					    pmutap_entry_text(entry, PMUTAP_STRING_DESCRIPTION)))
				continue;
			print_entry(out, machine, type, entry);
			found = true;
		}
	}
	return found;
}
