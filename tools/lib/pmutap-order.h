/* SPDX-License-Identifier: MIT */
/* All the memory ordering that the readers use. Include pmutap.h, not this. */
#ifndef PMUTAP_ORDER_H
#define PMUTAP_ORDER_H

/* Later loads see at least what the writer stored before this value. */
#define pmutap_load_acquire(pointer)	__atomic_load_n(pointer, __ATOMIC_ACQUIRE)

/* Whoever loads this value with acquire ordering sees the earlier stores too. */
#define pmutap_store_release(pointer, value)	__atomic_store_n(pointer, value, __ATOMIC_RELEASE)

/* Earlier loads are done before later ones. */
static inline void pmutap_read_barrier(void)
{
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
}

/* Earlier instructions are done before later ones start: the edge of a measurement. */
static inline void pmutap_execution_barrier(void)
{
	__asm__ __volatile__("lfence" ::: "memory");
}

static inline void pmutap_relax(void)
{
	__asm__ __volatile__("pause" ::: "memory");
}

#endif
