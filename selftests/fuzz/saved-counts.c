// SPDX-License-Identifier: MIT
/* Saved counts, through the readers, the rules and their words. The size picks the CPU. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "saved/audit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char * const cpus[] = { NULL, "6-56", "6-3C", "6-55", "6-97" };
	const char *cpu = cpus[size % ARRAY_SIZE(cpus)];
	FILE *file = fmemopen((void *)data, size, "r");
	struct pmutap_machine machine;
	struct saved_audit audit;

	if (!file)
		return 0;
	assert(!cpu || !pmutap_machine_from_text(&machine, cpu));
	if (saved_audit(&audit, file, cpu ? &machine : NULL)) {
		assert(*audit.error);
	} else {
		for (unsigned int i = 0; i < audit.findings.nr_found; i++) {
			const struct saved_finding *finding = &audit.findings.found[i];

			assert(*finding->why && !isinf(finding->gap_percent));
			assert(!i || finding->verdict <= finding[-1].verdict);
			assert(finding->verdict != RULE_INCOMPLETE || finding->nr_missing);
			/* It is pasted into a shell. */
			assert(!strpbrk(finding->next, "'\"`$;&|<>(){}\\\n"));
		}
	}
	saved_audit_free(&audit);
	fclose(file);
	return 0;
}
