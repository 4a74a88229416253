// SPDX-License-Identifier: MIT
#include <err.h>
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/generate/generate.h"
#include "events/text.h"

static const char notice[] =
	"The data in this file is Copyright (c) Intel Corporation. All rights reserved.\n"
	"It comes from https://github.com/intel/perfmon, directly or through Linux, and is\n"
	"used under the BSD 3-Clause License that stands there.\n";

static int by_name(const void *left, const void *right)
{
	const char *a = ((const struct event *)left)->text[PMUTAP_STRING_NAME];
	const char *b = ((const struct event *)right)->text[PMUTAP_STRING_NAME];

	return pmutap_name_compare(a, b) ?: strcmp(a, b);
}

static int by_name_and_role(const void *left, const void *right)
{
	const struct listed_metric *a = left, *b = right;

	return pmutap_name_compare(a->text[PMUTAP_METRIC_NAME], b->text[PMUTAP_METRIC_NAME]) ?:
	       (int)a->entry.role - (int)b->entry.role ?:
	       strcmp(a->text[PMUTAP_METRIC_FORMULA], b->text[PMUTAP_METRIC_FORMULA]);
}

/* Ends a stream in memory at a multiple of 8 bytes. */
static void finish(FILE *stream)
{
	while (ftell(stream) % 8)
		fputc('\0', stream);
	if (ferror(stream) || fclose(stream))
		allocated(NULL);
}

/* Returns the offset of @text in the table. Equal strings are stored once. */
static size_t store(FILE *stream, struct json_object *offsets, const char *text)
{
	size_t offset = json_object_get_int64(json_object_object_get(offsets, text));

	if (!offset) {
		offset = ftell(stream);
		fwrite(text, 1, strlen(text) + 1, stream);
		json_object_object_add(offsets, text, allocated(json_object_new_int64(offset)));
	}
	return offset;
}

/* Each of the @nr @rows is an entry of this @shape, and then a pointer to each of its strings. */
static struct table pack(void *rows, size_t nr, struct pmutap_entry_shape shape)
{
	const size_t row_size = shape.size + shape.nr_strings * sizeof(char *);
	struct json_object *offsets = allocated(json_object_new_object());
	struct table table = { .nr_entries = nr };
	FILE *stream = allocated(open_memstream(&table.data, &table.size));

	fseek(stream, nr * shape.size, SEEK_SET);
	for (size_t i = 0; i < nr; i++) {
		__u32 *string = rows + i * row_size + shape.strings_at;
		char **text = rows + i * row_size + shape.size;

		for (unsigned int which = 0; which < shape.nr_strings; which++) {
			string[which] = store(stream, offsets, text[which]) - i * shape.size;
			free(text[which]);
		}
	}
	finish(stream);
	for (size_t i = 0; i < nr; i++)
		memcpy(table.data + i * shape.size, rows + i * row_size, shape.size);

	json_object_put(offsets);
	free(rows);
	return table;
}

struct table pack_table(struct events *events)
{
	qsort(events->event, events->nr, sizeof(*events->event), by_name);
	return pack(events->event, events->nr, PMUTAP_SHAPE_OF(struct pmutap_entry));
}

struct table pack_metrics(struct listed_metrics *metrics)
{
	qsort(metrics->metric, metrics->nr, sizeof(*metrics->metric), by_name_and_role);
	return pack(metrics->metric, metrics->nr, PMUTAP_SHAPE_OF(struct pmutap_metric_entry));
}

static struct pmutap_file_header *pack_index(const struct contents *contents)
{
	size_t maps_size = contents->nr_maps * sizeof(*contents->maps);
	size_t size = roundup(sizeof(struct pmutap_file_header) + maps_size + sizeof(notice) +
			      contents->nr_tables * sizeof(struct pmutap_file_table), 8);
	struct pmutap_file_header *header = allocated(calloc(1, size));
	struct pmutap_file_table *place = mempcpy(header + 1, contents->maps, maps_size);
	size_t offset = size;

	for (size_t i = 0; i < contents->nr_tables; i++) {
		const struct table *table = &contents->tables[i];

		*place++ = (struct pmutap_file_table){
			.checksum = pmutap_catalogue_checksum(table->data, table->size),
			.offset = offset,
			.size = table->size,
			.nr_entries = table->nr_entries,
		};
		offset += table->size;
	}
	if (offset > UINT32_MAX)
		errx(1, "the event lists are too large: a catalogue holds 4 GiB");
	memcpy(place, notice, sizeof(notice));

	memcpy(header->magic, PMUTAP_CATALOGUE_MAGIC, sizeof(header->magic));
	header->file_size = offset;
	header->index_size = size;
	header->nr_maps = contents->nr_maps;
	header->nr_tables = contents->nr_tables;
	header->checksum = pmutap_index_checksum(header);
	return header;
}

void write_catalogue(const struct contents *contents, const char *path)
{
	struct pmutap_file_header *header = pack_index(contents);
	FILE *file = fopen(path, "w");

	if (!file)
		err(1, "cannot create %s", path);
	fwrite(header, 1, header->index_size, file);
	for (size_t i = 0; i < contents->nr_tables; i++)
		fwrite(contents->tables[i].data, 1, contents->tables[i].size, file);
	if (ferror(file) || fclose(file))
		err(1, "cannot write %s", path);
	free(header);
}
