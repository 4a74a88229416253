/* SPDX-License-Identifier: MIT */
/* What the files of the writer share. */
#ifndef PMUTAP_OUTPUT_BUFFER_H
#define PMUTAP_OUTPUT_BUFFER_H

#include "output/writer.h"

/* Both end the program if memory runs out, so that no field has to be checked. */
void buffer_grow(struct writer *out, size_t size);
void buffer_check(bool allocated);

/* Returns where at least @size more bytes can go. The caller then moves out->at past them. */
static inline char *buffer_room(struct writer *out, size_t size)
{
	if (out->at + size > out->end)
		buffer_grow(out, size);
	return out->at;
}

/* Called at the end of a line, so that a long output does not gather in memory. */
void buffer_spill(struct writer *out);

/* Moves the current row, whose fields are separated by NULs, into out->table. */
void table_take_row(struct writer *out);

#endif
