// SPDX-License-Identifier: MIT
/*
 * Nested regions in the threads of an OpenMP program. Try:
 *
 *	pmutap stat -- regions
 *	PMUTAP_EVENTS=instructions,cycles PMUTAP_OUTPUT=counts.%r.jsonl mpirun -n 4 regions
 */
#include <pmutap.h>

/* Two instructions a turn. */
static void work(unsigned long turns)
{
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
}

int main(void)
{
#pragma omp parallel
	for (int step = 0; step < 10; step++) {
		pmutap_region_begin("step");
		work(5000);
		pmutap_region_begin("solve");
		work(20000);
		pmutap_region_end("solve");
		pmutap_region_end("step");
	}
	return 0;
}
