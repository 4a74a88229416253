// SPDX-License-Identifier: MIT
#include <err.h>
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>

#include "saved/region-file.h"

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

static bool parse_quality(const char *name, enum pmutap_quality *quality)
{
	for (*quality = PMUTAP_EXACT; name && *quality <= PMUTAP_UNAVAILABLE; ++*quality)
		if (!strcmp(name, pmutap_quality_name(*quality)))
			return true;
	return false;
}

static bool parse_count(struct json_object *object, struct pmutap_region_count *count)
{
	int64_t thread = number(object, "thread"), tid = number(object, "tid");
	int64_t calls = number(object, "calls"), value = number(object, "value");

	*count = (struct pmutap_region_count){
		.thread = thread,
		.tid = tid,
		.region = text(object, "region"),
		.calls = calls,
		.event = text(object, "event"),
		.value = value < 0 ? 0 : value,
		.reason = text(object, "reason"),
	};
	return thread >= 0 && tid >= 0 && count->region && calls >= 0 && count->event &&
	       parse_quality(text(object, "quality"), &count->quality) &&
	       (value >= 0 || count->quality == PMUTAP_UNAVAILABLE);
}

static bool parse_line(struct json_object *object, struct region_line *line)
{
	*line = (struct region_line){
		.host = text(object, "host"),
		.rank = number(object, "rank"),
		.pid = number(object, "pid"),
		.error = text(object, "error"),
	};
	return number(object, "version") == PMUTAP_REGION_FILE_VERSION && line->host &&
	       line->pid >= 0 && (line->error || parse_count(object, &line->count));
}

int region_file_read(const char *path, int (*take)(const struct region_line *line, void *data),
		     void *data)
{
	FILE *file = fopen(path, "re");
	size_t room = 0, line_number = 0;
	char *buffer = NULL;
	int result = 0;

	while (file && !result && getline(&buffer, &room, file) > 0) {
		struct json_object *object = json_tokener_parse(buffer);
		struct region_line line;

		line_number++;
		if (parse_line(object, &line)) {
			result = take(&line, data);
		} else {
			warnx("%s:%zu: not a line of region counts in format %d; it was cut short, or comes from another release of libpmutap",
			      path, line_number, PMUTAP_REGION_FILE_VERSION);
			result = -EINVAL;
		}
		json_object_put(object);
	}
	if (!file || ferror(file)) {
		result = -errno;
		warn("cannot read %s", path);
	}
	free(buffer);
	if (file)
		fclose(file);
	return result;
}
