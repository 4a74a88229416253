/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_VIEW_H
#define PMUTAP_VIEW_H

#include "measure/measurement.h"

struct pmutap_member;
struct pmutap_thread;

/* An event that counts now, and the raw value that its total stands at. */
struct pmutap_tap {
	u64 start;
	u32 source;	/* the operand of RDPMC, or an enum pmutap_kind */
	u32 event;
};

/* Those that always count come first, then those of the selected set. */
struct pmutap_taps {
	struct pmutap_tap *first;
	struct pmutap_tap *rotating;
	struct pmutap_tap *end;
};

/**
 * struct pmutap_view - one measurement on one CPU
 * @m: the measurement
 * @tasks: it counts only while one of its tasks runs
 * @active: the CPU is up and programmed, and the view is in its lists
 * @counting: the taps' start values are valid
 * @running: it is in the CPU's list of running views
 * @visited: it is active, and has been running since the rows were last read
 * @flags: the lasting PMUTAP_SAMPLE_* of this CPU
 * @next_running: link in that list
 * @successor: used during a context switch only
 * @thread: the row of the running task, if it has one
 * @since: the time that @sample's run time stands at
 * @migrations: of the tasks that arrived here
 * @hardware: taps on counters
 * @software: taps on what the kernel counts
 * @sample: the totals
 * @result: this CPU's part of a snapshot
 * @node: in the CPU's list of active views
 * @feed_node: in its list of those that publish
 * @feed: its samples in time
 */
struct pmutap_view {
	struct pmutap_measurement *m;
	bool tasks;
	bool active;
	bool counting;
	bool running;
	bool visited;
	u16 flags;
	struct pmutap_view *next_running;
	struct pmutap_member *successor;
	struct pmutap_thread *thread;
	u64 since;
	u64 migrations;
	struct pmutap_taps hardware;
	struct pmutap_taps software;
	struct pmutap_sample *sample;
	struct pmutap_sample *result;
	struct list_head node;
	struct list_head feed_node;
	struct pmutap_feed feed;
};

int pmutap_views_create(struct pmutap_measurement *m);
void pmutap_views_free(struct pmutap_measurement *m);

/*
 * On the view's CPU, with interrupts off. @task is the one that the CPU runs, or
 * is switching to. @now is CLOCK_MONOTONIC; a view in task scope ignores it.
 */
void pmutap_view_connect(struct pmutap_view *view, unsigned int type);
void pmutap_view_select(struct pmutap_view *view, u64 now);
void pmutap_view_resume(struct pmutap_view *view, struct task_struct *task, u64 now);
void pmutap_view_pause(struct pmutap_view *view, struct task_struct *task, u64 now);
void pmutap_view_update(struct pmutap_view *view, u64 now);
void pmutap_view_flag(struct pmutap_view *view, unsigned int flags);

/* These may also be called while the view is not active. */
void pmutap_view_stamp(struct pmutap_view *view, u64 now, unsigned int flags);
void pmutap_view_report(struct pmutap_view *view, u64 now, unsigned int flags);

#endif
