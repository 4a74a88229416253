// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_METRICS: each byte is a share of 255 of the slots in fixed counter 3. Software zeroes or
 * restores that counter first, and then this register.
 */
#include "model.h"

#define WHOLE	255

/* Brings the totals up to date. From now on they count the rings in @select. */
void metrics_program(unsigned int cpu, uint64_t select)
{
	struct metrics *metrics = &state.cpus[cpu].pmu.metrics;

	for (enum plugin_ring ring = 0; ring < RINGS; ring++) {
		for (unsigned int byte = 0; byte < METRIC_BYTES; byte++) {
			uint64_t total = stalls_metric_slots(cpu, ring, byte);

			if (metrics->select & ring_bit(ring))
				metrics->slots[byte] += total - metrics->seen[ring][byte];
			metrics->seen[ring][byte] = total;
		}
	}
	metrics->select = select;
}

static uint64_t share(uint64_t part, uint64_t whole)
{
	return whole ? (part * WHOLE + whole / 2) / whole : 0;
}

/* Level 1 is rounded as a running sum, so that its bytes add up to 255. */
uint64_t metrics_read(unsigned int cpu)
{
	struct metrics *metrics = &state.cpus[cpu].pmu.metrics;
	uint64_t whole = 0, sum = 0, value = 0;

	metrics_program(cpu, metrics->select);
	for (unsigned int byte = 0; byte < LEVEL_1_BYTES; byte++)
		whole += metrics->slots[byte];
	for (unsigned int byte = 0; byte < LEVEL_1_BYTES; byte++) {
		value |= (share(sum + metrics->slots[byte], whole) - share(sum, whole)) << 8 * byte;
		sum += metrics->slots[byte];
	}
	for (unsigned int byte = LEVEL_1_BYTES; byte < METRIC_BYTES; byte++)
		value |= share(metrics->slots[byte], whole) << 8 * byte;
	return value;
}

void metrics_write(unsigned int cpu, uint64_t value, uint64_t slots)
{
	struct metrics *metrics = &state.cpus[cpu].pmu.metrics;

	metrics_program(cpu, metrics->select);
	for (unsigned int byte = 0; byte < METRIC_BYTES; byte++)
		metrics->slots[byte] = slots * (value >> 8 * byte & 0xff) / WHOLE;
}
