/* SPDX-License-Identifier: MIT */
#ifndef PMUTAP_OUTPUT_PARAGRAPH_H
#define PMUTAP_OUTPUT_PARAGRAPH_H

#include <stdio.h>

/* Prints @text in indented lines that fit a terminal. Control characters become '?'. */
void paragraph_print(FILE *file, int indent, const char *text);

/* Prints the words that fit @width, at least one, and no line end. Returns the rest. */
const char *paragraph_print_line(FILE *file, size_t width, const char *text);

#endif
