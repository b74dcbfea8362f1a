#include "trace/running.h"
#include "base/memory.h"
#include "base/now.h"
#include "base/small_file.h"
#include "shared/format/title.h"
#include "trace/header.h"
#include "trace/lists.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

static struct liveness_host host = { .read_file = small_file_read };

static void find_namespace(void)
{
	struct stat status;

	if (!stat("/proc/self/ns/pid", &status))
		host.pid_namespace = status.st_ino;
}

bool process_is_running(const struct trace_header *header, const struct trace_process *process)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_namespace);
	/* A process in a container cannot be asked after, but the tscprof that attached to it can.
	 */
	if (header->flags & RUN_ATTACHED && process->pid_namespace != host.pid_namespace) {
		struct trace_process keeper = *process;

		keeper.pid = header->keeper_pid;
		keeper.pid_namespace = header->pid_namespace;
		keeper.boottime_seconds = header->keeper_boottime_seconds;
		return liveness_process_runs(&host, header, &keeper);
	}
	return liveness_process_runs(&host, header, process);
}

void process_read_cpu_time(struct trace_process *process)
{
	struct timespec time;
	clockid_t clock;

	if (!process->last_cpu.own_ns || process->pid_namespace != host.pid_namespace ||
	    clock_getcpuclockid((pid_t)process->pid, &clock) || clock_gettime(clock, &time))
		return;
	process->last_cpu.own_ns = time.tv_sec * NS_PER_SECOND + time.tv_nsec;
	process->last_cpu_ticks = UINT64_MAX;
}

/* The kernel's list may begin with the loader or an emulator, and then has the program further on.
 */
#define SEARCHED_COMMAND_BYTES 4096

void process_read_title(const struct trace_file *file, struct trace_process *process)
{
	AUTO_FREE char *path = memory_format("/proc/%" PRIu32 "/cmdline", process->pid);
	char words[SEARCHED_COMMAND_BYTES + 1] = { 0 };
	char original[TRACE_TITLE_BYTES] = { 0 };

	if (process->ending != ENDING_NONE || !process->command.offset ||
	    !small_file_read(path, words, sizeof(words) - 1))
		return;
	trace_file_read_some(file, process->command.offset, original, sizeof(original) - 1);
	for (const char *word = words; *word; word += strlen(word) + 1)
		if (!strncmp(word, original, sizeof(original) - 1))
			return;
	if (title_is_given(words, original))
		title_store(words, process->title);
}

bool thread_has_exited(const struct trace_process *process, uint32_t tid)
{
	return process->pid_namespace == host.pid_namespace &&
	       syscall(SYS_tgkill, process->pid, tid, 0) && errno == ESRCH;
}

bool run_has_running_process(struct trace_file *file, const struct trace_header *header)
{
	AUTO_ARRAY listed_process_array processes = { 0 };

	lists_read_processes(file, header, &processes);
	ARRAY_EACH(process, &processes)
		if (process_is_running(header, &process->record))
			return true;
	return false;
}

/* NFS grants this lock only on a descriptor that is open for writing. */
static bool lock_is_free(int descriptor)
{
	if (!flock(descriptor, LOCK_EX | LOCK_NB))
		return true;
	if (errno != EBADF)
		return false;

	AUTO_FREE char *path = trace_file_descriptor_path(descriptor);
	AUTO_CLOSE int writable = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);

	return writable >= 0 && !flock(writable, LOCK_EX | LOCK_NB);
}

bool trace_file_may_be_live(struct trace_file *file)
{
	struct trace_header header;
	AUTO_ARRAY listed_process_array processes = { 0 };
	struct statfs system;

	if (!lock_is_free(file->descriptor) || fstatfs(file->descriptor, &system))
		return true;

	AUTO_ERROR struct error *error = header_read("trace", file, &header);

	if (!error)
		lists_read_processes(file, &header, &processes);
	ARRAY_EACH(process, &processes)
		if (process_is_running(&header, &process->record) ||
		    (process->record.ending == ENDING_NONE &&
		     process->record.pid_namespace != host.pid_namespace &&
		     !liveness_mappings_keep_locks(system.f_type)))
			return true;
	return false;
}

bool run_may_be_live(const char *path)
{
	AUTO_TRACE_FILE struct trace_file file;
	AUTO_ERROR struct error *error = trace_file_open(path, &file);

	return error || trace_file_may_be_live(&file);
}

bool process_id_is_free(uint32_t pid)
{
	return (pid_t)pid > 0 && kill((pid_t)pid, 0) && errno == ESRCH;
}
