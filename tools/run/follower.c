// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "events/util.h"
#include "run/follower.h"

/* The states in which the ring gets no samples. */
#define AT_REST	(PMUTAP_SAMPLE_OFFLINE | PMUTAP_SAMPLE_QUIET)

bool follower_init(struct follower *follower, const struct pmutap_header *pages,
		   unsigned int instance)
{
	bool cpu = instance < pages->shape.nr_cpus;

	*follower = (struct follower){
		.pages = pages,
		.cursor = cpu ? pmutap_cursor_cpu(pages, instance) :
				pmutap_cursor_socket(pages, instance - pages->shape.nr_cpus),
		.tasks = cpu && pages->flags & PMUTAP_START_TASKS,
	};
	follower->last = calloc(1, follower->cursor.sample_size);
	follower->ahead = calloc(1, follower->cursor.sample_size);
	if (!follower->last || !follower->ahead)
		return false;
	follower->last->time_ns = pages->shape.start_ns;
	follower->last->flags = follower->tasks ? PMUTAP_SAMPLE_QUIET : 0;
	return true;
}

void follower_release(struct follower *follower)
{
	free(follower->last);
	free(follower->ahead);
}

/* The last deadline that has passed at @time_ns. */
static uint64_t number_at(const struct pmutap_header *pages, uint64_t time_ns)
{
	return (MAX(time_ns, pages->shape.start_ns) - pages->shape.start_ns) / pages->period_ns;
}

/*
 * Reads the latest sample into @follower->ahead, and returns whether the CPU is at rest. The ring
 * must still be empty after that, so that the samples stay in order.
 */
static bool read_rest(struct follower *follower)
{
	const struct pmutap_cursor *cursor = &follower->cursor;
	struct pmutap_sample *latest = follower->ahead;

	return !pmutap_unit_read(cursor->unit, follower->pages->latest_offset, cursor->sample_size,
				 latest) &&
	       latest->flags & AT_REST && !(latest->flags & PMUTAP_SAMPLE_STOPPED) &&
	       pmutap_load_acquire(&cursor->unit->head) == cursor->next;
}

static bool ahead_is_news(const struct follower *follower)
{
	return follower->ahead->flags != follower->last->flags ||
	       follower->ahead->run_ns != follower->last->run_ns;
}

/* A CPU that wakes just before a deadline can publish it after it got an unchanged sample. */
static bool ahead_is_overtaken(const struct follower *follower)
{
	return follower->ahead->number <= follower->last->number &&
	       !(follower->ahead->flags & PMUTAP_SAMPLE_STOPPED);
}

/*
 * The CPU has woken, and the sample does not say when. It was quiet at most until its run time
 * must have begun; any deadline after that was missed.
 */
static uint64_t find_waking(const struct follower *follower)
{
	const struct pmutap_sample *ahead = follower->ahead;
	uint64_t run_ns = ahead->run_ns - follower->last->run_ns;

	return number_at(follower->pages, ahead->time_ns - MIN(run_ns, ahead->time_ns));
}

static void look_ahead(struct follower *follower, uint64_t now_ns)
{
	const struct pmutap_sample *ahead = follower->ahead;
	uint64_t lost = follower->cursor.lost;

	/* Samples hold totals, so the counts of one that is skipped come with the next. */
	do
		follower->has_ahead = pmutap_cursor_drain(&follower->cursor, follower->ahead, 1);
	while (follower->has_ahead && ahead_is_overtaken(follower));
	follower->after_loss |= follower->cursor.lost != lost;

	if (follower->has_ahead) {
		follower->quiet_until = find_waking(follower);
		/* The final sample follows the deadline whose number it has. */
		if (!(ahead->flags & PMUTAP_SAMPLE_STOPPED))
			follower->quiet_until = MIN(follower->quiet_until, ahead->number - 1);
	} else if (read_rest(follower)) {
		follower->has_ahead = ahead_is_news(follower);
		follower->quiet_until = follower->has_ahead ? find_waking(follower) :
							      number_at(follower->pages, now_ns);
	}
}

static bool is_still_quiet(const struct follower *follower)
{
	return (follower->last->flags & AT_REST) == PMUTAP_SAMPLE_QUIET && !follower->after_loss &&
	       follower->last->number < follower->quiet_until;
}

bool follower_is_behind(const struct follower *follower, uint64_t now_ns)
{
	return is_still_quiet(follower) && follower->last->time_ns < now_ns;
}

static void take_ahead(struct follower *follower)
{
	struct pmutap_sample *last = follower->last, *ahead = follower->ahead;

	/* The module can have read its clock before the last unchanged sample was made. */
	ahead->number = MAX(ahead->number, last->number);
	ahead->time_ns = MAX(ahead->time_ns, last->time_ns);
	/* Nobody knows at which deadlines the CPU was quiet, so the samples of all are lost. */
	if (follower->after_loss && ahead->number > last->number)
		follower->lost += ahead->number - last->number - 1;
	follower->last = ahead;
	follower->ahead = last;
	follower->has_ahead = false;
	follower->after_loss = false;
	follower->quiet_until = 0;
}

/* For speed: takes in one go what a busy CPU has published before it went quiet or lost any. */
static size_t take_busy(struct follower *follower, char *samples, size_t room)
{
	struct pmutap_cursor cursor = follower->cursor;
	size_t size = cursor.sample_size, nr, count = 0;

	if (follower->has_ahead || follower->after_loss || follower->last->flags & AT_REST)
		return 0;
	nr = pmutap_cursor_drain(&cursor, samples, room);
	if (cursor.lost != follower->cursor.lost)
		return 0;
	while (count < nr && !(((struct pmutap_sample *)(samples + count * size))->flags & AT_REST))
		count++;
	if (count)
		memcpy(follower->last, samples + (count - 1) * size, size);
	follower->cursor.next += count;
	return count;
}

static size_t take_of_tasks(struct follower *follower, char *samples, size_t room, uint64_t now_ns)
{
	const struct pmutap_header *pages = follower->pages;
	size_t size = follower->cursor.sample_size, count = take_busy(follower, samples, room);

	for (samples += count * size; count < room; count++, samples += size) {
		struct pmutap_sample *sample = (void *)samples;

		if (!follower->has_ahead && !is_still_quiet(follower))
			look_ahead(follower, now_ns);
		if (is_still_quiet(follower)) {
			follower->last->number++;
			follower->last->time_ns = pages->shape.start_ns +
						  follower->last->number * pages->period_ns;
		} else if (follower->has_ahead && !(follower->after_loss && count)) {
			take_ahead(follower);
		} else {
			break;
		}
		pmutap_sample_copy(samples, (const char *)follower->last, size);
		if (sample->flags & PMUTAP_SAMPLE_QUIET)
			sample->flags = (sample->flags & ~PMUTAP_SAMPLE_QUIET) | follower->quiet_flags;
	}
	return count;
}

size_t follower_take(struct follower *follower, void *samples, size_t room, uint64_t now_ns)
{
	size_t size = follower->cursor.sample_size, count;
	char *end;

	if (follower->tasks)
		return take_of_tasks(follower, samples, room, now_ns);
	count = pmutap_cursor_drain(&follower->cursor, samples, room);
	end = (char *)samples + count * size;
	if (count) {
		follower->lost = follower->cursor.lost;
		memcpy(follower->last, end - size, size);
	}
	if (count == room || !read_rest(follower) || !ahead_is_news(follower))
		return count;
	take_ahead(follower);
	memcpy(end, follower->last, size);
	return count + 1;
}
