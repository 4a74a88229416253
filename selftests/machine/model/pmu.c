// SPDX-License-Identifier: GPL-2.0
/* The core PMU's registers. Counters are indexed general-purpose first, then fixed. */
#include <string.h>

#include "model.h"

/* In EBX of CPUID leaf 0x23. */
#define HAS_UMASK2		BIT(0)
#define HAS_EQUAL		BIT(1)

#define COUNTERS		(GP_COUNTERS + FIXED_COUNTERS)
#define FULL_WIDTH_WRITES	BIT(13)
#define METRICS_AVAILABLE	BIT(15)
#define STATUS_FLAGS		(0x1ffull << 55)
#define SLOTS_COUNTER		BIT(35)
#define METRICS			BIT(48)
#define RDPMC_METRICS		BIT(29)
#define RDPMC_FIXED		BIT(30)

static unsigned int global_bit(unsigned int index)
{
	return index < GP_COUNTERS ? index : 32 + index - GP_COUNTERS;
}

static uint64_t present_counters(unsigned int cpu)
{
	const struct design *design = kind_of(cpu)->design;

	return (BIT(general_counters(design)) - 1) | (uint64_t)design->fixed << 32;
}

static bool is_present(unsigned int cpu, unsigned int index)
{
	return index < COUNTERS && (present_counters(cpu) & BIT(global_bit(index)));
}

static bool has_metrics(unsigned int cpu)
{
	return config.pipeline && (present_counters(cpu) & SLOTS_COUNTER);
}

static uint64_t counter_total(unsigned int cpu, const struct counter *counter)
{
	uint64_t sum = events_sum(cpu, counter->control, counter->facts);

	if (config.pipeline && config.threads > 1 && (counter->control & SELECT_ANY_THREAD))
		sum += events_sum(cpu ^ 1, counter->control, counter->facts);
	return sum * counter->percent / 100;
}

static struct counter *settle(unsigned int cpu, unsigned int index)
{
	struct pmu *pmu = &state.cpus[cpu].pmu;
	struct counter *counter = &pmu->counters[index];
	uint64_t total;

	if (!counter->running)
		return counter;
	total = counter_total(cpu, counter);
	counter->value += total - counter->seen;
	counter->seen = total;
	if (counter->value > COUNTER_MASK) {
		counter->value &= COUNTER_MASK;
		pmu->global_status |= BIT(global_bit(index));
		pmu->interrupt_pending |= !!(counter->control & SELECT_INTERRUPT);
		pmu->next_overflow_check = 0;
	}
	return counter;
}

static void program(unsigned int cpu, unsigned int index, uint64_t control)
{
	struct pmu *pmu = &state.cpus[cpu].pmu;
	struct counter *counter = settle(cpu, index);
	uint64_t bit = BIT(global_bit(index));
	bool running = (control & SELECT_ENABLE) && (pmu->global_control & bit) && !state.frozen;

	if (state.wrap_on_enable && (control & ~counter->control & SELECT_ENABLE) &&
	    !(control & SELECT_INTERRUPT))
		counter->value = -state.wrap_on_enable & COUNTER_MASK;
	if (config.upper_counter_fault && index >= 4 && index < GP_COUNTERS &&
	    !(control & SELECT_KERNEL))
		running = false;

	counter->control = control;
	counter->facts = running ? events_facts(cpu, control) : 0;
	counter->running = running;
	counter->percent = 100;
	if (state.scale.event == (control & 0xffff) && (state.scale.counters & bit) &&
	    (state.scale.cpus & BIT(cpu)))
		counter->percent = state.scale.percent;
	counter->seen = running ? counter_total(cpu, counter) : 0;
	if (bit == SLOTS_COUNTER && has_metrics(cpu))
		metrics_program(cpu, running && (pmu->global_control & METRICS) ? control : 0);
	pmu->next_overflow_check = 0;
}

/* The selector that would make a general-purpose counter do the same. */
static uint64_t fixed_selector(const struct pmu *pmu, unsigned int fixed)
{
	static const uint64_t events[FIXED_COUNTERS] = {
		0x0c0, 0x03c, 0x13c, 0x1a4, 0x073, 0x19c, 0x2c2
	};
	unsigned int field = pmu->fixed_control >> 4 * fixed;

	return events[fixed] | (field & 1 ? SELECT_KERNEL : 0) | (field & 2 ? SELECT_USER : 0) |
	       (field & 3 ? SELECT_ENABLE : 0) | (field & 4 ? SELECT_ANY_THREAD : 0) |
	       (field & 8 ? SELECT_INTERRUPT : 0);
}

void pmu_reprogram(unsigned int cpu)
{
	struct pmu *pmu = &state.cpus[cpu].pmu;

	for (unsigned int i = 0; i < COUNTERS; i++)
		program(cpu, i, i < GP_COUNTERS ? pmu->counters[i].control :
			fixed_selector(pmu, i - GP_COUNTERS));
}

