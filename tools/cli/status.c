// SPDX-License-Identifier: MIT
/* pmutap status: which checks are made, and in which order. */
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/status.h"
#include "events/parse.h"

static void print_cpu(const struct pmutap_machine *machine)
{
	const struct pmutap_info *info = &machine->info;
	bool known = machine->model->generation;

	status_print("cpu", known ? STATUS_OK : STATUS_LIMITED,
		     known ? NULL : "count generic events and raw codes, or update pmutap",
		     "%s (%u-%X-%X)%s%s", known ? machine->model->title : "an unknown Intel model",
		     info->family, info->model, info->stepping,
		     info->flags & PMUTAP_INFO_SMT ? ", SMT on" : "",
		     info->flags & PMUTAP_INFO_GUEST ? ", in a virtual machine" : "");
}

static void print_catalogue(const struct pmutap_machine *machine)
{
	struct pmutap_list list = { .machine = machine };
	struct pmutap_diagnostic error;

	if (!machine->model->generation)
		return;
	/* Every generation has this one. */
	if (pmutap_list_parse(&list, "BR_INST_RETIRED.ALL_BRANCHES", &error))
		status_print_failure("event-names", STATUS_LIMITED, error.text);
	else
		status_print("event-names", STATUS_OK, NULL, "Intel's names are known for this CPU");
	pmutap_list_free(&list);
}

static bool print_with_module(const struct pmutap_info *info)
{
	struct pmutap_measurement *measurement;
	struct pmutap_machine machine;
	bool admitted, works;

	pmutap_machine_from_info(&machine, info);
	if (info->core_reason == PMUTAP_REASON_NOT_INTEL ||
	    info->core_reason == PMUTAP_REASON_OLD_CPU) {
		status_print_reason("cpu", info->core_reason);
		return false;
	}
	print_cpu(&machine);
	status_print("module", STATUS_OK, NULL, "loaded");
	admitted = !pmutap_measurement_open(&measurement);
	if (admitted)
		status_print("access", STATUS_OK, NULL, "this user may measure");
	else
		status_print_failure("access", STATUS_NO, pmutap_errmsg());
	pmutap_measurement_close(measurement);
	print_catalogue(&machine);
	works = status_print_cores(&machine, admitted);
	status_print_controller(info, admitted);
	status_print_kvm();
	return works;
}

static void print_without_module(void)
{
	struct pmutap_machine machine;
	unsigned int eax = 0xa, ecx = 0;
	char error[256];

	if (pmutap_machine_from_text(&machine, NULL, error, sizeof(error))) {
		status_print("cpu", STATUS_NO, pmutap_reason_advice(PMUTAP_REASON_NOT_INTEL), "%s",
			     error);
		return;
	}
	print_cpu(&machine);
	/* Nobody should build a module only to learn that the PMU's version is below 2. */
	__asm__("cpuid" : "+a"(eax), "+c"(ecx) : : "ebx", "edx");
	if ((eax & 0xff) < 2)
		status_print_reason("counters", PMUTAP_REASON_NO_PMU);
	status_missing_module();
	print_catalogue(&machine);
}

static int diagnose(void)
{
	struct pmutap_measurement *measurement = NULL;
	struct pmutap_netlink *netlink;
	struct pmutap_info info;
	bool works = false;
	int err;

	/* A sandbox may offer the device but not netlink. */
	if (!pmutap_netlink_open(&netlink))
		err = pmutap_netlink_info(netlink, &info);
	else
		err = pmutap_measurement_open(&measurement) ?:
		      pmutap_measurement_info(measurement, &info);
	pmutap_measurement_close(measurement);

	if (!err)
		works = print_with_module(&info);
	else if (!netlink && access("/sys/module/pmutap", F_OK) && access(PMUTAP_DEVICE, F_OK))
		print_without_module();
	else
		status_print_failure("module", STATUS_NO, pmutap_errmsg());
	if (!err && netlink)
		status_print_holders(netlink);
	pmutap_netlink_close(netlink);
	return works ? 0 : EXIT_CANNOT;
}

int cmd_status(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, "jh", options, NULL)) == 'j')
		status_use_json();
	if (option == 'h') {
		puts("Usage: pmutap status [-j]\n\n"
		     "Says what works here, what does not, and the next step. The exit status is 0\n"
		     "if this user can count core events now, and 3 if not.\n\n"
		     "  -j, --json   print one JSON object a line");
		return 0;
	}
	if (option != -1 || optind < argc) {
		warnx("status takes only -j; see 'pmutap status --help'");
		return EXIT_USAGE;
	}
	return diagnose();
}
