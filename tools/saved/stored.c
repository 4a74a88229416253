// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdlib.h>

#include "events/text.h"
#include "saved/stored.h"

#define EXIT_NO_MEMORY	3

struct json_object *stored_member(struct json_object *object, const char *key, enum json_type type)
{
	struct json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

const char *stored_text(struct json_object *object, const char *key, const char *absent)
{
	return json_object_get_string(stored_member(object, key, json_type_string)) ?: absent;
}

size_t stored_length(struct json_object *object, const char *key)
{
	struct json_object *array = stored_member(object, key, json_type_array);

	return array ? json_object_array_length(array) : 0;
}

struct json_object *stored_entry(struct json_object *object, const char *key, size_t index)
{
	struct json_object *array = stored_member(object, key, json_type_array);

	return array ? json_object_array_get_idx(array, index) : NULL;
}

int64_t stored_whole(struct json_object *object, const char *key, int64_t max, int64_t absent)
{
	struct json_object *value = json_object_object_get(object, key);
	int64_t number = json_object_get_int64(value);

	if (!value)
		return absent;
	if (!json_object_is_type(value, json_type_int) || number < 0 || number > max)
		return -1;
	return number;
}

bool stored_reasons(struct json_object *object, struct value *value)
{
	struct json_object *details = stored_member(object, "details", json_type_object);
	bool all_known = true;

	for (size_t i = 0; i < stored_length(object, "reasons"); i++) {
		const char *code = json_object_get_string(stored_entry(object, "reasons", i)) ?: "";
		uint64_t reason = pmutap_reasons_find(code);

		if (reason)
			pmutap_value_explain(value, pmutap_reasons_gravest(reason),
					     stored_text(details, code, NULL));
		else
			all_known = false;
	}
	return all_known;
}

struct json_object *store(struct json_object *into, const char *key, struct json_object *value)
{
	if (!into || !value ||
	    (key ? json_object_object_add(into, key, value) : json_object_array_add(into, value)))
		errx(EXIT_NO_MEMORY, "out of memory");
	return value;
}

void store_number(struct json_object *into, const char *key, int64_t number)
{
	store(into, key, json_object_new_int64(number));
}

/* json-c copies bytes that are not UTF-8, so they become U+FFFD here. */
void store_text(struct json_object *into, const char *key, const char *text)
{
	static const char replacement[] = "\xef\xbf\xbd";
	char *valid = malloc(strlen(text) * strlen(replacement) + 1), *at = valid;

	while (valid && *text) {
		size_t length = pmutap_utf8_length((const unsigned char *)text);

		at = length ? mempcpy(at, text, length) : stpcpy(at, replacement);
		text += length ?: 1;
	}
	store(into, key, valid ? json_object_new_string_len(valid, at - valid) : NULL);
	free(valid);
}

void store_reasons(struct json_object *into, const struct value *value)
{
	struct json_object *codes = store(into, "reasons", json_object_new_array());

	for_each_reason(reason, value->reasons)
		store_text(codes, NULL, pmutap_reasons[reason].code);
	if (value->detail)
		store_text(store(into, "details", json_object_new_object()),
			   pmutap_reasons[value->detail_of].code, value->detail);
}

void store_quality(struct json_object *into, const char *quality_key, const char *reason_key,
		   const struct value *value)
{
	char buffer[VALUE_TEXT_SIZE];
	const char *text = pmutap_value_describe(value, UINT64_MAX, buffer);

	store_text(into, quality_key, pmutap_quality_name(value_quality(value)));
	if (text)
		store_text(into, reason_key, text);
}
