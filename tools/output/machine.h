/* SPDX-License-Identifier: MIT */
/* Prints what status and verify have found out about this machine. */
#ifndef PMUTAP_OUTPUT_MACHINE_H
#define PMUTAP_OUTPUT_MACHINE_H

#include "output/writer.h"
#include "run/status.h"
#include "verify/verify.h"

/* For struct status, whose data is a writer. */
void status_print(void *writer, const struct status_finding *finding);

void verify_print(struct writer *out, const struct verify_report *report);

#endif
