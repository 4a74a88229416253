// SPDX-License-Identifier: MIT
/* The writer: one row in each format, and files that keep their contents until replaced. */
#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "events/file.h"
#include "lib/tap.h"
#include "output/writer.h"

#define FILE_NAME	"results"

static const char *contents(void)
{
	static char text[4096];

	return pmutap_file_read(text, sizeof(text), FILE_NAME) < 0 ? "(none)" : text;
}

static void expect(const char *expected, const char *name)
{
	if (!tap_ok(!strcmp(contents(), expected), "%s", name))
		printf("# got '%s'\n", contents());
}

static void open_file(struct writer *out)
{
	out->target.path = FILE_NAME;
	tap_require(!writer_open(out, -1));
}

static void expect_row(struct writer out, const char *expected, const char *name)
{
	struct value value = value_exact(UINT64_MAX);

	value.reasons = REASON(SLEPT) | REASON(STORED_SUSPECT) | REASON(STORED_NOTE);
	pmutap_value_explain(&value, REASON_STORED_SUSPECT, "x,y");
	open_file(&out);
	if (out.format == FORMAT_PROMETHEUS)
		writer_family(&out, "f", "gauge", "h");
	row_begin(&out);
	row_text(&out, "name", "=a\"b,\033\xff");
	if (out.format != FORMAT_TEXT)
		row_quality(&out, &value);
	row_value(&out, "value", &value, 0);
	row_end(&out);
	tap_require(!writer_flush(&out) && !writer_close(&out));
	expect(expected, name);
}

static void test_formats(void)
{
	expect_row((struct writer){ .format = FORMAT_TEXT }, "=a\"b,?\xff 18446744073709551615\n",
		   "text passes on no control character");
	expect_row((struct writer){ .format = FORMAT_CSV, .separator = "," },
		   "\"'=a\"\"b,\033\xff\",suspect,,\"x,y. work around a system sleep is missing\",18446744073709551615\n",
		   "CSV quotes, and has all reasons");
	expect_row((struct writer){ .format = FORMAT_JSON, .spacing = SPACING_NONE },
		   "{\"name\":\"=a\\\"b,\\u001b\\ufffd\",\"quality\":\"suspect\",\"reason\":\"x,y. work around a system sleep is missing\",\"note\":\"the file has a note on this value\",\"reasons\":[\"stored-suspect\",\"slept\",\"stored-note\"],\"value\":18446744073709551615}\n",
		   "JSON has the codes too");
	expect_row((struct writer){ .format = FORMAT_PROMETHEUS },
		   "# HELP f h\n# TYPE f gauge\nf{name=\"=a\\\"b,??\",quality=\"suspect\",reason=\"x,y. work around a system sleep is missing\",reasons=\"stored-suspect slept stored-note\"} 18446744073709551615\n",
		   "Prometheus has them as labels");
}

static void write_text(struct writer *out, const char *text)
{
	writer_printf(out, "%s", text);
	tap_require(!writer_flush(out));
}

static int count_files(void)
{
	struct dirent **entries;
	int count = scandir(".", &entries, NULL, NULL);

	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
	return count - 2;
}

static void test_old_contents(void)
{
	struct writer out = {};

	unlink(FILE_NAME);
	open_file(&out);
	writer_close(&out);
	expect("(none)", "a file that gets no results is not left behind");

	out = (struct writer){};
	open_file(&out);
	write_text(&out, "the first results\n");
	writer_close(&out);
	out = (struct writer){};
	open_file(&out);
	expect("the first results\n", "opening a file leaves it as it is");
	write_text(&out, "new\n");
	writer_close(&out);
	expect("new\n", "until there are new results");
}

/* A limit on the size of files stands in for a full disk. */
static void test_full_disk(void)
{
	struct rlimit limit, small;
	struct writer out = {};
	int err;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &limit);
	small = (struct rlimit){ 10, limit.rlim_max };
	open_file(&out);
	writer_printf(&out, "one\ntwo\nthree\n");
	setrlimit(RLIMIT_FSIZE, &small);
	err = writer_flush(&out);
	setrlimit(RLIMIT_FSIZE, &limit);
	tap_equal(err, -EIO, "a full disk is an error");
	write_text(&out, "four\n");
	writer_close(&out);
	expect("one\ntwo\nfour\n", "the cut line is taken back, and writing goes on");
}

static void test_replacing(void)
{
	struct writer out = { .target.replace = true };
	struct writer second = { .target = { .path = FILE_NAME, .replace = true } };
	int ends[2];
	char byte;

	open_file(&out);
	write_text(&out, "a\n");
	write_text(&out, "b\n");
	expect("b\n", "each flush replaces the file");
	tap_equal(writer_open(&second, -1), -EINVAL, "a second writer is refused");
	writer_close(&second);
	writer_close(&out);

	/* The child dies with a new file half written. */
	tap_require(!pipe(ends));
	if (!fork()) {
		out = (struct writer){ .target.replace = true };
		open_file(&out);
		tap_require(!target_write(&out.target, "c\n", 2) && count_files() == 2);
		tap_require(write(ends[1], "", 1) == 1);
		raise(SIGKILL);
	}
	close(ends[1]);
	tap_require(read(ends[0], &byte, 1) == 1 && wait(NULL) > 0);
	for (int tries = 0; tries < 6000 && count_files() > 1; tries++)
		usleep(10000);
	tap_equal(count_files(), 1, "kill -9 leaves no temporary file");
	expect("b\n", "and the old file whole");
}

int main(void)
{
	char directory[] = "/tmp/pmutap-writer-XXXXXX";

	tap_require(mkdtemp(directory) && !chdir(directory));
	test_formats();
	test_old_contents();
	test_full_disk();
	test_replacing();
	unlink(FILE_NAME);
	rmdir(directory);
	return tap_done();
}
