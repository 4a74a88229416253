// SPDX-License-Identifier: MIT
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/error.h"
#include "saved/region-file.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

struct reader {
	struct json_tokener *tokener;
	int (*take)(const struct region_line *line, void *data);
	void *data;
	size_t line_number;
	size_t first_damaged;	/* a line number, or 0 */
};

static struct json_object *member(struct json_object *object, const char *key, enum json_type type)
{
	struct json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

static const char *text(struct json_object *object, const char *key)
{
	return json_object_get_string(member(object, key, json_type_string));
}

/* -1 if it is missing or null. */
static int64_t number(struct json_object *object, const char *key)
{
	struct json_object *value = member(object, key, json_type_int);

	return value ? json_object_get_int64(value) : -1;
}

/* json-c turns a larger number into the largest one, so that must be found in the line. */
static bool parse_number(struct json_object *object, const char *source, struct value *value)
{
	uint64_t count = json_object_get_uint64(member(object, "value", json_type_int));

	*value = value_exact(count);
	return number(object, "value") >= 0 &&
	       (count < UINT64_MAX || strstr(source, "18446744073709551615"));
}

/* Returns false if there is a code that this release does not know. */
static bool parse_codes(struct json_object *codes, struct value *value)
{
	bool all_known = true;

	for (size_t i = 0; codes && i < json_object_array_length(codes); i++) {
		const char *code = json_object_get_string(json_object_array_get_idx(codes, i));
		uint64_t reason = code ? pmutap_reasons_find(code) : 0;

		value->reasons |= reason;
		all_known &= reason != 0;
	}
	return all_known;
}

static bool parse_value(struct json_object *object, const char *source, struct value *value)
{
	const char *name = text(object, "quality"), *why = text(object, "reason");
	enum pmutap_quality quality;
	bool all_known;
	uint64_t flaws;

	if (!name || !pmutap_quality_parse(name, &quality))
		return false;
	if (quality == PMUTAP_UNAVAILABLE)
		*value = (struct value){};
	else if (!parse_number(object, source, value))
		return false;
	all_known = parse_codes(member(object, "reasons", json_type_array), value);
	flaws = value->reasons & REASONS_FLAWS;
	/* Where the codes do not account for the quality, the line's own words stand for them. */
	if (!all_known || !flaws || value_quality(value) < quality)
		pmutap_value_restore(value, quality, why);
	else if (!(flaws & (flaws - 1)))
		pmutap_value_explain(value, pmutap_reasons_gravest(flaws), why);
	return true;
}

static bool parse_count(struct json_object *object, const char *source,
			struct pmutap_region_count *count)
{
	int64_t thread = number(object, "thread"), tid = number(object, "tid");

	*count = (struct pmutap_region_count){
		.thread = thread,
		.tid = tid,
		.region = text(object, "region"),
		.calls = json_object_get_uint64(member(object, "calls", json_type_int)),
		.event = text(object, "event"),
	};
	return thread >= 0 && tid >= 0 && count->region && number(object, "calls") >= 0 &&
	       count->event && parse_value(object, source, &count->value);
}

static bool parse_line(struct json_object *object, const char *source, struct region_line *line)
{
	const char *state = text(object, "state") ?: "";

	*line = (struct region_line){
		.host = text(object, "host"),
		.rank = number(object, "rank"),
		.pid = number(object, "pid"),
		.error = text(object, "error"),
	};
	if (line->rank < 0 && json_object_object_get(object, "rank"))
		return false;
	if (number(object, "version") != PMUTAP_REGION_FILE_VERSION || !line->host || line->pid < 0)
		return false;
	if (line->error)
		line->kind = REGION_LINE_ERROR;
	else if (!strcmp(state, PMUTAP_REGION_ANNOUNCED))
		line->kind = REGION_LINE_ANNOUNCED;
	else if (!strcmp(state, PMUTAP_REGION_REPORTED))
		line->kind = REGION_LINE_REPORTED;
	return line->kind != REGION_LINE_COUNT || parse_count(object, source, &line->count);
}

static void note_damage(struct reader *reader)
{
	if (!reader->first_damaged)
		reader->first_damaged = reader->line_number;
}

static int read_line(struct reader *reader, const char *source, size_t size)
{
	const char *last_zero = memrchr(source, '\0', size);
	struct json_object *object;
	struct region_line line;
	int err = 0;

	reader->line_number++;
	/* A zero byte stands for lines that could not be written. A whole one may follow it. */
	if (last_zero) {
		note_damage(reader);
		source = last_zero + 1;
	}
	if (!strncmp(source, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		source += strlen(BYTE_ORDER_MARK);
	if (!source[strspn(source, " \t\r\n")])
		return 0;
	json_tokener_reset(reader->tokener);
	object = json_tokener_parse_ex(reader->tokener, source, -1);
	if (parse_line(object, source, &line))
		err = reader->take(&line, reader->data);
	else
		note_damage(reader);
	json_object_put(object);
	return err;
}

static int read_lines(struct reader *reader, FILE *file, const char *path)
{
	char *buffer = NULL;
	size_t room = 0;
	ssize_t size;
	int err = 0;

	while (!err && (size = getline(&buffer, &room, file)) > 0)
		err = read_line(reader, buffer, size);
	if (!err && !feof(file))
		err = pmutap_fail(errno, "cannot read %s: %m", path);
	free(buffer);
	if (!err && reader->first_damaged)
		return pmutap_fail(EINVAL,
				   "%s:%zu: not one whole JSON object of region counts in format %d; it was edited, or the disk may have been full",
				   path, reader->first_damaged, PMUTAP_REGION_FILE_VERSION);
	return err;
}

int region_file_read(const char *path, int (*take)(const struct region_line *line, void *data),
		     void *data)
{
	struct reader reader = { .take = take, .data = data };
	FILE *file = fopen(path, "re");
	int err;

	if (!file)
		return pmutap_fail(errno, "cannot read %s: %m", path);
	reader.tokener = json_tokener_new();
	if (reader.tokener) {
		/* Otherwise json-c ignores whatever follows the first object of a line. */
		json_tokener_set_flags(reader.tokener, JSON_TOKENER_STRICT);
		err = read_lines(&reader, file, path);
		json_tokener_free(reader.tokener);
	} else {
		err = pmutap_fail_memory();
	}
	fclose(file);
	return err;
}
