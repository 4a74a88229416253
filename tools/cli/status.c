// SPDX-License-Identifier: MIT
/*
 * pmutap status. Where the caller is admitted, it finds out what works by starting
 * it for a moment: the watchdog's counter and perf's look alike until then.
 */
#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <json-c/json.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/status.h"
#include "events/parse.h"
#include "lib/slot.h"

#define INSTRUCTIONS_RETIRED	0xc0

static bool json;

static void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

static void add_number(struct json_object *object, const char *key, int64_t number)
{
	json_object_object_add(object, key, json_object_new_int64(number));
}

/* Takes over @object, which has the members that are particular to this check. */
static void emit(struct json_object *object, const char *check, enum status_state state,
		 const char *next, char *detail)
{
	static const char * const states[] = { "ok", "limited", "no" };

	/* Any user chooses the command names in it. */
	for (char *letter = detail; *letter; letter++)
		if (!isascii(*letter) || iscntrl(*letter))
			*letter = '?';
	if (json) {
		add_text(object, "check", check);
		add_text(object, "state", states[state]);
		add_text(object, "detail", detail);
		add_text(object, "next", next);
		puts(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
	} else {
		printf("%-12s %-8s %s\n", check, states[state], detail);
		for (const char *lead = "next:"; next && *next; lead = "     ") {
			int length = strcspn(next, "\n");

			printf("%21s %s %.*s\n", "", lead, length, next);
			next += length + !!next[length];
		}
	}
	json_object_put(object);
}

void status_print(const char *check, enum status_state state, const char *next,
		  const char *format, ...)
{
	char detail[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(detail, sizeof(detail), format, args);
	va_end(args);
	emit(json_object_new_object(), check, state, next, detail);
}

static void print_reason(const char *check, uint32_t reason)
{
	status_print(check, STATUS_NO, pmutap_reason_advice(reason), "%s",
		     pmutap_reason_cause(reason));
}

/* The library's messages end with the next step, after a semicolon. */
static void print_failure(const char *check, enum status_state state, const char *message)
{
	const char *next = strstr(message, "; ");

	status_print(check, state, next ? next + 2 : NULL, "%.*s",
		     (int)(next ? next - message : (ptrdiff_t)strlen(message)), message);
}

static void print_cpu(const struct pmutap_machine *machine)
{
	const struct pmutap_info *info = &machine->info;
	bool known = machine->model->generation != PMUTAP_GEN_UNKNOWN;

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

	if (machine->model->generation == PMUTAP_GEN_UNKNOWN)
		return;
	/* Every generation has this one. */
	if (pmutap_list_parse(&list, "BR_INST_RETIRED.ALL_BRANCHES", &error))
		print_failure("event-names", STATUS_LIMITED, error.text);
	else
		status_print("event-names", STATUS_OK, NULL, "Intel's names are known for this CPU");
	pmutap_list_free(&list);
}

/* Starts one event, or the controller; with @rdpmc also a slot. Leaves the reason. */
static int try_start(const struct pmutap_info *info, uint32_t flags, uint32_t *reason, bool *rdpmc)
{
	struct pmutap_event event = { .set = PMUTAP_SET_ALWAYS, .label = "instructions" };
	struct pmutap_start start = {
		.events = (uintptr_t)&event,
		.nr_events = !(flags & PMUTAP_START_IMC),
		.flags = flags,
	};
	struct pmutap_measurement *measurement;
	const struct pmutap_slot *slot;
	uint64_t values[PMUTAP_MAX_SLOT_EVENTS];
	int err;

	for (unsigned int type = 0; type < info->nr_types; type++) {
		event.on[type].config = INSTRUCTIONS_RETIRED | PMUTAP_CONFIG_USER;
		event.on[type].counters = PMUTAP_ALL_GENERAL | PMUTAP_FIXED(0);
	}
	err = pmutap_measurement_open(&measurement) ?: pmutap_measurement_start(measurement, &start);
	if (!err && rdpmc) {
		err = pmutap_slot_attach(measurement, &slot);
		if (!err) {
			*rdpmc = pmutap_slot_read(slot, values);
			pmutap_slot_unmap(slot);
		}
	}
	pmutap_measurement_close(measurement);
	*reason = start.error.reason;
	return err;
}

static void print_counters(const struct pmutap_machine *machine)
{
	const struct pmutap_info *info = &machine->info;

	for (unsigned int i = 0; i < info->nr_types; i++) {
		const struct pmutap_core_type *type = &info->type[i];
		uint32_t foreign = info->nr_measurements ? 0 : type->counters & ~type->free;

		status_print("counters", foreign ? STATUS_LIMITED : STATUS_OK,
			     foreign ? pmutap_reason_advice(PMUTAP_REASON_FOREIGN) : NULL,
			     "%s: %d general and %d fixed, %d free%s; %u bits, PMU version %u",
			     pmutap_role_name(machine->role[i]),
			     __builtin_popcount(type->counters & PMUTAP_ALL_GENERAL),
			     __builtin_popcount(type->counters & PMUTAP_ALL_FIXED),
			     __builtin_popcount(type->free),
			     foreign ? " (firmware or another tool has enabled the others)" : "",
			     info->counter_bits, info->pmu_version);
	}
	if (!(info->flags & PMUTAP_INFO_EXCLUSIVE))
		status_print("exclusion", STATUS_LIMITED, "do not start perf during a measurement",
			     "perf cannot be kept off this PMU; counts that it disturbs are marked suspect");
}

static void print_watchdog(const struct pmutap_info *info)
{
	if (info->flags & PMUTAP_INFO_PAUSED)
		status_print("watchdog", STATUS_OK, NULL, "paused until the last measurement ends");
	else if (!(info->flags & PMUTAP_INFO_WATCHDOG))
		status_print("watchdog", STATUS_OK, NULL, "off");
	else if (info->flags & PMUTAP_INFO_MAY_PAUSE)
		status_print("watchdog", STATUS_OK, NULL, "on; the module pauses it while counting");
	else
		status_print("watchdog", STATUS_NO, pmutap_reason_advice(PMUTAP_REASON_WATCHDOG),
			     "on, and the module's pause_watchdog parameter forbids pausing it");
}

static bool print_counting(const struct pmutap_info *info)
{
	char users[256];
	uint32_t reason;
	bool rdpmc;

	if (try_start(info, 0, &reason, NULL)) {
		if (reason == PMUTAP_REASON_PERF) {
			status_perf_users(users, sizeof(users));
			status_print("counting", STATUS_NO,
				     users[0] ? "end that program" : "run this as root, to see who",
				     "%s%s%s", pmutap_reason_cause(reason),
				     users[0] ? "; perf events are open in " : "", users);
		} else {
			print_failure("counting", STATUS_NO, pmutap_errmsg());
		}
		return false;
	}
	status_print("counting", STATUS_OK, NULL, "a trial measurement started");
	if (try_start(info, PMUTAP_START_TASKS | PMUTAP_START_RDPMC, &reason, &rdpmc))
		print_failure("tasks", STATUS_NO, pmutap_errmsg());
	else if (rdpmc)
		status_print("tasks", STATUS_OK, NULL, "threads can read their own counts by rdpmc");
	else
		status_print("tasks", STATUS_LIMITED,
			     "write 1 to /sys/bus/event_source/devices/cpu*/rdpmc as root",
			     "rdpmc is not allowed, so a thread's own reads take a system call");
	return true;
}

static void print_extras(const struct pmutap_machine *machine)
{
	const struct pmutap_info *info = &machine->info;
	bool known = machine->model->generation != PMUTAP_GEN_UNKNOWN;
	uint32_t extras = 0, prefetchers = 0;
	char names[256];
	size_t used = 0;

	for (unsigned int i = 0; i < info->nr_types; i++) {
		extras |= info->type[i].extras;
		prefetchers |= info->type[i].prefetchers;
	}
	if (extras & BIT(PMUTAP_MSR_OFFCORE_0))
		status_print("offcore", STATUS_OK, NULL, "offcore response events can be counted");
	else if (known)
		status_print("offcore", STATUS_NO, "measure outside a virtual machine",
			     "the offcore response MSRs do not work here");
	else
		print_reason("offcore", PMUTAP_REASON_UNKNOWN_CPU);

	for (uint32_t bit = 1; bit & PMUTAP_PREFETCH_ALL; bit <<= 1)
		if (prefetchers & bit)
			used += snprintf(names + used, sizeof(names) - used, " %s%s",
					 pmutap_prefetch_name(bit),
					 info->prefetch_off & bit ? " (off)" : "");
	if (used)
		status_print("prefetchers", STATUS_OK, NULL, "root can switch off:%s", names);
	else
		status_print("prefetchers", STATUS_NO, "measure with them on",
			     "the prefetcher control MSR is unknown or does not work here");
}

static void print_controller(const struct pmutap_info *info, bool admitted)
{
	unsigned int channels = 0, hidden = 0;
	uint32_t reason;

	if (info->imc_reason) {
		print_reason("controller", info->imc_reason);
		return;
	}
	if (admitted && try_start(info, PMUTAP_START_IMC, &reason, NULL)) {
		print_failure("controller", STATUS_NO, pmutap_errmsg());
		return;
	}
	for (unsigned int i = 0; i < info->nr_sockets; i++) {
		channels += info->channels[i];
		hidden += !info->channels[i];
	}
	if (hidden)
		status_print("controller", STATUS_LIMITED,
			     pmutap_reason_advice(PMUTAP_REASON_IMC_HIDDEN),
			     "firmware hides the memory controller of %u of the %u sockets", hidden,
			     info->nr_sockets);
	else
		status_print("controller", STATUS_OK, NULL,
			     "DRAM traffic can be counted; sockets: %u, counter units: %u",
			     info->nr_sockets, channels);
}

static void print_holder(const struct pmutap_holder *holder)
{
	struct json_object *object = json_object_new_object();
	char detail[512] = "";
	FILE *text = fmemopen(detail, sizeof(detail) - 1, "w");
	const char *flaw;

	if (!text)
		err(EXIT_CANNOT, "cannot describe a measurement");
	fprintf(text, "%u", holder->id);
	if (holder->name[0])
		fprintf(text, " '%s'", holder->name);
	if (holder->pid)
		fprintf(text, " of %s (pid %u)", holder->comm, holder->pid);
	fprintf(text, ": %s; events: %u, counters: %d",
		holder->flags & PMUTAP_START_TASKS ? "tasks" : "CPUs", holder->nr_events,
		__builtin_popcount(holder->counters));
	if (holder->nr_sets)
		fprintf(text, ", sets: %u", holder->nr_sets);
	if (holder->flags & PMUTAP_START_IMC)
		fputs("; memory controller", text);
	if (holder->prefetch_off)
		fputs("; prefetchers off", text);
	if (holder->period_ns)
		fprintf(text, "; every %g ms", (double)holder->period_ns / NSEC_PER_MSEC);
	if (pmutap_flags_quality(holder->state, &flaw) != PMUTAP_EXACT)
		fprintf(text, "; %s", flaw);
	fclose(text);

	add_number(object, "id", holder->id);
	add_text(object, "name", holder->name[0] ? holder->name : NULL);
	json_object_object_add(object, "pid", holder->pid ? json_object_new_int64(holder->pid) : NULL);
	add_number(object, "period-ns", holder->period_ns);
	emit(object, "measurement", flaw ? STATUS_LIMITED : STATUS_OK, NULL, detail);
}

static void print_holders(struct pmutap_netlink *netlink)
{
	struct pmutap_holder *holders;
	int count = pmutap_netlink_holders(netlink, &holders);

	if (count < 0)
		print_failure("measurement", STATUS_LIMITED, pmutap_errmsg());
	for (int i = 0; i < count; i++)
		print_holder(&holders[i]);
	free(holders);
}

static bool print_with_module(const struct pmutap_info *info)
{
	struct pmutap_measurement *measurement;
	struct pmutap_machine machine;
	bool admitted, works = false;

	pmutap_machine_from_info(&machine, info);
	if (info->core_reason == PMUTAP_REASON_NOT_INTEL ||
	    info->core_reason == PMUTAP_REASON_OLD_CPU) {
		print_reason("cpu", info->core_reason);
		return false;
	}
	print_cpu(&machine);
	status_print("module", STATUS_OK, NULL, "loaded");
	admitted = !pmutap_measurement_open(&measurement);
	if (admitted)
		status_print("access", STATUS_OK, NULL, "this user may measure");
	else
		print_failure("access", STATUS_NO, pmutap_errmsg());
	pmutap_measurement_close(measurement);
	print_catalogue(&machine);
	if (info->core_reason) {
		print_reason("counters", info->core_reason);
	} else {
		print_counters(&machine);
		print_watchdog(info);
		works = admitted && print_counting(info);
		print_extras(&machine);
	}
	print_controller(info, admitted);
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
		print_reason("counters", PMUTAP_REASON_NO_PMU);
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
		print_failure("module", STATUS_NO, pmutap_errmsg());
	if (!err && netlink)
		print_holders(netlink);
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
		json = true;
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
