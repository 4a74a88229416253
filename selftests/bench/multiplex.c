// SPDX-License-Identifier: MIT
/*
 * bench-multiplex SELECTOR... -- PATH [ARG]...
 *
 * Runs a program, and writes to descriptor 3 how often each event truly occurred meanwhile, as
 * 64-bit numbers. Selectors are hexadecimal. The tool under test counts this wrapper too, so it
 * does without the C library's start-up, which would add hundreds of cache misses.
 */
#include <sys/syscall.h>

#include "machine/control.h"

#define MAX_EVENTS	32

static long call(long number, long first, long second, long third)
{
	register long fourth __asm__("r10") = 0;

	__asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third), "r"(fourth)
			 : "rcx", "r11", "memory");
	return number;
}

static int parse_hex(const char *text)
{
	int number = 0;

	for (; *text; text++)
		number = number * 16 + (*text <= '9' ? *text - '0' : *text - 'a' + 10);
	return number;
}

/* @stack is the number of arguments, then they, and then the environment. */
static __attribute__((used)) void run(char **stack)
{
	char **selectors = stack + 2, **environment = selectors + (long)stack[0];
	uint64_t counts[MAX_EVENTS];
	int nr, status = 1;

	for (nr = 0; nr < MAX_EVENTS && *selectors[nr] != '-'; nr++)
		counts[nr] = machine_user_events(parse_hex(selectors[nr]));
	if (!call(SYS_fork, 0, 0, 0)) {
		call(SYS_execve, (long)selectors[nr + 1], (long)&selectors[nr + 1], (long)environment);
		call(SYS_exit, 127, 0, 0);
	}
	call(SYS_wait4, -1, (long)&status, 0);
	for (int i = 0; i < nr; i++)
		counts[i] = machine_user_events(parse_hex(selectors[i])) - counts[i];
	call(SYS_write, 3, (long)counts, nr * sizeof(*counts));
	call(SYS_exit, !!status, 0, 0);
}

__asm__(".globl _start\n_start: movq %rsp, %rdi\n call run");
