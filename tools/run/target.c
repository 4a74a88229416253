// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/error.h"
#include "run/janitor.h"
#include "run/target.h"

static int fail_open(const struct target *target)
{
	return pmutap_fail(EINVAL, "cannot open %s for the results: %s", target->path,
			   strerror(errno));
}

static int fail_write(const struct target *target)
{
	return pmutap_fail(EIO, "cannot write the results%s%s: %s", target->path ? " to " : "",
			   target->path ?: "", strerror(errno));
}

static int open_path(struct target *target)
{
	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (target->append ? O_APPEND : 0);

	target->fd = open(target->path, flags | O_EXCL, 0666);
	target->created = target->fd >= 0;
	if (!target->created && errno == EEXIST)
		target->fd = open(target->path, flags, 0666);
	return target->fd < 0 ? fail_open(target) : 0;
}

/*
 * Another pmutap may replace the file after the open. If the locked file has lost its name, try
 * again.
 */
static int lock_path(struct target *target, struct stat *file)
{
	for (;;) {
		int err = open_path(target);

		if (err)
			return err;
		if (fstat(target->fd, file) || !S_ISREG(file->st_mode)) {
			target->replace = false;
			return 0;
		}
		if (flock(target->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
			close(target->fd);
			return pmutap_fail(EINVAL, "another pmutap is writing %s; end it, or name another file",
					   target->path);
		}
		if (fstat(target->fd, file) || file->st_nlink)
			return 0;
		close(target->fd);
	}
}

static int open_for_replacing(struct target *target)
{
	struct stat file;
	int err = lock_path(target, &file);

	target->open = !err;
	if (err || !target->replace)
		return err;
	target->lock_fd = target->fd;
	target->fd = -1;
	target->mode = target->mode ?: file.st_mode & ACCESSPERMS;
	target->real_path = realpath(target->path, NULL);
	if (!target->real_path)
		return fail_open(target);
	/* node_exporter reads only *.prom, so it never sees this one. */
	if (asprintf(&target->temporary, "%s.%d.tmp", target->real_path, getpid()) < 0) {
		target->temporary = NULL;
		return pmutap_fail_memory();
	}
	return janitor_start(&target->janitor, target->temporary, false);
}

static int open_descriptor(struct target *target, int source)
{
	if ((fcntl(source, F_GETFL) & O_ACCMODE) == O_RDONLY)
		target->fd = -1;
	else
		target->fd = fcntl(source, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (target->fd < 0)
		return pmutap_fail(EINVAL,
				   "descriptor %d is not open for writing; open it, or name a file with -o",
				   source);
	return 0;
}

int target_open(struct target *target, int default_fd)
{
	int err;

	target->lock_fd = -1;
	target->replace &= !!target->path;
	if (target->replace)
		return open_for_replacing(target);
	if (target->path)
		err = open_path(target);
	else
		err = open_descriptor(target, target->log_fd ?: default_fd);
	target->open = !err;
	return err;
}

static int start(struct target *target)
{
	if (target->replace) {
		unlink(target->temporary);
		target->fd = open(target->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (target->fd < 0 || fchmod(target->fd, target->mode))
			return pmutap_fail(EIO, "cannot write %s: %s; its directory must be writable",
					   target->path, strerror(errno));
		return 0;
	}
	target->started = true;
	/* A pipe or a device has nothing to empty, and says EINVAL. */
	if (target->path && !target->append && !target->created && ftruncate(target->fd, 0) &&
	    errno != EINVAL)
		return fail_write(target);
	return 0;
}

/* Only the end of a plain file can be taken back, and only if nobody has written since. */
static void take_back(const struct target *target, size_t size)
{
	off_t end = lseek(target->fd, 0, SEEK_CUR);
	struct stat file;

	if (!fstat(target->fd, &file) && file.st_size == end && !ftruncate(target->fd, end - size))
		lseek(target->fd, end - size, SEEK_SET);
}

int target_write(struct target *target, const char *bytes, size_t size)
{
	int err = 0;

	if (target->replace ? target->fd < 0 : !target->started)
		err = start(target);
	for (size_t done = 0; !err && done < size;) {
		ssize_t written = TEMP_FAILURE_RETRY(write(target->fd, bytes + done, size - done));

		if (written < 0) {
			const char *line_end = memrchr(bytes, '\n', done);

			err = fail_write(target);
			take_back(target, line_end ? (size_t)(bytes + done - line_end - 1) : done);
		}
		done += written;
	}
	return err;
}

int target_commit(struct target *target, bool keep)
{
	int err = 0;

	if (!target->replace || target->fd < 0)
		return 0;
	/* Some file systems report a failed write only at a close. */
	if (keep && (close(dup(target->fd)) || flock(target->fd, LOCK_EX) ||
		     rename(target->temporary, target->real_path)))
		err = fail_write(target);
	if (keep && !err) {
		close(target->lock_fd);
		target->lock_fd = target->fd;
		target->started = true;
	} else {
		unlink(target->temporary);
		close(target->fd);
	}
	target->fd = -1;
	return err;
}

int target_close(struct target *target)
{
	int err = 0;

	if (!target->open)
		return 0;
	target_commit(target, false);
	if (target->created && !target->started)
		unlink(target->path);
	if (target->fd >= 0 && close(target->fd))
		err = fail_write(target);
	if (target->lock_fd >= 0)
		close(target->lock_fd);
	janitor_finish(target->janitor);
	free(target->temporary);
	free(target->real_path);
	target->open = false;
	return err;
}
