/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_PROBES_H
#define PMUTAP_PROBES_H

#include <linux/tracepoint.h>

/* A list of these ends with an empty one. @tracepoint stays NULL if the kernel lacks it. */
struct pmutap_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

int pmutap_probes_hook(struct pmutap_probe *probes);
void pmutap_probes_unhook(struct pmutap_probe *probes);

#endif
