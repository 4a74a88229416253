// SPDX-License-Identifier: MIT
/*
 *	expression	item {, item}
 *	item		event | "{" event {, event} "}" [: modifiers]
 *	event		[PMU ::] NAME [: modifiers] | (PMU | NAME) / [term {, term}] / [modifiers]
 *	modifiers	MODIFIER {: MODIFIER}
 *	term		NAME | MODIFIER | name=LABEL
 *
 * A NAME can be a raw code, and can itself hold colons, as libpfm's do.
 */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/design.h"
#include "events/offcore.h"
#include "events/parser.h"

#define SPACE		" \t\r\n"
#define END(span)	((span).start + (span).length)
#define SPAN(from, to)	((struct pmutap_span){ from, (to) - (from) })

/* What the braces round an event add to it. */
struct group {
	unsigned int number;
	struct pmutap_span modifiers;
};

int pmutap_parser_fail(struct pmutap_parser *parser, int code, const char *at,
		       const char *format, ...)
{
	struct pmutap_diagnostic *error = parser->error;
	va_list args;
	int used;

	error->position = at - parser->text;
	used = snprintf(error->text, sizeof(error->text), "bad event at position %zu: ",
			error->position + 1);
	va_start(args, format);
	vsnprintf(error->text + used, sizeof(error->text) - used, format, args);
	va_end(args);
	return code;
}

static struct pmutap_span trim(struct pmutap_span span)
{
	while (span.length && strchr(SPACE, *span.start))
		span.start++, span.length--;
	while (span.length && strchr(SPACE, span.start[span.length - 1]))
		span.length--;
	return span;
}

/* Takes the text before the next @separator outside quotes. After the last, start is NULL. */
static struct pmutap_span cut(struct pmutap_span *rest, char separator)
{
	const char *start = rest->start, *end = END(*rest), *at;
	bool quoted = false;

	for (at = start; at < end && (*at != separator || quoted); at++)
		quoted ^= *at == '\'';
	*rest = at < end ? SPAN(at + 1, end) : (struct pmutap_span){};
	return trim(SPAN(start, at));
}

static bool skip(struct pmutap_span *span, const char *prefix)
{
	size_t length = strlen(prefix);

	if (span->length < length || strncasecmp(span->start, prefix, length))
		return false;
	*span = SPAN(span->start + length, END(*span));
	return true;
}

static bool equals(struct pmutap_span span, const char *word)
{
	return skip(&span, word) && !span.length;
}

static int apply_modifiers(struct pmutap_parser *parser, struct pmutap_modifiers *modifiers,
			   struct pmutap_span rest)
{
	int error = 0;

	while (rest.start && !error)
		error = pmutap_modifier_apply(parser, modifiers, cut(&rest, ':'));
	return error;
}

static bool all_modifiers(const char *name, struct pmutap_span rest)
{
	struct pmutap_span next = rest;

	/* In an offcore name, ANY is a response. */
	if (rest.start && pmutap_offcore_skip_prefix(name) && equals(cut(&next, ':'), "any"))
		return false;
	while (rest.start)
		if (!pmutap_modifier_known(cut(&rest, ':')))
			return false;
	return true;
}

static bool is_raw(struct pmutap_span word, __u64 *value)
{
	struct pmutap_span digits = word;

	return (skip(&digits, "r") || skip(&word, "0x")) && pmutap_span_number(digits, 16, value);
}

static void know_all_types(struct pmutap_draft *draft)
{
	for (unsigned int type = 0; type < PMUTAP_MAX_TYPES; type++)
		draft->spec->origin[type].known = draft->types & BIT(type);
}

static bool is_lenient(const struct pmutap_parser *parser)
{
	/* On a machine without counters, that is the thing to report. */
	return parser->list->flags & PMUTAP_PARSE_LENIENT || parser->machine->info.core_reason;
}

/*
 * Reads NAME[:MODIFIER]... The name is the shortest run of parts that is known and leaves
 * only modifiers: L2_LINES_IN:E has a umask, but INST_RETIRED.ANY:p is not ANY_P.
 */
