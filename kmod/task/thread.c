// SPDX-License-Identifier: GPL-2.0
/* Per-thread totals: rows that an ioctl copies, and slots that a thread maps. */
#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "task/thread.h"

static_assert(sizeof(struct pmutap_slot) +
	      PMUTAP_MAX_SLOT_EVENTS * sizeof(struct pmutap_slot_counter) <= PAGE_SIZE);
static_assert(PMUTAP_COMM_SIZE == TASK_COMM_LEN);

void pmutap_threads_init(struct pmutap_threads *threads)
{
	xa_init_flags(&threads->all, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);
	INIT_LIST_HEAD(&threads->rows);
	raw_spin_lock_init(&threads->lock);
}

static void thread_destroy(struct pmutap_thread *thread)
{
	/* A mapping has its own reference to the page. */
	if (thread->slot)
		put_page(virt_to_page(thread->slot));
	kvfree(thread);
}

struct pmutap_thread *pmutap_thread_create(struct pmutap_threads *threads, bool with_slot)
{
	struct pmutap_thread *thread;
	int ret;

	thread = kvzalloc(struct_size(thread, value, threads->nr_values), GFP_KERNEL_ACCOUNT);
	if (!thread)
		return ERR_PTR(-ENOMEM);
	raw_spin_lock_init(&thread->lock);
	if (with_slot) {
		thread->slot = (struct pmutap_slot *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
		if (!thread->slot) {
			kvfree(thread);
			return ERR_PTR(-ENOMEM);
		}
		thread->slot->nr_events = threads->blank_slot.nr_events;
		thread->slot->mask = threads->blank_slot.mask;
		pmutap_thread_close_slot(thread);
	}

	ret = xa_alloc(&threads->all, &thread->id, thread, XA_LIMIT(0, PMUTAP_MAX_ROWS - 1),
		       GFP_KERNEL);
	if (ret) {
		thread_destroy(thread);
		return ERR_PTR(ret == -EBUSY ? -EDQUOT : ret);
	}
	return thread;
}

/* Safe in any context. */
void pmutap_thread_assign(struct pmutap_threads *threads, struct pmutap_thread *thread,
			  struct task_struct *task, pid_t tid)
{
	unsigned long flags;

	thread->tid = tid;
	thread->pid = task->pid;
	memcpy(thread->comm, task->comm, sizeof(thread->comm));
	raw_spin_lock_irqsave(&threads->lock, flags);
	list_add_tail_rcu(&thread->node, &threads->rows);
	raw_spin_unlock_irqrestore(&threads->lock, flags);
}

/* No member or CPU may lead to @thread any more. */
void pmutap_thread_free(struct pmutap_threads *threads, struct pmutap_thread *thread)
{
	raw_spin_lock_irq(&threads->lock);
	list_del(&thread->node);
	raw_spin_unlock_irq(&threads->lock);
	xa_erase(&threads->all, thread->id);
	thread_destroy(thread);
}

void pmutap_threads_free(struct pmutap_threads *threads)
{
	struct pmutap_thread *thread;
	unsigned long id;

	xa_for_each(&threads->all, id, thread) {
		thread_destroy(thread);
		cond_resched();
	}
	xa_destroy(&threads->all);
}

/* Runs under mmap_lock, inside which the measurement's lock must not be taken. */
int pmutap_threads_map(struct pmutap_threads *threads, struct vm_area_struct *vma)
{
	struct pmutap_thread *thread;
	struct page *page = NULL;
	int ret;

	xa_lock(&threads->all);
	thread = xa_load(&threads->all, vma->vm_pgoff - PMUTAP_FIRST_SLOT);
	if (thread && thread->slot) {
		page = virt_to_page(thread->slot);
		get_page(page);
	}
	xa_unlock(&threads->all);
	if (!page)
		return -ENXIO;
	ret = vm_map_pages_zero(vma, &page, 1);
	put_page(page);
	return ret;
}
