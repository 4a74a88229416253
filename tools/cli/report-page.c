// SPDX-License-Identifier: MIT
/* The web page: a fixed part, made by build.mk, and then the data that its script reads. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/report.h"
#include "lib/error.h"

/* At 12 characters each, the page stays under 7 MB. */
#define PAGE_CELLS	(1U << 19)
#define CELL_BYTES	9

__asm__(".pushsection .rodata\n"
	"report_page_template:\n"
	".incbin \"" REPORT_PAGE "\"\n"
	".byte 0\n"
	".popsection");

size_t report_page_cells(void)
{
	return *report_page_template ? PAGE_CELLS : 0;
}

/* In JSON a '<' can only be inside a string. Without it, no text can end the element. */
static int print_summary(FILE *out, const struct timeline *timeline)
{
	char *json = NULL;
	size_t size;
	FILE *memory = open_memstream(&json, &size);

	if (!memory)
		return pmutap_fail(ENOMEM, "%m");
	report_json(memory, timeline);
	if (fclose(memory) || !json) {
		free(json);
		return pmutap_fail(ENOMEM, "%m");
	}
	fputs("<script type=\"text/plain\" id=\"summary\">", out);
	for (const char *at = json; *at; at++) {
		if (*at == '<')
			fputs("\\u003c", out);
		else
			putc_unlocked(*at, out);
	}
	fputs("</script>\n", out);
	free(json);
	return 0;
}

/* Two floats and a byte that marks a gap, in base64. */
static void print_cell(FILE *out, const struct outline *outline, size_t cell)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint8_t bytes[CELL_BYTES];

	memcpy(bytes, &outline->cells[cell].low, sizeof(float));
	memcpy(bytes + sizeof(float), &outline->cells[cell].high, sizeof(float));
	bytes[CELL_BYTES - 1] = outline_has_gap(outline, cell);
	for (const uint8_t *at = bytes; at < bytes + CELL_BYTES; at += 3)
		for (int shift = 18; shift >= 0; shift -= 6)
			putc_unlocked(digits[(at[0] << 16 | at[1] << 8 | at[2]) >> shift & 63], out);
}

int report_page(FILE *out, const struct timeline *timeline)
{
	fputs(report_page_template, out);
	/* One line for each series: its first slot, its slots, the slots of a cell, and the cells. */
	fputs("<script type=\"text/plain\" id=\"outlines\">", out);
	for (unsigned int i = 0; i < timeline->nr_series; i++) {
		const struct timeline_series *series = &timeline->series[i];
		const struct outline *outline = &series->outline;

		fprintf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64 " ",
			timeline->first_slot[series->metric->kind], outline->length,
			BIT(outline->shift));
		for (size_t cell = 0; cell < outline->used; cell++)
			print_cell(out, outline, cell);
		putc('\n', out);
	}
	fputs("</script>\n", out);
	return print_summary(out, timeline);
}
