/* SPDX-License-Identifier: MIT */
/* Pieces of a string, for the parsers of events and of saved counts. Comparisons ignore case. */
#ifndef PMUTAP_EVENTS_SPAN_H
#define PMUTAP_EVENTS_SPAN_H

#include <stdbool.h>
#include <string.h>

#include "events/util.h"

/* Not NUL-terminated, but part of a string that is. */
struct span {
	const char *start;
	size_t length;
};

static inline struct span span_between(const char *start, const char *end)
{
	return (struct span){ start, end - start };
}

static inline struct span span_of(const char *text)
{
	return (struct span){ text, strlen(text) };
}

static inline const char *span_end(struct span span)
{
	return span.start + span.length;
}

static inline bool span_starts(struct span span, const char *prefix)
{
	return span.length >= strlen(prefix) && !strncasecmp(span.start, prefix, strlen(prefix));
}

static inline bool span_is(struct span span, const char *word)
{
	return span.length == strlen(word) && span_starts(span, word);
}

/* Takes @prefix off @span, if it is there. */
static inline bool span_skip(struct span *span, const char *prefix)
{
	if (!span_starts(*span, prefix))
		return false;
	*span = span_between(span->start + strlen(prefix), span_end(*span));
	return true;
}

static inline struct span span_trim(struct span span)
{
	while (span.length && strchr(" \t\r\n", *span.start))
		span.start++, span.length--;
	while (span.length && strchr(" \t\r\n", span_end(span)[-1]))
		span.length--;
	return span;
}

/* Makes a string of it, and cuts what does not fit. */
static inline void span_copy(char *to, size_t size, struct span span)
{
	*(char *)mempcpy(to, span.start, MIN(span.length, size - 1)) = '\0';
}

/* Takes the next word off @rest, in which blanks and tabs separate. False at the end. */
static inline bool span_next_word(const char **rest, struct span *word)
{
	const char *start = *rest, *end;

	while (*start == ' ' || *start == '\t')
		start++;
	for (end = start; *end && *end != ' ' && *end != '\t';)
		end++;
	*word = span_between(start, end);
	*rest = end;
	return word->length;
}

#endif
