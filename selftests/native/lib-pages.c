// SPDX-License-Identifier: MIT
/* The shipped readers against the module's writer, on real CPUs. */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/native-pages.h"
#include "lib/tap.h"

#define RACE_EVENTS	20
#define RACE_WORDS	(NATIVE_HEAD_WORDS + RACE_EVENTS)
#define GUARD		0x5a5a5a5a5a5a5a5aULL

static struct native_pages pages;
static uint64_t buffer[64 * (NATIVE_MAX_WORDS + 1)];
static uint64_t race_samples;

static void test_sizes(void)
{
	unsigned int wrong = 0;

	for (unsigned int events = 0; events <= NATIVE_MAX_VALUES; events++) {
		size_t words = NATIVE_HEAD_WORDS + events;

		pages = native_pages_create(events, 0);
		for (unsigned int i = 0; i < NATIVE_UNITS; i++)
			native_publish(&pages.unit[i], 100 + i);
		buffer[3 * words + 1] = GUARD;
		wrong += pmutap_pages_read_all(pages.header, buffer) ||
			 !native_is_sample(buffer, words, 100) ||
			 !native_is_sample(buffer + words, words, 101) ||
			 !native_is_sample(buffer + 2 * words, words + 1, 102) ||
			 buffer[3 * words + 1] != GUARD ||
			 pmutap_samples_socket(&pages.header->shape, buffer, 0)->number != 102;
		free(pages.header);
	}
	tap_equal(wrong, 0, "samples of every size are copied exactly");
}

static void test_stuck_writer(void)
{
	struct pmutap_cursor cursor;

	pages = native_pages_create(1, 0);
	pages.unit[1].unit->seq = 1;
	tap_equal(pmutap_pages_read_all(pages.header, buffer), -EAGAIN,
		  "a reader gives up on a writer that never finishes");
	cursor = pmutap_cursor_cpu(pages.header, 0);
	tap_equal(pmutap_cursor_drain(&cursor, buffer, 4) + cursor.lost, 0, "no ring, no history");
	free(pages.header);
}

static void test_freshness(void)
{
	struct pmutap_sample sample = { .time_ns = 1000 };

	tap_equal(pmutap_sample_freshness(&sample, 100, 1400), PMUTAP_FRESH, "four periods: fresh");
	tap_equal(pmutap_sample_freshness(&sample, 100, 1401), PMUTAP_STALE, "older: stale");
	tap_equal(pmutap_sample_freshness(&sample, 100, 990), PMUTAP_FRESH, "newer than now: fresh");
	sample.flags = PMUTAP_SAMPLE_OFFLINE;
	tap_equal(pmutap_sample_freshness(&sample, 100, 9000), PMUTAP_OFFLINE, "offline is not stale");
	sample.flags |= PMUTAP_SAMPLE_STOPPED;
	tap_equal(pmutap_sample_freshness(&sample, 100, 9000), PMUTAP_STOPPED, "nor is stopped");
}

/* A ring of 8 keeps 7 entries safe, since the writer may be at work on the eighth. */
static void test_laps(void)
{
	uint64_t written = 0, next = 0, lost = 0;
	struct pmutap_cursor cursor;
	unsigned int wrong = 0;

	pages = native_pages_create(2, 8);
	cursor = pmutap_cursor_socket(pages.header, 0);
	srand(1);
	for (int round = 0; round < 10000; round++) {
		size_t room = rand() % 10, count;

		for (int burst = rand() % 12; burst; burst--)
			native_publish(&pages.unit[2], written++);
		if (written - next > 7) {
			lost += written - 7 - next;
			next = written - 7;
		}
		count = pmutap_cursor_drain(&cursor, buffer, room);
		wrong += count != MIN(room, written - next) || cursor.lost != lost;
		for (size_t i = 0; i < count; i++)
			wrong += !native_is_sample(buffer + i * 7, 7, next++);
	}
	tap_ok(lost > 1000 && !wrong, "a lapped reader learns exactly how many it lost");
	free(pages.header);
}

static uint64_t *trap;
static unsigned int overtaking;

static void overtake(int number __attribute__((unused)))
{
	while (overtaking--)
		native_publish(&pages.unit[0], pages.unit[0].head);
	mprotect(trap, getpagesize(), PROT_READ | PROT_WRITE);
}

/* The reader's first store faults, and the writer adds @more entries to 7 at that moment. */
static void test_overtaken(unsigned int more, size_t expected)
{
	struct pmutap_cursor cursor;
	size_t count, whole = 0;

	pages = native_pages_create(1, 8);
	cursor = pmutap_cursor_cpu(pages.header, 0);
	for (int i = 0; i < 7; i++)
		native_publish(&pages.unit[0], i);
	trap = mmap(NULL, getpagesize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	overtaking = more;
	signal(SIGSEGV, overtake);
	count = pmutap_cursor_drain(&cursor, trap, 8);
	signal(SIGSEGV, SIG_DFL);
	for (size_t i = 0; i < count; i++)
		whole += native_is_sample(trap + i * 5, 5, more + i);
	tap_ok(count == expected && whole == count && cursor.lost == more,
	       "overtaken by %u in mid-copy, a reader keeps only what is whole", more);
	free(pages.header);
}

/* The pauses vary, so that the reader meets every phase of a write. */
static void *write_samples(void *unused)
{
	for (uint64_t number = 0; number < race_samples; number++) {
		native_publish(&pages.unit[0], number);
		for (volatile unsigned int pause = number % 128; pause; pause--)
			;
	}
	pmutap_store_release(&pages.header->stopped, 1);
	return unused;
}

static void test_race(void)
{
	uint64_t torn = 0, reads = 0, taken = 0, misplaced = 0;
	struct pmutap_cursor cursor;
	pthread_t writer;
	bool stopped;

	race_samples = getenv("PMUTAP_FULL") ? 50000000 : 3000000;
	pages = native_pages_create(RACE_EVENTS, 4);
	cursor = pmutap_cursor_cpu(pages.header, 0);
	tap_require(!pthread_create(&writer, NULL, write_samples, NULL));
	do {
		size_t count;

		stopped = pmutap_pages_stopped(pages.header);
		if (!pmutap_pages_read_cpu(pages.header, 0, (void *)buffer)) {
			torn += !native_is_sample(buffer, RACE_WORDS, buffer[0]);
			reads++;
		}
		count = pmutap_cursor_drain(&cursor, buffer, 4);
		for (size_t i = 0; i < count; i++)
			misplaced += !native_is_sample(buffer + i * RACE_WORDS, RACE_WORDS,
						       cursor.lost + taken++);
	} while (!stopped);
	pthread_join(writer, NULL);
	printf("# %llu reads; %llu entries taken, %llu lost\n", (unsigned long long)reads,
	       (unsigned long long)taken, (unsigned long long)cursor.lost);
	tap_ok(reads && !torn, "a reader racing the writer never sees a torn sample");
	tap_equal(misplaced, 0, "nor a torn or misplaced entry of the ring");
	tap_equal(taken + cursor.lost, race_samples, "every entry is taken or counted as lost");
	free(pages.header);
}

int main(void)
{
	test_sizes();
	test_stuck_writer();
	test_freshness();
	test_laps();
	test_overtaken(3, 4);
	test_overtaken(20, 7);
	test_race();
	return tap_done();
}
