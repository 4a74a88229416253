/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_NETLINK_H
#define PMUTAP_NETLINK_H

int pmutap_netlink_init(void);
void pmutap_netlink_exit(void);

#endif
