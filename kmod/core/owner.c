// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps perf off the core PMU while the module uses it.
 *
 * perf reserves all counters when its first event is created, and fails if one
 * is taken, so one selector is enough to exclude it, and to be excluded by it.
 * It has to be a selector: with full-width writes, perf asks for counter
 * addresses that the reservation does not track.
 */
#include <linux/cpu.h>
#include <asm/nmi.h>
#include <asm/perf_event.h>

#include "core/owner.h"
#include "core/pmu.h"
#include "core/watchdog.h"

static unsigned int users;

static bool owner_reserve(void)
{
	return reserve_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0);
}

static void owner_release(void)
{
	release_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0);
}

static enum pmutap_reason owner_take(void)
{
	/* A watchdog that is still on its way back would find no counter. */
	if (pmutap_pmu_exclusive() && pmutap_watchdog_settled() && owner_reserve())
		return PMUTAP_REASON_NONE;
	if (!pmutap_watchdog_pause())
		return PMUTAP_REASON_WATCHDOG;
	if (owner_reserve())
		return PMUTAP_REASON_NONE;
	pmutap_watchdog_resume();
	return PMUTAP_REASON_PERF;
}

enum pmutap_reason pmutap_owner_get(void)
{
	if (!users) {
		enum pmutap_reason reason = owner_take();

		if (reason)
			return reason;
	}
	WRITE_ONCE(users, users + 1);
	return PMUTAP_REASON_NONE;
}

void pmutap_owner_put(void)
{
	WRITE_ONCE(users, users - 1);
	if (users)
		return;
	owner_release();
	pmutap_watchdog_resume();
}

bool pmutap_owner_is_module(void)
{
	return READ_ONCE(users);
}

/* Whether perf or the watchdog has the reservation. The only way to ask is to try. */
bool pmutap_owner_is_perf(void)
{
	if (users)
		return false;
	/* Trying could take the counters from under a watchdog that is on its way back. */
	if (!pmutap_watchdog_settled() || !owner_reserve())
		return true;
	owner_release();
	return false;
}
