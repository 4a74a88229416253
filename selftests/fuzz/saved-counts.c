// SPDX-License-Identifier: MIT
/* Saved counts, through the readers, to the rules and to metrics. The size picks the CPU. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "saved/audit.h"
#include "saved/compute.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void compute(FILE *file, const struct pmutap_machine *machine)
{
	struct computer *computer = NULL;
	struct counts counts = {};
	int nr = 0;

	if (!counts_read(&counts, file, machine)) {
		computer = computer_new(&counts);
		nr = computer_choose(computer, "ipc,l3-hits,flops-per-byte,seconds");
		assert(nr > 0);
	}
	for (size_t i = 0; i < nr * counts.nr_rows; i++) {
		const struct computed *result = computer_value(computer, i % nr, &counts.rows[i / nr]);

		assert(!result->nr_missing || value_quality(&result->value) > PMUTAP_ESTIMATED);
	}
	computer_free(computer);
	counts_free(&counts);
}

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
	rewind(file);
	compute(file, cpu ? &machine : NULL);
	fclose(file);
	return 0;
}
