// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <string.h>

#include "output/paragraph.h"

#define WIDTH	80

const char *paragraph_print_line(FILE *file, size_t width, const char *text)
{
	size_t column = 0;

	for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
		size_t length = strcspn(text, " ");

		if (column && column + 1 + length > width)
			break;
		if (column)
			putc_unlocked(' ', file);
		column += !!column + length;
		for (; length; length--, text++)
			putc_unlocked(iscntrl((unsigned char)*text) ? '?' : *text, file);
	}
	return text;
}

void paragraph_print(FILE *file, int indent, const char *text)
{
	do {
		for (int i = 0; *text && i < indent; i++)
			putc_unlocked(' ', file);
		text = paragraph_print_line(file, WIDTH - indent, text);
		putc_unlocked('\n', file);
	} while (*text);
}
