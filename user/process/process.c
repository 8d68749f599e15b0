#include "process/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/capabilities.h"
#include "base/clock.h"
#include "base/descriptors.h"
#include "base/path.h"
#include "base/text.h"
#include "base/value.h"

#define STRING_MAX 512
#define PAGE_BYTES 4096
/* Fields of /proc/PID/stat, by their numbers in proc(5). */
#define STAT_NAME 2
#define STAT_FLAGS 9
#define STAT_START_TIME 22
#define STAT_PENDING_SIGNALS 31
/* From the kernel's include/linux/sched.h. */
#define PF_EXITING 0x4
#define OLDEST_THREADS 256

struct process {
	pid_t pid, live_thread;
	int directory, pidfd, memory;
	atomic_bool refuses_reads;
};

static ssize_t read_at(int directory, const char *name, char *out, size_t size)
{
	int fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, out, size - 1);

	if (length < 0)
		length = -errno;
	out[MAX(length, 0)] = '\0';
	if (fd >= 0)
		close(fd);
	return length;
}

static int open_directory(pid_t id)
{
	return open(path_printf("/proc/%d", id).text, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static DIR *open_threads(const struct process *process)
{
	int fd = process_open_entry(process, "task", O_DIRECTORY);

	return fd < 0 ? NULL : fdopendir(fd);
}

static pid_t next_thread(DIR *threads)
{
	for (struct dirent *entry; threads && (entry = readdir(threads));) {
		if (entry->d_name[0] != '.')
			return (pid_t)strtol(entry->d_name, NULL, 10);
	}
	return 0;
}

/* Once the first thread has exited, its /proc entries show no memory, so use the next thread's. */
static void follow_live_thread(struct process *process)
{
	DIR *threads = open_threads(process);
	pid_t tid = next_thread(threads) ? next_thread(threads) : 0;
	int directory = tid ? open_directory(tid) : -1;

	if (directory >= 0) {
		close(process->directory);
		process->directory = directory;
		process->live_thread = tid;
	}
	if (threads)
		closedir(threads);
}

static pid_t read_thread_group(pid_t id, bool *zombie)
{
	char status[1024];
	const char *field;

	read_at(AT_FDCWD, path_printf("/proc/%d/status", id).text, status, sizeof(status));
	*zombie = strstr(status, "\nState:\tZ");
	field = strstr(status, "\nTgid:");
	return field ? (pid_t)strtol(field + strlen("\nTgid:"), NULL, 10) : 0;
}

int process_open(pid_t id, struct process **out, struct error *error)
{
	struct process *process = malloc(sizeof(*process));
	bool zombie;
	pid_t pid = read_thread_group(id, &zombie);

	if (!process)
		return error_no_memory(error);
	if (pid != id)
		read_thread_group(pid, &zombie);
	/*
	 * The pidfd is opened first. If its process is still alive after the directory has been
	 * opened, the pid was not reused in between.
	 */
	*process = (struct process){ pid, pid, .memory = -1,
				     .pidfd = (int)syscall(SYS_pidfd_open, pid, 0) };
	process->directory = process->pidfd < 0 ? -1 : open_directory(pid);
	if (process->directory < 0 && errno == EMFILE) {
		process_close(process);
		return descriptors_explain_limit(error);
	}
	if (process->directory < 0 || process_exited(process)) {
		process_close(process);
		return error_set(error, -ESRCH,
				 "there is no process %d; 'jvmlag list' shows the running JVMs",
				 id);
	}
	if (zombie)
		follow_live_thread(process);
	*out = process;
	return 0;
}

void process_close(struct process *process)
{
	if (!process)
		return;
	close(process->directory);
	close(process->pidfd);
	close(process->memory);
	free(process);
}

pid_t process_pid(const struct process *process)
{
	return process->pid;
}

pid_t process_live_thread(const struct process *process)
{
	return process->live_thread;
}

bool process_has_live_thread(const struct process *process)
{
	return faccessat(process->directory, "stat", F_OK, 0) == 0;
}

int process_exit_fd(const struct process *process)
{
	return process->pidfd;
}

bool process_exited(const struct process *process)
{
	return poll(&(struct pollfd){ .fd = process->pidfd, .events = POLLIN }, 1, 0) > 0;
}

int process_open_entry(const struct process *process, const char *name, int flags)
{
	int fd = openat(process->directory, name, flags | O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

ssize_t process_read_entry(const struct process *process, const char *name, char *out, size_t size)
{
	return read_at(process->directory, name, out, size);
}

struct path process_read_link(const struct process *process, const char *name)
{
	struct path target;
	ssize_t length = readlinkat(process->directory, name, target.text, sizeof(target.text) - 1);

	target.text[MAX(length, 0)] = '\0';
	return target;
}

int process_open_file(const struct process *process, const char *path)
{
	/* O_PATH first, since merely opening a device or a FIFO can act or block. */
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	int root = process_open_entry(process, "root", O_PATH), found, fd = -ENOENT;
	struct stat status;

	if (root < 0)
		return root;
	found = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	close(root);
	if (found < 0)
		return -ENOENT;
	if (fstat(found, &status) == 0 && S_ISREG(status.st_mode))
		fd = descriptor_reopen(found, O_RDONLY);
	close(found);
	return fd;
}

/* 0 if the process is gone. */
static int64_t read_stat_field(const struct process *process, int number)
{
	char line[1024];
	const char *field;

	process_read_entry(process, "stat", line, sizeof(line));
	field = strrchr(line, ')');
	for (int i = STAT_NAME; field && i < number; i++)
		field = strchr(field + 1, ' ');
	return field ? strtoll(field, NULL, 10) : 0;
}

/*
 * When one thread ends a process, the kernel's zap_other_threads() leaves SIGKILL pending for the
 * other threads.
 */
bool process_is_exiting(const struct process *process)
{
	return read_stat_field(process, STAT_PENDING_SIGNALS) & 1 << (SIGKILL - 1) ||
	       read_stat_field(process, STAT_FLAGS) & PF_EXITING ||
	       !process_has_live_thread(process);
}

int64_t process_age_ns(const struct process *process)
{
	return clock_now_ns(CLOCK_BOOTTIME) -
	       read_stat_field(process, STAT_START_TIME) * (NS_PER_S / sysconf(_SC_CLK_TCK));
}

int64_t process_clock_offset_ns(const struct process *process)
{
	char text[128], *rest;
	int64_t seconds;

	if (process)
		process_read_entry(process, "timens_offsets", text, sizeof(text));
	else
		read_at(AT_FDCWD, "/proc/self/timens_offsets", text, sizeof(text));
	if (!text_starts(text, "monotonic"))
		return 0;
	seconds = strtoll(text + strlen("monotonic"), &rest, 10);
	return seconds * NS_PER_S + strtoll(rest, NULL, 10);
}

pid_t process_inner_tid(const struct process *process, pid_t tid)
{
	char status[4096], *field, *end;

	process_read_entry(process, path_printf("task/%d/status", tid).text, status,
			   sizeof(status));
	/* NSpid lists the thread's id in each namespace, the innermost last. */
	field = strstr(status, "\nNSpid:");
	end = field ? strchr(field + 1, '\n') : NULL;
	field = end ? memrchr(field, '\t', (size_t)(end - field)) : NULL;
	return field ? (pid_t)strtol(field, NULL, 10) : 0;
}

pid_t process_outer_tid(const struct process *process, pid_t inner_tid)
{
	DIR *threads = inner_tid > 0 ? open_threads(process) : NULL;
	pid_t tid = next_thread(threads);

	for (int left = OLDEST_THREADS; tid && process_inner_tid(process, tid) != inner_tid; left--)
		tid = left ? next_thread(threads) : 0;
	if (threads)
		closedir(threads);
	return tid;
}

/* A line of maps: start-end permissions offset device inode path. */
static bool parse_code_mapping(char *line, const char *name, struct mapping *out)
{
	const char *file = strrchr(line, '/');
	char *next;

	if (!file || !text_starts(file + 1, name))
		return false;
	out->start = strtoull(line, &next, 16);
	out->end = strtoull(next + 1, &next, 16);
	if (next[3] != 'x')
		return false;
	out->file_offset = strtoull(next + 5, &next, 16);
	out->inode = strtoull(strchrnul(next + 1, ' '), &next, 10);
	next += strspn(next, " ");
	snprintf(out->path, sizeof(out->path), "%.*s", (int)strcspn(next, "\n"), next);
	return true;
}

int process_find_library(const struct process *process, const char *name, struct mapping *out)
{
	int fd = process_open_entry(process, "maps", 0), result = -ENOENT;
	FILE *maps = fd < 0 ? NULL : fdopen(fd, "r");
	char *line = NULL;
	size_t size = 0;

	if (!maps)
		return fd == -ENOENT ? -ESRCH : fd < 0 ? fd : -ENOMEM;
	while (result && getline(&line, &size, maps) > 0) {
		if (parse_code_mapping(line, name, out))
			result = 0;
	}
	free(line);
	fclose(maps);
	return result;
}

int process_open_memory(struct process *process, struct error *error)
{
	close(process->memory);
	process->memory = process_open_entry(process, "mem", 0);
	if (process->memory >= 0)
		return 0;
	return error_set(
		error, process->memory, "cannot read the memory of process %d: %s; %s",
		process->pid, strerror(-process->memory),
		capabilities_remedy(CAPABILITY(SYS_PTRACE) | CAPABILITY(DAC_READ_SEARCH)).text);
}

void process_refuse_reads(struct process *process, bool refuses)
{
	process->refuses_reads = refuses;
}

/* An address in the first page comes from a null pointer plus an offset. */
static ssize_t read_memory(const struct process *process, uint64_t address, void *out, size_t size)
{
	return address >= PAGE_BYTES && address < INT64_MAX && !process->refuses_reads
		       ? pread(process->memory, out, size, (off_t)address)
		       : -1;
}

bool process_read(const struct process *process, uint64_t address, void *out, size_t size)
{
	return read_memory(process, address, out, size) == (ssize_t)size;
}

uint64_t process_word(const struct process *process, uint64_t address)
{
	uint64_t word;

	return process_read(process, address, &word, sizeof(word)) ? word : 0;
}

int64_t process_number(const struct process *process, uint64_t address, size_t size)
{
	size_t unused_bits = 64 - 8 * size;
	uint64_t bits = 0;

	if (!size || size > sizeof(bits) || !process_read(process, address, &bits, size))
		return NOT_MEASURED;
	return (int64_t)(bits << unused_bits) >> unused_bits;
}

bool process_string(const struct process *process, uint64_t address, char *out, size_t size)
{
	char bytes[STRING_MAX];
	/* A read that runs into an unmapped page is short, not failed. */
	ssize_t got = read_memory(process, address, bytes, MIN(size, sizeof(bytes)));

	text_clean(out, size, bytes, got > 0 ? strnlen(bytes, (size_t)got) : 0);
	return got > 0;
}
