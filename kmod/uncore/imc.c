// SPDX-License-Identifier: GPL-2.0
/*
 * The memory controllers' 64-bit totals, which all users share.
 *
 * The last user's release puts back every counter control that still holds our value. It
 * does not put back a freeze, which would stop whoever else has begun to count.
 */
#include <linux/slab.h>
#include <linux/ktime.h>
#include <linux/topology.h>
#include <asm/cpufeature.h>

#include "core/pmu.h"
#include "uncore/imc.h"
#include "uncore/map.h"
#include "uncore/models.h"

/* One reading waits at most so often for a channel that seems to stand still. */
#define RETRIES		5

static const struct pmutap_imc_model * const models[] = {
	[PMUTAP_CONTROLLER_SNB] = &pmutap_imc_snb,
	[PMUTAP_CONTROLLER_TGL_L] = &pmutap_imc_tgl_l,
	[PMUTAP_CONTROLLER_TGL] = &pmutap_imc_tgl,
	[PMUTAP_CONTROLLER_SNB_EP] = &pmutap_imc_snb_ep,
	[PMUTAP_CONTROLLER_IVT] = &pmutap_imc_ivt,
	[PMUTAP_CONTROLLER_HSX] = &pmutap_imc_hsx,
	[PMUTAP_CONTROLLER_BDX] = &pmutap_imc_bdx,
	[PMUTAP_CONTROLLER_SKX] = &pmutap_imc_skx,
	[PMUTAP_CONTROLLER_ICX] = &pmutap_imc_icx,
	[PMUTAP_CONTROLLER_SPR] = &pmutap_imc_spr,
	[PMUTAP_CONTROLLER_GNR] = &pmutap_imc_gnr,
};

struct pmutap_imc pmutap_imc;
static LIST_HEAD(imc_channels);

/* Any reading may be a user's last, so each must show that nothing has been frozen. */
static noinline void imc_check_running(struct pmutap_socket *socket)
{
	unsigned int retries = RETRIES, n;

	if (socket->flags & PMUTAP_SAMPLE_STUCK)
		return;
	for (n = 0; n < socket->nr_channels; n++) {
		struct pmutap_channel *channel = socket->channel[n];

		/* Only programmable counters can be frozen one box at a time. */
		if (!channel->nr_taken && !channel->witness)
			continue;
		if (!pmutap_channel_runs(channel, pmutap_imc.model, &retries)) {
			socket->flags |= PMUTAP_CHANNEL_STUCK;
			return;
		}
	}
}

/* Returns the time of the reading. */
u64 pmutap_imc_update(struct pmutap_socket *socket)
{
	const struct pmutap_imc_model *model = pmutap_imc.model;
	u64 now = ktime_get_ns(), since = socket->read_ns, delta[PMUTAP_CHANNEL_COUNTERS];
	unsigned long nr_counters = model->nr_counters, n, i;

	lockdep_assert_held(&socket->lock);
	socket->read_ns = now;
	if (!socket->live)
		return now;
	for (n = 0; n < socket->nr_channels; n++) {
		u64 *own = &socket->total[PMUTAP_IMC_CHANNEL_READS(n)];

		if (socket->bad & BIT(n))
			continue;
		socket->flags |= pmutap_channel_read(socket->channel[n], model, since, now, delta);
		for (i = 0; i < nr_counters; i++) {
			unsigned long value = model->value[i];
			u64 lines = delta[i];

			socket->total[value] += lines;
			if (value <= PMUTAP_IMC_WRITES)
				own[value] += lines;
		}
	}
	if (model->clock)
		imc_check_running(socket);
	return now;
}

/*
 * perf enables a clock counter with the same value as we do, so the witness's control cannot
 * show that perf has joined us there. But perf counts on all channels unless told otherwise.
 */
static bool imc_clocks_are_shared(const struct pmutap_socket *socket)
{
	unsigned int n;

	for (n = 0; n < socket->nr_channels; n++)
		if (socket->channel[n]->nr_taken && !socket->channel[n]->witness &&
		    pmutap_channel_clock_enabled(socket->channel[n], pmutap_imc.model))
			return true;
	return false;
}

