#include "trace/running.h"
#include "base/now.h"
#include "base/small_file.h"
#include "trace/header.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>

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

bool run_has_running_process(struct trace_file *file, const struct trace_header *header)
{
	struct trace_process process;

	for (uint64_t offset = header->last_process;
	     offset && trace_file_read_part(file, "process", offset, &process, sizeof(process));
	     offset = process.previous)
		if (process_is_running(header, &process))
			return true;
	return false;
}

/* NFS grants this lock only on a descriptor that is open for writing. */
static bool lock_is_free(const char *path, int descriptor)
{
	if (!flock(descriptor, LOCK_EX | LOCK_NB))
		return true;

	AUTO_CLOSE int writable = errno == EBADF ? open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK) : -1;

	return writable >= 0 && !flock(writable, LOCK_EX | LOCK_NB);
}

bool run_may_be_live(const char *path)
{
	AUTO_TRACE_FILE struct trace_file file;
	struct trace_header header;
	struct trace_process process;
	struct statfs system;
	AUTO_ERROR struct error *error = header_open(path, &file, &header);

	if (!lock_is_free(path, file.descriptor) || fstatfs(file.descriptor, &system))
		return true;
	for (uint64_t offset = error ? 0 : header.last_process;
	     offset && trace_file_read_part(&file, "process", offset, &process, sizeof(process));
	     offset = process.previous)
		if (process_is_running(&header, &process) ||
		    (process.ending == ENDING_NONE && process.pid_namespace != host.pid_namespace &&
		     !liveness_mappings_keep_locks(system.f_type)))
			return true;
	return false;
}
