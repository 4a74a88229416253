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
	struct saved_findings findings;

	if (!file)
		return 0;
	assert(!cpu || !pmutap_machine_from_text(&machine, cpu));
	if (saved_audit(&findings, file, cpu ? &machine : NULL)) {
		assert(*pmutap_errmsg());
	} else {
		for (unsigned int i = 0; i < findings.nr_found; i++) {
			const struct saved_finding *finding = &findings.found[i];

			assert(*finding->why && !isinf(finding->gap_percent));
			assert(!i || finding->verdict <= finding[-1].verdict);
			assert(finding->verdict != RULE_INCOMPLETE || finding->nr_missing);
			/* It is pasted into a shell. */
			assert(!strpbrk(finding->next, "'\"`$;&|<>(){}\\\n"));
		}
	}
	saved_findings_free(&findings);
	fclose(file);
	return 0;
}
