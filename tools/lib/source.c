// SPDX-License-Identifier: MIT
#include "lib/source.h"

/* What can happen to any counter, to one that follows CPUs or tasks, and to hardware. */
#define ANY_FLAGS	(PMUTAP_SAMPLE_FAILED | PMUTAP_SAMPLE_SUSPENDED)
#define CPU_FLAGS	(PMUTAP_SAMPLE_LOST_TASK | PMUTAP_SAMPLE_HOTPLUG | PMUTAP_SAMPLE_NEW_CPU)
#define HARDWARE_FLAGS	(PMUTAP_SAMPLE_DISTURBED | PMUTAP_SAMPLE_STUCK | PMUTAP_SAMPLE_PREFETCH)

const struct source pmutap_sources[NR_SOURCES] = {
	[SOURCE_CORE] = { "core", DOMAIN_CPU, 0, ANY_FLAGS | CPU_FLAGS | HARDWARE_FLAGS },
	[SOURCE_SOFTWARE] = { "software", DOMAIN_CPU, 0, ANY_FLAGS | CPU_FLAGS },
	[SOURCE_CONTROLLER] = { "controller", DOMAIN_SOCKET, PMUTAP_START_IMC,
				ANY_FLAGS | HARDWARE_FLAGS },
	[SOURCE_CLOCK] = { "clock", DOMAIN_RUN, 0, 0 },
};
