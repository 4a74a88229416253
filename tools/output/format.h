/* SPDX-License-Identifier: MIT */
/*
 * Text and numbers for lines that are printed many times a second, where printf() would
 * cost more than the measurement. Each writes at @at, adds no NUL, and returns the end.
 */
#ifndef PMUTAP_OUTPUT_FORMAT_H
#define PMUTAP_OUTPUT_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#include "events/text.h"

/* Room for any number, and a NUL. */
#define FORMAT_NUMBER_SIZE	32

/* For texts that are too short to be worth a call of stpcpy(). */
static inline char *format_text(char *at, const char *text)
{
	while (*text)
		*at++ = *text++;
	return at;
}

/* An amount needs decimals only if a formula has scaled it. */
static inline bool format_is_whole(double number)
{
	return !(__builtin_fabs(number) < 0x1p53) || (int64_t)number == number;
}

char *format_integer(char *at, uint64_t number);

/* With a comma between groups of three digits, whatever the locale. */
char *format_grouped(char *at, int64_t number);

/* The last @decimals digits of @number, at most 9, go after a point. */
char *format_fixed(char *at, uint64_t number, unsigned int decimals);

/* Rounds @number, which is finite, to at most 9 @decimals. */
char *format_real(char *at, double number, unsigned int decimals);

/*
 * In quotes if @text holds the separator, a quote or a line end. What a spreadsheet would
 * take for a formula gets an apostrophe in front.
 */
char *format_csv_field(char *at, const char *text, const char *separator);

#endif
