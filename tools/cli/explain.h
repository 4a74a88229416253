/* SPDX-License-Identifier: MIT */
#ifndef PMUTAP_CLI_EXPLAIN_H
#define PMUTAP_CLI_EXPLAIN_H

#include "cli/lookup.h"
#include "events/util.h"

/* A hardware event on one core type that has it. */
struct subject {
	const struct pmutap_machine *machine;
	unsigned int type;
	const struct pmutap_design *design;
	const struct pmutap_spec *spec;
	const struct pmutap_origin *origin;
	struct pmutap_table table;
};

/* A list of sentences: a heading with paragraphs, or a JSON array. */
struct section {
	const char *heading;
	bool json;
	unsigned int nr_items;
};

__printf(2, 3) void section_add(struct section *section, const char *format, ...);

/* Each of these adds its items, if there are any. */
void explain_requests(const struct subject *subject, struct section *section);
void explain_suppliers(const struct subject *subject, struct section *section);
void explain_snoops(const struct subject *subject, struct section *section);
void explain_omissions(const struct subject *subject, struct section *section);
void explain_erratum_ids(const struct subject *subject, struct section *section);
void explain_errata(const struct subject *subject, struct section *section);
void explain_related(const struct subject *subject, struct section *section);
void explain_writes(const struct subject *subject, struct section *section);

#endif
