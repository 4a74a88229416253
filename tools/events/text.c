// SPDX-License-Identifier: MIT
#include <linux/pmutap.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "events/text.h"

void pmutap_append(char *buffer, size_t size, const char *format, ...)
{
	size_t used = strlen(buffer);
	va_list args;

	va_start(args, format);
	vsnprintf(buffer + used, size - used, format, args);
	va_end(args);
}

void pmutap_append_counters(char *buffer, size_t size, uint32_t counters)
{
	const char *separator = "";

	for (unsigned int n = 0; n < PMUTAP_NR_COUNTERS; n++) {
		unsigned int first = n;

		if (!(counters & BIT(n)))
			continue;
		while (n + 1 < PMUTAP_NR_GENERAL && counters & BIT(n + 1))
			n++;
		if (n >= PMUTAP_NR_GENERAL)
			pmutap_append(buffer, size, "%sfixed %u", separator, n - PMUTAP_NR_GENERAL);
		else if (n > first)
			pmutap_append(buffer, size, "%s%u-%u", separator, first, n);
		else
			pmutap_append(buffer, size, "%s%u", separator, n);
		separator = ", ";
	}
}

int pmutap_name_compare(const char *a, const char *b)
{
	while (*a && pmutap_fold(*a) == pmutap_fold(*b))
		a++, b++;
	return pmutap_fold(*a) - pmutap_fold(*b);
}

const char *pmutap_name_skip(const char *name, const char *words)
{
	for (; *words; name++, words++)
		if (pmutap_fold(*name) != pmutap_fold(*words))
			return NULL;
	if (!*name)
		return name;
	return pmutap_fold(*name) == '_' && name[1] ? name + 1 : NULL;
}

size_t pmutap_utf8_length(const unsigned char *text)
{
	unsigned char lead = text[0];
	unsigned char low = 0x80, high = 0xbf;
	size_t length = 2;

	if (lead < 0x80)
		return 1;
	if (lead >= 0xe0)
		length = lead < 0xf0 ? 3 : 4;
	/* The range of the second byte excludes overlong forms, surrogates and too high values. */
	if (lead == 0xe0 || lead == 0xf0)
		low = lead == 0xe0 ? 0xa0 : 0x90;
	if (lead == 0xed || lead == 0xf4)
		high = lead == 0xed ? 0x9f : 0x8f;
	if (lead < 0xc2 || lead > 0xf4 || text[1] < low || text[1] > high)
		return 0;
	for (size_t i = 2; i < length; i++)
		if ((text[i] & 0xc0) != 0x80)
			return 0;
	return length;
}
