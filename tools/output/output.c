// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/commands.h"
#include "output/format.h"
#include "output/output.h"
#include "events/text.h"
#include "lib/error.h"

/* So that an interval of a large machine is still one write. */
#define BUFFER_SIZE	(1 << 20)

static int write_failed(const struct output *output)
{
	return pmutap_fail(EIO, "cannot write the results%s%s: %s", output->path ? " to " : "",
			   output->path ?: "", strerror(errno));
}

static int open_stream(struct output *output, int default_fd)
{
	int source = output->log_fd ?: default_fd, fd;

	if (output->path) {
		output->file = fopen(output->path, output->append ? "ae" : "we");
		return output->file ? 0 : pmutap_fail(EINVAL, "cannot open %s for the results: %s",
						      output->path, strerror(errno));
	}
	fd = fcntl(source, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!output->file)
		return pmutap_fail(EINVAL,
				   "descriptor %d is not open for writing; open it, or name a file with -o",
				   source);
	return 0;
}

int output_open(struct output *output, int default_fd)
{
	int ret = open_stream(output, default_fd);
	time_t now = time(NULL);

	if (ret)
		return ret;
	/* Without it, stdio's own small buffer will do. */
	output->buffer = malloc(BUFFER_SIZE);
	setvbuf(output->file, output->buffer, _IOFBF, BUFFER_SIZE);
	if (output->path && output->format != OUTPUT_JSON)
		fprintf(output->file, "# started on %s\n", ctime(&now));
	return output_flush(output);
}

int output_flush(struct output *output)
{
	return fflush(output->file) || ferror(output->file) ? write_failed(output) : 0;
}

int output_close(struct output *output)
{
	int ret = output->file && fclose(output->file) ? write_failed(output) : 0;

	free(output->buffer);
	output->buffer = NULL;
	output->file = NULL;
	return ret;
}

void output_json_string(FILE *file, const char *text)
{
	const unsigned char *at = (const unsigned char *)text;

	if (!text) {
		fputs("null", file);
		return;
	}
	putc_unlocked('"', file);
	while (*at) {
		size_t length = pmutap_utf8_length(at);

		if (!length || *at < ' ' || *at == 0x7f) {
			fprintf(file, "\\u%04x", length ? *at : 0xfffd);
			at++;
			continue;
		}
		if (*at == '"' || *at == '\\')
			putc_unlocked('\\', file);
		while (length--)
			putc_unlocked(*at++, file);
	}
	putc_unlocked('"', file);
}

void output_csv_field(FILE *file, const char *text, const char *separator)
{
	char *field = malloc(FORMAT_CSV_SIZE(strlen(text)));

	if (!field)
		err(EXIT_CANNOT, "cannot write the results");
	fwrite_unlocked(field, 1, format_csv_field(field, text, separator) - field, file);
	free(field);
}

void output_plain(FILE *file, const char *text)
{
	for (; *text; text++)
		putc_unlocked((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, file);
}
