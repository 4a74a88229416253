// SPDX-License-Identifier: MIT
/*
 * The guest's first process. It loads the boot modules and then waits for a job;
 * selftests/vm saves the machine at that point and resumes it once for each run.
 * The root file system is the host's, read-only, under a layer in memory.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <net/if.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../control.h"

#define EXIT_MACHINE_FAILED	125
#define MAX_ARGUMENTS		4096
#define NINE_P			"trans=virtio,version=9p2000.L,msize=512000"

/* Strings that each start with a letter of run_job(), ended by an empty one. */
static char job[1 << 18];

static void report(const char *what, const char *object)
{
	char line[PATH_MAX + 128];
	int length = snprintf(line, sizeof(line), "vm: cannot %s %.*s: %m\n", what, PATH_MAX,
			      object);

	machine_call(MACHINE_WRITE, line, length, STDERR_FILENO);
}

static void must(bool succeeded, const char *what, const char *object)
{
	if (succeeded)
		return;
	report(what, object);
	machine_call(MACHINE_EXIT, NULL, 0, EXIT_MACHINE_FAILED);
}

static bool load_module(const char *path)
{
	int fd = open(path, O_RDONLY);
	bool loaded = fd >= 0 && !syscall(SYS_finit_module, fd, "", 0);
	int error = errno;

	close(fd);
	errno = error;
	return loaded;
}

static void load_boot_modules(void)
{
	FILE *list = fopen("boot-modules", "r");
	char name[128];

	must(list, "read", "boot-modules");
	/* intel-uncore declines machines that have no uncore. */
	while (fscanf(list, "%127s", name) == 1)
		must(load_module(name) || errno == ENODEV, "load", name);
	fclose(list);
}

/* Creates @path and its parents, and lets every user through them. */
static void make_path(const char *path)
{
	for (const char *end = path; *end;) {
		struct stat status;
		char *part;

		end = strchrnul(end + 1, '/');
		part = strndup(path, end - path);
		if (stat(part, &status))
			mkdir(part, 0755);
		else if (!(status.st_mode & 0001))
			chmod(part, status.st_mode | 0011);
		free(part);
	}
}

static void mount_at(const char *target, const char *type, const char *source,
		     unsigned long flags, const char *options)
{
	make_path(target);
	must(!mount(source, target, type, flags, options), "mount", target);
}

static void bring_up_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	must(!ioctl(fd, SIOCSIFFLAGS, &request), "bring up", "lo");
	close(fd);
}

/* Returns the host's /tmp, which the guest's own covers. */
static int enter_host_root(void)
{
	int host_tmp;

	mount_at("/host", "9p", "root", MS_RDONLY, NINE_P ",cache=loose");
	mount_at("/layer", "tmpfs", "tmpfs", 0, NULL);
	make_path("/layer/upper");
	make_path("/layer/work");
	mount_at("/new", "overlay", "overlay", 0,
		 "lowerdir=/host,upperdir=/layer/upper,workdir=/layer/work");
	must(!chdir("/new") && !mount(".", "/", NULL, MS_MOVE, NULL) && !chroot("."), "enter",
	     "the host's root");

	host_tmp = open("/tmp", O_PATH | O_CLOEXEC);
	mount_at("/proc", "proc", "proc", 0, NULL);
	mount_at("/sys", "sysfs", "sysfs", 0, NULL);
	mount_at("/sys/fs/cgroup", "cgroup2", "cgroup2", 0, NULL);
	mount_at("/sys/kernel/debug", "debugfs", "debugfs", 0, NULL);
	mount_at("/sys/kernel/tracing", "tracefs", "tracefs", 0, NULL);
	mount_at("/dev", "devtmpfs", "devtmpfs", 0, NULL);
	mount_at("/dev/pts", "devpts", "devpts", 0, NULL);
	mount_at("/dev/shm", "tmpfs", "tmpfs", 0, NULL);
	mount_at("/run", "tmpfs", "tmpfs", 0, "mode=755");
	mount_at("/tmp", "tmpfs", "tmpfs", 0, NULL);
	must(!symlink("/proc/self/fd", "/dev/fd") && !symlink("fd/0", "/dev/stdin") &&
	     !symlink("fd/1", "/dev/stdout") && !symlink("fd/2", "/dev/stderr"), "link", "/dev/fd");
	return host_tmp;
}

