/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_ATTACH_H
#define PMUTAP_ATTACH_H

#include <linux/cpumask.h>

#include "task/member.h"

/**
 * struct pmutap_attaching - a request to attach, and its results
 * @pid: as in struct pmutap_attach
 * @flags: likewise
 * @rdpmc: a slot is to offer RDPMC
 * @slot_offset: output, as in struct pmutap_attach
 * @cpus: gets those on which a new member may be running without being counted yet
 */
struct pmutap_attaching {
	pid_t pid;
	u32 flags;
	bool rdpmc;
	u64 slot_offset;
	cpumask_var_t cpus;
};

int pmutap_attach(struct pmutap_members *members, struct pmutap_attaching *attach);

#endif
