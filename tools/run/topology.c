// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/error.h"
#include "run/topology.h"

#define CPUS		"/sys/devices/system/cpu"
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

static bool read_line(const char *path, char *line, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, line, size);
	close(fd);
	if (length <= 0)
		return false;
	line[length - 1] = '\0';
	return true;
}

static bool read_topology(unsigned int cpu, const char *name, char *line, size_t size)
{
	char path[96];

	snprintf(path, sizeof(path), CPUS "/cpu%u/topology/%s", cpu, name);
	return read_line(path, line, size);
}

int topology_online(struct cpu_mask *mask)
{
	char line[LIST_SIZE];

	if (!read_line(CPUS "/online", line, sizeof(line)) || !cpu_mask_parse(mask, line))
		return pmutap_fail(ENODEV, "cannot read " CPUS "/online; mount sysfs on /sys");
	return 0;
}

int topology_id(unsigned int cpu, const char *name)
{
	char line[16];

	return read_topology(cpu, name, line, sizeof(line)) ? atoi(line) : 0;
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

		if (!read_topology(cpu, "thread_siblings_list", line, sizeof(line)) ||
		    !cpu_mask_parse(&siblings, line))
			continue;
		for_each_cpu(sibling, &siblings)
			if (!cpu_mask_has(mask, sibling))
				return false;
	}
	return true;
}
