// SPDX-License-Identifier: MIT
/*
 * The checks of pmutap status that ask the module. If the caller is admitted, they start a short
 * trial measurement, because only a start tells the NMI watchdog's counter from one of perf's.
 */
#include <stdio.h>

#include "events/design.h"
#include "events/text.h"
#include "lib/slot.h"
#include "run/status-checks.h"

/*
 * Starts and ends a measurement of one event or, with PMUTAP_START_IMC, of the memory controller.
 * @reason gets the module's reason for a refusal. If @rdpmc is not NULL, it gets whether this
 * thread could read its own count without a system call.
 */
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
		event.on[type].config = PMUTAP_CODE_INSTRUCTIONS | PMUTAP_CONFIG_USER;
		event.on[type].counters = PMUTAP_ALL_GENERAL | PMUTAP_FIXED(0);
	}
	err = pmutap_measurement_open(&measurement) ?:
	      pmutap_measurement_start(measurement, &start);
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

static void ask_again(struct pmutap_info *info)
{
	struct pmutap_measurement *measurement;
	struct pmutap_info now;

	if (!pmutap_measurement_open(&measurement) && !pmutap_measurement_info(measurement, &now))
		*info = now;
	pmutap_measurement_close(measurement);
}

static void check_counters(const struct status *status, const struct pmutap_machine *machine,
			   bool admitted)
{
	const struct pmutap_info *info = &machine->info;

	for (unsigned int i = 0; i < info->nr_types; i++) {
		const struct pmutap_core_type *type = &info->type[i];
		uint32_t foreign = info->nr_measurements ? 0 : type->counters & ~type->free;
		char free[32] = "some in use";

		/* While any is in use, the module shows none as free to a user who is not admitted. */
		if (admitted || type->free)
			snprintf(free, sizeof(free), "%d free", __builtin_popcount(type->free));
		status_found(status, "counters", foreign ? STATUS_LIMITED : STATUS_OK,
			     foreign ? pmutap_reason_advice(PMUTAP_REASON_FOREIGN) : NULL,
			     "%s: %d general and %d fixed, %s%s; %u bits, PMU version %u",
			     pmutap_role_name(machine->role[i]),
			     __builtin_popcount(type->counters & PMUTAP_ALL_GENERAL),
			     __builtin_popcount(type->counters & PMUTAP_ALL_FIXED), free,
			     foreign ? " (firmware or another tool has enabled the others)" : "",
			     info->counter_bits, info->pmu_version);
	}
	if (!(info->flags & PMUTAP_INFO_EXCLUSIVE))
		status_found(status, "exclusion", STATUS_LIMITED,
			     "do not start perf during a measurement",
			     "perf cannot be kept off this PMU; counts that it disturbs are marked suspect");
}

static void check_watchdog(const struct status *status, const struct pmutap_info *info)
{
	if (info->flags & PMUTAP_INFO_PAUSED)
		status_found(status, "watchdog", STATUS_OK, NULL,
			     "paused until the last measurement ends");
	else if (!(info->flags & PMUTAP_INFO_WATCHDOG))
		status_found(status, "watchdog", STATUS_OK, NULL, "off");
	else if (info->flags & PMUTAP_INFO_MAY_PAUSE)
		status_found(status, "watchdog", STATUS_OK, NULL,
			     "on; the module pauses it while counting");
	else
		status_found(status, "watchdog", STATUS_NO,
			     pmutap_reason_advice(PMUTAP_REASON_WATCHDOG),
			     "on, and the module's pause_watchdog parameter forbids pausing it");
}

