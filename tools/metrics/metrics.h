/* SPDX-License-Identifier: MIT */
/*
 * The quantities behind the views, and the event that counts each of them on each
 * CPU generation. The events are raw codes, so they need no catalogue.
 *
 *	struct metric_event event;
 *
 *	for (type = 0; type < machine->info.nr_types; type++)
 *		if (!metrics_event(machine, type, METRIC_L3_MISSES, &event))
 *			pmutap_list_parse(&list, event.text);
 */
#ifndef PMUTAP_METRICS_METRICS_H
#define PMUTAP_METRICS_METRICS_H

#include "events/cpu.h"

enum metric_term {
	METRIC_INSTRUCTIONS,

	/* Retired loads, by where they found their line. Prefetches are not among them. */
	METRIC_L1_HITS,
	METRIC_L1_MISSES,
	METRIC_L2_HITS,
	METRIC_L2_MISSES,
	METRIC_L3_HITS,
	METRIC_L3_SNOOPED_HITS,	/* before Skylake, where METRIC_L3_HITS leaves them out */
	METRIC_L3_MISSES,

	/* Lines that a core got from DRAM: for loads, stores, code and its prefetchers. */
	METRIC_DRAM_READS,	/* from any node */
	METRIC_LOCAL_READS,	/* from its own node; only servers count this and the rest */
	METRIC_CLUSTER_READS,	/* from another node of its socket; from Ice Lake on */
	METRIC_REMOTE_READS,	/* from another socket; before Ice Lake, any other node */
	METRIC_REMOTE_RFOS,	/* those that it fetched in order to write to them */
	METRIC_NR_TERMS
};

/**
 * struct metric_event - how one core type counts a term
 * @text: one event, as for "stat -e". Its label is the term's name, followed on a
 *	hybrid CPU by a dot and the core type, as in "l3-misses.cpu_atom".
 * @caveat: NULL, or a constant sentence to show beside the count
 * @offcore: it takes one of the two offcore MSRs
 */
struct metric_event {
	char text[128];
	const char *caveat;
	bool offcore;
};

/* Such as "l3-misses". */
const char *metrics_term_name(enum metric_term term);

/*
 * Fills @event for entry @type of machine->info.type and returns NULL, or returns a
 * constant text that says why no single event of that core counts @term.
 */
const char *metrics_event(const struct pmutap_machine *machine, unsigned int type,
			  enum metric_term term, struct metric_event *event);

/* A sum of terms that have events, each with the sign 1 or -1. An empty sum is zero. */
struct metric_formula {
	unsigned int nr_parts;
	struct metric_part {
		enum metric_term term;
		int sign;
	} part[3];
};

/*
 * As metrics_event(), but also for terms that follow from others: the misses of one level
 * are the hits and misses of the next. Here METRIC_L3_HITS includes the snooped hits.
 */
const char *metrics_formula(const struct pmutap_machine *machine, unsigned int type,
			    enum metric_term term, struct metric_formula *formula);

#endif
