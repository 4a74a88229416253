// SPDX-License-Identifier: MIT
/* pmutap list: find events by name or, failing that, by description. */
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/lookup.h"
#include "output/output.h"
#include "events/design.h"
#include "events/generic.h"
#include "events/offcore.h"
#include "events/text.h"

#define NAME_WIDTH	40
#define NAME_SIZE	(PMUTAP_MAX_EVENT_TEXT + 1)

static const char usage[] =
	"Usage: pmutap list [OPTION]... [PATTERN]\n"
	"Lists the events whose names hold PATTERN or, if it has * ? or [, match it. If there\n"
	"are none, it searches the descriptions. Case does not matter.\n";

struct listing {
	struct lookup lookup;
	struct pmutap_table tables[PMUTAP_MAX_TYPES];
	const char *pattern;
	char folded[NAME_SIZE];
	bool glob;
	bool by_description;
	unsigned int nr_found;
};

static void fold(char out[NAME_SIZE], const char *name)
{
	bool in_brackets = false;
	size_t i;

	for (i = 0; name[i] && i < NAME_SIZE - 1; i++) {
		in_brackets = name[i] == '[' || (in_brackets && name[i] != ']');
		out[i] = in_brackets && name[i] == '-' ? '-' : pmutap_fold(name[i]);
	}
	out[i] = '\0';
}

static bool name_matches(const struct listing *listing, const char *prefix, const char *name)
{
	char folded[sizeof("OFFCORE_RESPONSE_") + NAME_SIZE];

	fold(stpcpy(folded, prefix), name);
	return listing->glob ? !fnmatch(listing->folded, folded, 0) :
			       !!strstr(folded, listing->folded);
}

static bool matches(const struct listing *listing, const char *name, const char *description)
{
	const char *offcore;

	if (!*listing->pattern)
		return true;
	if (listing->by_description)
		return strcasestr(description, listing->pattern);
	offcore = pmutap_offcore_skip_prefix(name);
	if (offcore && *offcore)
		return name_matches(listing, "OCR_", offcore) ||
		       name_matches(listing, "OFFCORE_RESPONSE_", offcore);
	return name_matches(listing, "", name);
}

static void print_row(const char *name, const char *core_type, bool deprecated, const char *brief)
{
	static const char blanks[NAME_WIDTH + 2] = { [0 ... NAME_WIDTH] = ' ' };

	fputs_unlocked(name, stdout);
	fputs_unlocked(blanks + MIN(strlen(name), NAME_WIDTH - 1), stdout);
	if (core_type)
		printf("[%s] ", core_type);
	fputs_unlocked(deprecated ? "[deprecated] " : "", stdout);
	puts(brief);
}

/* The parser tells whether this machine has the event. */
static void list_generic(struct listing *listing, const struct pmutap_generic *generic)
{
	const struct pmutap_machine *machine = &listing->lookup.machine;
	bool hardware = pmutap_generic_is_core(generic);
	struct pmutap_list list = { .machine = machine };
	struct pmutap_diagnostic error;
	const struct pmutap_spec *spec;
	char name[64];

	snprintf(name, sizeof(name), generic->class == PMUTAP_GENERIC_IMC ? "uncore_imc/%s/" : "%s",
		 generic->name);
	if (!matches(listing, name, generic->description))
		return;
	if (pmutap_list_parse(&list, name, &error))
		errx(EXIT_USAGE, "%s", error.text);
	spec = list.events;
	for (unsigned int type = 0; !spec->unsupported && type < machine->info.nr_types; type++) {
		if (hardware && spec->origin[type].unsupported)
			continue;
		listing->nr_found++;
		if (!listing->lookup.json) {
			print_row(name, NULL, false, generic->description);
			break;
		}
		lookup_json_begin(name, hardware ? pmutap_role_name(machine->role[type]) : NULL,
				  &spec->origin[type], hardware ? spec->on[type].counters : 0);
		lookup_json_end(generic->description);
		if (!hardware)
			break;
	}
	pmutap_list_free(&list);
}

static void list_entry(struct listing *listing, unsigned int type, const struct pmutap_entry *entry)
{
	const struct pmutap_machine *machine = &listing->lookup.machine;
	const char *brief = pmutap_entry_text(entry, PMUTAP_STRING_BRIEF);
	const char *name = pmutap_entry_name(entry), *role = pmutap_role_name(machine->role[type]);
	struct pmutap_origin origin = {
		.known = true,
		.config = entry->config,
		.msr = entry->msr,
		.msr_value = entry->msr_value,
		.entry = entry,
	};

	if (!matches(listing, name, pmutap_entry_text(entry, PMUTAP_STRING_DESCRIPTION)))
		return;
	listing->nr_found++;
	if (listing->lookup.json) {
		__u32 counters = pmutap_design_counters(machine->design[type], entry->config,
							entry);

		lookup_json_begin(name, role, &origin,
				  counters & machine->info.type[type].counters);
		lookup_json_end(brief);
	} else {
		print_row(name, machine->info.nr_types > 1 ? role : NULL,
			  entry->flags & PMUTAP_ENTRY_DEPRECATED, brief);
	}
}

static void list_all(struct listing *listing)
{
	const struct pmutap_generic *generic;

	for (size_t i = 0; (generic = pmutap_generic_at(i)); i++)
		list_generic(listing, generic);
	for (unsigned int type = 0; type < listing->lookup.machine.info.nr_types; type++)
		for (unsigned int i = 0; i < listing->tables[type].nr_entries; i++)
			list_entry(listing, type, &listing->tables[type].entries[i]);
}

static void open_tables(struct listing *listing)
{
	const struct pmutap_machine *machine = &listing->lookup.machine;
	struct pmutap_catalogue *catalogue = pmutap_catalogue();
	int error = 0;

	for (unsigned int type = 0; type < machine->info.nr_types; type++)
		error = pmutap_catalogue_table(catalogue, &machine->info, machine->role[type],
					       &listing->tables[type]) ?: error;
	if (error == -ENOENT)
		warnx("the catalogue has no events for %s; build a newer one with %s",
		      machine->model->title, "'make EVENT_DATA=DIR'");
	else if (catalogue->missing)
		warnx("%s", catalogue->problem);
	else if (error)
		errx(EXIT_USAGE, "%s", catalogue->problem);
}

int cmd_list(int argc, char **argv)
{
	static char buffer[1 << 16];
	struct listing listing = {};

	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	lookup_start(&listing.lookup, argc, argv, usage);
	if (argc - optind > 1)
		errx(EXIT_USAGE, "list takes one pattern; put quotes round one with spaces or *");
	listing.pattern = argv[optind] ?: "";
	if (strlen(listing.pattern) > PMUTAP_MAX_EVENT_TEXT)
		errx(EXIT_USAGE, "the pattern is longer than the limit of %d bytes",
		     PMUTAP_MAX_EVENT_TEXT);
	listing.glob = strpbrk(listing.pattern, "*?[");
	fold(listing.folded, listing.pattern);
	open_tables(&listing);

	list_all(&listing);
	listing.by_description = !listing.nr_found;
	if (listing.by_description)
		list_all(&listing);
	if (!listing.nr_found)
		errx(EXIT_USAGE,
		     "no name or description on %s matches the pattern; try a shorter one",
		     listing.lookup.machine.model->title);
	return 0;
}
