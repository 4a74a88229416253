/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_THREAD_H
#define PMUTAP_THREAD_H

#include <linux/sizes.h>

#include "core/hw.h"
#include "measure/view.h"

/* Slots are mapped above the pages, a page each, within reach of a 32-bit off_t. */
#define PMUTAP_FIRST_SLOT	(PMUTAP_MAX_MAPPED >> PAGE_SHIFT)

/**
 * struct pmutap_thread - a row
 * @id: its index in the measurement's threads
 * @tid: as the caller that attached it knows it
 * @pid: in the initial namespace, to tell it from its descendants
 * @comm: when it last ran; with a slot, when it was attached
 * @node: in the measurement's rows or, until it has a task, its spares
 * @slot: a page of its own, or NULL
 * @rdpmc: the slot offers RDPMC
 * @seq: master copy
 * @nr_members: the tasks that add to it; under the members' lock
 * @flags: PMUTAP_SAMPLE_STOPPED once the last of them has left
 * @run_ns: as @value
 * @value: atomic, because a thread's descendants add to its row from any CPU
 */
struct pmutap_thread {
	u32 id;
	pid_t tid;
	pid_t pid;
	char comm[TASK_COMM_LEN];
	struct list_head node;
	struct pmutap_slot *slot;
	bool rdpmc;
	u32 seq;
	u32 nr_members;
	u32 flags;
	atomic64_t run_ns;
	atomic64_t value[];
};

struct pmutap_thread *pmutap_thread_create(struct pmutap_measurement *m, bool with_slot);
void pmutap_thread_assign(struct pmutap_measurement *m, struct pmutap_thread *thread,
			  struct task_struct *task, pid_t tid);

/* These need the measurement's lock. */
void pmutap_thread_free(struct pmutap_measurement *m, struct pmutap_thread *thread);
int pmutap_threads_copy(struct pmutap_measurement *m, struct pmutap_row __user *to, u32 room);

void pmutap_threads_free(struct pmutap_measurement *m);
int pmutap_thread_copy(struct pmutap_measurement *m, struct pmutap_thread *thread,
		       struct pmutap_row __user *to);
int pmutap_thread_map(struct pmutap_measurement *m, struct vm_area_struct *vma);

/* The rest is for the CPU that the thread runs on, with interrupts off. */

static inline void pmutap_thread_ran(struct pmutap_thread *thread, u64 ns)
{
	atomic64_add(ns, &thread->run_ns);
	/* Like any reader of a task's name, we may get a mix of two; it stays terminated. */
	if (!thread->slot && READ_ONCE(thread->pid) == current->pid)
		memcpy(thread->comm, current->comm, sizeof(thread->comm));
}

/*
 * Only if the slot offers RDPMC, and so has one tap for each event, in order. The
 * thread is not in user mode, so there is nothing to order. With @rebase, the taps
 * start here; one loop for both keeps a context switch short.
 */
static __always_inline void pmutap_thread_open_slot(struct pmutap_thread *thread,
						    struct pmutap_view *view, bool rebase)
{
	struct pmutap_tap *tap = view->hardware.first, *end = view->hardware.end;
	struct pmutap_slot *slot = thread->slot;
	struct pmutap_slot_counter *counter = slot->counter;
	const atomic64_t *total = thread->value;

	for (; tap < end; tap++, counter++, total++) {
		u32 index = tap->source;
		u64 start = rebase ? pmutap_hw_read(index) : tap->start;

		tap->start = start;
		counter->start = start;
		counter->index = index;
		counter->total = atomic64_read(total);
	}
	slot->flags = atomic_read(&view->m->cpu_flags);
	thread->seq = (thread->seq | 1) + 1;
	WRITE_ONCE(slot->seq, thread->seq);
}

static inline void pmutap_thread_close_slot(struct pmutap_thread *thread)
{
	thread->seq |= 1;
	WRITE_ONCE(thread->slot->seq, thread->seq);
}

#endif
