/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_SPAN_H
#define PMUTAP_SPAN_H

#include "measure/state.h"

/* After the pages and the room for samples have been made. */
int pmutap_span_prepare(struct pmutap_measurement *m);

/* These need pmutap_lock and the CPU hotplug lock. Even a failed open must be closed. */
int pmutap_span_open(struct pmutap_measurement *m);
void pmutap_span_begin(struct pmutap_measurement *m, u64 begin_ns);
void pmutap_span_close(struct pmutap_measurement *m);

/* On a CPU that is coming up or going down, with interrupts off. */
void pmutap_span_cpu_up(void *measurement);
void pmutap_span_cpu_down(void *measurement);

#endif
