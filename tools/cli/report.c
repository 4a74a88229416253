// SPDX-License-Identifier: MIT
/* pmutap report: a recording as a summary, CSV or a web page. */
#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/report.h"
#include "lib/error.h"

#define MAX_SECONDS	1e9

static const char usage[] =
	"Usage: pmutap report [OPTION]... FILE\n"
	"Summarise a recording: totals, percentiles and peaks. FILE may be - for standard input.\n"
	"\n"
	"  -j, --json          print the summary as JSON, one object a line\n"
	"      --csv           print every sample\n"
	"      --html          print a self-contained page of zoomable plots\n"
	"  -o, --output FILE   write to FILE, not to standard output\n"
	"      --from SECONDS  leave out the samples before this time\n"
	"      --to SECONDS    leave out the samples after this time\n"
	"  -h, --help          show this help\n";

enum form { SUMMARY, JSON = 'j', CSV = 0x100, HTML };
enum { FROM = HTML + 1, TO };

struct request {
	enum form form;
	const char *input;
	const char *output;
	uint64_t from_ns;
	uint64_t to_ns;
};

static uint64_t parse_time(const char *option, const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || *end || !(seconds >= 0 && seconds <= MAX_SECONDS))
		errx(EXIT_USAGE, "%s takes seconds since the start, such as 1.25, not '%s'", option,
		     text);
	return seconds * NSEC_PER_SEC + 0.5;
}

static void parse_request(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, JSON },
		{ "csv", no_argument, NULL, CSV },
		{ "html", no_argument, NULL, HTML },
		{ "output", required_argument, NULL, 'o' },
		{ "from", required_argument, NULL, FROM },
		{ "to", required_argument, NULL, TO },
		{ "help", no_argument, NULL, 'h' },
		{ 0 }
	};
	int key;

	while ((key = getopt_long(argc, argv, "jo:h", options, NULL)) != -1) {
		switch (key) {
		case JSON:
		case CSV:
		case HTML:
			if (request->form != SUMMARY && request->form != (enum form)key)
				errx(EXIT_USAGE, "choose one of --json, --csv and --html");
			request->form = key;
			break;
		case 'o':
			request->output = optarg;
			break;
		case FROM:
			request->from_ns = parse_time("--from", optarg);
			break;
		case TO:
			request->to_ns = parse_time("--to", optarg);
			break;
		case 'h':
			fputs(usage, stdout);
			exit(0);
		default:
			errx(EXIT_USAGE, "'pmutap report --help' lists the options");
		}
	}
	if (argc - optind != 1)
		errx(EXIT_USAGE, "name one recording, as in 'pmutap report --html -o PAGE FILE'");
	if (request->from_ns >= request->to_ns)
		errx(EXIT_USAGE, "--to must be later than --from");
	request->input = argv[optind];
}

/* Called only once the input is known to be good, so that bad input changes nothing. */
static void redirect_output(const char *path, FILE *input)
{
	struct stat from, to;

	if (!path)
		return;
	if (!fstat(fileno(input), &from) && !stat(path, &to) && from.st_dev == to.st_dev &&
	    from.st_ino == to.st_ino)
		errx(EXIT_USAGE, "%s is the recording itself; give -o another name", path);
	if (!freopen(path, "we", stdout))
		err(EXIT_USAGE, "cannot write to %s", path);
}

static int report(const struct request *request, struct recording_reader *reader, FILE *input)
{
	struct timeline timeline = { 0 };
	int result;

	recording_reader_limit(reader, request->from_ns, request->to_ns);
	if (request->form == CSV) {
		redirect_output(request->output, input);
		return report_csv(stdout, reader);
	}
	result = timeline_read(&timeline, reader, request->from_ns,
			       request->form == HTML ? report_page_cells() : 0);
	if (!result) {
		redirect_output(request->output, input);
		if (request->form == HTML)
			result = report_page(stdout, &timeline);
		else if (request->form == JSON)
			result = report_json(stdout, &timeline);
		else
			result = report_summary(stdout, &timeline);
	}
	timeline_release(&timeline);
	return result;
}

int cmd_report(int argc, char **argv)
{
	struct request request = { .to_ns = UINT64_MAX };
	struct recording_reader *reader = NULL;
	FILE *input;
	int result;

	parse_request(argc, argv, &request);
	if (request.form == HTML && !report_page_cells())
		errx(EXIT_CANNOT, "this pmutap was built without dygraphs, which draws the plots; %s",
		     "install libjs-dygraphs and build again");
	input = strcmp(request.input, "-") ? fopen(request.input, "re") : stdin;
	if (!input)
		err(EXIT_USAGE, "cannot open %s", request.input);

	result = recording_reader_open(&reader, input) ?: report(&request, reader, input);
	if (result)
		warnx("cannot read %s: %s", request.input, pmutap_errmsg());
	else if (!recording_reader_complete(reader))
		warnx("%s ends early: the recorder was killed, ran out of space or is still running",
		      request.input);
	recording_reader_close(reader);
	fclose(input);
	return result ? EXIT_USAGE : 0;
}