/* MPERF is clock 0, and APERF clock 1. Both stand still while the CPU is idle. */
static uint64_t clock_total(unsigned int cpu, unsigned int clock)
{
	uint64_t selector = (clock ? 0x03c : 0x13c) | SELECT_USER | SELECT_KERNEL;

	return events_sum(cpu, selector, events_facts(cpu, selector));
}

void pmu_reset(unsigned int cpu)
{
	struct pmu *pmu = &state.cpus[cpu].pmu;

	memset(pmu, 0, sizeof(*pmu));
	pmu->global_control = (uint32_t)present_counters(cpu);
	pmu->prefetch_control = kind_of(cpu)->prefetch_at_boot;
	for (unsigned int i = 0; i < ARRAY_SIZE(pmu->clocks_at_reset); i++)
		pmu->clocks_at_reset[i] = clock_total(cpu, i);
}

/* Counters that interrupt are left alone: the watchdog would take that for a lock-up. */
void pmu_near_wrap(unsigned int cpu, uint64_t distance)
{
	for (unsigned int i = 0; i < COUNTERS; i++) {
		struct counter *counter = settle(cpu, i);

		if (!(counter->control & SELECT_INTERRUPT) || !(counter->control & SELECT_ENABLE))
			counter->value = -distance & COUNTER_MASK;
	}
}

static enum plugin_msr access_counter(unsigned int cpu, unsigned int index, uint64_t *value,
				      bool write)
{
	if (!is_present(cpu, index))
		return MSR_FAULT;
	state.cpus[cpu].pmu.next_overflow_check = 0;
	return access_register(&settle(cpu, index)->value, COUNTER_MASK, value, write);
}

static enum plugin_msr access_selector(unsigned int cpu, unsigned int index, uint64_t *value,
				       bool write)
{
	uint64_t control, valid = UINT32_MAX;

	if (!is_present(cpu, index))
		return MSR_FAULT;
	if (pmu_version() < 3)
		valid &= ~SELECT_ANY_THREAD;
	if (kind_of(cpu)->leaf_23.selector_fields & HAS_UMASK2)
		valid |= SELECT_UMASK2;
	if (kind_of(cpu)->leaf_23.selector_fields & HAS_EQUAL)
		valid |= SELECT_EQUAL;

	control = state.cpus[cpu].pmu.counters[index].control;
	if (access_register(&control, valid, value, write) == MSR_FAULT)
		return MSR_FAULT;
	if (write)
		program(cpu, index, control);
	return MSR_DONE;
}

static enum plugin_msr access_alias(unsigned int cpu, unsigned int offset, uint64_t *value,
				    bool write)
{
	unsigned int n = offset / 4;

	if (pmu_version() < 6)
		return MSR_FAULT;
	if (n < GP_COUNTERS && offset % 4 == 0)
		return access_counter(cpu, n, value, write);
	if (n < GP_COUNTERS && offset % 4 == 1)
		return access_selector(cpu, n, value, write);
	if (n >= 32 && offset % 4 == 0)
		return access_counter(cpu, GP_COUNTERS + n - 32, value, write);
	return MSR_FAULT;
}

/* A register that bears on several counters. */
static enum plugin_msr access_control(unsigned int cpu, uint64_t *reg, uint64_t valid,
				      uint64_t *value, bool write)
{
	enum plugin_msr result = access_register(reg, valid, value, write);

	if (write)
		pmu_reprogram(cpu);
	return result;
}

static uint64_t valid_fixed_control(const struct design *design)
{
	uint64_t valid = 0;

	for (unsigned int i = 0; i < FIXED_COUNTERS; i++)
		if (design->fixed & BIT(i))
			valid |= (pmu_version() >= 3 ? 0xfull : 0xbull) << 4 * i;
	return valid;
}

/* Cores with the slots counter also have the top-down metrics. Without pipeline=1 they are zero. */
static uint64_t valid_global_control(unsigned int cpu)
{
	return present_counters(cpu) | (present_counters(cpu) & SLOTS_COUNTER ? METRICS : 0);
}

static enum plugin_msr access_status(unsigned int cpu, bool clear, uint64_t *value, bool write)
{
	struct pmu *pmu = &state.cpus[cpu].pmu;

	for (unsigned int i = 0; i < COUNTERS; i++)
		settle(cpu, i);
	if (!write)
		*value = clear ? 0 : pmu->global_status;
	else if (clear && !(*value & ~(valid_global_control(cpu) | STATUS_FLAGS)))
		pmu->global_status &= ~*value;
	else
		return MSR_FAULT;
	return MSR_DONE;
}

enum plugin_msr pmu_msr(unsigned int cpu, uint32_t msr, uint64_t *value, bool write)
{
	const struct design *design = kind_of(cpu)->design;
	/* From version 6, only the aliases are relied on to reach the counters beyond these. */
	unsigned int classic = pmu_version() >= 6 ? 8 : GP_COUNTERS;
	unsigned int classic_fixed = pmu_version() >= 6 ? 4 : FIXED_COUNTERS;
	struct pmu *pmu = &state.cpus[cpu].pmu;

