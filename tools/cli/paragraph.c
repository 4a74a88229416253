// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <string.h>

#include "cli/paragraph.h"

#define WIDTH	80

void paragraph_print(FILE *file, int indent, const char *text)
{
	size_t column = 0;

	for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
		size_t length = strcspn(text, " ");

		if (column && column + 1 + length > WIDTH) {
			fputc('\n', file);
			column = 0;
		}
		column += fprintf(file, "%*s", column ? 1 : indent, "") + length;
		for (; length; length--, text++)
			fputc(iscntrl((unsigned char)*text) ? '?' : *text, file);
	}
	fputc('\n', file);
}
