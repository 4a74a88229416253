/* SPDX-License-Identifier: MIT */
/* What topdown shares with the other views. */
#ifndef PMUTAP_CLI_VIEW_H
#define PMUTAP_CLI_VIEW_H

#include "cli/options.h"

#define VIEW_IDLE_HELP	"in text, show idle CPUs, cores and threads"

/* Opens the writer. A view on a terminal that nothing would end gets intervals of a second. */
int view_open_output(struct options *options);

/* What a resolved scope counts, for the title. */
const char *view_subject(const struct scope *scope);

#endif
