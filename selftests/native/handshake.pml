/* SPDX-License-Identifier: MIT */
/*
 * The protocols in which two sides each store a word and then load the other's, for spin.
 * PROTOCOL and WITHOUT choose a protocol and a GUARD to leave out, as in protocol.pml.
 *
 * Each side has a store buffer, as on x86, so a load can pass an earlier store unless a
 * full barrier lies between them. No side loads a word that it has stored.
 */
byte protocol;
short without;

#define GUARD(name, statement)	if :: without == __LINE__ :: else -> statement fi
#define JUMP(condition, label)	if :: condition -> goto label :: else fi

/* The two sides. Each has one word, which is 0 at first. */
#define CPU	0
#define CALLER	1

byte memory[2];
chan stores[2] = [2] of { byte };

inline store(side, value) {
	stores[side] ! value
}

inline full_barrier(side) {
	empty(stores[side])
}

proctype memory_system()
{
end:	do
	:: stores[CPU] ? memory[CPU]
	:: stores[CALLER] ? memory[CALLER]
	od
}

/* The CPU is in the switch probe, with interrupts off. It is then an RCU reader too. */
bool in_probe, probe_done;

inline leave_probe() {
	d_step { in_probe = false; probe_done = true }
}

/* on_each_cpu_mask(), where the CPU's word is its bit. Sending the IPI is a full barrier. */
#define INTERRUPT_IF_SEEN(handler)						\
	if									\
	:: memory[CPU] -> full_barrier(CALLER); d_step { !in_probe -> handler }	\
	:: else									\
	fi

/*
 * pmutap_cpu_program() and pmutap_span_close(). The CPU's word is its bit in @visited, and
 * the caller's is @closed. No CPU may stay programmed, or look at a freed measurement.
 */
bool hashed = true, programmed, freed;

proctype stop_cpu()
{
	in_probe = true;
	JUMP(!hashed, out);
	GUARD(set_visited, store(CPU, 1));
	GUARD(barrier_after_visited, full_barrier(CPU));
	GUARD(look_at_closed, JUMP(memory[CALLER], refused));
	programmed = true;
refused:
	assert(!freed);
out:	leave_probe()
}

proctype stop_caller()
{
	GUARD(remove_members, hashed = false);
	GUARD(set_closed, store(CALLER, 1));
	GUARD(barrier_after_closed, full_barrier(CALLER));
	GUARD(interrupt, INTERRUPT_IF_SEEN(programmed = false));
	GUARD(grace_period, !in_probe);
	freed = true;
	probe_done -> assert(!programmed)
}

/*
 * pmutap_cpu_program() and pmutap_snapshot_select(). The caller's word is @set. The CPU must
 * end up with the new one.
 */
byte selected;

proctype change_cpu()
{
	in_probe = true;
	GUARD(set_visited, store(CPU, 1));
	GUARD(barrier_after_visited, full_barrier(CPU));
	GUARD(look_at_set, selected = memory[CALLER]);
	leave_probe()
}

proctype change_caller()
{
	store(CALLER, 1);
	GUARD(barrier_after_set, full_barrier(CALLER));
	GUARD(interrupt, INTERRUPT_IF_SEEN(selected = memory[CALLER]));
	probe_done -> assert(selected == 1)
}

/*
 * cpu_add_awake() and pmutap_span_begin(). The CPU's word is its bit in @awake, and the caller's
 * says that @begin_ns is known. A meter that is awake must have its timer set for that time.
 */
bool awake, timer_set;

proctype begin_cpu()
{
	in_probe = true;
	awake = true;
	GUARD(set_awake, store(CPU, 1));
	GUARD(barrier_after_awake, full_barrier(CPU));
	GUARD(look_at_time, timer_set = memory[CALLER]);
	in_probe = false;

	/* The timer comes for the guard. An idle meter rests, but one that waits does not. */
	in_probe = true;
	GUARD(stay_awake_while_waiting, JUMP(!timer_set, out));
	awake = false;
	store(CPU, 0);
out:	leave_probe()
}

proctype begin_caller()
{
	store(CALLER, 1);
	GUARD(barrier_after_time, full_barrier(CALLER));
	GUARD(interrupt, INTERRUPT_IF_SEEN(timer_set = timer_set || awake));
	probe_done -> assert(timer_set)
}

/*
 * batches_look() and chardev_read(). The CPU's word is the last batch that it has published,
 * which is all that it does. The caller's says that it is in the wait queue. A second reader,
 * which never sleeps, may notice a batch first. The caller must not sleep through one.
 */
#define BATCHES	2

byte ready, woken;
bool locked, armed, wake_up;

inline lock() {
	d_step { !locked -> locked = true }
}

proctype wakeup_cpu()
{
	byte n;

	for (n : 1 .. BATCHES) {
		store(CPU, n)
	}
}

/* It may come too early once. After that it waits for news, so that a lost wake-up is a deadlock. */
proctype wakeup_timer()
{
	bool early = true;

end:	do
	:: d_step { armed && (early || memory[CPU] != woken) -> armed = false; early = false };
		lock();
		ready = memory[CPU];
		GUARD(wake_readers, wake_up = wake_up || woken != ready);
		woken = ready;
		GUARD(arm_again, armed = armed || memory[CALLER]);
		locked = false
	od
}

proctype wakeup_other_reader()
{
	lock();
	ready = memory[CPU];
	armed = true;
	locked = false
}

proctype wakeup_caller()
{
	byte reported, seen;

next:	JUMP(reported == BATCHES, out);
look:	wake_up = false;
	GUARD(join_queue, store(CALLER, 1));
	/* Whoever takes the lock after this holder sees what it has stored. */
	lock();
	GUARD(order_by_lock, full_barrier(CALLER));
	ready = memory[CPU];
	seen = ready;
	GUARD(arm, armed = true);
	locked = false;
	if
	:: seen == reported ->
		if
		:: wake_up -> goto look
		:: timeout -> assert(false)
		fi
	:: else
	fi;
	store(CALLER, 0);
	reported = seen;
	goto next;
out:	skip
}

init {
	c_code {
		now.protocol = *getenv("PROTOCOL");
		now.without = atoi(getenv("WITHOUT"));
	};
	atomic {
		run memory_system();
		if
		:: protocol == 's' -> run stop_cpu(); run stop_caller()
		:: protocol == 'c' -> run change_cpu(); run change_caller()
		:: protocol == 'b' -> run begin_cpu(); run begin_caller()
		:: protocol == 'w' ->
			run wakeup_cpu(); run wakeup_timer();
			run wakeup_other_reader(); run wakeup_caller()
		fi
	}
}
