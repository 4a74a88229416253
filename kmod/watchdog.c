// SPDX-License-Identifier: GPL-2.0
/*
 * The NMI watchdog is a perf user, so it has to pause while we hold the
 * counters. Its only interface is the sysctl. That is reached through a private
 * mount and used from a worker, so that it works whatever the caller's
 * credentials and namespaces are, and also from the release of a dying process.
 */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/workqueue.h>

#include "watchdog.h"

static bool pause_watchdog = true;
module_param(pause_watchdog, bool, 0644);
MODULE_PARM_DESC(pause_watchdog, "Pause the NMI watchdog while core counters are in use");

static struct vfsmount *proc;
static bool paused;

struct watchdog_access {
	struct work_struct work;
	int mode;
	char value;
	bool done;
};

static void watchdog_work(struct work_struct *work)
{
	struct watchdog_access *access = container_of(work, struct watchdog_access, work);
	struct file *file = file_open_root_mnt(proc, "sys/kernel/nmi_watchdog", access->mode, 0);
	loff_t position = 0;

	if (IS_ERR(file))
		return;
	if (access->mode == O_RDONLY)
		access->done = kernel_read(file, &access->value, 1, &position) == 1;
	else
		access->done = kernel_write(file, &access->value, 1, &position) == 1;
	filp_close(file, NULL);
}

/* Returns whether the access worked, and the sysctl has @value after it. */
static bool watchdog_access(int mode, char value)
{
	struct watchdog_access access = { .mode = mode, .value = value };

	if (!proc)
		return false;
	INIT_WORK_ONSTACK(&access.work, watchdog_work);
	queue_work(system_long_wq, &access.work);
	flush_work(&access.work);
	destroy_work_on_stack(&access.work);
	return access.done && access.value == value;
}

static bool watchdog_set(bool on)
{
	return watchdog_access(O_WRONLY, on ? '1' : '0');
}

bool pmutap_watchdog_running(void)
{
	return watchdog_access(O_RDONLY, '1');
}

bool pmutap_watchdog_may_pause(void)
{
	return READ_ONCE(pause_watchdog);
}

bool pmutap_watchdog_paused(void)
{
	return paused;
}

/* Returns whether the watchdog is now off. Its events are gone when this returns. */
bool pmutap_watchdog_pause(void)
{
	if (!pmutap_watchdog_running())
		return true;
	paused = pmutap_watchdog_may_pause() && watchdog_set(false);
	return paused;
}

void pmutap_watchdog_resume(void)
{
	if (!paused)
		return;
	paused = false;
	/* If it was switched on meanwhile, it got no counter; only a change retries. */
	if (pmutap_watchdog_running())
		watchdog_set(false);
	if (!watchdog_set(true))
		pr_warn("cannot restart the NMI watchdog; set kernel.nmi_watchdog to 1\n");
}

/* Without procfs there is no sysctl, and a running watchdog looks like perf. */
void pmutap_watchdog_init(void)
{
	struct file_system_type *type = get_fs_type("proc");

	if (!type)
		return;
	proc = kern_mount(type);
	if (IS_ERR(proc))
		proc = NULL;
	module_put(type->owner);
}

void pmutap_watchdog_exit(void)
{
	if (proc)
		kern_unmount(proc);
}
