/* SPDX-License-Identifier: MIT */
/* Where results go, and how foreign text is quoted in them. */
#ifndef PMUTAP_OUTPUT_OUTPUT_H
#define PMUTAP_OUTPUT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

enum output_format {
	OUTPUT_TEXT,
	OUTPUT_CSV,
	OUTPUT_JSON,
};

#define OUTPUT_MAX_SEPARATOR	16	/* bytes */

struct output {
	enum output_format format;
	const char *separator;	/* for CSV */
	const char *path;	/* -o, or NULL */
	bool append;
	int log_fd;		/* --log-fd, or 0 */
	FILE *file;		/* once open: fully buffered, and closed at exec */
	char *buffer;
};

/*
 * Opens the path, the log descriptor or else @default_fd. A text or CSV file starts with
 * perf's "# started on" line. These three return 0, or a negative errno value and set
 * pmutap_errmsg(), so a hook of the run loop can return their result.
 */
int output_open(struct output *output, int default_fd);
int output_flush(struct output *output);
int output_close(struct output *output);

/* A JSON string with its quotes, or null for NULL. Bytes that are not UTF-8 become U+FFFD. */
void output_json_string(FILE *file, const char *text);

/* As format_csv_field(), for a text of any length. */
void output_csv_field(FILE *file, const char *text, const char *separator);

/* Text for a terminal: control characters become '?'. */
void output_plain(FILE *file, const char *text);

#endif
