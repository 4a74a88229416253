/* SPDX-License-Identifier: MIT */
/* What events leave out or take in, beyond what Intel's descriptions say. */
#ifndef PMUTAP_DATA_NOTES_H
#define PMUTAP_DATA_NOTES_H

#include "data/codes.h"

#define NOTE_MAX_CODES	3

/**
 * struct event_note - one sentence for 'explain'
 * @names: the families of event names (NAMES_*) in which it holds
 * @codes: the events that it is about
 * @text: the sentence
 */
struct event_note {
	unsigned int names;
	struct pmutap_codes codes[NOTE_MAX_CODES];
	const char *text;
};

/* Ends with a row that has no text. */
extern const struct event_note event_notes[];

#endif
