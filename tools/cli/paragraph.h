/* SPDX-License-Identifier: MIT */
#ifndef PMUTAP_CLI_PARAGRAPH_H
#define PMUTAP_CLI_PARAGRAPH_H

#include <stdio.h>

/* Prints @text in indented lines that fit a terminal. Control characters become '?'. */
void paragraph_print(FILE *file, int indent, const char *text);

#endif
