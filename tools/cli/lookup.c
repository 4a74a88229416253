// SPDX-License-Identifier: MIT
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/lookup.h"
#include "output/output.h"
#include "events/util.h"

static const char options_help[] =
	"      --cpu CPU  for this CPU: a name such as haswellx, or FAMILY-MODEL[-STEPPING]\n"
	"                 in hex, such as 6-55-7; add /nosmt if firmware has turned SMT off\n"
	"  -j, --json     print one JSON object for each event and core type\n"
	"  -h, --help     print this help\n";

bool lookup_options(struct lookup *lookup, int argc, char **argv, const char *usage,
		    const char *help)
{
	static const struct option options[] = {
		{ "cpu", required_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	const char *cpu = NULL;
	char error[512];
	int option;

	lookup->json = false;
	while ((option = getopt_long(argc, argv, "jh", options, NULL)) != -1) {
		if (option == 'c') {
			cpu = optarg;
		} else if (option == 'j') {
			lookup->json = true;
		} else if (option == 'h') {
			printf("%s\n%s", usage, help);
			exit(0);
		} else {
			errx(EXIT_USAGE, "'pmutap %s --help' lists the options", argv[0]);
		}
	}
	if (cpu && pmutap_machine_from_text(&lookup->machine, cpu, error, sizeof(error)))
		errx(EXIT_USAGE, "%s", error);
	return cpu;
}

void lookup_start(struct lookup *lookup, int argc, char **argv, const char *usage)
{
	char error[512];

	if (!lookup_options(lookup, argc, argv, usage, options_help) &&
	    pmutap_machine_from_text(&lookup->machine, NULL, error, sizeof(error)))
		errx(EXIT_CANNOT, "%s", error);
}

static void print_hex(const char *key, bool present, __u64 value)
{
	if (present)
		printf(", \"%s\": \"0x%llx\"", key, value);
	else
		printf(", \"%s\": null", key);
}

void lookup_json_begin(const char *name, const char *core_type, const struct pmutap_origin *origin,
		       __u32 counters)
{
	bool known = origin && origin->known;

	fputs("{\"name\": ", stdout);
	output_json_string(stdout, name);
	fputs(", \"core-type\": ", stdout);
	output_json_string(stdout, core_type);
	print_hex("config", known, known ? origin->config : 0);
	print_hex("msr-address", known && origin->msr, known ? origin->msr : 0);
	print_hex("msr-value", known && origin->msr, known ? origin->msr_value : 0);

	fputs(", \"counters\": [", stdout);
	while (counters) {
		unsigned int n = __builtin_ctz(counters);

		counters &= counters - 1;
		if (n < PMUTAP_NR_GENERAL)
			printf("%u", n);
		else
			printf("\"fixed%u\"", n - PMUTAP_NR_GENERAL);
		fputs(counters ? ", " : "", stdout);
	}
	putchar(']');
}

void lookup_json_end(const char *description)
{
	fputs(", \"description\": ", stdout);
	output_json_string(stdout, description);
	puts("}");
}