static int parse_name(struct pmutap_parser *parser, struct pmutap_draft *draft,
		      struct pmutap_span text)
{
	struct pmutap_span rest = text, part = cut(&rest, ':'), after_known = {};
	char unknown[sizeof(draft->name)] = "";
	const char *space;
	__u64 raw;

	if (!part.length)
		return pmutap_parser_fail(parser, -EINVAL, text.start,
					  "the event's name is missing");
	space = memchr(part.start, ' ', part.length);
	if (space)
		return pmutap_parser_fail(parser, -EINVAL, space,
					  "a name has no spaces; put a comma between events");
	if (is_raw(part, &raw)) {
		know_all_types(draft);
		return pmutap_modifier_raw(parser, &draft->modifiers, part.start, raw) ?:
		       apply_modifiers(parser, &draft->modifiers, rest);
	}

	for (;; part = cut(&rest, ':')) {
		if (!skip(&part, "request="))
			skip(&part, "response=");
		pmutap_append(draft->name, sizeof(draft->name), "%s%.*s", draft->name[0] ? "." : "",
			      (int)part.length, part.start);
		if (all_modifiers(draft->name, rest)) {
			if (pmutap_resolve(parser, draft))
				return apply_modifiers(parser, &draft->modifiers, rest);
			if (!unknown[0])
				strcpy(unknown, draft->name);
		} else if (!after_known.start && !pmutap_offcore_skip_prefix(draft->name) &&
			   pmutap_resolve(parser, draft)) {
			after_known = rest;
			memset(draft->spec->origin, 0, sizeof(draft->spec->origin));
		}
		if (!rest.start)
			break;
	}
	/* A good name with a bad modifier. */
	if (after_known.start)
		return apply_modifiers(parser, &draft->modifiers, after_known);
	if (is_lenient(parser) &&
	    (parser->table_error != -EBADMSG || parser->machine->info.core_reason))
		return 0;
	return pmutap_suggest(parser, text.start, unknown);
}

static int parse_label(struct pmutap_parser *parser, struct pmutap_spec *spec,
		       struct pmutap_span label)
{
	if (label.length >= 2 && *label.start == '\'' && END(label)[-1] == '\'')
		label = SPAN(label.start + 1, END(label) - 1);
	if (!label.length)
		return pmutap_parser_fail(parser, -EINVAL, label.start, "name= needs a label");
	free(spec->label);
	spec->label = strndup(label.start, label.length);
	return spec->label ? 0 : -ENOMEM;
}

static int parse_terms(struct pmutap_parser *parser, struct pmutap_draft *draft,
		       struct pmutap_span terms, bool named)
{
	struct pmutap_span rest = terms.length ? terms : (struct pmutap_span){};
	int error = 0;

	while (rest.start && !error) {
		struct pmutap_span term = cut(&rest, ','), head = term;

		head = cut(&head, ':');
		if (skip(&term, "name=")) {
			error = parse_label(parser, draft->spec, term);
		} else if (named || !term.length || memchr(head.start, '=', head.length) ||
			   pmutap_modifier_known(head)) {
			error = pmutap_modifier_apply(parser, &draft->modifiers, term);
		} else {
			error = parse_name(parser, draft, term);
			named = true;
		}
	}
	if (error || named)
		return error;
	if (!(draft->modifiers.config_mask & PMUTAP_CONFIG_CODE))
		return pmutap_parser_fail(parser, -EINVAL, terms.start,
					  "no event is given; add a name, event= or config=");
	know_all_types(draft);
	return 0;
}

/* Narrows the draft to the core types of a role. */
static int choose_role(struct pmutap_parser *parser, struct pmutap_draft *draft,
		       enum pmutap_role role)
{
	const struct pmutap_machine *machine = parser->machine;

	for (unsigned int type = 0; role && type < machine->info.nr_types; type++)
		if (machine->role[type] != role)
			draft->types &= ~BIT(type);
	draft->spec->one_type = role;
	if (draft->types || is_lenient(parser))
		return 0;
	return pmutap_parser_fail(parser, -ENOENT, draft->text.start,
				  "%s has no %s cores; write cpu/.../", machine->model->title,
				  pmutap_role_name(role));
}

