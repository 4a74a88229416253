/* SPDX-License-Identifier: MIT */
/*
 * The lock-free protocols that have one writer, for spin. The verifier takes the protocol from the
 * environment variable PROTOCOL, and the line of a GUARD to leave out from WITHOUT.
 *
 * The memory model is weaker than x86's, since it stands for the compiler too: the
 * stores between two write barriers reach memory in any order, except those to one
 * place, and so do the loads between two read barriers.
 */
byte protocol;
short without;

/* Executes the statement, unless this safeguard is the one to leave out. */
#define GUARD(name, statement)	if :: without == __LINE__ :: else -> statement fi
#define JUMP(condition, label)	if :: condition -> goto label :: else fi

#define PLACES	5
#define QUEUE	5

byte memory[PLACES];

/* The writer's stores that nobody else can see yet, oldest first. */
chan stores = [QUEUE] of { byte, byte };

inline store(place, value) {
	stores ! place, value
}

inline write_barrier() {
	empty(stores)
}

/* A random receive takes the oldest store to that place. */
#define COMMIT(place)	:: d_step { stores ?? [place, _] -> stores ?? place, memory[place] }

proctype memory_system()
{
end:	do
	COMMIT(0) COMMIT(1) COMMIT(2) COMMIT(3) COMMIT(4)
	od
}

/* The reader's loads: register r is still to be filled from place wanted[r] - 1. */
byte wanted[4];
byte reg[4];

inline load(r, place) {
	wanted[r] = place + 1
}

#define PERFORM(r)	:: d_step { wanted[r] -> reg[r] = memory[wanted[r] - 1]; wanted[r] = 0 }

inline read_barrier() {
	do
	PERFORM(0) PERFORM(1) PERFORM(2) PERFORM(3)
	:: !wanted[0] && !wanted[1] && !wanted[2] && !wanted[3] -> break
	od
}

/* pmutap_publish_latest() and pmutap_unit_try(). Both words of sample n are n. */
#define SEQ	0
#define WORD	1

proctype latest_writer()
{
	byte n;

	for (n : 1 .. 2) {
		store(SEQ, 2 * n - 1);
		GUARD(barrier_after_odd, write_barrier());
		store(WORD, n);
		store(WORD + 1, n);
		GUARD(barrier_before_even, write_barrier());
		store(SEQ, 2 * n)
	}
}

proctype latest_reader()
{
again:	load(0, SEQ);
	GUARD(acquire, read_barrier());
	load(1, WORD);
	load(2, WORD + 1);
	GUARD(read_barrier, read_barrier());
	load(3, SEQ);
	read_barrier();
	GUARD(retry_if_odd, JUMP(reg[0] & 1, again));
	GUARD(retry_if_changed, JUMP(reg[0] != reg[3], again));
	assert(reg[1] == reg[2])
}

/* pmutap_publish_history() and pmutap_cursor_drain(). Both words of entry n are n + 1. */
#define HEAD		0
#define SIZE		2
#define ENTRIES		4
#define ENTRY(n)	(1 + (n) % SIZE * 2)

proctype ring_writer()
{
	byte n;

	for (n : 0 .. ENTRIES - 1) {
		GUARD(barrier_before_entry, write_barrier());
		store(ENTRY(n), n + 1);
		store(ENTRY(n) + 1, n + 1);
		GUARD(barrier_before_head, write_barrier());
		store(HEAD, n + 1)
	}
}

proctype ring_reader()
{
	byte next, taken, lost;
	short oldest;

	do
	:: next == ENTRIES -> break
	:: else ->
		load(0, HEAD);
		GUARD(acquire, read_barrier());
		load(1, ENTRY(next));
		load(2, ENTRY(next) + 1);
		GUARD(read_barrier, read_barrier());
		load(3, HEAD);
		read_barrier();
		oldest = reg[0] - SIZE;
		GUARD(second_look, oldest = reg[3] - SIZE);
		GUARD(margin, oldest++);
		if
		:: next < oldest ->
			lost = lost + oldest - next;
			next = oldest
		:: next >= oldest && next < reg[0] ->
			assert(reg[1] == next + 1 && reg[2] == next + 1);
			taken++;
			next++
		:: else
		fi
	od;
	assert(taken + lost == ENTRIES)
}