/* A reading leaves a socket alone if it is not live, so no lock is needed. */
static void imc_release_channels(struct pmutap_socket *socket)
{
	bool shared = imc_clocks_are_shared(socket);
	unsigned int n;

	for (n = 0; n < socket->nr_channels; n++) {
		pmutap_channel_unwatch(socket->channel[n], pmutap_imc.model, shared);
		pmutap_channel_release(socket->channel[n], pmutap_imc.model);
	}
}

static int imc_take_channels(struct pmutap_socket *socket, u32 *bad)
{
	unsigned int n, nr_good = 0;

	for (n = 0; n < socket->nr_channels; n++) {
		int ret = *bad & BIT(n) ? -ENODEV :
			  pmutap_channel_take(socket->channel[n], pmutap_imc.model);

		if (ret == -EBUSY)
			return ret;
		if (ret)
			*bad |= BIT(n);
		else
			nr_good++;
	}
	return nr_good ? 0 : -ENODEV;
}

/* A client's counters run from power-on, and it cannot have booted without using its memory. */
static bool imc_has_counted(const struct pmutap_socket *socket, u32 bad)
{
	unsigned int n;

	for (n = 0; n < socket->nr_channels; n++)
		if (!(bad & BIT(n)) && (socket->channel[n]->last[PMUTAP_IMC_READS] ||
					socket->channel[n]->last[PMUTAP_IMC_WRITES]))
			return true;
	return false;
}

/* Lifts every freeze and chooses a witness. Returns false if the channels stand still. */
static bool imc_set_running(struct pmutap_socket *socket, u32 bad)
{
	const struct pmutap_imc_model *model = pmutap_imc.model;
	const struct pmutap_channel *first = socket->channel[0];
	unsigned int n;
	bool lifted;

	if (!model->clock)
		return imc_has_counted(socket, bad);
	lifted = pmutap_freeze_lift(&first->box.freeze, first->package);
	for (n = 0; n < socket->nr_channels; n++)
		if (!(bad & BIT(n)))
			pmutap_channel_unfreeze(socket->channel[n], model);
	/* Somebody who counts the clocks of just one channel is likely to choose the first. */
	for (n = socket->nr_channels; n--;)
		if (!(bad & BIT(n)) && pmutap_channel_watch(socket->channel[n], model))
			return true;
	/* No clock runs. If that cannot be a freeze, the socket has no memory. */
	return lifted;
}

/*
 * The best of a few tries, so that a cold cache or an SMI does not set the period. In
 * configuration space, readings that are over 10 ms apart take up to twice as long.
 */
static u64 imc_time_reading(struct pmutap_socket *socket)
{
	unsigned int tries = 4;
	u64 best = U64_MAX;

	while (tries--) {
		u64 start;

		raw_spin_lock_irq(&socket->lock);
		start = pmutap_imc_update(socket);
		best = min(best, ktime_get_ns() - start);
		raw_spin_unlock_irq(&socket->lock);
	}
	return best;
}

/* With @again, the users go on, and must find the same channels as before. */
static int imc_start_socket(struct pmutap_socket *socket, bool again)
{
	u32 bad = again ? socket->bad : 0;
	u64 now = ktime_get_ns();
	int ret = imc_take_channels(socket, &bad);
	bool stuck = !ret && !imc_set_running(socket, bad);

	if (ret)
		imc_release_channels(socket);
	raw_spin_lock_irq(&socket->lock);
	if (!again)
		socket->flags = 0;
	if (ret || (again && bad != socket->bad))
		socket->flags |= PMUTAP_SAMPLE_FAILED;
	if (stuck)
		socket->flags |= PMUTAP_CHANNEL_STUCK;
	socket->bad = bad;
	socket->live = !ret;
	socket->read_ns = now;
	raw_spin_unlock_irq(&socket->lock);
	if (!again)
		pmutap_imc.cost_ns = max(pmutap_imc.cost_ns, imc_time_reading(socket));
	return ret;
}

void pmutap_imc_suspend(void)
{
	unsigned int i;

	for (i = 0; pmutap_imc.users && i < pmutap_imc.nr_sockets; i++) {
		struct pmutap_socket *socket = &pmutap_imc.socket[i];

		raw_spin_lock_irq(&socket->lock);
		pmutap_imc_update(socket);
		socket->live = false;
		raw_spin_unlock_irq(&socket->lock);
		imc_release_channels(socket);
	}
}