static int parse_imc(struct pmutap_parser *parser, struct pmutap_draft *draft,
		     struct pmutap_span terms)
{
	struct pmutap_span rest = terms, name = cut(&rest, ',');
	const struct pmutap_generic *generic;
	char choices[256] = "";

	snprintf(draft->name, sizeof(draft->name), "%.*s", (int)name.length, name.start);
	draft->generic = pmutap_generic_find(draft->name);
	if (draft->generic && draft->generic->class == PMUTAP_GENERIC_IMC)
		return parse_terms(parser, draft, rest, true);

	for (size_t i = 0; (generic = pmutap_generic_at(i)); i++)
		if (generic->class == PMUTAP_GENERIC_IMC)
			pmutap_append(choices, sizeof(choices), " %s", generic->name);
	pmutap_parser_fail(parser, -ENOENT, name.start,
			   "the memory controller has no '%s', only%s", draft->name, choices);
	pmutap_suggest_word(parser, name, choices + 1);
	return -ENOENT;
}

/* Reads what stands before the first slash, and the terms between the slashes. */
static int parse_pmu(struct pmutap_parser *parser, struct pmutap_draft *draft,
		     struct pmutap_span pmu, struct pmutap_span terms)
{
	for (enum pmutap_role role = 0; role < PMUTAP_NR_ROLES; role++)
		if (equals(pmu, pmutap_role_name(role)))
			return choose_role(parser, draft, role) ?:
			       parse_terms(parser, draft, terms, false);
	if (equals(pmu, "uncore_imc") || equals(pmu, "uncore_imc_free_running") ||
	    equals(pmu, "imc"))
		return parse_imc(parser, draft, terms);

	/* An event with terms, such as cycles/cmask=1/. */
	snprintf(draft->name, sizeof(draft->name), "%.*s", (int)pmu.length, pmu.start);
	if (pmutap_resolve(parser, draft))
		return parse_terms(parser, draft, terms, true);
	if (parser->list->flags & PMUTAP_PARSE_LENIENT)
		return 0;
	if (strchr(draft->name, '.'))
		return pmutap_suggest(parser, pmu.start, draft->name);
	pmutap_parser_fail(parser, -ENOENT, pmu.start, "pmutap has no PMU '%s', only %s",
			   draft->name,
			   "cpu, cpu_core, cpu_atom and uncore_imc, which sums all channels");
	pmutap_suggest_word(parser, pmu, "cpu cpu_core cpu_atom uncore_imc");
	return -ENOENT;
}

static int parse_body(struct pmutap_parser *parser, struct pmutap_draft *draft)
{
	struct pmutap_span rest = draft->text, head = cut(&rest, '/'), terms;
	const char *colons = memmem(head.start, head.length, "::", 2);

	if (!rest.start && colons && !memchr(head.start, '.', colons - head.start)) {
		/* libpfm's name for the PMU, which matters only on Alder Lake. */
		struct pmutap_span pmu = SPAN(head.start, colons);
		enum pmutap_role role = equals(pmu, "adl_glc") ? PMUTAP_ROLE_CORE :
					equals(pmu, "adl_grt") ? PMUTAP_ROLE_ATOM :
								 PMUTAP_ROLE_ONLY;

		return choose_role(parser, draft, role) ?:
		       parse_name(parser, draft, SPAN(colons + 2, END(head)));
	}
	if (!rest.start)
		return parse_name(parser, draft, head);

	terms = cut(&rest, '/');
	if (!rest.start)
		return pmutap_parser_fail(parser, -EINVAL, END(draft->text),
					  "the closing '/' is missing");
	if (!skip(&rest, ":") && !rest.length)
		rest.start = NULL;
	return parse_pmu(parser, draft, head, terms) ?:
	       apply_modifiers(parser, &draft->modifiers, rest);
}

