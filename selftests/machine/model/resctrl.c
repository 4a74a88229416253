// SPDX-License-Identifier: GPL-2.0
/* The MSRs of L3 allocation and occupancy monitoring. cache.c obeys them. */
#include "model.h"

#define CLASSES		ARRAY_SIZE(state.sockets[0].way_masks)
#define ALL_WAYS	(BIT(L3_WAYS) - 1)
#define MONITOR_MASK	(RESCTRL_MONITORS - 1ull)
#define EVENT_OCCUPANCY	1
#define COUNT_ERROR	BIT(63)

void resctrl_reset(void)
{
	for (unsigned int socket = 0; socket < MAX_SOCKETS; socket++)
		for (unsigned int class = 0; class < CLASSES; class++)
			state.sockets[socket].way_masks[class] = ALL_WAYS;
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++)
		state.cpus[cpu].association = 0;
}

enum plugin_msr resctrl_msr(unsigned int cpu, uint32_t msr, uint64_t *value, bool write)
{
	struct cpu *self = &state.cpus[cpu];

	if (msr < 0xc8d || msr >= 0xc90 + CLASSES)
		return MSR_UNCLAIMED;
	if (!config.resctrl)
		return MSR_FAULT;

	switch (msr) {
	case 0xc8d:
		return access_register(&self->monitor_select, MONITOR_MASK << 32 | 0xff, value,
				       write);
	case 0xc8e:
		*value = (self->monitor_select & 0xff) == EVENT_OCCUPANCY ?
			 cache_occupancy(socket_of(cpu), self->monitor_select >> 32) : COUNT_ERROR;
		return write ? MSR_FAULT : MSR_DONE;
	case 0xc8f:
		return access_register(&self->association, (CLASSES - 1) << 32 | MONITOR_MASK,
				       value, write);
	default:
		if (write && !*value)
			return MSR_FAULT;
		return access_register(&state.sockets[socket_of(cpu)].way_masks[msr - 0xc90],
				       ALL_WAYS, value, write);
	}
}
