// SPDX-License-Identifier: MIT
/*
 * The owner of a group keeps a lock on its directory, so one that can be locked is a
 * leftover. Groups are made and swept under the lock on resctrl's root that the kernel's
 * manual asks of all its users.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/mount.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/error.h"
#include "events/file.h"
#include "run/janitor.h"
#include "run/resctrl.h"

#define ROOT		"/sys/fs/resctrl"
#define TEXT_SIZE	4096
#define GROUP_SIZE	512

struct resctrl_group {
	char root[32];
	char path[GROUP_SIZE];
	int mount_fd, lock_fd;
	bool made;
	struct janitor *janitor;
	uint64_t usable_ways;	/* as a mask */
};

static int open_in(const char *directory, const char *name, int flags)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	return open(path, flags | O_CLOEXEC);
}

static int read_text(const char *directory, const char *name, char text[TEXT_SIZE])
{
	if (pmutap_file_read(text, TEXT_SIZE, "%s/%s", directory, name) < 0)
		return pmutap_fail(errno, "cannot read %s/%s: %m", directory, name);
	return 0;
}

/* The kernel explains a refusal in a file of its own. */
static int refused(const struct resctrl_group *group, const char *action)
{
	char status[TEXT_SIZE];
	int error = errno;

	if (error == EACCES || error == EPERM)
		return pmutap_fail(EPERM, "cannot %s: resctrl needs root", action);
	if (read_text(group->root, "info/last_cmd_status", status) || !strcmp(status, "ok\n"))
		snprintf(status, sizeof(status), "%s", strerror(error));
	return pmutap_fail(EBUSY, "cannot %s: %.*s; look at the groups in " ROOT, action,
			   (int)strcspn(status, "\n"), status);
}

static int write_text(const struct resctrl_group *group, const char *name, const char *text,
		      const char *action)
{
	int fd = open_in(group->path, name, O_WRONLY);
	int ret = fd < 0 || write(fd, text, strlen(text)) < 0 ? refused(group, action) : 0;

	if (fd >= 0)
		close(fd);
	return ret;
}

