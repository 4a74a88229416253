/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_ACCESS_H
#define PMUTAP_ACCESS_H

#include <linux/fs.h>

bool pmutap_access_admits(void);
bool pmutap_access_admits_opener(const struct file *file);

#endif
