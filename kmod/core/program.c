// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU is programmed only for the claims that were added on it. The allocator has
 * made sure that any two claims agree on the counters that both use.
 */
#include <linux/bitops.h>
#include <linux/percpu.h>

#include "core/hw.h"
#include "core/program.h"
#include "core/scrub.h"

/**
 * struct program_cpu - the union of a CPU's claims
 * @wanted: the counters and MSRs that have users
 * @counter_users: the number of claims that use each counter
 * @extra_users: likewise for each further MSR
 */
struct program_cpu {
	struct pmutap_program wanted;
	u16 counter_users[PMUTAP_NR_COUNTERS];
	u16 extra_users[PMUTAP_NR_EXTRA_MSRS];
};

static DEFINE_PER_CPU(struct program_cpu, program_cpu);

static __always_inline void program_copy(struct pmutap_program *to,
					 const struct pmutap_program *from,
					 unsigned long counters, unsigned long extras)
{
	for (; counters; counters &= counters - 1)
		to->control[__ffs(counters)] = from->control[__ffs(counters)];
	for (; extras; extras &= extras - 1)
		to->extra_value[__ffs(extras)] = from->extra_value[__ffs(extras)];
}

/* Adds @step to the users of each bit of @used, and returns those that then have none. */
static u32 program_count_users(u16 *users, unsigned long used, int step)
{
	unsigned int n;
	u32 unused = 0;

	for_each_set_bit(n, &used, PMUTAP_NR_COUNTERS) {
		users[n] += step;
		if (!users[n])
			unused |= BIT(n);
	}
	return unused;
}

bool pmutap_program_is_empty(void)
{
	return !this_cpu_read(program_cpu.wanted.counters);
}

/* Returns false if the counters are found to stand still, now that one is free to show it. */
bool pmutap_program_remove(const struct pmutap_claim *claim)
{
	struct program_cpu *cpu = this_cpu_ptr(&program_cpu);
	const struct pmutap_program *program = claim->program;
	u32 freed = program_count_users(cpu->counter_users, program->counters, -1);
	bool unproven = !pmutap_hw_has_canary() && !pmutap_hw_check();

	cpu->wanted.extras &= ~program_count_users(cpu->extra_users, program->extras, -1);
	cpu->wanted.counters &= ~freed;
	if (!freed)
		return true;
	if (cpu->wanted.counters) {
		pmutap_hw_load(&cpu->wanted);
		return !unproven || !pmutap_hw_stuck();
	}
	pmutap_hw_unload();
	pmutap_scrub_expose(false);
	return !unproven || pmutap_hw_counts(freed & ~pmutap_hw_foreign());
}

/* Returns 0, or an error of pmutap_hw_load(); the claim has then not been added. */
int pmutap_program_add(const struct pmutap_claim *claim, u32 set)
{
	struct program_cpu *cpu = this_cpu_ptr(&program_cpu);
	const struct pmutap_program *program = &claim->program[set];
	u32 added = program->counters & ~cpu->wanted.counters;
	int ret;

	program_count_users(cpu->counter_users, program->counters, 1);
	program_count_users(cpu->extra_users, program->extras, 1);
	program_copy(&cpu->wanted, program, program->counters, program->extras);
	cpu->wanted.counters |= program->counters;
	cpu->wanted.extras |= program->extras;
	if (added)
		ret = pmutap_hw_load(&cpu->wanted);
	else
		ret = program->counters && pmutap_hw_check() == PMUTAP_SAMPLE_DISTURBED ? -EBUSY : 0;

	if (ret)
		pmutap_program_remove(claim);
	else if (pmutap_hw_was_used(added))
		pmutap_scrub_expose(true);
	return ret;
}

/* For a claim that has been added. Returns 0, or an error of pmutap_hw_load(). */
int pmutap_program_select(const struct pmutap_claim *claim, u32 set)
{
	struct pmutap_program *wanted = this_cpu_ptr(&program_cpu.wanted);

	program_copy(wanted, &claim->program[set], claim->rotating.counters, claim->rotating.extras);
	if (unlikely(claim->rotating.counters & PMUTAP_ALL_FIXED))
		return pmutap_hw_load(wanted);
	return pmutap_hw_change(wanted, claim->rotating);
}
