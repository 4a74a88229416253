// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "cli/total.h"

void total_add(struct total *total, uint64_t count, enum pmutap_quality quality,
	       const char *reason)
{
	if (quality != PMUTAP_UNAVAILABLE) {
		total->count += count;
		total->counted = true;
	}
	if (total->counted && total->quality == PMUTAP_UNAVAILABLE)
		total->quality = PMUTAP_PARTIAL;
	if (total->counted && quality == PMUTAP_UNAVAILABLE)
		quality = PMUTAP_PARTIAL;
	if (quality <= total->quality)
		return;
	total->quality = quality;
	free(total->reason);
	total->reason = reason ? strdup(reason) : NULL;
}
