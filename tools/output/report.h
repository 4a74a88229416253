/* SPDX-License-Identifier: MIT */
/* The forms of "pmutap report". */
#ifndef PMUTAP_OUTPUT_REPORT_H
#define PMUTAP_OUTPUT_REPORT_H

#include "output/writer.h"
#include "saved/timeline.h"

/* A table or, in JSON, one object for the recording and then one for each series. */
void report_summary(struct writer *out, const struct timeline *timeline);

/* The same in JSON. @end_row is called in place of row_end(). */
void report_json(struct writer *out, const struct timeline *timeline,
		 void (*end_row)(struct writer *out));

/* A row of CSV for each sample. Returns 0, or the reader's error. */
int report_samples(struct writer *out, struct recording_reader *reader);

/* The fixed part of the page. */
extern const char report_page_template[];

/* How many cells the page's outlines may have in all; 0 if this build has no page. */
size_t report_page_cells(void);

/* @out is set to JSON, which the page embeds. */
void report_page(struct writer *out, const struct timeline *timeline);

#endif
