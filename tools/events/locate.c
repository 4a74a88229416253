// SPDX-License-Identifier: MIT
/* Finds the catalogue and maps it, once, for the life of the process. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "events/catalogue.h"
#include "events/util.h"

#define FILE_NAME	"pmutap.events"

static struct pmutap_catalogue catalogue;

/* Returns false, with errno set, only if there is no file to open. */
static bool map_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	void *data = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return false;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	pmutap_catalogue_init(&catalogue, data, data == MAP_FAILED ? 0 : status.st_size, path);
	return true;
}

/* Stores the path of the shared object that holds this code; the program's own is "". */
static int find_object(struct dl_phdr_info *object, size_t size, void *path)
{
	uintptr_t address = (uintptr_t)&catalogue - object->dlpi_addr;

	(void)size;
	for (unsigned int i = 0; i < object->dlpi_phnum; i++) {
		if (object->dlpi_phdr[i].p_type == PT_LOAD &&
		    address - object->dlpi_phdr[i].p_vaddr < object->dlpi_phdr[i].p_memsz) {
			snprintf(path, PATH_MAX, "%s", object->dlpi_name);
			return 1;
		}
	}
	return 0;
}

/* Looks relative to this code, which works in a build tree and in a prefix that was moved. */
static bool map_near_code(void)
{
	static const char *const places[] = { "/" FILE_NAME, "/../share/pmutap/" FILE_NAME };
	char path[PATH_MAX + 64] = "";
	char *slash;

	dl_iterate_phdr(find_object, path);
	if (!path[0] && readlink("/proc/self/exe", path, PATH_MAX) < 0)
		return false;
	slash = strrchr(path, '/');
	for (size_t i = 0; slash && i < ARRAY_SIZE(places); i++) {
		strcpy(slash, places[i]);
		if (map_file(path))
			return true;
	}
	return false;
}

static void locate(void)
{
	const char *path = secure_getenv("PMUTAP_CATALOGUE");
	int saved_errno = errno;

	if (path && *path) {
		if (!map_file(path))
			snprintf(catalogue.problem, sizeof(catalogue.problem),
				 "cannot open the event catalogue %.300s: %m; %s", path,
				 "correct or unset PMUTAP_CATALOGUE");
	} else if (!map_near_code() && !map_file(PMUTAP_BUILD_DIR "/" FILE_NAME) &&
		   !map_file(PMUTAP_PREFIX "/share/pmutap/" FILE_NAME)) {
		catalogue.missing = true;
		snprintf(catalogue.problem, sizeof(catalogue.problem), "%s; %s",
			 "there is no event catalogue, so only raw codes and generic names work",
			 "install linux-source and run 'make', or run 'make EVENT_DATA=DIR'");
	}
	errno = saved_errno;
}

struct pmutap_catalogue *pmutap_catalogue(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, locate);
	return &catalogue;
}

int pmutap_machine_tables(const struct pmutap_machine *machine,
			  struct pmutap_table tables[PMUTAP_MAX_TYPES])
{
	int first_error = 0;

	for (unsigned int type = 0; type < machine->info.nr_types; type++) {
		int error = pmutap_catalogue_table(pmutap_catalogue(), &machine->info,
						   machine->role[type], &tables[type]);

		first_error = first_error ?: error;
	}
	return first_error;
}
