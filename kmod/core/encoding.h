/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_ENCODING_H
#define PMUTAP_ENCODING_H

#include "core/model.h"

#define PMUTAP_CONFIG_CODE	(PMUTAP_CONFIG_EVENT | PMUTAP_CONFIG_UMASK)
#define PMUTAP_CONFIG_LEVELS	(PMUTAP_CONFIG_USER | PMUTAP_CONFIG_KERNEL)
#define PMUTAP_SELECT_ENABLE	BIT_ULL(22)

enum pmutap_reason pmutap_encoding_accept(const struct pmutap_type *type,
					  struct pmutap_encoding *encoding);
u32 pmutap_encoding_msrs(const struct pmutap_type *type, const struct pmutap_encoding *encoding);
u64 pmutap_encoding_control(const struct pmutap_type *type, const struct pmutap_encoding *encoding,
			    unsigned int counter, unsigned int msr);

#endif
