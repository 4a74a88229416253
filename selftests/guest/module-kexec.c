// SPDX-License-Identifier: MIT
/*
 * kexec in mid-measurement leaves no counter enabled. The "next kernel" is a few
 * instructions that read the controls and give the verdict through the emulator.
 *
 * machines: haswell
 */
#include <linux/kexec.h>
#include <linux/reboot.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "lib/device.h"
#include "machine/control.h"

#define ADDRESS		0x4000000
#define CODE_SIZE	256
#define NAME		" 1 - the next kernel finds the controls clear\n1..1\n"

struct verdict {
	struct machine_request write, exit;
	char text[80];
};

static struct image {
	char code[CODE_SIZE];
	struct verdict verdict[2];
} image;

/* The code is only assembled here, among the constants, and never run in this process. */
static void copy_payload(void)
{
	const char *start, *end;

	__asm__ volatile("lea 2f(%%rip), %[start]; lea 3f(%%rip), %[end]\n"
			 ".pushsection .rodata\n"
			 "2:	xor %%edi, %%edi\n"
			 ".irp msr, 0x186, 0x187, 0x188, 0x189, 0x38d, 0x1a4, 0x1a6\n"
			 "	mov $\\msr, %%ecx; rdmsr; or %%eax, %%edi\n"
			 ".endr\n"
			 "	mov %[verdicts], %%esi; test %%edi, %%edi; jz 1f; add %[size], %%esi\n"
			 "1:	mov %[leaf], %%eax; mov %[write], %%ecx; cpuid\n"
			 "	add %[step], %%esi; mov %[leaf], %%eax; mov %[exit], %%ecx; cpuid\n"
			 "3:\n"
			 ".popsection"
			 : [start] "=r"(start), [end] "=r"(end)
			 : [verdicts] "i"(ADDRESS + CODE_SIZE), [size] "i"(sizeof(struct verdict)),
			   [step] "i"(sizeof(struct machine_request)), [leaf] "i"(MACHINE_LEAF),
			   [write] "i"(MACHINE_WRITE), [exit] "i"(MACHINE_EXIT));
	memcpy(image.code, start, end - start);
}

static void prepare(int failed, const char *text)
{
	struct verdict *verdict = &image.verdict[failed];

	strcpy(verdict->text, text);
	verdict->write = (struct machine_request){ ADDRESS + (verdict->text - (char *)&image),
						   strlen(text), STDOUT_FILENO };
	verdict->exit.argument = failed;
}

int main(void)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, PMUTAP_FIXED(0), 0),
					 raw_event(OFFCORE, LOW_COUNTERS, 0x10001) };
	struct kexec_segment segment = { &image, sizeof(image), (void *)ADDRESS, 4096 };
	static struct raw raw;

	copy_payload();
	prepare(0, "ok" NAME);
	prepare(1, "not ok" NAME);
	tap_require(!RAW_START(&raw, events, .prefetch_off = PMUTAP_PREFETCH_ALL));
	tap_require(!syscall(SYS_kexec_load, ADDRESS, 1, &segment, KEXEC_ARCH_DEFAULT));
	tap_require(!syscall(SYS_reboot, LINUX_REBOOT_MAGIC1, LINUX_REBOOT_MAGIC2,
			     LINUX_REBOOT_CMD_KEXEC, NULL));
	return 1;
}
