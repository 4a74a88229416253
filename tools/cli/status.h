/* SPDX-License-Identifier: MIT */
/* What the parts of "pmutap status" share. */
#ifndef PMUTAP_CLI_STATUS_H
#define PMUTAP_CLI_STATUS_H

#include <stdbool.h>
#include <stddef.h>

#include "events/cpu.h"
#include "events/util.h"
#include "lib/pmutap.h"

enum status_state {
	STATUS_OK,
	STATUS_LIMITED,
	STATUS_NO,
};

/* status-print.c */
void status_use_json(void);

/* Prints one finding. @next is the next step, or NULL; it may have several lines. */
__printf(4, 5) void status_print(const char *check, enum status_state state, const char *next,
				 const char *format, ...);

/* A finding from an enum pmutap_reason, or from a message of the library. */
void status_print_reason(const char *check, uint32_t reason);
void status_print_failure(const char *check, enum status_state state, const char *message);

/* A finding for each measurement that exists. */
void status_print_holders(struct pmutap_netlink *netlink);

/* status-counters.c. The first returns whether core events can be counted now. */
bool status_print_cores(const struct pmutap_machine *machine, bool admitted);
void status_print_controller(const struct pmutap_info *info, bool admitted);

/* status-system.c: says why the module is not loaded. */
void status_missing_module(void);

/* A finding if virtual machines run here. */
void status_print_kvm(void);

/* Names some processes that have perf events open; empty if none can be seen. */
void status_perf_users(char *text, size_t size);

#endif
