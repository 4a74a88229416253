/* SPDX-License-Identifier: MIT */
/* The catalogue's generator. Any error ends it, with a message. */
#ifndef PMUTAP_GENERATE_H
#define PMUTAP_GENERATE_H

#include "events/catalogue.h"

/* An event before its strings have a place in the file. */
struct event {
	struct pmutap_entry entry;
	char *text[PMUTAP_NR_STRINGS];
};

struct events {
	struct event *event;
	size_t nr;
};

/* A table as it goes into the file. */
struct table {
	char *data;
	size_t size;
	size_t nr_entries;
};

struct contents {
	struct pmutap_file_map *maps;
	size_t nr_maps;
	struct table tables[PMUTAP_MAX_TABLES];
	size_t nr_tables;
};

/* Returns @memory, the result of an allocation, unless it is NULL. */
void *allocated(void *memory);

/* Adds the core events of a JSON file to @by_role: to @role, unless they name their own. */
void read_events(const char *path, enum pmutap_role role, struct events by_role[PMUTAP_NR_ROLES]);

/* Replaces the encodings that Intel has since changed. @cpu is the name of a model. */
void correct_events(const char *cpu, enum pmutap_role role, struct events *events);

/* Consumes @events. */
struct table pack_table(struct events *events);

void write_catalogue(const struct contents *contents, const char *path);

#endif
