// SPDX-License-Identifier: MIT
#include <stdbool.h>
#include <string.h>

#include "output/format.h"
#include "events/util.h"

#define PAIRS(n)	#n "0" #n "1" #n "2" #n "3" #n "4" #n "5" #n "6" #n "7" #n "8" #n "9"
#define MAX_DIGITS	20

static const uint32_t powers[] = {
	1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000
};

char *format_integer(char *at, uint64_t number)
{
	static const char pairs[] = PAIRS(0) PAIRS(1) PAIRS(2) PAIRS(3) PAIRS(4) PAIRS(5) PAIRS(6)
				    PAIRS(7) PAIRS(8) PAIRS(9);
	unsigned int length = 1;
	char *digit;

	for (uint64_t limit = 10; length < MAX_DIGITS && number >= limit; limit *= 10)
		length++;
	for (digit = at + length; number >= 10; number /= 100) {
		digit -= 2;
		memcpy(digit, pairs + number % 100 * 2, 2);
	}
	if (digit > at)
		*at = '0' + number;
	return at + length;
}

char *format_fixed(char *at, uint64_t number, unsigned int decimals)
{
	uint64_t one = powers[decimals];
	char *point = format_integer(at, number / one);

	if (!decimals)
		return point;
	/* The leading 1 keeps the zeros after it, and gives way to the point. */
	at = format_integer(point, one + number % one);
	*point = '.';
	return at;
}

char *format_real(char *at, double number, unsigned int decimals)
{
	return format_fixed(at, MIN(number * powers[decimals] + 0.5, 1e19), decimals);
}

char *format_csv_field(char *at, const char *text, const char *separator)
{
	bool quoted = strpbrk(text, "\"\r\n") || strstr(text, separator);

	if (quoted)
		*at++ = '"';
	if (*text && strchr("=+-@\t\r", *text))
		*at++ = '\'';
	for (; *text; text++) {
		if (*text == '"')
			*at++ = '"';
		*at++ = *text;
	}
	if (quoted)
		*at++ = '"';
	return at;
}
