/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_IMC_H
#define PMUTAP_IMC_H

#include <linux/spinlock.h>

#include "uncore/channel.h"

#define PMUTAP_IMC_MAX_VALUES	PMUTAP_IMC_CHANNEL_READS(PMUTAP_MAX_CHANNELS)

/**
 * struct pmutap_socket - the controllers of one package, shared by all users
 * @nr_channels: constant after the load
 * @channel: in the order found; likewise constant
 * @lock: guards the rest, and whatever the callers keep for this socket
 * @live: the channels are taken
 * @flags: the lasting PMUTAP_SAMPLE_*, until the last user has gone
 * @bad: the channels that are left out
 * @read_ns: the time of the last reading
 * @total: enum pmutap_imc_value, but for BAD_CHANNELS; they never reset
 */
struct pmutap_socket {
	unsigned int nr_channels;
	struct pmutap_channel *channel[PMUTAP_MAX_CHANNELS];
	raw_spinlock_t lock;
	bool live;
	u16 flags;
	u32 bad;
	u64 read_ns;
	u64 total[PMUTAP_IMC_MAX_VALUES];
} ____cacheline_aligned;

/**
 * struct pmutap_imc - the memory controllers of this machine
 * @reason: why there are none, in which case the rest means nothing
 * @model: their kind
 * @nr_sockets: one more than the highest package id
 * @nr_values: in a socket's sample
 * @users: calls of pmutap_imc_get() that have not been undone
 * @cost_ns: of reading the slowest socket, while there are users
 * @socket: by package id
 */
struct pmutap_imc {
	enum pmutap_reason reason;
	const struct pmutap_imc_model *model;
	unsigned int nr_sockets;
	unsigned int nr_values;
	unsigned int users;
	u64 cost_ns;
	struct pmutap_socket *socket;
};

extern struct pmutap_imc pmutap_imc;

int pmutap_imc_init(void);
void pmutap_imc_exit(void);

/*
 * The caller serialises these, and has interrupts on. Only the first get and the last put
 * touch the hardware. The first get and a resume may interrupt one CPU of each other die,
 * but none in nohz_full.
 */
enum pmutap_reason pmutap_imc_get(void);
void pmutap_imc_put(void);
void pmutap_imc_suspend(void);
void pmutap_imc_resume(void);

/* Needs the socket's lock. */
u64 pmutap_imc_update(struct pmutap_socket *socket);

#endif
