// SPDX-License-Identifier: MIT
#include "events/offcore.h"

const struct pmutap_layout *pmutap_offcore_layout(const struct pmutap_machine *machine,
						  unsigned int type)
{
	const struct pmutap_design *design = machine->design[type];

	return machine->model->flags & PMUTAP_MODEL_SERVER ? design->server : design->client;
}

const char *pmutap_offcore_field(const struct pmutap_layout *layout, __u64 mask, __u64 *bits)
{
	const struct pmutap_offcore_field *field;

	for (field = pmutap_offcore_fields; field->bits; field++) {
		if (field->families & layout->family && field->bits & mask) {
			*bits = field->bits;
			return field->words;
		}
	}
	return NULL;
}

const char *pmutap_offcore_defect(const struct pmutap_layout *layout, __u64 mask)
{
	__u64 snoops = layout->snoops;

	/* Newer cores have requests and responses above bit 37, for which no rule is known. */
	if (mask >> 38)
		return NULL;
	if (!(mask & PMUTAP_OFFCORE_REQUESTS))
		return "no request bit is set";
	if (mask & PMUTAP_OFFCORE_ANY)
		return NULL;
	if (!(mask & ~PMUTAP_OFFCORE_REQUESTS))
		return "no response bit is set";
	if (snoops && !(mask & snoops))
		return "no snoop bit is set";
	if (snoops && !(mask & PMUTAP_OFFCORE_SUPPLIERS & ~snoops))
		return "no supplier bit is set";
	return NULL;
}