	/* The fixed and global controls came with version 2. */
	if (pmu_version() < 2 && msr >= 0x38d && msr <= 0x390)
		return MSR_FAULT;

	switch (msr) {
	case 0xc1 ... 0xc1 + GP_COUNTERS - 1:
		if (msr >= 0xc1 + classic)
			return MSR_FAULT;
		if (write)
			*value = (int64_t)(int32_t)*value & COUNTER_MASK;
		return access_counter(cpu, msr - 0xc1, value, write);
	case 0x4c1 ... 0x4c1 + GP_COUNTERS - 1:
		if (msr >= 0x4c1 + classic)
			return MSR_FAULT;
		return access_counter(cpu, msr - 0x4c1, value, write);
	case 0x186 ... 0x186 + GP_COUNTERS - 1:
		if (msr >= 0x186 + classic)
			return MSR_FAULT;
		return access_selector(cpu, msr - 0x186, value, write);
	case 0x309 ... 0x310:
		if (msr >= 0x309 + classic_fixed)
			return MSR_FAULT;
		return access_counter(cpu, GP_COUNTERS + msr - 0x309, value, write);
	case 0x1900 ... 0x19ff:
		return access_alias(cpu, msr - 0x1900, value, write);
	case 0xe7 ... 0xe8:
		if (!has_aperf())
			return MSR_FAULT;
		if (write)
			pmu->clocks_at_reset[msr - 0xe7] = clock_total(cpu, msr - 0xe7) - *value;
		*value = clock_total(cpu, msr - 0xe7) - pmu->clocks_at_reset[msr - 0xe7];
		return MSR_DONE;
	case 0x1a4:
		return access_register(&state.cpus[first_thread_of(cpu)].pmu.prefetch_control,
				       design->prefetch_valid, value, write);
	case 0x1a6 ... 0x1a7:
		return access_control(cpu, &pmu->offcore[msr - 0x1a6],
				      design->offcore_valid[msr - 0x1a6], value, write);
	case 0x329:
		if (!has_metrics(cpu))
			return MSR_UNCLAIMED;
		if (write)
			metrics_write(cpu, *value, settle(cpu, GP_COUNTERS + 3)->value);
		else
			*value = metrics_read(cpu);
		return MSR_DONE;
	case 0x345:
		*value = FULL_WIDTH_WRITES | (has_metrics(cpu) ? METRICS_AVAILABLE : 0);
		return write || !pmu_version() ? MSR_FAULT : MSR_DONE;
	case 0x38d:
		return access_control(cpu, &pmu->fixed_control, valid_fixed_control(design), value,
				      write);
	case 0x38f:
		return access_control(cpu, &pmu->global_control, valid_global_control(cpu), value,
				      write);
	case 0x38e:
	case 0x390:
		return access_status(cpu, msr == 0x390, value, write);
	case 0x3f6:
		return access_register(&pmu->load_latency, pmu_version() >= 3 ? 0xffff : 0, value,
				       write);
	case 0x3f7:
		return access_register(&pmu->frontend, pmu_version() >= 4 ? 0xffffff : 0, value,
				       write);
	}
	return MSR_UNCLAIMED;
}

bool pmu_rdpmc(unsigned int cpu, uint32_t index, uint64_t *value)
{
	state.cpus[cpu].rdpmc++;
	*value = 0;
	if (state.rdpmc_fault)
		return false;
	if (index == RDPMC_METRICS) {
		*value = has_metrics(cpu) ? metrics_read(cpu) : 0;
		return valid_global_control(cpu) & METRICS;
	}
	if (index & RDPMC_FIXED)
		index = GP_COUNTERS + (index & ~RDPMC_FIXED);
	else if (index >= GP_COUNTERS)
		return false;
	if (!is_present(cpu, index))
		return false;
	*value = settle(cpu, index)->value;
	return true;
}

bool pmu_overflowed(unsigned int cpu)
{
	const struct plugin_tally *tally = host->tally(cpu);
	uint64_t steps = tally->steps[RING_KERNEL] + tally->steps[RING_USER];
	struct pmu *pmu = &state.cpus[cpu].pmu;
	uint64_t nearest = COUNTER_MASK;
	bool pending;

	if (steps < pmu->next_overflow_check)
		return false;
	for (unsigned int i = 0; i < COUNTERS; i++) {
		if (pmu->counters[i].running && (pmu->counters[i].control & SELECT_INTERRUPT)) {
			uint64_t left = COUNTER_MASK - settle(cpu, i)->value;

			nearest = left < nearest ? left : nearest;
		}
	}
	pmu->next_overflow_check = steps + nearest / MAX_EVENTS_PER_STEP;

	/* An overflow that the kernel has already acknowledged is not reported late. */
	pending = pmu->interrupt_pending && pmu->global_status;
	pmu->interrupt_pending = false;
	return pending;
}
