/* SPDX-License-Identifier: MIT */
/* The running totals of "pmutap export", and their Prometheus text. */
#ifndef PMUTAP_CLI_EXPORT_H
#define PMUTAP_CLI_EXPORT_H

#include "cli/total.h"
#include "run/run.h"

/* One total per event. */
struct export_scope {
	const struct run_aggregate *aggregate;
	struct total *totals;
};

/* A socket's quality stands in the total of its reads. */
struct export_socket {
	unsigned int id;
	uint32_t bad_channels;
	struct total lines[PMUTAP_IMC_BAD_CHANNELS];
};

struct export_totals {
	const struct run *run;
	uint64_t time_ns;
	unsigned int nr_scopes;
	struct export_scope *scopes;
	unsigned int nr_sockets;
	struct export_socket sockets[PMUTAP_MAX_SOCKETS];
};

void export_print(FILE *out, const struct export_totals *totals, bool running);

#endif
