#include "trace/running.h"
#include "base/cleanup.h"
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

static bool read_file(const char *path, char *text, uint64_t capacity)
{
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t bytes = descriptor < 0 ? -1 : read(descriptor, text, capacity - 1);

	if (bytes >= 0)
		text[bytes] = '\0';
	return bytes >= 0;
}

static struct liveness_host host = { .read_file = read_file };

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
