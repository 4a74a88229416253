// SPDX-License-Identifier: GPL-2.0
/* Who may measure. Both tests are in the initial user namespace. */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/module.h>

#include "api/access.h"

static int gid = -1;
module_param(gid, int, 0644);
MODULE_PARM_DESC(gid, "A group whose members may measure the whole machine (default: none)");

/* As in_egroup_p(), which knows only the caller. */
static bool access_in_group(const struct cred *cred)
{
	kgid_t group = make_kgid(&init_user_ns, READ_ONCE(gid));
	int i;

	if (!gid_valid(group))
		return false;
	for (i = 0; i < cred->group_info->ngroups; i++)
		if (gid_eq(cred->group_info->gid[i], group))
			return true;
	return gid_eq(cred->egid, group);
}

/* The group comes first, to spare the audit log. */
bool pmutap_access_admits(void)
{
	return access_in_group(current_cred()) || perfmon_capable();
}

bool pmutap_access_admits_opener(const struct file *file)
{
	return access_in_group(file->f_cred) || file_ns_capable(file, &init_user_ns, CAP_PERFMON) ||
	       file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN);
}
