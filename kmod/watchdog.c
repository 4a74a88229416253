// SPDX-License-Identifier: GPL-2.0
/*
 * The NMI watchdog is a perf user, so it has to pause while we hold the
 * counters. Its only interface is the sysctl. That is reached through a private
 * mount and written from a worker, so that it works whatever the caller's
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

struct watchdog_write {
	struct work_struct work;
	char value;
	bool done;
};

static bool watchdog_access(int mode, char *value)
{
	struct file *file;
	loff_t position = 0;
	ssize_t length;

	if (!proc)
		return false;
	file = file_open_root_mnt(proc, "sys/kernel/nmi_watchdog", mode, 0);
	if (IS_ERR(file))
		return false;
	length = mode == O_RDONLY ? kernel_read(file, value, 1, &position) :
				    kernel_write(file, value, 1, &position);
	filp_close(file, NULL);
	return length == 1;
}

static void watchdog_work(struct work_struct *work)
{
	struct watchdog_write *write = container_of(work, struct watchdog_write, work);

	write->done = watchdog_access(O_WRONLY, &write->value);
}

static bool watchdog_set(bool on)
{
	struct watchdog_write write = { .value = on ? '1' : '0' };

	INIT_WORK_ONSTACK(&write.work, watchdog_work);
	queue_work(system_long_wq, &write.work);
	flush_work(&write.work);
	destroy_work_on_stack(&write.work);
	return write.done;
}

bool pmutap_watchdog_running(void)
{
	char value;

	return watchdog_access(O_RDONLY, &value) && value == '1';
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
