/* SPDX-License-Identifier: MIT */
/* Building messages, and comparing event names. */
#ifndef PMUTAP_EVENTS_TEXT_H
#define PMUTAP_EVENTS_TEXT_H

#include <stddef.h>

#include "events/util.h"

/* Adds to the string in @buffer; what does not fit is cut off. */
__printf(3, 4) void pmutap_append(char *buffer, size_t size, const char *format, ...);

/* Adds a mask of counters, as in "0-3, fixed 1". */
void pmutap_append_counters(char *buffer, size_t size, uint32_t counters);

/*
 * Tools differ in case and in how they join the parts of a name: Intel writes
 * A.B, libpfm A:B and LIKWID A_B. The locale plays no part.
 */
static inline unsigned char pmutap_fold(char c)
{
	static const signed char shift[256] = {
		['-'] = '_' - '-', ['.'] = '_' - '.', [':'] = '_' - ':', ['a' ... 'z'] = 'A' - 'a',
	};

	return c + shift[(unsigned char)c];
}

/* As strcmp(), on folded names. */
int pmutap_name_compare(const char *a, const char *b);

/* If @name starts with the whole words of @words, the rest after its separator; else NULL. */
const char *pmutap_name_skip(const char *name, const char *words);

/* A control character in foreign text could steer a terminal, so it is shown as '?'. */
static inline char text_visible(char c)
{
	return (unsigned char)c < ' ' || c == 0x7f ? '?' : c;
}

/* Copies @text in that way, without its NUL, and returns the end. */
static inline char *text_copy_visible(char *at, const char *text)
{
	while (*text)
		*at++ = text_visible(*text++);
	return at;
}

/* The length of the well-formed sequence (RFC 3629) at @text, or 0. */
size_t pmutap_utf8_length(const unsigned char *text);

#endif
