/* SPDX-License-Identifier: MIT */
/* The JSON in pmutap's own files: recordings and region files. */
#ifndef PMUTAP_SAVED_STORED_H
#define PMUTAP_SAVED_STORED_H

#include <json-c/json.h>

#include "lib/value.h"

/* For reading. These accept NULL, and take a member of the wrong type for a missing one. */
struct json_object *stored_member(struct json_object *object, const char *key, enum json_type type);
const char *stored_text(struct json_object *object, const char *key, const char *absent);
size_t stored_length(struct json_object *object, const char *key);
struct json_object *stored_entry(struct json_object *object, const char *key, size_t index);

/* Returns -1 if the member is there, but is not a whole number from 0 to @max. */
int64_t stored_whole(struct json_object *object, const char *key, int64_t max, int64_t absent);

/* Gives @value the "reasons" and "details". Returns false if one of the codes is not known. */
bool stored_reasons(struct json_object *object, struct value *value);

/*
 * For writing. Each adds a member to an object or, with a NULL @key, an entry to an array.
 * They end the program if memory runs out, so that no member has to be checked.
 */
struct json_object *store(struct json_object *into, const char *key, struct json_object *value);
void store_number(struct json_object *into, const char *key, int64_t number);
void store_text(struct json_object *into, const char *key, const char *text);
void store_reasons(struct json_object *into, const struct value *value);

/* The quality and its reasons in words, for a reader that does not know the codes. */
void store_quality(struct json_object *into, const char *quality_key, const char *reason_key,
		   const struct value *value);

#endif
