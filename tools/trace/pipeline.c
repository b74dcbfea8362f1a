#include "trace/pipeline.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include "base/now.h"
#include "shared/format/liveness.h"
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define START_UP_WAITS 1000
#define START_UP_WAIT_US 1000
#define START_SLACK_SECONDS 2
/* Half of the smallest usual pid_max: a pid that is lower by more than this has wrapped around. */
#define WRAPPED_PID_DISTANCE 16384

static struct {
	bool feeds_recorded_programs;
	time_t boottime_seconds;
} own;

static void examine_self(void)
{
	const char *preload = getenv("LD_PRELOAD");
	struct stat output;

	own.boottime_seconds = (time_t)(clock_ns(CLOCK_BOOTTIME) / NS_PER_SECOND);
	own.feeds_recorded_programs = preload && strstr(preload, "tscprof") &&
				      !fstat(STDOUT_FILENO, &output) && S_ISFIFO(output.st_mode);
}

/* A shell starts the programs of a pipeline from left to right. */
static bool began_downstream(const struct trace_file *file, const struct trace_header *header)
{
	struct trace_process first;

	return header->first_process &&
	       trace_file_read_some(file, header->first_process, &first, sizeof(first)) ==
		       sizeof(first) &&
	       first.parent_pid == (uint32_t)getppid() &&
	       first.boottime_seconds + START_SLACK_SECONDS >= own.boottime_seconds &&
	       (uint32_t)getpid() - first.pid > WRAPPED_PID_DISTANCE;
}

struct error *pipeline_open(const char *path, struct trace_file *file, struct trace_header *header)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct error *error = header_open(path, file, header);

	pthread_once(&once, examine_self);
	if (!own.feeds_recorded_programs)
		return error;

	AUTO_FREE char *old = memory_format("%s" LIVENESS_OLD_SUFFIX, path);

	/* The name may be free for an instant, and then hold a trace that has no process yet. */
	for (int waits = 0;
	     (error || !header->first_process) && !access(old, F_OK) && waits < START_UP_WAITS;
	     waits++) {
		if (error)
			error_destroy(error);
		trace_file_close(file);
		usleep(START_UP_WAIT_US);
		error = header_open(path, file, header);
	}
	if (error || !began_downstream(file, header))
		return error;
	trace_file_close(file);
	return header_open(old, file, header);
}
