/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_UNCORE_FREEZE_H
#define PMUTAP_UNCORE_FREEZE_H

#include <linux/types.h>

/**
 * struct pmutap_freeze - the global control, which can stop all boxes of a socket
 * @msr: its address, or 0 if there is none
 * @lift: the value that lets them count again
 */
struct pmutap_freeze {
	u32 msr;
	u64 lift;
};

bool pmutap_freeze_lift(const struct pmutap_freeze *freeze, int package);

#endif
