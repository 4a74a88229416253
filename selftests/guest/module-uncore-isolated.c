// SPDX-License-Identifier: MIT
/*
 * A server without memory-mapped configuration space, whose second socket is all nohz_full.
 *
 * machines: haswell-ep
 * options: --no-caches --append pci=nommconf --append nohz_full=2-3
 * full-kernels:
 */
#include "lib/uncore.h"

#define GLOBAL_CONTROL	0x700
#define FREEZE		(1ULL << 31)

static struct raw a;

int main(void)
{
	tap_require(move_to(0) && machine_set(DISPLAY_ON));
	tap_ok(uncore_reads_through_ports(), "configuration space is read through the ports");
	tap_ok(uncore_counts(), "and gives the right count");

	msr_write(2, GLOBAL_CONTROL, FREEZE);
	uncore_start(&a);
	tap_equal(uncore_stop(&a, 1), STUCK, "no isolated CPU is interrupted to lift a freeze");
	tap_require(move_to(3));
	msr_write(0, GLOBAL_CONTROL, FREEZE);
	tap_ok(uncore_counts(), "a start on that socket lifts it");
	return tap_done();
}
