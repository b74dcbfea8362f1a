#include "attach/target.h"
#include "base/small_file.h"
#include "shared/format/kernel.h"
#include "symbols/mapped_files.h"
#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#define YAMA_SCOPE_PATH "/proc/sys/kernel/yama/ptrace_scope"
#define FIRST_FILE_BYTES 4096
/* A process that has used this much CPU time is taken to run its final program. */
#define START_CPU_NS (100 * NS_PER_MS)
#define START_POLL_US 500
/* In a line of /proc/PID/maps: the addresses, the permissions and the offset. */
#define FIELDS_BEFORE_DEVICE 3

/* From the kernel's sched.h. */
#define TASK_IS_EXITING 0x4
#define TASK_IS_IO_WORKER 0x10
#define TASK_IS_KERNEL_THREAD 0x200000

static struct error *explain_denial(const struct target *target)
{
	AUTO_FREE char *status = target_file(target, NULL, "status");
	char scope[sizeof("0\n")] = "0";
	struct stat memory;

	small_file_read(YAMA_SCOPE_PATH, scope, sizeof(scope));
	if (*scope == '3')
		return error_create(
			"kernel.yama.ptrace_scope is 3, which forbids all attaching until a reboot; start the program with tscprof instead");
	if (geteuid() == 0)
		return error_create(
			"ptrace is denied even to root here; a container needs CAP_SYS_PTRACE");
	if (status_number(status, "Uid") != (long)geteuid())
		return error_create("it belongs to another user; run tscprof as root");
	if (!fstatat(target->directory, "mem", &memory, 0) && memory.st_uid != geteuid())
		return error_create(
			"it has changed its user or made itself undumpable; run tscprof as root");
	if (*scope != '0')
		return error_create(
			"kernel.yama.ptrace_scope is %c; run tscprof as root, or `sysctl kernel.yama.ptrace_scope=0`",
			*scope);
	return error_create("ptrace is denied; run tscprof as root");
}

static struct error *open_memory(struct target *target)
{
	cleanup_descriptor(&target->memory);
	if ((target->memory = openat(target->directory, "mem", O_RDWR | O_CLOEXEC)) < 0)
		return errno == EACCES || errno == EPERM ? explain_denial(target)
							 : error_create("it has exited");
	target->probe = target_auxiliary_value(target, AT_PHDR);
	return NULL;
}

struct error *target_open(struct target *target, pid_t pid)
{
	AUTO_FREE char *path = memory_format("/proc/%d", pid);

	*target = (struct target){ pid,	 open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), -1, -1, 0,
				   false };

	AUTO_FREE char *status = target_file(target, NULL, "status");

	if (!status)
		return error_create("there is no such process");
	if (status_number(status, "Tgid") != pid)
		return error_create("it is a thread; give its process, %ld",
				    status_number(status, "Tgid"));
	if (thread_stat(target, pid, STAT_FLAGS) & TASK_IS_KERNEL_THREAD)
		return error_create("it is part of the kernel");
	if (*status_field(status, "State") == 'Z')
		return error_create("its main thread has exited");
	if ((target->handle = (int)syscall(SYS_pidfd_open, pid, 0)) < 0)
		return error_from_errno(errno, "pidfd_open, of Linux 5.3 and later, failed");
	/* The directory still works, so the pid was still this process's a moment ago. */
	return open_memory(target);
}

static bool is_starting(const struct target *target)
{
	AUTO_FREE char *stat = target_file(target, NULL, "stat");
	uint64_t state = stat_number(stat, STAT_STATE);
	uint64_t ticks = stat_number(stat, STAT_USER_TICKS) + stat_number(stat, STAT_SYSTEM_TICKS);

	return (state == 'R' || state == 'D') &&
	       ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK)) < START_CPU_NS;
}

struct error *target_await_start(struct target *target)
{
	for (uint64_t deadline_ns = now_ns() + PATIENCE_NS;
	     is_starting(target) && now_ns() < deadline_ns;)
		usleep(START_POLL_US);
	return open_memory(target);
}