static void free_spec(struct pmutap_spec *spec)
{
	free(spec->label);
	free(spec->text);
	free(spec->name);
	for (unsigned int i = 0; i < spec->nr_warnings; i++)
		free(spec->warnings[i]);
}

static struct pmutap_spec *add_spec(struct pmutap_list *list)
{
	/* The room is the next power of two. */
	if (powerof2(list->nr_events)) {
		void *events = reallocarray(list->events, MAX(2 * list->nr_events, 1),
					    sizeof(*list->events));

		if (!events)
			return NULL;
		list->events = events;
	}
	return memset(&list->events[list->nr_events++], 0, sizeof(*list->events));
}

/* Copies an event's text with further modifiers, if there are any. */
static int join_text(char **result, struct pmutap_span text, struct pmutap_span modifiers)
{
	char *end = malloc(text.length + modifiers.length + sizeof(":"));

	*result = end;
	if (!end)
		return -ENOMEM;
	end = mempcpy(end, text.start, text.length);
	if (modifiers.length && end[-1] != '/')
		*end++ = ':';
	if (modifiers.length)
		end = mempcpy(end, modifiers.start, modifiers.length);
	*end = '\0';
	return 0;
}

/* Gives the list's default level to an event that names none, and completes its texts. */
static int finish_text(struct pmutap_parser *parser, struct pmutap_draft *draft,
		       struct pmutap_span extra)
{
	unsigned int flags = parser->list->flags &
			     (PMUTAP_PARSE_ALL_USER | PMUTAP_PARSE_ALL_KERNEL);
	struct pmutap_modifiers *modifiers = &draft->modifiers;
	struct pmutap_spec *spec = draft->spec;
	struct pmutap_span level = { flags == PMUTAP_PARSE_ALL_USER ? "u" : "k", 1 };
	char *whole;
	int error;

	/* A group's modifiers show only if they change what is counted. */
	if (extra.start && strspn(extra.start, "WDS") >= extra.length)
		extra.length = 0;
	error = join_text(&whole, draft->text, extra);
	if (error)
		return error;
	if (!flags || !powerof2(flags) || modifiers->levels_on || modifiers->levels_off ||
	    modifiers->config & PMUTAP_CONFIG_LEVELS ||
	    (draft->generic && draft->generic->class > PMUTAP_GENERIC_MODEL))
		level.length = 0;
	else
		pmutap_modifier_apply(parser, modifiers, level);
	error = join_text(&spec->text, SPAN(whole, strchr(whole, '\0')), level);
	if (spec->label)
		free(whole);
	else
		spec->label = whole;
	return error;
}

static int check_text(struct pmutap_parser *parser, struct pmutap_span text)
{
	if (!text.length)
		return pmutap_parser_fail(parser, -EINVAL, text.start,
					  "an event is missing; give one, or remove the comma");
	if (text.length > PMUTAP_MAX_EVENT_TEXT)
		return pmutap_parser_fail(parser, -E2BIG, text.start,
					  "the event is longer than the limit of %d bytes",
					  PMUTAP_MAX_EVENT_TEXT);
	for (const char *at = text.start; at < END(text); at++)
		if (*at < ' ' || *at > '~')
			return pmutap_parser_fail(parser, -EINVAL, at,
						  "byte 0x%02x is not printable ASCII; retype it",
						  (unsigned char)*at);
	return 0;
}

static int parse_event(struct pmutap_parser *parser, struct pmutap_span text,
		       const struct group *group)
{
	struct pmutap_draft draft = {
		.text = text,
		.types = BIT(parser->machine->info.nr_types) - 1,
	};
	int error = check_text(parser, text);

	if (error)
		return error;
	if (parser->list->nr_events == PMUTAP_MAX_EVENTS)
		return pmutap_parser_fail(parser, -E2BIG, text.start,
					  "there are more than the limit of %d events",
					  PMUTAP_MAX_EVENTS);
	draft.spec = add_spec(parser->list);
	if (!draft.spec)
		return -ENOMEM;
	draft.spec->group = group->number;
	return parse_body(parser, &draft) ?:
	       apply_modifiers(parser, &draft.modifiers, group->modifiers) ?:
	       finish_text(parser, &draft, group->modifiers) ?: pmutap_encode(parser, &draft);
}

