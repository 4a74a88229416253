// SPDX-License-Identifier: MIT
/* The library's words: messages, qualities, prefetcher lists and the file of regions. */
#include <locale.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/error.h"
#include "lib/region-output.h"
#include "lib/tap.h"
#include "saved/region-file.h"

#define NR_WRITERS	8
#define NR_LINES	2000

static char path[32] = "/tmp/pmutap-regions.XXXXXX";
static char last_region[2048];
static struct region_line last;
static unsigned int nr_lines, nr_invalid;

static void test_refusal(void)
{
	struct pmutap_event events[2] = { { .label = "cycles" }, { .label = "branches" } };
	struct pmutap_start start = {
		.events = (uintptr_t)events,
		.nr_events = 2,
		.error = { PMUTAP_REASON_COUNTERS_HELD, 1, 7, 1234, "solver", "job" },
	};
	unsigned int silent = 0;

	tap_equal(pmutap_fail_start(EBUSY, &start), -EBUSY, "a refusal keeps its code");
	tap_ok(strstr(pmutap_errmsg(), "cannot count branches: ") &&
	       strstr(pmutap_errmsg(), "held by measurement 7 'job' (solver, pid 1234); wait"),
	       "and names the event, the holder and the next step");
	for (uint32_t reason = 0; reason <= PMUTAP_NR_REASONS; reason++)
		silent += !pmutap_reason_cause(reason) || !pmutap_reason_advice(reason);
	tap_equal(silent, 0, "every reason has a cause and advice");
}

static void test_quality(void)
{
	const char *reason = "";

	tap_ok(pmutap_flags_quality(PMUTAP_SAMPLE_STOPPED | PMUTAP_SAMPLE_OFFLINE, &reason) ==
	       PMUTAP_EXACT && !reason, "a state is no flaw");
	tap_equal(pmutap_flags_quality(PMUTAP_SAMPLE_LOST_TASK | PMUTAP_SAMPLE_DISTURBED, NULL),
		  PMUTAP_SUSPECT, "the worst flaw decides");
	tap_equal(pmutap_flags_quality(0xffff, NULL), PMUTAP_UNAVAILABLE, "failure is the worst");
}

static void test_prefetchers(void)
{
	static const struct { const char *text; int64_t bits; } cases[] = {
		{ "off", 0x3f }, { "on", 0 }, { "l2-stream", 1 }, { "L1-Stride, l2-adjacent", 0xa },
		{ "", -1 }, { "l2", -1 }, { "l2-stream,", -1 }, { "off,l2-stream", -1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint32_t bits = 99;
		int err = pmutap_prefetch_parse(cases[i].text, &bits);

		tap_equal(err == -EINVAL && bits == 99 ? -1 : (int64_t)bits, cases[i].bits,
			  "prefetchers '%s'", cases[i].text);
	}
}

static int take(const struct region_line *line, void *unused __attribute__((unused)))
{
	nr_lines++;
	last = *line;
	snprintf(last_region, sizeof(last_region), "%s", line->count.region);
	nr_invalid += mbstowcs(NULL, last_region, 0) == (size_t)-1;
	return 0;
}

static void write_lines(const char *region, unsigned int lines)
{
	struct pmutap_region_count count = {
		.thread = 2, .tid = 77, .region = region, .calls = 3, .event = "cycles",
		.value = (1ULL << 53) + 1, .quality = PMUTAP_PARTIAL, .reason = "because",
	};
	struct pmutap_region_output output;

	tap_require(!pmutap_region_output_init(&output, path) && !pmutap_region_output_open(&output));
	while (lines--)
		pmutap_region_output_count(&output, &count);
	tap_require(!pmutap_region_output_close(&output));
	pmutap_region_output_free(&output);
}

static const char *round_trip(const char *region)
{
	tap_require(!truncate(path, 0));
	write_lines(region, 1);
	return region_file_read(path, take, NULL) ? "unreadable" : last_region;
}

static void test_names(void)
{
	static const char * const names[] = {
		"", "plain", "=1+1", "a\"b\\c", "two\nlines\t\033[0m", "r\303\251gion \360\237\230\200",
	};
	unsigned int wrong = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		wrong += !!strcmp(round_trip(names[i]), names[i]);
	tap_equal(wrong, 0, "names come back as they were");
	tap_ok(last.count.thread == 2 && last.count.tid == 77 && last.count.calls == 3 &&
	       last.pid == getpid() && last.count.value == (1ULL << 53) + 1 &&
	       last.count.quality == PMUTAP_PARTIAL, "so do the numbers");
	tap_ok(!strcmp(round_trip("r\351 \355\240\200"), "r\\xe9 \\xed\\xa0\\x80"),
	       "bytes that are not UTF-8 are spelt out");

	srand(1);
	for (int i = 0; i < 2000; i++) {
		char name[8] = "";

		for (size_t at = 0; at < sizeof(name) - 1; at++)
			name[at] = rand() % 4 ? 0x80 + rand() % 128 : 1 + rand() % 127;
		wrong += !strcmp(round_trip(name), "unreadable");
	}
	tap_equal(wrong + nr_invalid, 0, "any bytes give valid JSON in valid UTF-8");
}

static void test_shared_file(void)
{
	tap_require(!truncate(path, 0));
	for (int i = 0; i < NR_WRITERS; i++) {
		if (!fork()) {
			write_lines("shared", NR_LINES);
			_exit(0);
		}
	}
	while (wait(NULL) > 0)
		;
	nr_lines = 0;
	tap_ok(!region_file_read(path, take, NULL) && nr_lines == NR_WRITERS * NR_LINES,
	       "processes that share a file lose no line");
	tap_require(!truncate(path, 50) && freopen("/dev/null", "w", stderr));
	tap_equal(region_file_read(path, take, NULL), -EINVAL, "a line that was cut is an error");
}

static void test_pattern(void)
{
	struct pmutap_region_output output;
	struct utsname system;
	char expected[256];

	uname(&system);
	setenv("SLURM_PROCID", "0", 1);
	setenv("OMPI_COMM_WORLD_RANK", "12", 1);
	tap_require(!chdir("/usr") && !pmutap_region_output_init(&output, "%h-%r-%p-%%p-%s%"));
	snprintf(expected, sizeof(expected), "/usr/%s-12-%d-%%p-%%s%%", system.nodename, getpid());
	tap_ok(!strcmp(output.path, expected), "a path expands host, rank and pid, and nothing else");
	pmutap_region_output_free(&output);
}

int main(void)
{
	tap_require(setlocale(LC_CTYPE, "C.UTF-8") && mkstemp(path) >= 0);
	test_refusal();
	test_quality();
	test_prefetchers();
	test_names();
	test_shared_file();
	test_pattern();
	unlink(path);
	return tap_done();
}
