// SPDX-License-Identifier: MIT
/* A process's regions: the measurement starts at the first use, and is reported at exit. */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/error.h"
#include "lib/named.h"
#include "lib/region-output.h"
#include "lib/region.h"

/* Recursive, because a signal handler may call exit(). It guards @process. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_key_t thread_key;

static struct {
	pid_t pid;	/* 0 until the first use */
	bool counting;
	bool lost_thread;	/* there was no memory for its record */
	char *error;
	struct pmutap_named named;
	struct pmutap_region_output output;
	struct pmutap_region_thread *first;
	struct pmutap_region_thread *last;
} process;

static void lock_process(void)
{
	pthread_mutex_lock(&lock);
}

static void unlock_process(void)
{
	pthread_mutex_unlock(&lock);
}

/*
 * A forked child starts afresh, and closes the parent's measurement so that it does not hold
 * the counters. The records are not freed, since other threads may have been changing them.
 */
static void reset_child(void)
{
	lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	pmutap_named_close(&process.named);
	pmutap_region_output_free(&process.output);
	free(process.error);
	memset(&process, 0, sizeof(process));
	pthread_setspecific(thread_key, NULL);
	pmutap_region_forget();
}

static void leave(void *data)
{
	struct pmutap_region_thread *thread = data;

	pmutap_region_cut_short();
	pmutap_region_forget();
	pmutap_slot_unmap(thread->slot);
	pmutap_slot_detach(thread->measurement);
}

static int hooks_error;

static void set_hooks(void)
{
	hooks_error = pthread_key_create(&thread_key, leave) ?:
		      pthread_atfork(lock_process, unlock_process, reset_child);
}

static void start(const char *events)
{
	static const struct pmutap_options options;
	int err;

	if (pmutap_region_output_init(&process.output, secure_getenv("PMUTAP_OUTPUT"))) {
		warnx("pmutap: regions are not counted: %s", pmutap_errmsg());
		return;
	}
	process.pid = getpid();
	pmutap_region_output_announce(&process.output);
	if (hooks_error)
		err = pmutap_fail(hooks_error, "cannot follow threads and forks: %m");
	else
		err = pmutap_named_parse(&process.named, events, &options) ?:
		      pmutap_named_start(&process.named, &options);
	if (err) {
		process.error = strdup(pmutap_errmsg());
		pmutap_named_close(&process.named);
	}
	process.counting = !err;
}

static struct pmutap_region_thread *add_thread(void)
{
	unsigned int nr_events = process.named.list.nr_events;
	struct pmutap_region_thread *thread;

	thread = calloc(1, sizeof(*thread) + nr_events * sizeof(thread->now[0]));
	if (!thread) {
		process.lost_thread = true;
		return NULL;
	}
	thread->measurement = process.named.measurement;
	thread->nr_events = nr_events;
	thread->tid = gettid();
	*(process.last ? &process.last->next : &process.first) = thread;
	process.last = thread;
	if (pmutap_slot_attach(thread->measurement, &thread->slot)) {
		pmutap_region_complain(thread);
		return NULL;
	}
	pthread_setspecific(thread_key, thread);
	return thread;
}

struct pmutap_region_thread *pmutap_region_join(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const char *events = secure_getenv("PMUTAP_EVENTS");
	struct pmutap_region_thread *thread;
	int cancel_state;

	if (!events || !*events)
		return NULL;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_once(&once, set_hooks);
	lock_process();
	if (!process.pid)
		start(events);
	thread = process.counting ? add_thread() : NULL;
	unlock_process();
	pthread_setcancelstate(cancel_state, NULL);
	return thread;
}

/* @running: its thread is inside the region, or was while the totals were copied. */
static uint64_t reasons_of(unsigned int flags, bool running)
{
	uint64_t reasons = running ? REASON(REGION_OPEN) : 0;

	if (flags & PMUTAP_REGION_UNREAD)
		reasons |= REASON(UNREADABLE);
	if (flags & PMUTAP_REGION_STRAY_END)
		reasons |= REASON(REGION_NOT_BEGUN);
	if (flags & PMUTAP_REGION_CUT_SHORT)
		reasons |= REASON(REGION_NOT_ENDED);
	return reasons;
}

static void report_region(const struct pmutap_region *region, struct pmutap_region_count *count)
{
	const struct pmutap_list *list = &process.named.list;
	uint64_t totals[PMUTAP_MAX_SLOT_EVENTS], reasons;
	unsigned int flags;
	bool running;

	count->region = region->name;
	count->calls = pmutap_load_acquire(&region->calls);
	running = pmutap_load_acquire(&region->depth);
	flags = pmutap_load_acquire(&region->flags);
	for (unsigned int i = 0; i < list->nr_events; i++)
		totals[i] = pmutap_load_acquire(&region->total[i]);
	running |= pmutap_load_acquire(&region->calls) != count->calls;
	/* Without any flag, the thread has made the record and is about to begin the region. */
	reasons = reasons_of(flags, running || !flags);

	for (unsigned int i = 0; i < list->nr_events; i++) {
		count->event = list->events[i].label;
		count->value = pmutap_named_judge(&process.named, i, totals[i], reasons);
		/* After a failed read the total is garbage. */
		if (flags & PMUTAP_REGION_UNREAD || !(flags & PMUTAP_REGION_ENDED))
			count->value.known = false;
		pmutap_region_output_count(&process.output, count);
	}
}

static int report(void)
{
	const struct pmutap_region_thread *thread;
	struct pmutap_region_count count = {};
	int err = pmutap_region_output_open(&process.output);

	if (err)
		return err;
	if (process.error)
		pmutap_region_output_error(&process.output, process.error);
	if (process.lost_thread)
		pmutap_region_output_error(&process.output, "a thread was not counted: out of memory");
	for (thread = process.first; thread; thread = thread->next, count.thread++) {
		const struct pmutap_region *region = pmutap_load_acquire(&thread->first);
		const char *error = pmutap_load_acquire(&thread->error);

		count.tid = thread->tid;
		for (; region; region = pmutap_load_acquire(&region->next))
			report_region(region, &count);
		if (error)
			pmutap_region_output_error(&process.output, error);
	}
	return pmutap_region_output_close(&process.output);
}

/*
 * Runs after the program's atexit() handlers and destructors, which may use regions. The
 * device stays open, because other threads may be about to execute RDPMC.
 */
static __attribute__((destructor(101))) void report_at_exit(void)
{
	if (process.pid != getpid())
		return;
	lock_process();
	if (process.counting) {
		process.counting = false;
		pmutap_region_cut_short();
		/* The module checks at the stop that the counters are still ours. */
		pmutap_measurement_stop(process.named.measurement);
		pmutap_named_check(&process.named);
	}
	/* A mistyped path or a full disk must not cost the counts of a long run. */
	if (report() && process.output.path) {
		warnx("pmutap: %s; they follow here", pmutap_errmsg());
		pmutap_region_output_use_stderr(&process.output);
		report();
	}
	unlock_process();
}
