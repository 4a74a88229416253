/* SPDX-License-Identifier: MIT */
/* The results of "pmutap check". */
#ifndef PMUTAP_OUTPUT_FINDINGS_H
#define PMUTAP_OUTPUT_FINDINGS_H

#include "output/writer.h"
#include "saved/findings.h"

/* Writes the findings on one file, as text or JSON. */
void findings_print(struct writer *out, const char *file, const struct saved_findings *findings);

#endif
