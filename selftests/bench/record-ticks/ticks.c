// SPDX-License-Identifier: GPL-2.0
/* The floor under any recorder: a timer on each CPU that fires every 100 us and does nothing. */
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/smp.h>

#define PERIOD_NS 100000

static DEFINE_PER_CPU(struct hrtimer, timers);

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	hrtimer_add_expires_ns(timer, PERIOD_NS);
	return HRTIMER_RESTART;
}

static void start(void *first)
{
	struct hrtimer *timer = this_cpu_ptr(&timers);

	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	timer->function = tick;
	hrtimer_start(timer, *(ktime_t *)first, HRTIMER_MODE_ABS_PINNED_HARD);
}

static int __init ticks_init(void)
{
	ktime_t first = ktime_add_ms(ktime_get(), 1);

	on_each_cpu(start, &first, true);
	return 0;
}
module_init(ticks_init);

static void __exit ticks_exit(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		hrtimer_cancel(per_cpu_ptr(&timers, cpu));
}
module_exit(ticks_exit);

MODULE_DESCRIPTION("Bare timer ticks, for a benchmark");
MODULE_LICENSE("GPL");
