/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_MEMBER_H
#define PMUTAP_MEMBER_H

#include <linux/hash.h>
#include <linux/rculist.h>

#include "measure/measurement.h"

#define PMUTAP_MEMBER_HASH_BITS	16

/**
 * struct pmutap_member - one task in one measurement
 * @hash: in the task's bucket
 * @task: the key; holds no reference, because it is unhashed when the task exits
 * @m: valid only with interrupts off; the stop waits for such sections
 * @thread: the row that it adds to, or NULL
 * @migrations: the task's count when it was last seen
 * @inherit: its children become members
 * @new_rows: and get rows of their own
 * @waiting: it is not counted, because it has yet to exec or is exiting
 * @node: in the measurement's members, or among the free ones
 * @rcu: delays reuse until no lookup can be passing through it
 */
struct pmutap_member {
	struct hlist_node hash;
	struct task_struct *task;
	struct pmutap_measurement *m;
	struct pmutap_thread *thread;
	u32 migrations;
	bool inherit;
	bool new_rows;
	bool waiting;
	union {
		struct list_head node;
		struct rcu_head rcu;
	};
};

extern struct hlist_head *pmutap_member_table;

static inline struct hlist_head *pmutap_member_bucket(const struct task_struct *task)
{
	return &pmutap_member_table[hash_ptr(task, PMUTAP_MEMBER_HASH_BITS)];
}

/* Visits the members that may be @task's. Interrupts must be off. */
#define pmutap_member_for_each_possible(member, task) \
	hlist_for_each_entry_rcu(member, pmutap_member_bucket(task), hash, irqs_disabled())

/* These need interrupts off. */
struct pmutap_member *pmutap_member_find(struct pmutap_measurement *m, struct task_struct *task);
int pmutap_member_add(const struct pmutap_member *model, struct task_struct *task);
void pmutap_member_inherit(struct task_struct *child);
bool pmutap_member_retire(void);
void pmutap_member_leave(struct pmutap_measurement *m);

void pmutap_member_close(struct pmutap_measurement *m);
int pmutap_member_init(void);
void pmutap_member_exit(void);

#endif