/* @err and @reason are those of a trial on all CPUs. */
static bool check_counting(const struct status *status, const struct pmutap_info *info, int err,
			   uint32_t reason)
{
	char users[256];
	bool rdpmc;

	if (err) {
		if (reason == PMUTAP_REASON_PERF) {
			status_perf_users(users, sizeof(users));
			status_found(status, "counting", STATUS_NO,
				     users[0] ? "end that program" : "run this as root, to see who",
				     "%s%s%s", pmutap_reason_cause(reason),
				     users[0] ? "; perf events are open in " : "", users);
		} else {
			status_found_failure(status, "counting", STATUS_NO, pmutap_errmsg());
		}
		return false;
	}
	status_found(status, "counting", STATUS_OK, NULL, "a trial measurement started");
	if (try_start(info, PMUTAP_START_TASKS | PMUTAP_START_RDPMC, &reason, &rdpmc))
		status_found_failure(status, "tasks", STATUS_NO, pmutap_errmsg());
	else if (rdpmc)
		status_found(status, "tasks", STATUS_OK, NULL,
			     "threads can read their own counts by rdpmc");
	else
		status_found(status, "tasks", STATUS_LIMITED,
			     "write 1 to /sys/bus/event_source/devices/cpu*/rdpmc as root",
			     "rdpmc is not allowed, so a thread's own reads take a system call");
	return true;
}

static void check_extras(const struct status *status, const struct pmutap_machine *machine)
{
	const struct pmutap_info *info = &machine->info;
	bool known = machine->design[0]->offcore_code[0];
	uint32_t extras = 0, prefetchers = 0;
	char names[256] = "";

	for (unsigned int i = 0; i < info->nr_types; i++) {
		extras |= info->type[i].extras;
		prefetchers |= info->type[i].prefetchers;
	}
	if (extras & BIT(PMUTAP_MSR_OFFCORE_0))
		status_found(status, "offcore", STATUS_OK, NULL,
			     "offcore response events can be counted");
	else if (known)
		status_found(status, "offcore", STATUS_NO, "measure outside a virtual machine",
			     "the offcore response MSRs do not work here");
	else
		status_found_reason(status, "offcore", PMUTAP_REASON_UNKNOWN_CPU);

	for (uint32_t bit = 1; bit <= PMUTAP_PREFETCH_ALL; bit <<= 1)
		if (prefetchers & bit)
			pmutap_append(names, sizeof(names), " %s%s", pmutap_prefetch_name(bit),
				      info->prefetch_off & bit ? " (off)" : "");
	if (names[0])
		status_found(status, "prefetchers", STATUS_OK, NULL, "root can switch off:%s",
			     names);
	else
		status_found(status, "prefetchers", STATUS_NO, "measure with them on",
			     "the prefetcher control MSR is unknown or does not work here");
}

bool status_check_cores(const struct status *status, const struct pmutap_machine *machine,
			bool admitted)
{
	struct pmutap_machine tried = *machine;
	struct pmutap_info *info = &tried.info;
	uint32_t reason = PMUTAP_REASON_NONE;
	int err = 0;
	bool works;

	if (info->core_reason) {
		status_found_reason(status, "counters", info->core_reason);
		return false;
	}
	/* Only a start on all CPUs makes the module look for enabled counters on each. */
	if (admitted) {
		err = try_start(info, 0, &reason, NULL);
		ask_again(info);
	}
	check_counters(status, &tried, admitted);
	check_watchdog(status, info);
	works = admitted && check_counting(status, info, err, reason);
	check_extras(status, machine);
	return works;
}

void status_check_controller(const struct status *status, const struct pmutap_info *info,
			     bool admitted)
{
	unsigned int channels = 0, hidden = 0;
	uint32_t reason;

	if (info->imc_reason) {
		status_found_reason(status, "controller", info->imc_reason);
		return;
	}
	if (admitted && try_start(info, PMUTAP_START_IMC, &reason, NULL)) {
		status_found_failure(status, "controller", STATUS_NO, pmutap_errmsg());
		return;
	}
	for (unsigned int i = 0; i < info->nr_sockets; i++) {
		channels += info->channels[i];
		hidden += !info->channels[i];
	}
	if (hidden)
		status_found(status, "controller", STATUS_LIMITED,
			     pmutap_reason_advice(PMUTAP_REASON_IMC_HIDDEN),
			     "firmware hides the memory controller of %u of the %u sockets",
			     hidden, info->nr_sockets);
	else
		status_found(status, "controller", STATUS_OK, NULL,
			     "DRAM traffic can be counted; sockets: %u, counter units: %u",
			     info->nr_sockets, channels);
}