static void keep_visible(int host_tmp, const char *path)
{
	char source[PATH_MAX];

	make_path(path);
	if (strncmp(path, "/tmp/", strlen("/tmp/")))
		return;
	snprintf(source, sizeof(source), "/proc/self/fd/%d%s", host_tmp, path + strlen("/tmp"));
	mount_at(path, NULL, source, MS_BIND, NULL);
}

static pid_t start_command(char **argv, int out, int error)
{
	pid_t child = fork();
	sigset_t none;

	must(child >= 0, "start", argv[0]);
	if (child)
		return child;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	dup2(error, STDERR_FILENO);
	execvp(argv[0], argv);
	report("run", argv[0]);
	_exit(127);
}

/* The buffer is as large as a pipe, so one read empties it. */
static void forward(int fd, int stream)
{
	static char buffer[1 << 16];
	ssize_t size = read(fd, buffer, sizeof(buffer));

	if (size > 0 && !machine_call(MACHINE_WRITE, buffer, size, stream))
		machine_call(MACHINE_EXIT, NULL, 0, 128 + SIGPIPE);
}

static void open_stream(int ends[2])
{
	must(!pipe2(ends, O_CLOEXEC) && !fcntl(ends[0], F_SETFL, O_NONBLOCK) &&
	     !fchmod(ends[1], 0666), "open", "a pipe");
}

static int run_command(char **argv)
{
	struct signalfd_siginfo info;
	int out[2], error[2], exits, status;
	sigset_t signals;
	pid_t command, ended;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	exits = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	open_stream(out);
	open_stream(error);
	command = start_command(argv, out[1], error[1]);

	do {
		struct pollfd fds[] = {
			{ out[0], POLLIN, 0 }, { error[0], POLLIN, 0 }, { exits, POLLIN, 0 }
		};

		ended = waitpid(-1, &status, WNOHANG);
		if (ended <= 0 && poll(fds, 3, -1) > 0 && fds[2].revents)
			must(read(exits, &info, sizeof(info)) > 0, "wait for", argv[0]);
		forward(out[0], STDOUT_FILENO);
		forward(error[0], STDERR_FILENO);
	} while (ended != command);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int run_job(void)
{
	static char *argv[MAX_ARGUMENTS + 1];
	int host_tmp = enter_host_root(), argc = 0;

	clearenv();
	for (char *item = job; *item; item += strlen(item) + 1) {
		char *text = item + 1;

		switch (*item) {
		case 'T':	/* the time */
			settimeofday(&(struct timeval){ .tv_sec = atol(text) }, NULL);
			break;
		case 'V':	/* a host directory that must be visible */
			keep_visible(host_tmp, text);
			break;
		case 'O':	/* the directory that the guest may write to */
			mount_at(text, "9p", "output", 0, NINE_P);
			break;
		case 'L':	/* the kernel's modules */
			mount_at("/lib/modules", NULL, text, MS_BIND, NULL);
			break;
		case 'M':	/* a module to load */
			if (!load_module(text))
				report("load", text);
			break;
		case 'D':	/* the working directory */
			must(!chdir(text), "enter", text);
			break;
		case 'E':	/* an environment variable */
			putenv(text);
			break;
		case 'A':	/* an argument of the command */
			errno = E2BIG;
			must(argc < MAX_ARGUMENTS, "pass", text);
			argv[argc++] = text;
			break;
		}
	}
	return run_command(argv);
}

int main(void)
{
	const struct rlimit files = { 1 << 16, 1 << 20 };
	int status;

	load_boot_modules();
	bring_up_loopback();
	sethostname("localhost", strlen("localhost"));
	setrlimit(RLIMIT_NOFILE, &files);
	explicit_bzero(job, sizeof(job));	/* pages it in */

	machine_call(MACHINE_BOOTED, NULL, 0, 0);
	while (!machine_call(MACHINE_READ_JOB, job, sizeof(job), 0))
		;
	status = run_job();

	/* Lets deferred work, and any warning from it, reach the console. */
	usleep(50000);
	machine_call(MACHINE_EXIT, NULL, 0, status);
}
