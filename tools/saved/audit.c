// SPDX-License-Identifier: MIT
#include "lib/error.h"
#include "saved/audit.h"
#include "saved/gather.h"

/* perf takes the time stamp before it reads, and may be held up in between. */
#define LATE_SECONDS	0.1

struct audit {
	struct gathering gathering;
	struct saved_findings *findings;
};

static int bind_again(struct audit *audit)
{
	const struct pmutap_list *list;
	unsigned int flags;

	if (saved_findings_settle(audit->findings, audit->gathering.samples))
		return -ENOMEM;
	list = saved_names_list(audit->gathering.names, &flags);
	return list ? saved_findings_bind(audit->findings, list, flags) : -ENOMEM;
}

static int judge_row(void *data, const struct gathered_row *gathered)
{
	double seconds = gathered->seconds ? gathered->seconds + LATE_SECONDS : 0;
	struct saved_row row = {
		{
			.values = gathered->values,
			.seconds = seconds,
			.cpu_seconds = seconds * gathered->nr_cpus,
			.sockets = gathered->all_sockets ? RULE_SOCKETS_ALL : RULE_SOCKETS_OWN,
		},
		gathered->skew, gathered->scope, gathered->line, gathered->timed, gathered->time,
	};
	const struct pmutap_list *list;
	struct audit *audit = data;

	if (saved_names_changed(audit->gathering.names) && bind_again(audit))
		return -ENOMEM;
	list = audit->findings->rules->list;
	for (unsigned int i = 0; i < list->nr_events; i++) {
		const struct pmutap_spec *spec = &list->events[i];
		const struct value *value = &gathered->values[i];

		if (value_quality(value) != PMUTAP_EXACT)
			continue;
		if (spec->source == SOURCE_CLOCK && !seconds)
			row.row.seconds = value->number / NSEC_PER_SEC + LATE_SECONDS;
		if (spec->source == SOURCE_SOFTWARE && spec->kind == PMUTAP_KIND_TIME)
			row.row.cpu_seconds = value->number / NSEC_PER_SEC + SAVED_SKEW_SECONDS;
	}
	saved_findings_add(audit->findings, &row);
	return 0;
}

int saved_audit(struct saved_findings *findings, FILE *file, const struct pmutap_machine *machine)
{
	struct audit audit = {
		{ saved_names_new(machine, SAVED_FOR_RULES), judge_row, .data = &audit }, findings
	};
	int result = -ENOMEM;

	*findings = (struct saved_findings){};
	if (audit.gathering.names)
		result = saved_gather(&audit.gathering, file) ?:
			 saved_findings_settle(findings, audit.gathering.samples);
	findings->assumed = audit.gathering.assumed;
	saved_names_free(audit.gathering.names);
	return result == -ENOMEM ? pmutap_fail_memory() : result;
}
