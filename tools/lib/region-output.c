// SPDX-License-Identifier: MIT
/* Written by hand, so that an instrumented program needs no JSON library. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "events/text.h"
#include "lib/error.h"
#include "lib/region-output.h"

/* -1 outside a parallel job. A launcher's own variable wins over the batch system's. */
static long find_rank(void)
{
	static const char * const variables[] = {
		"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK",
		"SLURM_PROCID",
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *text = getenv(variables[i]);
		char *end;
		long rank;

		if (!text)
			continue;
		rank = strtol(text, &end, 10);
		if (end != text && !*end && rank >= 0)
			return rank;
	}
	return -1;
}

/* A byte that is not UTF-8 is spelt \xNN, which keeps the file valid and names apart. */
static void put_text(FILE *file, const char *key, const char *value)
{
	const unsigned char *text = (const unsigned char *)value;

	fprintf(file, ",\"%s\":\"", key);
	while (*text) {
		size_t length = pmutap_utf8_length(text);

		if (!length)
			fprintf(file, "\\\\x%02x", *text);
		else if (*text < ' ' || *text == 0x7f)
			fprintf(file, "\\u%04x", *text);
		else if (*text == '"' || *text == '\\')
			fprintf(file, "\\%c", *text);
		else
			fwrite(text, 1, length, file);
		text += length ?: 1;
	}
	putc('"', file);
}

static void put_origin(FILE *file, const char *host, long rank)
{
	fprintf(file, "{\"version\":%d", PMUTAP_REGION_FILE_VERSION);
	put_text(file, "host", host);
	if (rank < 0)
		fputs(",\"rank\":null", file);
	else
		fprintf(file, ",\"rank\":%ld", rank);
	fprintf(file, ",\"pid\":%d", getpid());
}

static void put_path(FILE *file, const char *pattern, const char *host, long rank)
{
	char *directory = pattern[0] == '/' ? NULL : get_current_dir_name();

	if (directory)
		fprintf(file, "%s/", directory);
	free(directory);
	for (; *pattern; pattern++) {
		if (pattern[0] != '%' || !pattern[1] || !strchr("hrp%", pattern[1]))
			putc(*pattern, file);
		else if (*++pattern == 'h')
			fputs(host, file);
		else if (*pattern == 'r')
			fprintf(file, "%ld", MAX(rank, 0));
		else if (*pattern == 'p')
			fprintf(file, "%d", getpid());
		else
			putc('%', file);
	}
}

int pmutap_region_output_init(struct pmutap_region_output *output, const char *pattern)
{
	long rank = find_rank();
	struct utsname system;
	FILE *file;
	size_t size;

	uname(&system);
	*output = (struct pmutap_region_output){};
	file = open_memstream(&output->origin, &size);
	if (!file)
		return pmutap_fail_memory();
	put_origin(file, system.nodename, rank);
	if (fclose(file))
		return pmutap_fail_memory();
	if (!pattern || !*pattern)
		return 0;
	file = open_memstream(&output->path, &size);
	if (!file)
		return pmutap_fail_memory();
	put_path(file, pattern, system.nodename, rank);
	return fclose(file) ? pmutap_fail_memory() : 0;
}

void pmutap_region_output_free(struct pmutap_region_output *output)
{
	free(output->path);
	free(output->origin);
	*output = (struct pmutap_region_output){};
}

static int fail_write(const struct pmutap_region_output *output)
{
	return pmutap_fail(errno, "cannot write the region counts to %s: %m (see PMUTAP_OUTPUT)",
			   output->path ?: "standard error");
}

int pmutap_region_output_open(struct pmutap_region_output *output)
{
	if (output->path)
		output->file = fopen(output->path, "ae");
	else
		output->file = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "w");
	if (!output->file)
		return fail_write(output);
	/* One write a line keeps lines whole on pipes, and on file systems without locks. */
	setvbuf(output->file, NULL, _IOLBF, BUFSIZ);
	if (output->path && !TEMP_FAILURE_RETRY(flock(fileno(output->file), LOCK_EX)))
		setvbuf(output->file, NULL, _IOFBF, BUFSIZ);
	return 0;
}

void pmutap_region_output_count(struct pmutap_region_output *output,
				const struct pmutap_region_count *count)
{
	FILE *file = output->file;

	fprintf(file, "%s,\"thread\":%u,\"tid\":%d", output->origin, count->thread, count->tid);
	put_text(file, "region", count->region);
	fprintf(file, ",\"calls\":%" PRIu64, count->calls);
	put_text(file, "event", count->event);
	if (count->quality == PMUTAP_UNAVAILABLE)
		fputs(",\"value\":null", file);
	else
		fprintf(file, ",\"value\":%" PRIu64, count->value);
	put_text(file, "quality", pmutap_quality_name(count->quality));
	if (count->reason)
		put_text(file, "reason", count->reason);
	fputs("}\n", file);
}

void pmutap_region_output_error(struct pmutap_region_output *output, const char *message)
{
	fputs(output->origin, output->file);
	put_text(output->file, "error", message);
	fputs("}\n", output->file);
}

int pmutap_region_output_close(struct pmutap_region_output *output)
{
	bool failed = ferror(output->file);

	return fclose(output->file) || failed ? fail_write(output) : 0;
}
