// SPDX-License-Identifier: MIT
/* Every reason can be shown in every format, and that of a suspect value says what to do. */
#include <string.h>

#include "data/reasons.h"
#include "events/util.h"
#include "lib/tap.h"

/* A remedy is an order that follows the cause, after a semicolon. */
static bool has_remedy(const char *text)
{
	static const char * const verbs[] = {
		"close ", "count ", "end ", "give ", "measure ", "run ", "use ",
	};
	const char *last = strrchr(text, ';');

	for (size_t i = 0; last && i < ARRAY_SIZE(verbs); i++)
		if (strstr(last, verbs[i]) == last + strlen("; "))
			return true;
	return false;
}

int main(void)
{
	for (unsigned int reason = 0; reason < NR_REASONS; reason++) {
		const struct reason_row *row = &pmutap_reasons[reason];

		tap_require(row->code && row->text);
		tap_ok(pmutap_reasons_find(row->code) == BIT(reason) && !strpbrk(row->text, ",\"\n"),
		       "%s has a code of its own, and a text that CSV need not quote", row->code);
		if (BIT(reason) & REASONS_SUSPECT)
			tap_ok(has_remedy(row->text), "%s names a remedy", row->code);
	}
	return tap_done();
}
