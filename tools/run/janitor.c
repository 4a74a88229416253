// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/error.h"
#include "run/janitor.h"

struct janitor {
	_Alignas(16) char stack[16384];
	pid_t pid;
	int pipe[2];
	char *last_slash;	/* in @path, if its directory is to go too */
	char path[];
};

/*
 * The child shares the parent's memory, which makes it far cheaper than a fork. So it
 * makes only raw system calls, and none that fails, and so sets errno, while the parent works.
 */
static int watch(void *data)
{
	struct janitor *janitor = data;
	char byte;

	/* With its own group and name, it is spared by what kills pmutap or its group. */
	syscall(SYS_setpgid, 0, 0);
	syscall(SYS_prctl, PR_SET_NAME, "janitor");
	/*
	 * Close the writing end by itself: a sandbox may forbid close_range(), and the read would
	 * then never return.
	 */
	syscall(SYS_close, janitor->pipe[1]);
	if (janitor->pipe[0])
		syscall(SYS_close_range, 0, janitor->pipe[0] - 1, 0);
	syscall(SYS_close_range, janitor->pipe[0] + 1, ~0U, 0);
	syscall(SYS_read, janitor->pipe[0], &byte, 1);
	if (syscall(SYS_unlink, janitor->path))
		syscall(SYS_rmdir, janitor->path);
	if (janitor->last_slash) {
		*janitor->last_slash = '\0';
		syscall(SYS_rmdir, janitor->path);
	}
	return 0;
}

int janitor_start(struct janitor **result, const char *path, bool with_directory)
{
	struct janitor *janitor = malloc(sizeof(*janitor) + strlen(path) + 1);
	sigset_t all, old;
	int err = 0;

	if (!janitor)
		return pmutap_fail_memory();
	strcpy(janitor->path, path);
	janitor->last_slash = with_directory ? strrchr(janitor->path, '/') : NULL;
	if (syscall(SYS_pipe2, janitor->pipe, O_CLOEXEC)) {
		free(janitor);
		return pmutap_fail(errno, "cannot make a pipe: %m");
	}
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &old);
	/* It sends no SIGCHLD, which would be taken for the end of the user's command. */
	janitor->pid = clone(watch, janitor->stack + sizeof(janitor->stack), CLONE_VM, janitor);
	if (janitor->pid < 0)
		err = pmutap_fail(errno, "cannot start a process: %m");
	sigprocmask(SIG_SETMASK, &old, NULL);
	close(janitor->pipe[0]);
	if (err)
		janitor_finish(janitor);
	else
		*result = janitor;
	return err;
}

void janitor_finish(struct janitor *janitor)
{
	if (!janitor)
		return;
	close(janitor->pipe[1]);
	if (janitor->pid > 0)
		TEMP_FAILURE_RETRY(waitpid(janitor->pid, NULL, __WCLONE));
	free(janitor);
}
