/* SPDX-License-Identifier: MIT */
/* Child processes for tests. */
#ifndef SELFTESTS_CHILDREN_H
#define SELFTESTS_CHILDREN_H

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/device.h"
#include "workloads/kernels.h"

/* Like fork(), but the child does not outlive the test, nor repeat its output. */
static inline pid_t child_fork(void)
{
	pid_t pid;

	fflush(stdout);
	pid = fork();
	tap_require(pid >= 0);
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

/* The exit status, or 128 + the signal. */
static inline int child_wait(pid_t pid)
{
	int status;

	tap_require(TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) > 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static inline void child_kill(pid_t pid)
{
	kill(pid, SIGKILL);
	child_wait(pid);
}

/* A process that keeps @cpu busy in user mode, and lets others have it often. */
static inline pid_t child_noise(int cpu)
{
	pid_t pid = child_fork();

	if (pid)
		return pid;
	move_to(cpu);
	for (;;) {
		workload_loop(20000);
		usleep(100);
	}
}

/* Children wait at a gate until every process that has it open for writing lets go. */
struct gate {
	int fd[2];
};

static inline struct gate gate_create(void)
{
	struct gate gate;

	tap_require(!pipe2(gate.fd, O_CLOEXEC));
	return gate;
}

static inline void gate_let_go(struct gate *gate)
{
	close(gate->fd[1]);
	gate->fd[1] = -1;
}

static inline void gate_wait(const struct gate *gate)
{
	char byte;

	tap_require(!TEMP_FAILURE_RETRY(read(gate->fd[0], &byte, 1)));
}

#endif
