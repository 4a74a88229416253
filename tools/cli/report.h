/* SPDX-License-Identifier: MIT */
/* The forms of "pmutap report". Those that can fail set pmutap_errmsg(). */
#ifndef PMUTAP_CLI_REPORT_H
#define PMUTAP_CLI_REPORT_H

#include <stdio.h>

#include "saved/timeline.h"

int report_summary(FILE *out, const struct timeline *timeline);

/* One object for the recording, then one for each series. */
int report_json(FILE *out, const struct timeline *timeline);

/* One row for each sample. */
int report_csv(FILE *out, struct recording_reader *reader);

/* The fixed part of the page. */
extern const char report_page_template[];

/* How many cells the page's outlines may have in all; 0 if this build has no page. */
size_t report_page_cells(void);
int report_page(FILE *out, const struct timeline *timeline);

#endif
