/* SPDX-License-Identifier: MIT */
/* What the parts of "pmutap status" share. */
#ifndef PMUTAP_CLI_STATUS_H
#define PMUTAP_CLI_STATUS_H

#include <stdbool.h>
#include <stddef.h>

#include "events/util.h"

enum status_state {
	STATUS_OK,
	STATUS_LIMITED,
	STATUS_NO,
};

/* Prints one finding. @next is the next step, or NULL; it may have several lines. */
__printf(4, 5) void status_print(const char *check, enum status_state state, const char *next,
				 const char *format, ...);

/* Says why the module is not loaded. */
void status_missing_module(void);

/* Names some processes that have perf events open; empty if none can be seen. */
void status_perf_users(char *text, size_t size);

#endif
