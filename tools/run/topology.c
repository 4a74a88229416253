// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/error.h"
#include "run/file.h"
#include "run/topology.h"

#define CPUS		"/sys/devices/system/cpu"
#define CACHE		CPUS "/cpu%u/cache/index%d/"
#define LIST_SIZE	(3 * TOPOLOGY_MAX_CPUS)

unsigned int cpu_mask_next(const struct cpu_mask *mask, unsigned int cpu)
{
	for (; cpu < TOPOLOGY_MAX_CPUS; cpu = (cpu | 63) + 1) {
		uint64_t rest = mask->word[cpu / 64] >> cpu % 64;

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return TOPOLOGY_MAX_CPUS;
}

static bool parse_cpu(const char **text, unsigned long *cpu)
{
	if (!isdigit((unsigned char)**text))
		return false;
	*cpu = strtoul(*text, (char **)text, 10);
	return *cpu < TOPOLOGY_MAX_CPUS;
}

bool cpu_mask_parse(struct cpu_mask *mask, const char *text)
{
	memset(mask, 0, sizeof(*mask));
	do {
		unsigned long first, last;

		if (!parse_cpu(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!parse_cpu(&text, &last) || last < first)
				return false;
		}
		for (; first <= last; first++)
			cpu_mask_add(mask, first);
	} while (*text++ == ',');
	return !text[-1];
}

static bool parse_line(struct cpu_mask *mask, char *line)
{
	line[strcspn(line, "\n")] = '\0';
	return cpu_mask_parse(mask, line);
}

int topology_online(struct cpu_mask *mask)
{
	char line[LIST_SIZE];

	file_read(line, sizeof(line), CPUS "/online");
	if (!parse_line(mask, line))
		return pmutap_fail(ENODEV, "cannot read " CPUS "/online; mount sysfs on /sys");
	return 0;
}

static int read_id(unsigned int cpu, const char *name)
{
	char line[16];

	file_read(line, sizeof(line), CPUS "/cpu%u/topology/%s", cpu, name);
	return atoi(line);
}

int topology_socket(unsigned int cpu)
{
	return read_id(cpu, "physical_package_id");
}

int topology_die(unsigned int cpu)
{
	return read_id(cpu, "die_id");
}

int topology_core(unsigned int cpu)
{
	return read_id(cpu, "core_id");
}

int topology_node(unsigned int cpu)
{
	struct dirent *entry;
	char path[64];
	int node = 0;
	DIR *dir;

	snprintf(path, sizeof(path), CPUS "/cpu%u", cpu);
	dir = opendir(path);
	if (!dir)
		return 0;
	while ((entry = readdir(dir)))
		if (sscanf(entry->d_name, "node%d", &node) == 1)
			break;
	closedir(dir);
	return node;
}

bool topology_whole_cores(const struct cpu_mask *mask)
{
	for_each_cpu(cpu, mask) {
		struct cpu_mask siblings;
		char line[64];

		file_read(line, sizeof(line), CPUS "/cpu%u/topology/thread_siblings_list", cpu);
		if (!parse_line(&siblings, line))
			continue;
		for_each_cpu(sibling, &siblings)
			if (!cpu_mask_has(mask, sibling))
				return false;
	}
	return true;
}

static unsigned int count_sockets(void)
{
	struct cpu_mask online;
	int last = 0;

	if (!topology_online(&online))
		for_each_cpu(cpu, &online)
			last = MAX(last, topology_socket(cpu));
	return last + 1;
}

/* A node keeps its links to CPUs that are offline. */
bool topology_has_clusters(unsigned int nr_sockets)
{
	unsigned int nodes = 0;
	glob_t links;

	if (glob("/sys/devices/system/node/node*/cpu[0-9]*", 0, NULL, &links))
		return false;
	for (size_t i = 0; i < links.gl_pathc; i++) {
		const char *path = links.gl_pathv[i];

		nodes += !i || strncmp(path, links.gl_pathv[i - 1], strrchr(path, '/') + 1 - path);
	}
	globfree(&links);
	return nodes > (nr_sockets ?: count_sockets());
}

size_t topology_cache_size(unsigned int cpu, int level)
{
	char text[32];

	for (int index = 0; file_read(text, sizeof(text), CACHE "level", cpu, index) > 0; index++) {
		if (atoi(text) != level)
			continue;
		file_read(text, sizeof(text), CACHE "type", cpu, index);
		if (*text != 'I' && file_read(text, sizeof(text), CACHE "size", cpu, index) > 0)
			return strtoul(text, NULL, 10) * 1024;
	}
	return 0;
}
