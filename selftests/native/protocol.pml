/* SPDX-License-Identifier: MIT */
/*
 * The three lock-free protocols, for spin. protocol.sh picks one with -D, and takes
 * out one safeguard at a time with -DWITHOUT_name.
 *
 * The memory model is weaker than x86's, since it stands for the compiler too: the
 * stores between two write barriers reach memory in any order, except those to one
 * place, and so do the loads between two read barriers.
 */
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

#ifdef LATEST
/* pmutap_publish_latest() and pmutap_unit_try(). Both words of sample n are n. */
#define SEQ	0
#define WORD	1

proctype writer()
{
	byte n;

	for (n : 1 .. 2) {
		store(SEQ, 2 * n - 1);
#ifndef WITHOUT_barrier_after_odd
		write_barrier();
#endif
		store(WORD, n);
		store(WORD + 1, n);
#ifndef WITHOUT_barrier_before_even
		write_barrier();
#endif
		store(SEQ, 2 * n)
	}
}

proctype reader()
{
again:	load(0, SEQ);
#ifndef WITHOUT_acquire
	read_barrier();
#endif
	load(1, WORD);
	load(2, WORD + 1);
#ifndef WITHOUT_read_barrier
	read_barrier();
#endif
	load(3, SEQ);
	read_barrier();
	if
#ifndef WITHOUT_retry_if_odd
	:: reg[0] & 1 -> goto again
#endif
#ifndef WITHOUT_retry_if_changed
	:: reg[0] != reg[3] -> goto again
#endif
	:: else -> assert(reg[1] == reg[2])
	fi
}
#endif

#ifdef RING
/* pmutap_publish_history() and pmutap_cursor_drain(). Both words of entry n are n + 1. */
#define HEAD		0
#define SIZE		2
#define ENTRIES		4
#define ENTRY(n)	(1 + (n) % SIZE * 2)

proctype writer()
{
	byte n;

	for (n : 0 .. ENTRIES - 1) {
#ifndef WITHOUT_barrier_before_entry
		write_barrier();
#endif
		store(ENTRY(n), n + 1);
		store(ENTRY(n) + 1, n + 1);
#ifndef WITHOUT_barrier_before_head
		write_barrier();
#endif
		store(HEAD, n + 1)
	}
}

#ifdef WITHOUT_margin
#define OLDEST(head)	(head - SIZE)
#else
#define OLDEST(head)	(head - SIZE + 1)
#endif

proctype reader()
{
	byte next, taken, lost;

	do
	:: next == ENTRIES -> break
	:: else ->
		load(0, HEAD);
#ifndef WITHOUT_acquire
		read_barrier();
#endif
		load(1, ENTRY(next));
		load(2, ENTRY(next) + 1);
#ifndef WITHOUT_read_barrier
		read_barrier();
#endif
		load(3, HEAD);
		read_barrier();
#ifdef WITHOUT_second_look
		reg[3] = reg[0];
#endif
		if
		:: next < OLDEST(reg[3]) ->
			lost = lost + OLDEST(reg[3]) - next;
			next = OLDEST(reg[3])
		:: next >= OLDEST(reg[3]) && next < reg[0] ->
			assert(reg[1] == next + 1 && reg[2] == next + 1);
			taken++;
			next++
		:: else
		fi
	od;
	assert(taken + lost == ENTRIES)
}
#endif

#ifdef SLOT
/*
 * pmutap_thread_open_slot() and pmutap_slot_read(). The kernel runs in the thread's
 * place, so each of its updates is one step; only the reader's loads can be reordered.
 * RAW is the counter of whichever CPU the thread is on.
 */
#define SEQ	0
#define TOTAL	1
#define START	2
#define RAW	3
#define MASK	7

byte truth;	/* what the thread has really done */

proctype writer()
{
	byte turn, raw;

	for (turn : 1 .. 4) {
		select(raw : 0 .. MASK);
		if
		:: d_step {	/* the thread retires an event */
			truth++;
			memory[RAW] = (memory[RAW] + 1) & MASK
		}
		:: d_step {	/* it is switched out, and in again on any CPU */
			memory[TOTAL] = truth;
			memory[RAW] = raw;
			memory[START] = raw;
#ifndef WITHOUT_new_seq
			memory[SEQ] = (memory[SEQ] | 1) + 1
#endif
		}
		:: d_step {	/* the counter is taken away */
			memory[RAW] = raw;
			memory[SEQ] = memory[SEQ] | 1
		}
		fi
	}
}

proctype reader()
{
	byte before, value, second;

again:	before = truth;
	load(0, SEQ);
#ifndef WITHOUT_first_barrier
	read_barrier();
#endif
	load(1, TOTAL);
	load(2, START);
	load(3, RAW);
#ifdef WITHOUT_second_barrier
	/* The second look at the count may come before any of those. */
	do
	PERFORM(0) PERFORM(1) PERFORM(2) PERFORM(3)
	:: !wanted[0] -> break
	od;
#else
	read_barrier();
#endif
	second = memory[SEQ];
	read_barrier();
	value = reg[1] + ((reg[3] - reg[2]) & MASK);
	if
#ifndef WITHOUT_fallback_if_odd
	:: reg[0] & 1
#endif
#ifndef WITHOUT_retry_if_changed
	:: reg[0] != second -> goto again
#endif
	:: else -> assert(before <= value && value <= truth)
	fi
}
#endif

init {
	atomic {
		run memory_system();
		run writer();
		run reader()
	}
}
