// SPDX-License-Identifier: GPL-2.0
/*
 * The NMI watchdog is a perf user, so it has to pause while we hold the
 * counters. Its only interface is the sysctl. That is reached through a private
 * mount and used from a worker, so that it works whatever the caller's
 * credentials and namespaces are, and also from the release of a dying process.
 *
 * A write waits for a kernel thread on every CPU, which a real-time task can put
 * off for ever. So callers only say what they want, and wait a limited time.
 */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "core/watchdog.h"

/* A write visits each CPU twice, and throttling lets a thread past a hog once a second. */
#define TIMEOUT	(3 * HZ)

static bool pause_watchdog = true;
module_param(pause_watchdog, bool, 0644);
MODULE_PARM_DESC(pause_watchdog, "Pause the NMI watchdog while core counters are in use");

static struct vfsmount *proc;
static struct workqueue_struct *queue;
static DECLARE_WAIT_QUEUE_HEAD(waiters);

/* Written by the callers. */
static bool want_pause;
static unsigned int asked;

/* Written by the worker. */
static bool paused, running;
static unsigned int answered;

/* Returns whether the access worked, and the sysctl has @value after it. */
static bool watchdog_access(int mode, char value)
{
	struct file *file;
	loff_t position = 0;
	char now = value;
	ssize_t size;

	if (!proc)
		return false;
	file = file_open_root_mnt(proc, "sys/kernel/nmi_watchdog", mode, 0);
	if (IS_ERR(file))
		return false;
	size = mode == O_RDONLY ? kernel_read(file, &now, 1, &position) :
				  kernel_write(file, &now, 1, &position);
	filp_close(file, NULL);
	return size == 1 && now == value;
}

static bool watchdog_set(bool on)
{
	return watchdog_access(O_WRONLY, on ? '1' : '0');
}

static void watchdog_work(struct work_struct *work)
{
	/* Pairs with the release in watchdog_ask(). */
	unsigned int question = smp_load_acquire(&asked);
	bool pause = READ_ONCE(want_pause), on = watchdog_access(O_RDONLY, '1');

	if (pause && !paused) {
		if (on && pmutap_watchdog_may_pause() && watchdog_set(false)) {
			WRITE_ONCE(paused, true);
			on = false;
		}
	} else if (!pause && paused) {
		/* If it was switched on meanwhile, it got no counter; only a change retries. */
		if (on)
			watchdog_set(false);
		on = watchdog_set(true);
		if (!on)
			pr_warn("cannot restart the NMI watchdog; set kernel.nmi_watchdog to 1\n");
		WRITE_ONCE(paused, false);
	}
	WRITE_ONCE(running, on);
	/* Pairs with the acquire in pmutap_watchdog_settled(). */
	smp_store_release(&answered, question);
	wake_up(&waiters);
}

static DECLARE_WORK(watchdog_worker, watchdog_work);

static void watchdog_ask(bool pause)
{
	WRITE_ONCE(want_pause, pause);
	/* The worker sees the wish that goes with this number, or a later one. */
	smp_store_release(&asked, asked + 1);
	queue_work(queue, &watchdog_worker);
}

/* Whether the worker has done all that was asked of it. */
bool pmutap_watchdog_settled(void)
{
	/* Whoever sees this also sees what the worker found. */
	return smp_load_acquire(&answered) == asked;
}

/* Reads the sysctl again, unless the worker is held up. */
void pmutap_watchdog_look(void)
{
	if (!pmutap_watchdog_settled())
		return;
	watchdog_ask(paused);
	wait_event_killable_timeout(waiters, pmutap_watchdog_settled(), TIMEOUT);
}

/* As last seen. */
bool pmutap_watchdog_running(void)
{
	return READ_ONCE(running);
}

bool pmutap_watchdog_may_pause(void)
{
	return READ_ONCE(pause_watchdog);
}

bool pmutap_watchdog_paused(void)
{
	return READ_ONCE(paused);
}

/* Returns whether the watchdog is now off, and its events are gone. */
bool pmutap_watchdog_pause(void)
{
	watchdog_ask(true);
	if (wait_event_killable_timeout(waiters, pmutap_watchdog_settled(), TIMEOUT) > 0 &&
	    !READ_ONCE(running))
		return true;
	watchdog_ask(false);
	return false;
}

/* Not killable, so that the watchdog is back when a killed owner has been reaped. */
void pmutap_watchdog_resume(void)
{
	if (!pmutap_watchdog_paused())
		return;
	watchdog_ask(false);
	wait_event_timeout(waiters, pmutap_watchdog_settled(), TIMEOUT);
}

/* Without procfs there is no sysctl, and a running watchdog looks like perf. */
int pmutap_watchdog_init(void)
{
	struct file_system_type *type;

	queue = alloc_ordered_workqueue(KBUILD_MODNAME, 0);
	if (!queue)
		return -ENOMEM;
	type = get_fs_type("proc");
	if (!type)
		return 0;
	proc = kern_mount(type);
	if (IS_ERR(proc))
		proc = NULL;
	module_put(type->owner);
	pmutap_watchdog_look();
	return 0;
}

void pmutap_watchdog_exit(void)
{
	destroy_workqueue(queue);
	if (proc)
		kern_unmount(proc);
}
