/* SPDX-License-Identifier: MIT */
/* Applies the rules to a file of saved counts, in memory that its length does not affect. */
#ifndef PMUTAP_SAVED_AUDIT_H
#define PMUTAP_SAVED_AUDIT_H

#include "saved/findings.h"

/*
 * @machine is NULL if the CPU must be inferred. Returns 0, or a negative errno value and sets
 * pmutap_errmsg(). Free @findings in either case. There are none if no rule applies.
 */
int saved_audit(struct saved_findings *findings, FILE *file, const struct pmutap_machine *machine);

#endif
