/* SPDX-License-Identifier: MIT */
/* What the tests of event names and plans share. */
#ifndef SELFTESTS_EVENTS_H
#define SELFTESTS_EVENTS_H

#include <errno.h>
#include <string.h>

#include "events/catalogue.h"
#include "events/plan.h"
#include "events/util.h"
#include "lib/tap.h"

#define LEVELS	(PMUTAP_CONFIG_USER | PMUTAP_CONFIG_KERNEL)

static struct pmutap_machine machine;
static struct pmutap_list list = { .machine = &machine };

static inline void use_cpu(const char *cpu)
{
	tap_require(!pmutap_machine_from_text(&machine, cpu));
}

/* Replaces the list's events. */
static inline int parse(const char *text)
{
	pmutap_list_free(&list);
	pmutap_fail(0, "%s", "");
	return pmutap_list_parse(&list, text);
}

static inline struct pmutap_table table_of(unsigned int type)
{
	struct pmutap_table table;

	pmutap_catalogue_table(pmutap_catalogue(), &machine.info, machine.role[type], &table);
	return table;
}

static inline bool is_full_run(void)
{
	return *(getenv("PMUTAP_FULL") ?: "");
}

#endif
