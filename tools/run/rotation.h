/* SPDX-License-Identifier: MIT */
/* How the module is asked to rotate the sets. */
#ifndef PMUTAP_RUN_ROTATION_H
#define PMUTAP_RUN_ROTATION_H

#include "events/plan.h"

/*
 * For a plan that has sets and guides. Unless @window_ns is 0, slices stay short enough for each
 * set to have several in any window of that length.
 */
struct pmutap_rotation rotation_choose(const struct pmutap_plan *plan, uint64_t window_ns);

#endif