void target_close(struct target *target)
{
	cleanup_descriptor(&target->directory);
	cleanup_descriptor(&target->handle);
	cleanup_descriptor(&target->memory);
	target->directory = target->handle = target->memory = -1;
}

bool target_is_gone(const struct target *target)
{
	/* The descriptor belongs to the memory, which an exec replaces too. */
	if (target->memory >= 0)
		return pread(target->memory, &(char){ 0 }, 1, (off_t)target->probe) == 0;

	return thread_stat(target, target->pid, STAT_FLAGS) & TASK_IS_EXITING ||
	       !thread_stat(target, target->pid, STAT_STATE);
}

struct error *target_check_allowed(const struct target *target)
{
	AUTO_CLOSE int memory = openat(target->directory, "mem", O_RDONLY | O_CLOEXEC);

	return memory < 0 && (errno == EACCES || errno == EPERM) ? explain_denial(target) : NULL;
}

struct error *target_check_present(const struct target *target)
{
	/* A process that is exiting loses its auxiliary vector before its memory. */
	return target_is_gone(target) || !target_auxiliary_value(target, AT_PHDR)
		       ? error_create("it has exited, or executed another program")
		       : NULL;
}

bool target_read(const struct target *target, uint64_t address, void *into, size_t bytes)
{
	return pread(target->memory, into, bytes, (off_t)address) == (ssize_t)bytes;
}

bool target_write(const struct target *target, uint64_t address, const void *from, size_t bytes)
{
	return pwrite(target->memory, from, bytes, (off_t)address) == (ssize_t)bytes;
}

static char *read_whole(int directory, const char *name, size_t *bytes)
{
	AUTO_CLOSE int descriptor = openat(directory, name, O_RDONLY | O_CLOEXEC);
	AUTO_FREE char *text = NULL;
	size_t used = 0;

	for (size_t capacity = 0; descriptor >= 0;) {
		if (used == capacity)
			text = memory_resize(text, capacity = 2 * capacity + FIRST_FILE_BYTES, 1);

		ssize_t got = read(descriptor, text + used, capacity - used);

		if (got < 0)
			break;
		used += got;
		if (got)
			continue;
		text[used] = '\0';
		if (bytes)
			*bytes = used;
		return TAKE(text);
	}
	return NULL;
}

char *target_file(const struct target *target, size_t *bytes, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	AUTO_FREE char *name = memory_vformat(format, arguments);

	va_end(arguments);
	return read_whole(target->directory, name, bytes);
}

static struct file_id file_id_parse(char *line)
{
	for (int field = 0; field < FIELDS_BEFORE_DEVICE; field++)
		line = strchrnul(line + !!*line, ' ');

	unsigned long major = strtoul(line, &line, 16);
	unsigned long minor = strtoul(line + !!*line, &line, 16);

	return (struct file_id){ makedev(major, minor), strtoull(line, NULL, 10) };
}

struct file_id file_id_of_own_mapping(const void *address)
{
	AUTO_FREE char *maps = read_whole(AT_FDCWD, "/proc/self/maps", NULL);

	for (char *rest = maps, *line; rest && *(line = strsep(&rest, "\n"));)
		if ((uintptr_t)address < mapping_parse(line).end)
			return file_id_parse(line);
	return (struct file_id){ 0 };
}

bool target_maps_file(const struct target *target, struct file_id file)
{
	AUTO_FREE char *maps = target_file(target, NULL, "maps");

	for (char *rest = maps; rest && file.inode;) {
		struct file_id found = file_id_parse(strsep(&rest, "\n"));

		if (found.device == file.device && found.inode == file.inode)
			return true;
	}
	return false;
}

const char *status_field(const char *status, const char *name)
{
	AUTO_FREE char *label = memory_format("\n%s:\t", name);
	const char *line = status ? strstr(status, label) : NULL;

	return line ? line + strlen(label) : "";
}

