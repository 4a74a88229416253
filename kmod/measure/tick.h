/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_TICK_H
#define PMUTAP_TICK_H

#include "measure/meter.h"

void pmutap_tick_init(void);

/* For a meter that waits, on its CPU and with interrupts off: begins to count if it is time. */
void pmutap_tick_begin(struct pmutap_meter *meter, u64 now);

#endif
