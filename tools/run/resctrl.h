/* SPDX-License-Identifier: MIT */
/*
 * L3 occupancy and allocation, through the files of Linux's resctrl. Errors are as in
 * run/run.h.
 *
 * A group holds this process, and so the commands that it launches. However this process
 * ends, the group goes too: a small child waits for that. If both are killed at once, the
 * next use of resctrl here removes it.
 */
#ifndef PMUTAP_RUN_RESCTRL_H
#define PMUTAP_RUN_RESCTRL_H

#include <stdbool.h>
#include <stdint.h>

struct resctrl_group;

/* Whether resctrl is mounted, and reports L3 occupancy. */
bool resctrl_has_occupancy(void);

/* A group that only watches, inside the allocation that this process has. */
int resctrl_open_monitor(struct resctrl_group **group);

/*
 * A group whose share of the L3 can be set, to between @min_ways and @max_ways. If resctrl
 * is not mounted, it gets a mount that only this process sees and that ends with it.
 */
int resctrl_open_allocation(struct resctrl_group **group, unsigned int *min_ways,
			    unsigned int *max_ways);

/* Accepts NULL. */
void resctrl_close(struct resctrl_group *group);

/* Applies to each L3. @bytes gets the size of the allocation in one of them. */
int resctrl_set_ways(struct resctrl_group *group, unsigned int ways, uint64_t *bytes);

/* What @group or, for NULL, the whole machine holds in all L3 caches now. */
int resctrl_occupancy(const struct resctrl_group *group, uint64_t *bytes);

#endif
