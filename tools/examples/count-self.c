// SPDX-License-Identifier: MIT
/* Counts the instructions and L3 misses of a loop with the library. */
#include <err.h>
#include <inttypes.h>
#include <pmutap.h>
#include <stdio.h>

int main(void)
{
	struct pmutap_counters *counters;
	uint64_t before[2], after[2];

	if (pmutap_counters_open(&counters, "instructions:u,cache-misses:u", NULL) ||
	    pmutap_counters_read(counters, before))
		errx(3, "%s", pmutap_errmsg());
	/* 500,000 turns of two instructions. */
	__asm__ volatile("mov $500000, %%ecx; 1: dec %%ecx; jnz 1b" : : : "ecx", "cc");
	if (pmutap_counters_read(counters, after) || pmutap_counters_stop(counters))
		errx(3, "%s", pmutap_errmsg());

	for (unsigned int i = 0; i < 2; i++)
		printf("%" PRIu64 " %s %s\n", after[i] - before[i],
		       pmutap_counters_label(counters, i),
		       pmutap_quality_name(pmutap_counters_quality(counters, i, NULL)));
	pmutap_counters_close(counters);
	return 0;
}
