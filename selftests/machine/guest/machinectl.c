// SPDX-License-Identifier: MIT
/* Controls the emulated machine from a shell. See Documentation/emulator.md. */
#include <err.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../control.h"

static int set(char **settings)
{
	for (; *settings; settings++)
		if (!machine_set(*settings))
			errx(2, "bad setting '%s'; see Documentation/emulator.md", *settings);
	return 0;
}

static int cost(char **command)
{
	struct machine_costs start = machine_costs(MACHINE_ALL_CPUS), costs;
	pid_t child;
	int status;

	if (posix_spawnp(&child, command[0], NULL, NULL, command, environ))
		errx(127, "cannot run %s", command[0]);
	waitpid(child, &status, 0);
	costs = machine_costs_since(MACHINE_ALL_CPUS, &start);

	fprintf(stderr, "instructions=%" PRIu64 " user_instructions=%" PRIu64 " rdmsr=%" PRIu64
		" wrmsr=%" PRIu64 " rdpmc=%" PRIu64 " syscalls=%" PRIu64 " ipis=%" PRIu64 "\n",
		costs.instructions, costs.user_instructions, costs.rdmsr, costs.wrmsr, costs.rdpmc,
		costs.syscalls, costs.ipis);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv)
{
	if (!machine_is_emulated())
		errx(3, "this is not the emulated machine; run under selftests/vm");
	if (argc > 2 && !strcmp(argv[1], "set"))
		return set(argv + 2);
	if (argc > 2 && !strcmp(argv[1], "cost"))
		return cost(argv + 2);
	errx(2, "usage: machinectl set KEY=VALUE... | cost COMMAND [ARG]...");
}
