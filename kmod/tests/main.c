// SPDX-License-Identifier: GPL-2.0
/* KUnit suites for the parts of pmutap that need no hardware. Each includes what it tests. */
#include <linux/module.h>

MODULE_DESCRIPTION("KUnit tests of pmutap");
MODULE_LICENSE("GPL");
