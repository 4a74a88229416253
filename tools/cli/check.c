// SPDX-License-Identifier: MIT
/* pmutap check: the verdicts on files of saved counts. */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "metrics/rule-words.h"
#include "saved/saved-audit.h"
#include "cli/commands.h"
#include "cli/lookup.h"
#include "output/output.h"
#include "output/paragraph.h"

#define INDENT	4

static const char usage[] =
	"Usage: pmutap check [--cpu CPU] [-j] [FILE]...\n"
	"\n"
	"Tests saved counts against the rules that must hold between events. Reads the\n"
	"text, CSV and JSON of perf stat and pmutap stat, and VTune's event tables. Each\n"
	"FILE is judged by itself. Without one, or for -, it reads standard input.\n";

static const char options_help[] =
	"      --cpu CPU   where the counts were taken: 6-3C, 6-55-7 or a name such as\n"
	"                  haswellx; by default inferred from the file\n"
	"  -j, --json      print one JSON object for each rule\n"
	"  -h, --help      print this help\n"
	"\n"
	"The exit status is 1 if a rule is violated, and 2 if a file cannot be read.\n";

/* Silence must not pass for a clean result. */
static const struct saved_finding no_rule = {
	.rule = "none",
	.verdict = RULE_INCONCLUSIVE,
	.gap_percent = NAN,
	.why = "No rule relates events that were counted together, in one run or interval, so nothing was tested.",
	.next = "pmutap verify",
};

struct result {
	const char *file;
	const char *assumed;
	const struct saved_finding *found;
	unsigned int nr_found;
};

static void print_member(const char *key, const char *text)
{
	printf(", \"%s\": ", key);
	output_json_string(stdout, text);
}

static void print_json(const struct result *result)
{
	for (unsigned int i = 0; i < result->nr_found; i++) {
		const struct saved_finding *finding = &result->found[i];

		printf("{\"rule\": \"%s\"", finding->rule);
		print_member("verdict", rule_verdict_name(finding->verdict));
		if (isfinite(finding->gap_percent))
			printf(", \"gap-pct\": %.6f", finding->gap_percent);
		else
			print_member("gap-pct", NULL);
		fputs(", \"missing\": [", stdout);
		for (unsigned int j = 0; j < finding->nr_missing; j++)
			printf("%s\"%s\"", j ? ", " : "", finding->missing[j]);
		putchar(']');
		print_member("why", finding->why);
		print_member("next", *finding->next ? finding->next : NULL);
		print_member("assumed", result->assumed);
		print_member("file", result->file);
		puts("}");
	}
}

/* That two events are unlike says nothing against a file whose other counts agree. */
static enum rule_verdict overall_verdict(const struct result *result)
{
	enum rule_verdict gravest = result->found[0].verdict;

	for (unsigned int i = 0; i < result->nr_found; i++)
		if (result->found[i].verdict == RULE_NOT_COMPARABLE && *result->found[i].next)
			return gravest;
	return gravest == RULE_NOT_COMPARABLE ? result->found[result->nr_found - 1].verdict :
						gravest;
}

static void print_next_steps(const struct result *result)
{
	bool any = false;

	for (unsigned int i = 0; i < result->nr_found; i++) {
		const char *next = result->found[i].next;
		bool repeated = false;

		for (unsigned int j = 0; j < i; j++)
			repeated |= !strcmp(next, result->found[j].next);
		if (!*next || repeated)
			continue;
		if (!any)
			puts("Next, on the machine that gave these counts:");
		printf("%*s%s\n", INDENT, "", next);
		any = true;
	}
	if (!any)
		puts("Nothing is left open.");
}

static void print_text(const struct result *result)
{
	output_plain(stdout, result->file);
	puts(":");
	paragraph_print(stdout, INDENT, result->assumed);
	for (unsigned int i = 0; i < result->nr_found; i++) {
		const struct saved_finding *finding = &result->found[i];

		printf("\n%s: %s\n", finding->rule, rule_verdict_name(finding->verdict));
		paragraph_print(stdout, INDENT, finding->why);
	}
	printf("\nVerdict: %s\n", rule_verdict_name(overall_verdict(result)));
	print_next_steps(result);
}

static int check_file(const char *path, const struct pmutap_machine *machine, bool json)
{
	bool is_stdin = !strcmp(path, "-");
	struct result result = { is_stdin ? "standard input" : path, NULL, &no_rule, 1 };
	FILE *file = is_stdin ? stdin : fopen(path, "re");
	struct saved_audit audit;
	int status = EXIT_USAGE;

	if (!file) {
		warn("cannot open %s", path);
		return EXIT_USAGE;
	}
	if (saved_audit(&audit, file, machine)) {
		fflush(stdout);
		fprintf(stderr, "pmutap: %s: ", result.file);
		output_plain(stderr, audit.error);
		fputc('\n', stderr);
	} else {
		result.assumed = audit.assumed;
		if (audit.findings.nr_found) {
			result.found = audit.findings.found;
			result.nr_found = audit.findings.nr_found;
		}
		(json ? print_json : print_text)(&result);
		status = result.found[0].verdict == RULE_VIOLATED ? EXIT_FAULT : 0;
	}
	saved_audit_free(&audit);
	if (!is_stdin)
		fclose(file);
	return status;
}

int cmd_check(int argc, char **argv)
{
	struct lookup lookup;
	bool named = lookup_options(&lookup, argc, argv, usage, options_help);
	const struct pmutap_machine *machine = named ? &lookup.machine : NULL;
	int status = 0;

	if (optind == argc && isatty(STDIN_FILENO))
		warnx("paste the counts, then press Ctrl-D");
	if (optind == argc)
		return check_file("-", machine, lookup.json);
	for (int i = optind; i < argc; i++) {
		int file_status;

		if (i > optind && !lookup.json)
			putchar('\n');
		file_status = check_file(argv[i], machine, lookup.json);
		status = MAX(status, file_status);
	}
	return status;
}
