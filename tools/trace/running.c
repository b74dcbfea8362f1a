#include "trace/running.h"
#include "base/small_file.h"
#include <pthread.h>
#include <sys/stat.h>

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