static void remove_leftovers(void)
{
	glob_t found;

	if (glob(ROOT "/{,mon_groups/,*/mon_groups/}pmutap-[0-9]*", GLOB_BRACE, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = open_in(found.gl_pathv[i], ".", O_RDONLY);

		if (fd < 0)
			continue;
		if (!flock(fd, LOCK_EX | LOCK_NB))
			rmdir(found.gl_pathv[i]);
		close(fd);
	}
	globfree(&found);
}

/* Makes a group under @parent, and moves this process there. */
static int enter(struct resctrl_group *group, const char *parent)
{
	int root_fd = open_in(group->root, ".", O_RDONLY), ret;

	if (root_fd < 0)
		return pmutap_fail(errno, "cannot open %s: %m", group->root);
	flock(root_fd, LOCK_EX);
	remove_leftovers();
	snprintf(group->path, sizeof(group->path), "%s/%.400spmutap-%d", group->root, parent,
		 getpid());
	group->made = !mkdir(group->path, 0755);
	ret = group->made ? 0 : refused(group, "make a resctrl group");
	if (!ret) {
		group->lock_fd = open_in(group->path, ".", O_RDONLY);
		flock(group->lock_fd, LOCK_EX);
	}
	close(root_fd);

	/* The end of a private mount takes its groups along. */
	if (!ret && group->mount_fd < 0)
		ret = janitor_start(&group->janitor, group->path, false);
	return ret ?: write_text(group, "tasks", "0\n", "join a resctrl group");
}

static struct resctrl_group *new_group(void)
{
	struct resctrl_group *group = malloc(sizeof(*group));

	if (group)
		*group = (struct resctrl_group){ .root = ROOT, .mount_fd = -1, .lock_fd = -1 };
	return group;
}

static int finish_open(struct resctrl_group **group, int result)
{
	if (result) {
		resctrl_close(*group);
		*group = NULL;
	}
	return result;
}

void resctrl_close(struct resctrl_group *group)
{
	if (!group)
		return;
	if (group->made)
		rmdir(group->path);
	janitor_finish(group->janitor);
	close(group->lock_fd);
	close(group->mount_fd);
	free(group);
}

bool resctrl_has_occupancy(void)
{
	char features[TEXT_SIZE];

	return !read_text(ROOT, "info/L3_MON/mon_features", features) &&
	       strstr(features, "llc_occupancy");
}

int resctrl_open_monitor(struct resctrl_group **group)
{
	char own[TEXT_SIZE], name[NAME_MAX + 1] = "", parent[sizeof(name) + sizeof("/mon_groups/")];

	*group = new_group();
	if (!*group)
		return pmutap_fail_memory();
	if (read_text("/proc/self", "cpu_resctrl_groups", own) ||
	    sscanf(own, "res:%255[^\n]", name) != 1)
		name[0] = '\0';
	snprintf(parent, sizeof(parent), "%s/mon_groups/", name);
	return finish_open(group, enter(*group, parent));
}

static int mount_privately(struct resctrl_group *group)
{
	int context = syscall(SYS_fsopen, "resctrl", FSOPEN_CLOEXEC), error;

	if (context >= 0 && !syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		group->mount_fd = syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
	error = errno;
	if (context >= 0)
		close(context);

	if (group->mount_fd >= 0) {
		snprintf(group->root, sizeof(group->root), "/proc/self/fd/%d", group->mount_fd);
		return 0;
	}
	if (error == ENODEV)
		return pmutap_fail(ENODEV,
				   "cannot allocate L3 ways: this CPU or kernel offers no resctrl; on Skylake-SP, boot with rdt=l3cat");
	if (error == EBUSY)
		return pmutap_fail(EBUSY, "cannot allocate L3 ways: %s; wait for it to end",
				   "another program has resctrl mounted, but not at " ROOT);
	return pmutap_fail(error, "cannot mount resctrl to allocate L3 ways: %m; run as root");
}

/* The "0=fff;1=fff" of the L3's line in the group's file @name, inside @text. */
static char *l3_line(const struct resctrl_group *group, const char *name, char text[TEXT_SIZE])
{
	char *line = read_text(group->path, name, text) ? NULL : strstr(text, "L3:");

	if (!line || !strchr(line, '=')) {
		pmutap_fail(ENODEV, "%s/%s has no line for the L3", group->path, name);
		return NULL;
	}
	line[strcspn(line, "\n")] = '\0';
	return line + strlen("L3:");
}

static int open_allocation(struct resctrl_group *group, unsigned int *min_ways,
			   unsigned int *max_ways)
{
	int ret = access(ROOT "/info", F_OK) ? mount_privately(group) : 0;
	char text[TEXT_SIZE], *at;

	if (ret)
		return ret;
	if (read_text(group->root, "info/L3/min_cbm_bits", text))
		return pmutap_fail(ENODEV,
				   "cannot allocate L3 ways: resctrl does not offer that here; mount it without cdp or, on Skylake-SP, boot with rdt=l3cat");
	*min_ways = MAX(strtoul(text, NULL, 10), 1);
	ret = enter(group, "");
	if (ret)
		return ret;

	/* A new group starts with the longest run of ways that no other keeps to itself. */
	at = l3_line(group, "schemata", text);
	if (!at)
		return -ENODEV;
	for (group->usable_ways = UINT64_MAX; (at = strchr(at, '=')); )
		group->usable_ways &= strtoull(at + 1, &at, 16);
	*max_ways = __builtin_popcountll(group->usable_ways);
	if (*max_ways < *min_ways)
		return pmutap_fail(EBUSY,
				   "cannot allocate L3 ways: exclusive groups in %s hold too many",
				   ROOT);
	return 0;
}

int resctrl_open_allocation(struct resctrl_group **group, unsigned int *min_ways,
			    unsigned int *max_ways)
{
	*group = new_group();
	if (!*group)
		return pmutap_fail_memory();
	return finish_open(group, open_allocation(*group, min_ways, max_ways));
}

int resctrl_set_ways(struct resctrl_group *group, unsigned int ways, uint64_t *bytes)
{
	uint64_t mask = (BIT(ways) - 1) << __builtin_ctzll(group->usable_ways);
	char text[TEXT_SIZE], *domains = l3_line(group, "schemata", text), *domain;

	if (!domains)
		return -ENODEV;
	while ((domain = strsep(&domains, ";"))) {
		char line[64];
		int ret;

		snprintf(line, sizeof(line), "L3:%lu=%" PRIx64 "\n", strtoul(domain, NULL, 10),
			 mask);
		ret = write_text(group, "schemata", line, "allocate L3 ways");
		if (ret)
			return ret;
	}
	domains = l3_line(group, "size", text);
	if (!domains)
		return -ENODEV;
	*bytes = strtoull(strchr(domains, '=') + 1, NULL, 10);
	return 0;
}

int resctrl_occupancy(const struct resctrl_group *group, uint64_t *bytes)
{
	char pattern[GROUP_SIZE + 32], text[TEXT_SIZE], *end;
	glob_t caches;
	int ret = 0;

	/* A control group's figure includes the monitors inside it. */
	snprintf(pattern, sizeof(pattern), "%s/mon_data/mon_L3_*",
		 group ? group->path : ROOT "{,/*}");
	if (glob(pattern, GLOB_BRACE, NULL, &caches))
		return pmutap_fail(ENODEV, "resctrl no longer reports L3 occupancy");
	*bytes = 0;
	for (size_t i = 0; !ret && i < caches.gl_pathc; i++) {
		ret = read_text(caches.gl_pathv[i], "llc_occupancy", text);
		*bytes += strtoull(text, &end, 10);
		if (!ret && end == text)
			ret = pmutap_fail(EIO, "the CPU has no figure for L3 occupancy");
	}
	globfree(&caches);
	return ret;
}
