// SPDX-License-Identifier: MIT
/* pmutap explain: from a name to its bits and back, and what the count means. */
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/explain.h"
#include "output/output.h"
#include "output/paragraph.h"
#include "events/design.h"
#include "events/generic.h"
#include "events/text.h"

static const char usage[] =
	"Usage: pmutap explain [OPTION]... EVENT...\n"
	"Says what an event counts and leaves out, and gives its register values. EVENT is\n"
	"anything that 'pmutap stat -e' takes, or an offcore mask such as 0x600400001.\n";

void section_add(struct section *section, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (section->json) {
		fputs(section->nr_items ? ", " : "", stdout);
		output_json_string(stdout, text);
	} else {
		if (!section->nr_items)
			printf("\n  %s\n", section->heading);
		paragraph_print(stdout, 4, text);
	}
	section->nr_items++;
}

static void explain_encoding(const struct subject *subject, struct section *section)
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

static void explain_warnings(const struct subject *subject, struct section *section)
{
	const struct pmutap_spec *spec = subject->spec;
	const char *unsupported = subject->origin->unsupported ?: spec->unsupported;

	if (unsupported)
		section_add(section, "not supported: %s", unsupported);
	for (unsigned int i = 0; !unsupported && i < spec->nr_warnings; i++)
		section_add(section, "%s", spec->warnings[i]);
	for_each_reason(reason, pmutap_spec_reasons_now(subject->machine, spec) & REASONS_SUSPECT)
		section_add(section, "%s", pmutap_reasons[reason].text);
	if (subject->origin->entry && subject->origin->entry->flags & PMUTAP_ENTRY_DEPRECATED)
		section_add(section, "Intel has deprecated this name");
}

/* A part is left out where it has no heading, or no key. */
static const struct part {
	const char *heading;
	const char *key;
	void (*explain)(const struct subject *subject, struct section *section);
} parts[] = {
	{ "Warnings", "warnings", explain_warnings },
	{ "Encoding", NULL, explain_encoding },
	{ "Requests", "requests", explain_requests },
	{ "Suppliers", "suppliers", explain_suppliers },
	{ "Snoops", "snoops", explain_snoops },
	{ "Scope, and what it leaves out", "notes", explain_omissions },
	{ NULL, "errata", explain_erratum_ids },
	{ "Errata", "errata-effects", explain_errata },
	{ "Related events", "related", explain_related },
	{ "Register writes, in order, on each CPU", "writes", explain_writes },
};

static void print_parts(const struct subject *subject, bool json)
{
	for (const struct part *part = parts; part < parts + ARRAY_SIZE(parts); part++) {
		struct section section = { .heading = part->heading, .json = json };

		if (!(json ? part->key : part->heading))
			continue;
		if (json)
			printf(", \"%s\": [", part->key);
		if (subject->origin->known || part->explain == explain_warnings)
			part->explain(subject, &section);
		if (json)
			putchar(']');
	}
}

static const char *description_of(const struct subject *subject)
{
	const struct pmutap_origin *origin = subject->origin;
	const struct pmutap_generic *generic = pmutap_generic_find(subject->spec->name ?: "");

	if (origin->entry)
		return pmutap_entry_text(origin->entry, PMUTAP_STRING_DESCRIPTION);
	if (generic)
		return generic->description;
	if (!origin->known)
		return "";
	return origin->msr == PMUTAP_ADDRESS_OFFCORE ?
	       "Counts the core's requests that leave its L2 and match the mask." :
	       "Intel does not describe this event.";
}

static void explain_type(const struct lookup *lookup, const struct pmutap_spec *spec,
			 unsigned int type)
{
	const struct pmutap_machine *machine = &lookup->machine;
	const struct pmutap_origin *origin = &spec->origin[type];
	struct subject subject = { machine, type, machine->design[type], spec, origin, {} };
	const char *name = origin->exact ? pmutap_entry_name(origin->entry) :
			   spec->name && !origin->entry ? spec->name : spec->label;
	const char *role = pmutap_role_name(machine->role[type]);
	bool core_event = origin->known || origin->unsupported;
	static bool separate;

	pmutap_catalogue_table(pmutap_catalogue(), &machine->info, machine->role[type],
			       &subject.table);
	if (lookup->json) {
		lookup_json_begin(name, core_event ? role : NULL, origin,
				  core_event ? spec->on[type].counters : 0);
		fputs(", \"label\": ", stdout);
		output_json_string(stdout, spec->label);
		printf(", \"supported\": %s, \"composed\": %s",
		       origin->unsupported || spec->unsupported ? "false" : "true",
		       origin->composed ? "true" : "false");
		print_parts(&subject, true);
		lookup_json_end(description_of(&subject));
		return;
	}

	printf("%s%s on %s", separate ? "\n" : "", name, machine->model->title);
	if (core_event && machine->role[type])
		printf(", %s (%s)", role, subject.design->name);
	putchar('\n');
	separate = true;
	if (origin->entry && !origin->exact)
		printf("  A variant of %s:\n", pmutap_entry_name(origin->entry));
	else if (pmutap_name_compare(name, spec->label))
		printf("  Given as %s\n", spec->label);
	if (*description_of(&subject))
		paragraph_print(stdout, 2, description_of(&subject));
	print_parts(&subject, false);
}

static void explain_event(const struct lookup *lookup, const struct pmutap_spec *spec)
{
	for (unsigned int type = 0; type < lookup->machine.info.nr_types; type++) {
		const struct pmutap_origin *origin = &spec->origin[type];

		if (spec->one_type && !spec->unsupported && origin->unsupported)
			continue;
		explain_type(lookup, spec, type);
		/* Other events are the same on all core types. */
		if (!origin->known && !origin->unsupported)
			return;
	}
}

static bool is_listed(const struct pmutap_machine *machine, const char *text)
{
	struct pmutap_list list = { .machine = machine };
	struct pmutap_diagnostic error;
	bool listed = false;

	if (!pmutap_list_parse(&list, text, &error))
		for (unsigned int type = 0; type < machine->info.nr_types; type++)
			listed |= list.events->origin[type].exact;
	pmutap_list_free(&list);
	return listed;
}

/* A bare number is PERFEVTSEL, unless it makes more sense as an offcore mask. */
static const char *read_as_mask(const struct pmutap_machine *machine, const char *text,
				char *event, size_t size)
{
	unsigned long long value;
	char *end;

	value = strtoull(text, &end, 16);
	if (strncasecmp(text, "0x", 2) || *end || end - text > 18 || is_listed(machine, text))
		return text;
	snprintf(event, size, "OFFCORE_RESPONSE:offcore_rsp=0x%llx", value);
	return value > UINT32_MAX || is_listed(machine, event) ? event : text;
}

int cmd_explain(int argc, char **argv)
{
	struct lookup lookup;
	struct pmutap_list list = { .machine = &lookup.machine };

	lookup_start(&lookup, argc, argv, usage);
	if (optind == argc)
		errx(EXIT_USAGE, "explain needs an event; 'pmutap list' finds them");
	for (int i = optind; i < argc; i++) {
		struct pmutap_diagnostic error;
		char event[64];

		if (pmutap_list_parse(&list, read_as_mask(&lookup.machine, argv[i], event,
							  sizeof(event)), &error))
			errx(EXIT_USAGE, "%s", error.text);
	}
	for (unsigned int i = 0; i < list.nr_events; i++)
		explain_event(&lookup, &list.events[i]);
	pmutap_list_free(&list);
	return 0;
}
