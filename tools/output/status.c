// SPDX-License-Identifier: MIT
/* The findings of pmutap status, as text or JSON. */
#include <string.h>

#include "output/machine.h"

#define CHECK_WIDTH	12
#define STATE_WIDTH	8

static void row_holder(struct writer *out, const struct pmutap_holder *holder)
{
	row_integer(out, "id", holder->id);
	row_text(out, "name", holder->name[0] ? holder->name : NULL);
	if (holder->pid)
		row_integer(out, "pid", holder->pid);
	else
		row_text(out, "pid", NULL);
	if (status_holder_is_hidden(holder))
		row_text(out, "period-ns", NULL);
	else
		row_integer(out, "period-ns", holder->period_ns);
}

/* The lines are not wrapped, so that a command in one of them can be copied. */
static void print_next(struct writer *out, const char *next)
{
	for (const char *lead = "next:"; *next; lead = "") {
		int length = strcspn(next, "\n");

		writer_printf(out, "%*s %-5s %.*s\n", CHECK_WIDTH + 1 + STATE_WIDTH, "", lead,
			      length, next);
		next += length;
		if (*next)
			next++;
	}
}

void status_print(void *writer, const struct status_finding *finding)
{
	static const char * const states[] = {
		[STATUS_OK] = "ok", [STATUS_LIMITED] = "limited", [STATUS_NO] = "no",
	};
	struct writer *out = writer;
	bool json = out->format == FORMAT_JSON;

	row_begin(out);
	if (json && finding->holder)
		row_holder(out, finding->holder);
	row_width(out, -CHECK_WIDTH);
	row_word(out, "check", finding->check);
	row_width(out, -STATE_WIDTH);
	row_word(out, "state", states[finding->state]);
	row_text(out, "detail", finding->detail);
	if (json)
		row_text(out, "next", finding->next);
	row_end(out);
	if (!json && finding->next)
		print_next(out, finding->next);
}
