/* SPDX-License-Identifier: MIT */
/* Applies the rules to a file of saved counts, in memory that its length does not affect. */
#ifndef PMUTAP_SAVED_AUDIT_H
#define PMUTAP_SAVED_AUDIT_H

#include "saved/findings.h"
#include "saved/saved.h"

#define SAVED_MAX_SCOPES	65536
#define SAVED_MAX_CELLS		(1 << 21)	/* scopes x events */

/**
 * struct saved_audit - the result
 * @findings: none if no rule applies to the events
 * @assumed: sentences on how the file was read
 * @error: after a failure, why
 */
struct saved_audit {
	struct saved_findings findings;
	char *assumed;
	char error[SAVED_ERROR_SIZE];
};

/*
 * @machine is NULL if the CPU must be inferred. Returns 0, or a negative errno value:
 * -ENODATA if the file has no counts. Free @audit in either case.
 */
int saved_audit(struct saved_audit *audit, FILE *file, const struct pmutap_machine *machine);
void saved_audit_free(struct saved_audit *audit);

#endif
