// SPDX-License-Identifier: GPL-2.0
/* Per-thread totals: rows that an ioctl copies, and slots that a thread maps. */
#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/pmu.h"
#include "task/thread.h"

/* With the most events, this many rows are half a megabyte. */
#define ROWS_AT_ONCE	64

static_assert(sizeof(struct pmutap_slot) +
	      PMUTAP_MAX_SLOT_EVENTS * sizeof(struct pmutap_slot_counter) <= PAGE_SIZE);
static_assert(PMUTAP_COMM_SIZE == TASK_COMM_LEN);

/*
 * A thread can migrate between loading an index and executing RDPMC, and would
 * fault before it could notice. So every index must exist on every core type.
 */
static bool thread_may_rdpmc(const struct pmutap_measurement *m)
{
	u32 common = pmutap_pmu_common_counters();
	unsigned int type, i;

	if (!m->grant.works || m->grant.mm != current->mm || m->nr_core != m->shape.nr_events)
		return false;
	for (type = 0; type < m->nr_types; type++) {
		for (i = 0; i < m->shape.nr_events; i++) {
			u8 counter = m->claim[type].place[i].counter;

			if (m->events[i].set != PMUTAP_SET_ALWAYS || counter == PMUTAP_NOWHERE ||
			    !(common & BIT(counter)))
				return false;
		}
	}
	return true;
}

static void thread_destroy(struct pmutap_thread *thread)
{
	/* A mapping has its own reference to the page. */
	if (thread->slot)
		put_page(virt_to_page(thread->slot));
	kfree(thread);
}

struct pmutap_thread *pmutap_thread_create(struct pmutap_measurement *m, bool with_slot)
{
	struct pmutap_thread *thread;
	int ret;

	thread = kzalloc(struct_size(thread, value, m->shape.nr_events), GFP_KERNEL_ACCOUNT);
	if (!thread)
		return ERR_PTR(-ENOMEM);
	if (with_slot) {
		thread->slot = (struct pmutap_slot *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
		if (!thread->slot) {
			kfree(thread);
			return ERR_PTR(-ENOMEM);
		}
		thread->slot->nr_events = m->shape.nr_events;
		thread->slot->mask = pmutap_pmu.mask;
		thread->rdpmc = thread_may_rdpmc(m);
		pmutap_thread_close_slot(thread);
	}

	ret = xa_alloc(&m->threads, &thread->id, thread, XA_LIMIT(0, PMUTAP_MAX_ROWS - 1),
		       GFP_KERNEL);
	if (ret) {
		thread_destroy(thread);
		return ERR_PTR(ret == -EBUSY ? -EDQUOT : ret);
	}
	return thread;
}

/* Safe in any context. */
void pmutap_thread_assign(struct pmutap_measurement *m, struct pmutap_thread *thread,
			  struct task_struct *task, pid_t tid)
{
	unsigned long flags;

	thread->tid = tid;
	thread->pid = task->pid;
	memcpy(thread->comm, task->comm, sizeof(thread->comm));
	raw_spin_lock_irqsave(&m->rows_lock, flags);
	list_add_tail_rcu(&thread->node, &m->rows);
	raw_spin_unlock_irqrestore(&m->rows_lock, flags);
}

/* No member or view may lead to @thread any more. */
void pmutap_thread_free(struct pmutap_measurement *m, struct pmutap_thread *thread)
{
	raw_spin_lock_irq(&m->rows_lock);
	list_del(&thread->node);
	raw_spin_unlock_irq(&m->rows_lock);
	xa_erase(&m->threads, thread->id);
	thread_destroy(thread);
}

void pmutap_threads_free(struct pmutap_measurement *m)
{
	struct pmutap_thread *thread;
	unsigned long id;

	xa_for_each(&m->threads, id, thread)
		thread_destroy(thread);
	xa_destroy(&m->threads);
}

static __always_inline int thread_copy(struct pmutap_measurement *m, struct pmutap_thread *thread,
				       u32 flags, struct pmutap_row __user *to)
{
	size_t nr_events = m->shape.nr_events, i;

	if (pmutap_measurement_stopped(m))
		flags = PMUTAP_SAMPLE_STOPPED;
	flags |= atomic_read(&m->cpu_flags);
	/* No call may come between these two, and atomic64_read() is one under KASAN. */
	if (!user_write_access_begin(to, struct_size(to, value, nr_events)))
		return -EFAULT;
	unsafe_put_user(thread->tid, &to->tid, fault);
	unsafe_put_user(flags, &to->flags, fault);
	unsafe_copy_to_user(to->comm, thread->comm, sizeof(to->comm), fault);
	unsafe_put_user(READ_ONCE(thread->run_ns.counter), &to->run_ns, fault);
	for (i = 0; i < nr_events; i++)
		unsafe_put_user(READ_ONCE(thread->value[i].counter), &to->value[i], fault);
	user_write_access_end();
	return 0;
fault:
	user_write_access_end();
	return -EFAULT;
}

/* Copies the row of the calling thread, which cannot have exited. */
int pmutap_thread_copy(struct pmutap_measurement *m, struct pmutap_thread *thread,
		       struct pmutap_row __user *to)
{
	return thread_copy(m, thread, 0, to);
}

/* Copies up to @room rows, and returns how many there are. */
int pmutap_threads_copy(struct pmutap_measurement *m, struct pmutap_row __user *to, u32 room)
{
	struct pmutap_thread *thread;
	int nr = 0;

	/* A probe may append to the list meanwhile, but nothing can leave it. */
	list_for_each_entry_rcu(thread, &m->rows, node, lockdep_is_held(&m->lock)) {
		/* Pairs with member_remove(), so that the flag comes with the final totals. */
		u32 flags = smp_load_acquire(&thread->flags);

		if (nr < room && thread_copy(m, thread, flags, to))
			return -EFAULT;
		to = (struct pmutap_row __user *)&to->value[m->shape.nr_events];
		if (!(++nr % ROWS_AT_ONCE))
			cond_resched();
	}
	return nr;
}

/* Runs under mmap_lock, inside which the measurement's lock must not be taken. */
int pmutap_thread_map(struct pmutap_measurement *m, struct vm_area_struct *vma)
{
	struct pmutap_thread *thread;
	struct page *page = NULL;
	int ret;

	xa_lock(&m->threads);
	thread = xa_load(&m->threads, vma->vm_pgoff - PMUTAP_FIRST_SLOT);
	if (thread && thread->slot) {
		page = virt_to_page(thread->slot);
		get_page(page);
	}
	xa_unlock(&m->threads);
	if (!page)
		return -ENXIO;
	ret = vm_map_pages_zero(vma, &page, 1);
	put_page(page);
	return ret;
}
