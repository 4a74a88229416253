/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_CHARDEV_H
#define PMUTAP_CHARDEV_H

int pmutap_chardev_init(void);
void pmutap_chardev_exit(void);

#endif
