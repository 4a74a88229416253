// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "output/format.h"
#include "events/util.h"

#define PAIRS(n)	#n "0" #n "1" #n "2" #n "3" #n "4" #n "5" #n "6" #n "7" #n "8" #n "9"

static const uint64_t powers[] = {
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
	1e17, 1e18, 1e19
};

char *format_integer(char *at, uint64_t number)
{
	static const char pairs[] = PAIRS(0) PAIRS(1) PAIRS(2) PAIRS(3) PAIRS(4) PAIRS(5) PAIRS(6)
				    PAIRS(7) PAIRS(8) PAIRS(9);
	/* 1233 / 4096 is log10(2), so this is the number of digits or one less. */
	unsigned int length = (64 - __builtin_clzll(number | 1)) * 1233 >> 12;
	char *digit;

	length += (number | 1) >= powers[length];
	for (digit = at + length; number >= 10; number /= 100) {
		digit -= 2;
		memcpy(digit, pairs + number % 100 * 2, 2);
	}
	if (digit > at)
		*at = '0' + number;
	return at + length;
}

char *format_grouped(char *at, int64_t number)
{
	char digits[FORMAT_NUMBER_SIZE];
	uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
	int length = format_integer(digits, size) - digits;

	if (number < 0)
		*at++ = '-';
	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*at++ = ',';
		*at++ = digits[i];
	}
	return at;
}

char *format_fixed(char *at, uint64_t number, unsigned int decimals)
{
	uint64_t one = powers[decimals];
	char *point;

	if (!decimals)
		return format_integer(at, number);
	point = format_integer(at, number / one);
	/* The leading 1 keeps the zeros after it, and gives way to the point. */
	at = format_integer(point, one + number % one);
	*point = '.';
	return at;
}

char *format_real(char *at, double number, unsigned int decimals)
{
	double rounded = fabs(number) * powers[decimals] + 0.5;

	if (rounded >= 1e19)
		return at + sprintf(at, "%.17g", number);
	if (number < 0)
		*at++ = '-';
	return format_fixed(at, rounded, decimals);
}

static char *format_quoted_field(char *at, const char *text)
{
	for (; *text; text++) {
		if (*text == '"')
			*at++ = '"';
		*at++ = *text;
	}
	*at++ = '"';
	return at;
}

char *format_csv_field(char *at, const char *text, const char *separator)
{
	const char special[] = { '"', '\r', '\n', *separator, '\0' };
	size_t length = strcspn(text, special);
	bool quoted = text[length] && (strpbrk(text, "\"\r\n") || strstr(text, separator));

	if (quoted)
		*at++ = '"';
	if (*text <= '@' && *text && strchr("=+-@\t\r", *text))
		*at++ = '\'';
	return quoted ? format_quoted_field(at, text) : stpcpy(at, text);
}
