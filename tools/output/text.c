// SPDX-License-Identifier: MIT
/* What only people read: free text, paragraphs, tables and footnotes. */
#include <libsmartcols/libsmartcols.h>
#include <stdarg.h>
#include <stdlib.h>

#include "events/array.h"
#include "output/buffer.h"
#include "output/format.h"

#define PAGE_WIDTH	80
#define USUAL_LENGTH	256

static void finish_text(struct writer *out, size_t size)
{
	out->at += size;
	if (size && out->at[-1] == '\n')
		buffer_spill(out);
}

void writer_bytes(struct writer *out, const void *bytes, size_t size)
{
	memcpy(buffer_room(out, size), bytes, size);
	finish_text(out, size);
}

void writer_printf(struct writer *out, const char *format, ...)
{
	size_t length = USUAL_LENGTH, room;

	do {
		char *at = buffer_room(out, length + 1);
		va_list arguments;

		room = out->end - at;
		va_start(arguments, format);
		length = vsnprintf(at, room, format, arguments);
		va_end(arguments);
	} while (length >= room);
	finish_text(out, length);
}

void writer_plain(struct writer *out, const char *text)
{
	out->at = text_copy_visible(buffer_room(out, strlen(text)), text);
}

void writer_blanks(struct writer *out, int count)
{
	if (count > 0)
		out->at = (char *)memset(buffer_room(out, count), ' ', count) + count;
}

size_t writer_column(const struct writer *out)
{
	const char *line_end = memrchr(out->buffer, '\n', out->at - out->buffer);

	return out->at - (line_end ? line_end + 1 : out->buffer);
}

const char *writer_words(struct writer *out, size_t width, const char *text)
{
	size_t column = 0;

	for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
		size_t length = strcspn(text, " ");
		char *at = buffer_room(out, length + 1);

		if (column && column + 1 + length > width)
			break;
		if (column)
			*at++ = ' ';
		column += !!column + length;
		while (length--)
			*at++ = text_visible(*text++);
		out->at = at;
	}
	return text;
}

void writer_paragraph(struct writer *out, int indent, const char *text)
{
	do {
		if (*text)
			writer_blanks(out, indent);
		text = writer_words(out, PAGE_WIDTH - indent, text);
		writer_bytes(out, "\n", 1);
	} while (*text);
}

void writer_table_begin(struct writer *out, const char * const *headings)
{
	if (out->format != FORMAT_TEXT)
		return;
	out->table = scols_new_table();
	buffer_check(out->table);
	out->between[0] = '\0';
	scols_table_set_termforce(out->table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(out->table, "  ");
	for (; *headings; headings++) {
		bool right = **headings == '>';

		buffer_check(scols_table_new_column(out->table, *headings + right, 0,
						    right ? SCOLS_FL_RIGHT : 0));
	}
}

void table_take_row(struct writer *out)
{
	struct libscols_line *line = scols_table_new_line(out->table, NULL);
	char *start = out->buffer + out->row;
	size_t column = 0;

	buffer_check(line);
	*out->at = '\0';
	for (const char *field = start; field <= out->at; field += strlen(field) + 1)
		buffer_check(!scols_line_set_data(line, column++, field));
	out->at = start;
}

void writer_table_end(struct writer *out)
{
	char *text = NULL;

	if (!out->table)
		return;
	buffer_check(!scols_print_table_to_string(out->table, &text));
	scols_unref_table(out->table);
	out->table = NULL;
	out->between[0] = ' ';
	if (text && *text)
		writer_printf(out, "%s\n", text);
	free(text);
}

unsigned int writer_footnote(struct writer *out, enum pmutap_quality quality, const char *text)
{
	struct footnote *last;

	for (unsigned int i = 0; i < out->nr_footnotes; i++)
		if (out->footnotes[i].quality == quality && !strcmp(out->footnotes[i].text, text))
			return i + 1;
	buffer_check(array_make_room(out->footnotes, out->nr_footnotes));
	last = &out->footnotes[out->nr_footnotes];
	*last = (struct footnote){ quality, strdup(text) };
	buffer_check(last->text);
	return ++out->nr_footnotes;
}

void writer_forget_footnotes(struct writer *out)
{
	while (out->nr_footnotes)
		free(out->footnotes[--out->nr_footnotes].text);
	out->nr_shown = 0;
}
