// SPDX-License-Identifier: MIT
#include "lib/pages.h"

uint32_t pmutap_pages_quiet_flags(const struct pmutap_header *pages)
{
	uint32_t flags = 0;

	for (unsigned int i = 0; i < pages->shape.nr_cpus; i++) {
		struct pmutap_sample head;

		if (!pmutap_unit_read(pmutap_pages_cpu(pages, i), pages->latest_offset, sizeof(head),
				      &head))
			flags |= head.flags;
	}
	return flags & PMUTAP_SAMPLE_LOST_TASK;
}
