// SPDX-License-Identifier: MIT
/*
 * Programs whose threads come and go. N counts instructions.
 *
 *	churn COUNT N MS	COUNT threads, one after the other and MS apart; N in each
 *	exec N COMMAND...	stops itself once a second thread exists; that does N, and execs
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"

static uint64_t amount;

static int work(void *unused __attribute__((unused)))
{
	workload_loop(amount);
	return 0;
}

/* CLONE_VFORK waits for the thread's exit, at a fraction of the cost of pthread_join(). */
static void churn(unsigned long count, unsigned int pause_ms)
{
	static _Alignas(16) char stack[16384];

	while (count--) {
		if (clone(work, stack + sizeof(stack),
			  CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_FILES | CLONE_VFORK, NULL) < 0)
			err(1, "cannot create a thread");
		if (pause_ms)
			usleep(pause_ms * 1000);
	}
}

static void *work_and_exec(void *data)
{
	char **command = data;

	raise(SIGSTOP);
	workload_loop(amount);
	execvp(command[0], command);
	err(1, "%s", command[0]);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc == 5 && !strcmp(argv[1], "churn")) {
		amount = atol(argv[3]);
		churn(atol(argv[2]), atoi(argv[4]));
		return 0;
	}
	if (argc < 4 || strcmp(argv[1], "exec"))
		errx(2, "usage: see the top of tasks.c");
	amount = atol(argv[2]);
	if (pthread_create(&thread, NULL, work_and_exec, argv + 3))
		errx(1, "cannot create a thread");
	return pthread_join(thread, NULL);
}
