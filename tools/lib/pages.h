/* SPDX-License-Identifier: MIT */
/* What the library and the command need of a measurement's pages, beyond pmutap.h. */
#ifndef PMUTAP_LIB_PAGES_H
#define PMUTAP_LIB_PAGES_H

#include "lib/pmutap.h"

/*
 * The flags that the sample of a quiet CPU may lack. A task that the module has lost does not
 * wake the CPUs on which it runs, so only the others tell of it.
 */
uint32_t pmutap_pages_quiet_flags(const struct pmutap_header *pages);

#endif
