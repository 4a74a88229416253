// SPDX-License-Identifier: MIT
#include "events/design.h"
#include "events/span.h"
#include "saved/label.h"

/* Those of perf's modifiers that leave an event what it is. */
#define MODIFIERS	"ukhHGpPDSW"

/* Takes the modifiers off the end of @text. */
static __u64 take_levels(struct span *text)
{
	const char *colon = strrchr(text->start, ':'), *slash = strrchr(text->start, '/');
	const char *mark = colon && (!slash || colon > slash) ? colon : slash;
	__u64 levels = 0;

	if (!mark || mark[1 + strspn(mark + 1, MODIFIERS)])
		return PMUTAP_CONFIG_LEVELS;
	*text = span_between(text->start, mark + (*mark == '/'));
	if (strchr(mark, 'u'))
		levels |= PMUTAP_CONFIG_USER;
	if (strchr(mark, 'k'))
		levels |= PMUTAP_CONFIG_KERNEL;
	return levels ?: PMUTAP_CONFIG_LEVELS;
}

void event_label_split(const char *text, struct event_label *label)
{
	struct span name = span_of(text);

	label->role = PMUTAP_ROLE_ONLY;
	label->levels = take_levels(&name);
	for (enum pmutap_role role = 0; role < PMUTAP_NR_ROLES; role++) {
		struct span rest = name;

		if (!span_skip(&rest, pmutap_role_name(role)) || !span_skip(&rest, "/") || !rest.length)
			continue;
		label->role = role;
		span_copy(label->name, sizeof(label->name),
			  span_between(rest.start, span_end(rest) - 1));
		/* perf also writes cpu_core/cycles:u/. */
		name = span_of(label->name);
		label->levels &= take_levels(&name);
		label->name[name.length] = '\0';
		return;
	}
	span_copy(label->name, sizeof(label->name), name);
}