/*
 * pmutap_thread_open_slot() and pmutap_slot_read(). The kernel runs in the thread's
 * place, so each of its updates is one step; only the reader's loads can be reordered.
 * RAW is the counter of whichever CPU the thread is on.
 */
#define TOTAL	1
#define START	2
#define RAW	3
#define MASK	7

byte truth;	/* what the thread has really done */

proctype slot_writer()
{
	byte turn, raw;

	for (turn : 1 .. 3) {
		if
		:: raw = 2
		:: raw = MASK
		fi;
		if
		:: d_step {	/* the thread retires an event */
			truth++;
			memory[RAW] = (memory[RAW] + 1) & MASK
		}
		:: d_step {	/* it is switched out, and in again on any CPU */
			memory[TOTAL] = truth;
			memory[RAW] = raw;
			memory[START] = raw;
			GUARD(new_seq, memory[SEQ] = (memory[SEQ] | 1) + 1)
		}
		:: d_step {	/* the counter is taken away */
			memory[RAW] = raw;
			memory[SEQ] = memory[SEQ] | 1
		}
		fi
	}
}

proctype slot_reader()
{
	byte before, value, second;

again:	before = truth;
	load(0, SEQ);
	GUARD(first_barrier, read_barrier());
	load(1, TOTAL);
	load(2, START);
	load(3, RAW);
	/* Without the barrier, the second look at the count may pass any of those three. */
	do
	PERFORM(0) PERFORM(1) PERFORM(2) PERFORM(3)
	:: !wanted[0] -> break
	od;
	GUARD(second_barrier, read_barrier());
	second = memory[SEQ];
	read_barrier();
	value = reg[1] + ((reg[3] - reg[2]) & MASK);
	GUARD(fallback_if_odd, JUMP(reg[0] & 1, by_ioctl));
	GUARD(retry_if_changed, JUMP(reg[0] != second, again));
	assert(before <= value && value <= truth);
by_ioctl:
	skip
}

/*
 * cpu_add_awake(), cpu_rest() and snapshot_from_afar(). In its nth time awake, a meter makes
 * both of its counts n. Its task then stores n in TOLD, which the snapshot's caller may see.
 */
#define TOLD	3

proctype afar_meter()
{
	byte n;

	for (n : 1 .. 2) {
		GUARD(odd_while_awake, store(SEQ, 2 * n - 1));
		GUARD(barrier_after_odd, write_barrier());
		store(WORD, n);
		store(WORD + 1, n);
		store(TOLD, n);
		GUARD(release, write_barrier());
		store(SEQ, 2 * n)
	}
}

proctype afar_snapshot()
{
	byte told = memory[TOLD];

	load(0, SEQ);
	GUARD(acquire, read_barrier());
	load(1, WORD);
	load(2, WORD + 1);
	GUARD(read_barrier, read_barrier());
	load(3, SEQ);
	read_barrier();
	GUARD(interrupt_if_odd, JUMP(reg[0] & 1, by_ipi));
	GUARD(interrupt_if_changed, JUMP(reg[0] != reg[3], by_ipi));
	assert(reg[1] == reg[2] && reg[1] >= told);
by_ipi:
	skip
}

/* feed_aim() and batches_all_passed(). The sample of deadline n is n. */
#define NUMBER	0

proctype feed_publisher()
{
	byte n;

	for (n : 1 .. 2) {
		store(WORD, n);
		GUARD(release, write_barrier());
		store(NUMBER, n + 1)
	}
}

proctype feed_reader()
{
	load(0, NUMBER);
	GUARD(acquire, read_barrier());
	load(1, WORD);
	read_barrier();
	assert(reg[1] + 1 >= reg[0])
}

init {
	c_code {
		now.protocol = *getenv("PROTOCOL");
		now.without = atoi(getenv("WITHOUT"));
	};
	atomic {
		run memory_system();
		if
		:: protocol == 'l' -> run latest_writer(); run latest_reader()
		:: protocol == 'r' -> run ring_writer(); run ring_reader()
		:: protocol == 's' -> run slot_writer(); run slot_reader()
		:: protocol == 'a' -> run afar_meter(); run afar_snapshot()
		:: protocol == 'f' -> run feed_publisher(); run feed_reader()
		fi
	}
}