long status_number(const char *status, const char *name)
{
	return strtol(status_field(status, name), NULL, 10);
}

uint64_t pid_stat(pid_t pid, enum stat_field field)
{
	AUTO_FREE char *path = memory_format("/proc/%d/stat", pid);
	AUTO_FREE char *stat = read_whole(AT_FDCWD, path, NULL);

	return stat_number(stat, field);
}

uint64_t thread_stat(const struct target *target, pid_t tid, enum stat_field field)
{
	AUTO_FREE char *stat = target_file(target, NULL, "task/%d/stat", tid);

	return stat_number(stat, field);
}

struct sleeping_call thread_sleeping_call(const struct target *target, pid_t tid)
{
	AUTO_FREE char *line = target_file(target, NULL, "task/%d/syscall", tid);
	char *rest = line;
	struct sleeping_call call = { .number = line ? strtol(line, &rest, 10) : -1 };

	if (rest == line || call.number < 0)
		return (struct sleeping_call){ .number = -1 };
	for (size_t i = 0; i < SYSTEM_CALL_ARGUMENTS; i++)
		call.arguments[i] = strtoull(rest, &rest, 16);
	call.stack_pointer = strtoull(rest, &rest, 16);
	call.address = strtoull(rest, &rest, 16);
	return call;
}

void pids_list(int parent, const char *directory, pid_array *pids)
{
	int descriptor = openat(parent, directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			ARRAY_ADD(pids, pid);
	}
	closedir(listing);
}

bool pids_hold(const pid_array *pids, pid_t pid)
{
	ARRAY_EACH(each, pids)
		if (*each == pid)
			return true;
	return false;
}

uint64_t thread_robust_list(pid_t tid)
{
	uint64_t head = 0;

	syscall(SYS_get_robust_list, tid, &head, &(size_t){ 0 });
	return head;
}

/* A thread that glibc has set up is neither a worker of io_uring nor dead, which saves a look. */
static bool runs_program(const struct target *target, pid_t tid)
{
	if (thread_robust_list(tid))
		return true;
	return !thread_is_dead(target, tid) &&
	       !(thread_stat(target, tid, STAT_FLAGS) & TASK_IS_IO_WORKER);
}

void target_threads(const struct target *target, pid_array *tids)
{
	AUTO_ARRAY pid_array all = { 0 };

	pids_list(target->directory, "task", &all);
	tids->count = 0;
	ARRAY_EACH(tid, &all)
		if (runs_program(target, *tid))
			ARRAY_ADD(tids, *tid);
}

void thread_children(const struct target *target, pid_t tid, pid_array *children)
{
	AUTO_FREE char *list = target_file(target, NULL, "task/%d/children", tid);
	char *rest = list;

	for (pid_t pid; rest && (pid = (pid_t)strtol(rest, &rest, 10)) > 0;)
		ARRAY_ADD(children, pid);
}

bool thread_is_dead(const struct target *target, pid_t tid)
{
	uint64_t state = thread_stat(target, tid, STAT_STATE);

	return !state || state == 'Z' || state == 'X';
}

enum parenthood thread_parenthood(const struct target *target, pid_t tid)
{
	/* In this order, a fork cannot slip between the two looks unless it begins there too. */
	bool may_be_forking = thread_stat(target, tid, STAT_CHILDREN_FAULTS) &&
			      thread_stat(target, tid, STAT_STATE) != 'S';
	AUTO_ARRAY pid_array children = { 0 };

	thread_children(target, tid, &children);
	return children.count ? PARENT_YES : may_be_forking ? PARENT_MAYBE : PARENT_NO;
}

uint64_t target_auxiliary_value(const struct target *target, uint64_t type)
{
	size_t bytes = 0;
	AUTO_FREE Elf64_auxv_t *vector = (Elf64_auxv_t *)target_file(target, &bytes, "auxv");

	for (size_t i = 0; i < bytes / sizeof(*vector); i++)
		if (vector[i].a_type == type)
			return vector[i].a_un.a_val;
	return 0;
}
