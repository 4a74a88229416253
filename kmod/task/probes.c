// SPDX-License-Identifier: GPL-2.0
/*
 * Hooks tracepoints, which are not exported and so are found by name.
 *
 * This is done once, at the load. Hooking patches the kernel's code, which interrupts
 * every CPU, and hooking again soon after an unhook sleeps for a grace period.
 */
#include <linux/string.h>

#include "task/probes.h"

static void probes_match(struct tracepoint *tracepoint, void *probes)
{
	struct pmutap_probe *probe;

	for (probe = probes; probe->name; probe++)
		if (!strcmp(tracepoint->name, probe->name))
			probe->tracepoint = tracepoint;
}

static void probes_unhook_before(struct pmutap_probe *probe, const struct pmutap_probe *end)
{
	for (; probe != end && probe->name; probe++)
		if (probe->tracepoint)
			tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
	tracepoint_synchronize_unregister();
}

int pmutap_probes_hook(struct pmutap_probe *probes)
{
	struct pmutap_probe *probe;

	for_each_kernel_tracepoint(probes_match, probes);
	for (probe = probes; probe->name; probe++) {
		int ret;

		if (!probe->tracepoint)
			continue;
		ret = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
		if (ret) {
			probes_unhook_before(probes, probe);
			return ret;
		}
	}
	return 0;
}

void pmutap_probes_unhook(struct pmutap_probe *probes)
{
	probes_unhook_before(probes, NULL);
}
