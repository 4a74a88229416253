// SPDX-License-Identifier: MIT
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/error.h"
#include "lib/measurement.h"
#include "lib/slot.h"

int pmutap_slot_attach(struct pmutap_measurement *measurement, const struct pmutap_slot **slot)
{
	struct pmutap_attach attach = { .flags = PMUTAP_ATTACH_SLOT };
	int err = pmutap_measurement_check_fd(measurement);
	int fd = pmutap_measurement_fd(measurement);
	void *page;

	if (err)
		return err;
	if (ioctl(fd, PMUTAP_IOC_ATTACH, &attach))
		return pmutap_fail_attach(gettid());
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, attach.slot_offset);
	if (page == MAP_FAILED) {
		err = pmutap_fail_call("map the thread's counts");
		pmutap_slot_detach(measurement);
		return err;
	}
	*slot = page;
	return 0;
}

void pmutap_slot_detach(struct pmutap_measurement *measurement)
{
	if (!pmutap_measurement_check_fd(measurement))
		ioctl(pmutap_measurement_fd(measurement), PMUTAP_IOC_DETACH);
}

void pmutap_slot_unmap(const struct pmutap_slot *slot)
{
	munmap((void *)slot, getpagesize());
}

static __attribute__((cold, noinline)) int fail_ask(struct pmutap_measurement *measurement)
{
	int code = errno, err = pmutap_measurement_check_fd(measurement);

	if (err)
		return err;
	errno = code;
	return code == ESRCH ? -ESHUTDOWN : pmutap_fail_call("read the thread's counts");
}

int pmutap_slot_ask(struct pmutap_measurement *measurement, uint64_t *values)
{
	/* On the stack, because a signal handler may read too. */
	union {
		struct pmutap_row row;
		char room[sizeof(struct pmutap_row) + PMUTAP_MAX_SLOT_EVENTS * sizeof(*values)];
	} own;
	struct pmutap_rows request = { .rows = (uintptr_t)&own, .nr_rows = 1 };

	if (ioctl(pmutap_measurement_fd(measurement), PMUTAP_IOC_OWN_ROW, &request))
		return fail_ask(measurement);
	memcpy(values, own.row.value,
	       pmutap_measurement_shape(measurement)->nr_events * sizeof(*values));
	return 0;
}