void pmutap_imc_resume(void)
{
	unsigned int i;

	for (i = 0; pmutap_imc.users && i < pmutap_imc.nr_sockets; i++)
		imc_start_socket(&pmutap_imc.socket[i], true);
}

/* One socket that works is enough; the samples of the others say that they failed. */
enum pmutap_reason pmutap_imc_get(void)
{
	bool any = false, busy = false;
	unsigned int i;

	if (pmutap_imc.users++)
		return PMUTAP_REASON_NONE;
	pmutap_imc.cost_ns = 0;
	for (i = 0; i < pmutap_imc.nr_sockets; i++) {
		int ret = imc_start_socket(&pmutap_imc.socket[i], false);

		any |= !ret;
		busy |= ret == -EBUSY;
	}
	if (any && !busy)
		return PMUTAP_REASON_NONE;
	pmutap_imc_put();
	return busy ? PMUTAP_REASON_IMC_BUSY : PMUTAP_REASON_IMC_HIDDEN;
}

void pmutap_imc_put(void)
{
	if (pmutap_imc.users == 1)
		pmutap_imc_suspend();
	pmutap_imc.users--;
}

/* A sum that silently lacked a channel would be wrong, so one we cannot place disables all. */
static void imc_add_channel(struct pmutap_channel *channel)
{
	int package = channel->package;
	struct pmutap_socket *socket;

	if (package < 0 || package >= PMUTAP_MAX_SOCKETS ||
	    pmutap_imc.socket[package].nr_channels == PMUTAP_MAX_CHANNELS) {
		pmutap_imc.reason = PMUTAP_REASON_IMC_HIDDEN;
		return;
	}
	socket = &pmutap_imc.socket[package];
	socket->channel[socket->nr_channels++] = channel;
	pmutap_imc.nr_sockets = max_t(unsigned int, pmutap_imc.nr_sockets, package + 1);
	pmutap_imc.nr_values = max_t(unsigned int, pmutap_imc.nr_values,
				     PMUTAP_IMC_CHANNEL_READS(socket->nr_channels));
}

static enum pmutap_reason imc_unsupported(void)
{
	if (pmutap_pmu.reason == PMUTAP_REASON_NOT_INTEL)
		return PMUTAP_REASON_NOT_INTEL;
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR))
		return PMUTAP_REASON_GUEST;
	if (!pmutap_pmu.model || pmutap_pmu.model->controller == PMUTAP_CONTROLLER_UNKNOWN)
		return PMUTAP_REASON_UNKNOWN_CPU;
	return PMUTAP_REASON_NONE;
}

int pmutap_imc_init(void)
{
	struct pmutap_channel *channel;
	unsigned int i;
	int ret;

	pmutap_imc.reason = imc_unsupported();
	if (pmutap_imc.reason)
		return 0;
	pmutap_imc.socket = kvcalloc(PMUTAP_MAX_SOCKETS, sizeof(*pmutap_imc.socket), GFP_KERNEL);
	if (!pmutap_imc.socket)
		return -ENOMEM;
	for (i = 0; i < PMUTAP_MAX_SOCKETS; i++)
		raw_spin_lock_init(&pmutap_imc.socket[i].lock);

	pmutap_imc.model = models[pmutap_pmu.model->controller];
	ret = pmutap_imc.model->find(pmutap_imc.model, &imc_channels);
	if (ret) {
		pmutap_imc_exit();
		return ret;
	}
	list_for_each_entry(channel, &imc_channels, node)
		imc_add_channel(channel);
	if (!pmutap_imc.nr_sockets)
		pmutap_imc.reason = PMUTAP_REASON_IMC_HIDDEN;
	/* A package whose controller is hidden still gets a sample that says so. */
	for_each_online_cpu(i)
		pmutap_imc.nr_sockets = clamp_t(int, topology_physical_package_id(i) + 1,
						pmutap_imc.nr_sockets, PMUTAP_MAX_SOCKETS);
	return 0;
}

void pmutap_imc_exit(void)
{
	pmutap_map_free(&imc_channels);
	kvfree(pmutap_imc.socket);
}