/* Finds the next comma or brace that is not between an event's slashes, or the end. */
static const char *find_delimiter(const char *at)
{
	bool in_terms = false, quoted = false;

	for (; *at; at++) {
		if (in_terms && *at == '\'')
			quoted = !quoted;
		else if (!quoted && *at == '/')
			in_terms = !in_terms;
		else if (!quoted && (*at == '{' || *at == '}' || (*at == ',' && !in_terms)))
			break;
	}
	return at;
}

/* Reads from the opening brace at *@cursor to the end of the group's modifiers. */
static int parse_group(struct pmutap_parser *parser, const char **cursor)
{
	struct group group = { .number = ++parser->list->nr_groups };
	const char *open = *cursor, *close = open;
	struct pmutap_span after;
	int error = 0;

	do
		close = find_delimiter(close + 1);
	while (*close == ',');
	if (*close == '{')
		return pmutap_parser_fail(parser, -E2BIG, close,
					  "groups do not nest; remove the inner braces");
	if (!*close)
		return pmutap_parser_fail(parser, -EINVAL, open, "this '{' has no '}'");

	*cursor = find_delimiter(close + 1);
	after = trim(SPAN(close + 1, *cursor));
	if (**cursor == '{' || (after.length && *after.start != ':'))
		return pmutap_parser_fail(parser, -EINVAL, after.start,
					  "after '}' comes ':' with modifiers, or a comma");
	if (after.length) {
		error = check_text(parser, after);
		group.modifiers = SPAN(after.start + 1, END(after));
	}
	for (const char *at = open; at < close && !error;) {
		const char *end = find_delimiter(at + 1);

		error = parse_event(parser, trim(SPAN(at + 1, end)), &group);
		at = end;
	}
	return error;
}

static int parse_expression(struct pmutap_parser *parser)
{
	static const struct group no_group;
	const char *at = parser->text;

	if (strnlen(at, PMUTAP_MAX_EXPRESSION + 1) > PMUTAP_MAX_EXPRESSION)
		return pmutap_parser_fail(parser, -E2BIG, at + PMUTAP_MAX_EXPRESSION,
					  "the expression is longer than the limit of %d bytes",
					  PMUTAP_MAX_EXPRESSION);
	for (;;) {
		const char *end = find_delimiter(at);
		struct pmutap_span text = trim(SPAN(at, end));
		int error;

		/* perf takes a word before a brace as the group's name, but it may be an event. */
		if (*end == '{' && text.length)
			return pmutap_parser_fail(parser, -EINVAL, end,
						  "a comma is missing before '{'");
		error = *end == '{' ? parse_group(parser, &end) :
				      parse_event(parser, text, &no_group);
		if (!error && *end == '}')
			return pmutap_parser_fail(parser, -EINVAL, end, "this '}' has no '{'");
		if (error || !*end)
			return error;
		at = end + 1;
	}
}

int pmutap_list_parse(struct pmutap_list *list, const char *text, struct pmutap_diagnostic *error)
{
	struct pmutap_parser parser = {
		.list = list, .machine = list->machine, .text = text, .error = error,
	};
	unsigned int nr_events = list->nr_events, nr_groups = list->nr_groups;
	int code = parse_expression(&parser);

	if (!code)
		return 0;
	if (code == -ENOMEM)
		*error = (struct pmutap_diagnostic){ .text = "out of memory for the events" };
	while (list->nr_events > nr_events)
		free_spec(&list->events[--list->nr_events]);
	list->nr_groups = nr_groups;
	return code;
}

void pmutap_list_free(struct pmutap_list *list)
{
	for (unsigned int i = 0; i < list->nr_events; i++)
		free_spec(&list->events[i]);
	free(list->events);
	*list = (struct pmutap_list){ .machine = list->machine, .flags = list->flags };
}
