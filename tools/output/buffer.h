/* SPDX-License-Identifier: MIT */
/* What the files of the writer share. */
#ifndef PMUTAP_OUTPUT_BUFFER_H
#define PMUTAP_OUTPUT_BUFFER_H

#include "output/writer.h"

/* Ends the program unless memory was @allocated. */
void buffer_check(bool allocated);

/* Called at the end of a line, so that a long output does not gather in memory. */
void buffer_spill(struct writer *out);

/* Moves the current row, whose fields are separated by NULs, into out->table. */
void table_take_row(struct writer *out);

#endif
