// SPDX-License-Identifier: MIT
/* The findings of "pmutap status", as text or JSON. */
#include <ctype.h>
#include <err.h>
#include <json-c/json.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/status.h"

static bool json;

void status_use_json(void)
{
	json = true;
}

static void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

static void add_number(struct json_object *object, const char *key, int64_t number)
{
	json_object_object_add(object, key, json_object_new_int64(number));
}

/* Takes over @object, which has the members that are particular to this check. */
static void emit(struct json_object *object, const char *check, enum status_state state,
		 const char *next, char *detail)
{
	static const char * const states[] = { "ok", "limited", "no" };

	/* Any user chooses the command names in it. */
	for (char *letter = detail; *letter; letter++)
		if (!isascii(*letter) || iscntrl(*letter))
			*letter = '?';
	if (json) {
		add_text(object, "check", check);
		add_text(object, "state", states[state]);
		add_text(object, "detail", detail);
		add_text(object, "next", next);
		puts(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
	} else {
		printf("%-12s %-8s %s\n", check, states[state], detail);
		for (const char *lead = "next:"; next && *next; lead = "     ") {
			int length = strcspn(next, "\n");

			printf("%21s %s %.*s\n", "", lead, length, next);
			next += length + !!next[length];
		}
	}
	json_object_put(object);
}

void status_print(const char *check, enum status_state state, const char *next,
		  const char *format, ...)
{
	char detail[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(detail, sizeof(detail), format, args);
	va_end(args);
	emit(json_object_new_object(), check, state, next, detail);
}

void status_print_reason(const char *check, uint32_t reason)
{
	status_print(check, STATUS_NO, pmutap_reason_advice(reason), "%s",
		     pmutap_reason_cause(reason));
}

/* The library's messages end with the next step, after a semicolon. */
void status_print_failure(const char *check, enum status_state state, const char *message)
{
	const char *next = strstr(message, "; ");

	status_print(check, state, next ? next + 2 : NULL, "%.*s",
		     (int)(next ? next - message : (ptrdiff_t)strlen(message)), message);
}

static void print_holder(const struct pmutap_holder *holder)
{
	struct json_object *object = json_object_new_object();
	char detail[512] = "";
	FILE *text = fmemopen(detail, sizeof(detail) - 1, "w");
	const char *flaw;

	if (!text)
		err(EXIT_CANNOT, "cannot describe a measurement");
	fprintf(text, "%u", holder->id);
	if (holder->name[0])
		fprintf(text, " '%s'", holder->name);
	if (holder->pid)
		fprintf(text, " of %s (pid %u)", holder->comm, holder->pid);
	fprintf(text, ": %s; events: %u, counters: %d",
		holder->flags & PMUTAP_START_TASKS ? "tasks" : "CPUs", holder->nr_events,
		__builtin_popcount(holder->counters));
	if (holder->nr_sets)
		fprintf(text, ", sets: %u", holder->nr_sets);
	if (holder->flags & PMUTAP_START_IMC)
		fputs("; memory controller", text);
	if (holder->prefetch_off)
		fputs("; prefetchers off", text);
	if (holder->period_ns)
		fprintf(text, "; every %g ms", (double)holder->period_ns / NSEC_PER_MSEC);
	if (pmutap_flags_quality(holder->state, &flaw) != PMUTAP_EXACT)
		fprintf(text, "; %s", flaw);
	fclose(text);

	add_number(object, "id", holder->id);
	add_text(object, "name", holder->name[0] ? holder->name : NULL);
	json_object_object_add(object, "pid", holder->pid ? json_object_new_int64(holder->pid) : NULL);
	add_number(object, "period-ns", holder->period_ns);
	emit(object, "measurement", flaw ? STATUS_LIMITED : STATUS_OK, NULL, detail);
}

void status_print_holders(struct pmutap_netlink *netlink)
{
	struct pmutap_holder *holders;
	int count = pmutap_netlink_holders(netlink, &holders);

	if (count < 0)
		status_print_failure("measurement", STATUS_LIMITED, pmutap_errmsg());
	for (int i = 0; i < count; i++)
		print_holder(&holders[i]);
	free(holders);
}
