// SPDX-License-Identifier: MIT
/*
 * A 32-bit caller; build.mk compiles this file with -m32.
 *
 * machines: haswell
 * kernels: 6.12 6.1
 */
#include "lib/device.h"

#define LOOP	1000000

static void loop(uint32_t instructions)
{
	__asm__ volatile("1: sub $2, %0; jg 1b" : "+r"(instructions) : : "cc");
}

static uint64_t read_slot(const struct pmutap_slot *slot)
{
	const struct pmutap_slot_counter *counter = slot->counter;
	uint64_t value;
	uint32_t seq;

	do {
		seq = __atomic_load_n(&slot->seq, __ATOMIC_ACQUIRE);
		tap_require(!(seq & 1));
		value = counter->total +
			((__builtin_ia32_rdpmc(counter->index) - counter->start) & slot->mask);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (__atomic_load_n(&slot->seq, __ATOMIC_RELAXED) != seq);
	return value;
}

int main(void)
{
	struct pmutap_event events[] = { raw_event(INSTRUCTIONS, LOW_COUNTERS, 0) };
	struct pmutap_attach attach = { .flags = PMUTAP_ATTACH_SLOT };
	const struct pmutap_header *header;
	const struct pmutap_slot *slot;
	static struct raw raw;
	uint64_t before;

	tap_equal(sizeof(void *), 4, "this is a 32-bit program");
	tap_require(!RAW_START(&raw, events, .flags = PMUTAP_START_TASKS | PMUTAP_START_RDPMC,
			       .period_ns = NSEC_PER_SEC));
	header = raw_map(&raw);
	tap_ok(header->period_ns == NSEC_PER_SEC && header->shape.nr_cpus == 4 &&
	       header->event_size == sizeof(events[0]), "it reads the pages");
	tap_require(!ioctl(raw.fd, PMUTAP_IOC_ATTACH, &attach));
	slot = mmap(NULL, 4096, PROT_READ, MAP_SHARED, raw.fd, attach.slot_offset);
	tap_require(slot != MAP_FAILED);
	before = read_slot(slot);
	loop(LOOP);
	tap_between(read_slot(slot) - before, LOOP, LOOP + 200, "its slot");
	raw_snapshot(&raw);
	tap_between(raw_sum(&raw, 0) - before, LOOP, LOOP + 20000, "and a snapshot");
	return tap_done();
}
