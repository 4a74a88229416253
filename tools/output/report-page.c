// SPDX-License-Identifier: MIT
/* The web page: a fixed part, made by build.mk, and then the data that its script reads. */
#include <inttypes.h>
#include <stdlib.h>

#include "output/buffer.h"
#include "output/report.h"

/* At 12 characters each, the page stays under 7 MB. */
#define PAGE_CELLS	(1U << 19)
#define CELL_BYTES	9
#define CELL_DIGITS	12

__asm__(".pushsection .rodata\n"
	"report_page_template:\n"
	".incbin \"" REPORT_PAGE "\"\n"
	".byte 0\n"
	".popsection");

size_t report_page_cells(void)
{
	return *report_page_template ? PAGE_CELLS : 0;
}

/* Escapes each '<', which JSON has only in strings, so that no text can end the <script>. */
static void end_escaped_row(struct writer *out)
{
	char *start = out->buffer + out->row, *row = strndup(start, out->at - start);

	buffer_check(row);
	out->at = start;
	for (char *rest = row; rest;) {
		const char *part = strsep(&rest, "<");

		writer_printf(out, "%s%s", part, rest ? "\\u003c" : "");
	}
	free(row);
	row_end(out);
}

/* Two floats and a byte that marks a gap, in base64. */
static char *put_cell(char *at, const struct outline *outline, size_t cell)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint8_t bytes[CELL_BYTES];

	memcpy(bytes, &outline->cells[cell].low, sizeof(float));
	memcpy(bytes + sizeof(float), &outline->cells[cell].high, sizeof(float));
	bytes[CELL_BYTES - 1] = outline_has_gap(outline, cell);
	for (const uint8_t *from = bytes; from < bytes + CELL_BYTES; from += 3)
		for (int shift = 18; shift >= 0; shift -= 6)
			*at++ = digits[(from[0] << 16 | from[1] << 8 | from[2]) >> shift & 63];
	return at;
}

void report_page(struct writer *out, const struct timeline *timeline)
{
	writer_bytes(out, report_page_template, strlen(report_page_template));
	/* A line for each series: first slot, number of slots, slots in a cell, and the cells. */
	writer_printf(out, "<script type=\"text/plain\" id=\"outlines\">");
	for (unsigned int i = 0; i < timeline->nr_series; i++) {
		const struct timeline_series *series = &timeline->series[i];
		const struct outline *outline = &series->outline;

		writer_printf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64 " ", series->first_slot,
			      outline->length, BIT(outline->shift));
		for (size_t cell = 0; cell < outline->used; cell++)
			out->at = put_cell(buffer_room(out, CELL_DIGITS), outline, cell);
		writer_printf(out, "\n");
	}
	writer_printf(out, "</script>\n<script type=\"text/plain\" id=\"summary\">");
	report_json(out, timeline, end_escaped_row);
	writer_printf(out, "</script>\n");
}
