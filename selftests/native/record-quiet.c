// SPDX-License-Identifier: MIT
/* The samples that the recorder stores for a CPU that is quiet at times. The period is 100 ns. */
#include "lib/native-pages.h"
#include "lib/pages.h"
#include "lib/tap.h"
#include "run/follower.h"

#define START	5000
#define PERIOD	100
#define RING	8
#define ROOM	4

#define QUIET	PMUTAP_SAMPLE_QUIET
#define OFFLINE	PMUTAP_SAMPLE_OFFLINE
#define STOPPED	PMUTAP_SAMPLE_STOPPED

/* A sample with one event, which counts the run time. */
union sample {
	struct pmutap_sample head;
	char bytes[sizeof(struct pmutap_sample) + sizeof(__u64)];
};

static struct native_pages pages;
static struct follower follower;

static void announce(uint64_t time_ns, uint64_t run_ns, uint16_t flags)
{
	union sample sample = {
		.head = { time_ns / PERIOD, START + time_ns, run_ns, .flags = flags },
	};

	memcpy(sample.bytes + sizeof(sample.head), &run_ns, sizeof(run_ns));
	pmutap_publish_latest(&pages.unit[0], &sample.head);
}

static void tick(uint64_t time_ns, uint64_t run_ns, uint16_t flags)
{
	announce(time_ns, run_ns, flags);
	pmutap_publish_history(&pages.unit[0], (const void *)pages.unit[0].latest);
}

static void begin(void)
{
	follower_release(&follower);
	free(pages.header);
	pages = native_pages_create(1, RING);
	pages.header->flags = PMUTAP_START_TASKS;
	pages.header->period_ns = PERIOD;
	pages.header->shape.start_ns = START;
	announce(0, 0, QUIET);
	tap_require(follower_init(&follower, pages.header, 0));
}

/* Each sample is NUMBER@TIME=COUNT, with its flags after a slash and any loss before it. */
static void expect(uint64_t now_ns, const char *expected, const char *name)
{
	__u64 words[ROOM][sizeof(union sample) / sizeof(__u64)];
	uint64_t lost = follower.lost;
	char text[1024] = "", *at = text;
	size_t count;

	while ((count = follower_take(&follower, words, ROOM, START + now_ns))) {
		if (follower.lost != lost)
			at += sprintf(at, " lost:%llu", (unsigned long long)(follower.lost - lost));
		lost = follower.lost;
		for (size_t i = 0; i < count; i++) {
			const struct pmutap_sample *sample = (const void *)words[i];

			at += sprintf(at, " %llu@%llu=%llu", sample->number,
				      sample->time_ns - START, sample->value[0]);
			if (sample->flags)
				at += sprintf(at, "/%x", sample->flags);
		}
	}
	if (!tap_ok(!strcmp(text + !!*text, expected), "%s", name))
		printf("# got%s\n", text);
}

int main(void)
{
	begin();
	expect(250, "1@100=0 2@200=0", "a CPU that no task has visited has zeros up to now");
	expect(299, "", "and none for a deadline that has not passed");
	tick(503, 40, 0);
	tick(602, 40, QUIET);
	tick(901, 50, 0);
	expect(1150, "3@300=0 4@400=0 5@503=40 6@602=40 7@700=40 8@800=40 9@901=50",
	       "the times before and between its work stand still, but not those after a busy sample");
	tick(1201, 60, 0);
	tick(1301, 60, QUIET);
	tick(1550, 60, QUIET | STOPPED);
	expect(1900, "12@1201=60 13@1301=60 14@1400=60 15@1500=60 15@1550=60/1",
	       "missed ticks of a busy CPU stay missed, and nothing follows the stop");

	begin();
	tick(510, 250, 0);
	expect(510, "1@100=0 2@200=0 5@510=250", "so do those after it must have woken");

	begin();
	announce(190, 0, 0);
	expect(350, "", "a CPU that has woken gets no more zeros");

	begin();
	expect(201, "1@100=0 2@200=0", "a CPU can be seen quiet just after a deadline");
	tick(205, 7, 0);
	tick(301, 20, 0);
	expect(301, "3@301=20", "if it then publishes that deadline, the next one has the counts");

	begin();
	expect(201, "1@100=0 2@200=0", "the same can happen as it goes offline");
	announce(195, 0, QUIET | OFFLINE);
	expect(500, "2@200=0/2", "which is saved without going back in time, and ends the zeros");
	announce(730, 0, QUIET);
	expect(900, "7@730=0 8@800=0 9@900=0", "they go on once it is back");

	begin();
	for (uint64_t number = 3; number < 13; number++)
		tick(number * PERIOD, number, 0);
	expect(1200, "lost:5 6@600=6 7@700=7 8@800=8 9@900=9 10@1000=10 11@1100=11 12@1200=12",
	       "no zeros are made up in place of lost samples");

	begin();
	tap_equal(pmutap_pages_quiet_flags(pages.header), 0, "a quiet CPU lacks no flag at first");
	announce(50, 0, PMUTAP_SAMPLE_LOST_TASK | PMUTAP_SAMPLE_SMT);
	follower.quiet_flags = pmutap_pages_quiet_flags(pages.header);
	announce(0, 0, QUIET);
	expect(100, "1@100=0/8", "but its zeros are in doubt once any CPU has told of a lost task");
	return tap_done();
}
