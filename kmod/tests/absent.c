// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for an empty socket, which the emulated machine lacks. While this module is
 * loaded, the last CPU is not present. That CPU must be offline.
 */
#include <linux/cpu.h>
#include <linux/module.h>

static int __init absent_init(void)
{
	if (cpu_online(nr_cpu_ids - 1))
		return -EBUSY;
	set_cpu_present(nr_cpu_ids - 1, false);
	return 0;
}

static void __exit absent_exit(void)
{
	set_cpu_present(nr_cpu_ids - 1, true);
}

module_init(absent_init);
module_exit(absent_exit);

MODULE_DESCRIPTION("Hides a CPU, for the tests of pmutap");
MODULE_LICENSE("GPL");
