// SPDX-License-Identifier: MIT
/*
 * Ice Lake-D has fewer than the four memory controllers of Ice Lake-SP.
 *
 * machines: icelake-sp
 * options: --no-caches --model model=0x6c --model sockets=1 --model channels=4
 * full-kernels:
 */
#include "lib/uncore.h"

int main(void)
{
	tap_require(machine_set(DISPLAY_ON));
	tap_equal(raw_info().channels[0], 2, "only the controllers that exist are listed");
	tap_ok(uncore_counts(), "and each is counted once");
	return tap_done();
}
